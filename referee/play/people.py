"""The people who play at one terminal: their seats, what they are shown, and what they type."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from difflib import get_close_matches
from functools import cached_property
from time import perf_counter_ns

from rich.console import Console, RenderableType
from rich.text import Text

from mexican_train.engine.advice import FITS_NO_TRAIN, YOU_MUST_PLAY, rules_in_words
from mexican_train.engine.errors import InputError
from mexican_train.engine.events import Event
from mexican_train.engine.rulebook import explain
from mexican_train.engine.scores import RoundResult
from mexican_train.engine.tiles import END, MEXICAN, PASS, Move, Tile
from mexican_train.engine.view import View
from mexican_train.protocol.listener import Listener
from mexican_train.protocol.match import Match
from mexican_train.protocol.messages import Go, NewRound, RoundOver
from mexican_train.protocol.text import printable
from mexican_train.protocol.transcript import Fault, Header
from mexican_train.referee.common import spelling
from mexican_train.referee.reports import seat_picture as picture
from mexican_train.referee.reports.commentary import move_in_words, narrate
from mexican_train.referee.reports.score_sheet import ScoreSheet
from mexican_train.referee.reports.table_picture import WIDTH
from mexican_train.referee.reports.terminal import shortened, wants_colour
from mexican_train.referee.system.keyboard import forget_typed_ahead
from mexican_train.referee.table.seat import Seat, SeatLeft
from mexican_train.referee.table.table import Observer

_HELP = """\
Type a move's number, or a tile: 12-5, 5|12 or 12 5. If it fits several trains,
add one: mine, m (the Mexican train), a name or a seat. Tiles in [ ] can be
played. Draws, passes and lone moves are made for you.
  hint    what the champion would play     table   the whole of each train
  scores  the score sheet                  rules   the rules of this game
  quit    stop, to resume later"""
_ALIASES = {"?": "help", "h": "help", "q": "quit", "exit": "quit", "score": "scores"}

# Moves that are closer than this many points are called equally good.
_EQUAL = 0.3

_LONGEST_LINE = 500
# The last part also empties the scrollback.
_CLEAR = "\x1b[H\x1b[2J\x1b[3J"


class NoSuchMove(InputError):
    """What was typed names no legal move. The message says why, and what to type."""


class Screen:
    """It writes to whatever is standard output when it is made."""

    def __init__(self) -> None:
        self._console = Console(
            color_system="standard" if wants_colour() else None, markup=False, highlight=False
        )
        self.width = min(self._console.width, WIDTH) if sys.stdout.isatty() else WIDTH
        self._console.width = self.width

    def show(self, *things: RenderableType) -> None:
        for thing in things:
            self._console.print(thing)

    def say(self, text: str = "", style: str = "") -> None:
        self.show(Text(printable(text), style))

    def clear(self) -> None:
        """Take all that was shown off the screen, and ignore keys pressed for it."""
        if sys.stdout.isatty():
            is_dumb = os.environ.get("TERM") == "dumb"
            sys.stdout.write("\n" * self._console.height if is_dumb else _CLEAR)
            sys.stdout.flush()
            forget_typed_ahead()

    def read(self, prompt: str) -> str:
        """A line, trimmed. The end of input raises SeatLeft."""
        self._console.print(Text(prompt, "bold"), end=" ")
        line = rest = sys.stdin.buffer.readline(_LONGEST_LINE) if sys.stdin else b""
        while rest and not rest.endswith(b"\n"):
            rest = sys.stdin.buffer.readline(_LONGEST_LINE)
        if not line or not sys.stdin.isatty():
            self.say()  # Nothing echoed the end of the line.
        if not line:
            raise SeatLeft
        return line.decode("utf-8-sig", "replace").strip()


class PersonSeat(Seat):
    """Like a bot, it learns only what its protocol lines say. It has no clock, and never faults."""

    def __init__(self, number: int, people: "People") -> None:
        super().__init__()
        self.number = number
        self.results: list[RoundResult] = []
        #: The events of this round since the person's last choice.
        self.news: list[Event] = []
        #: Whether the person has made a choice in this round.
        self.has_chosen = False
        self._people = people
        self._listener = Listener()
        self._engine = 0
        self._chosen: Move | None = None

    def join(self, greeting: bytes, story: bytes) -> None:
        self.notes += [("sent", "newgame")] + [("sent", "story")] * bool(story)
        self._hear(greeting + story)
        # A story does not say which moves were choices, so take up from the last of any kind.
        own = [index for index, event in enumerate(self.news, 1) if self._is_own_play(event)]
        self.news, self.has_chosen = self.news[max(own, default=0) :], bool(own)
        self.is_open = True

    def ask(self, lines: bytes, question: int, limit: int) -> Move:
        go = self._hear(lines)
        assert go is not None
        view = self._listener.view_for(go)
        self.asked_at = perf_counter_ns()
        self._chosen = move = self._people.choose(self, view, go.legal)
        self.answered_at = perf_counter_ns()
        self.news, self.has_chosen = [], True
        return move

    def tell(self, lines: bytes) -> None:
        self._hear(lines)

    def _hear(self, lines: bytes) -> Go | None:
        message = None
        for line in lines.splitlines():
            message = self._listener.hear(line)
            if isinstance(message, Event):
                if not (self._is_own_play(message) and message.move is self._chosen):
                    self.news.append(message)
            elif isinstance(message, NewRound):
                self.news, self.has_chosen, self._chosen = [], False, None
                self._engine = message.engine
            elif isinstance(message, RoundOver):
                number, end, winners, scores, totals, _ = message
                self.results.append(RoundResult(number, self._engine, end, winners, scores, totals))
                if self.is_open:
                    self._people.hear_round_end(self, message)
        return message if isinstance(message, Go) else None

    def _is_own_play(self, event: Event) -> bool:
        return event.seat == self.number and event.move is not None


class People(Observer):
    """Call `hide_hand` when play stops, so that no hand stays on a shared screen."""

    def __init__(self, header: Header) -> None:
        #: Whether a transcript is kept.
        self.can_resume = False
        self._header = header
        self._names = [shortened(player.name) for player in header.players]
        self._seats: list[PersonSeat] = []
        #: The seat whose hand is on the screen.
        self._viewer: PersonSeat | None = None
        #: Whether a round's end is on the screen, and nobody has said that they have read it.
        self._shows_ending = False
        self._remarks: list[str] = []

    def seat(self, number: int) -> PersonSeat:
        self._seats.append(PersonSeat(number, self))
        return self._seats[-1]

    def hide_hand(self) -> None:
        if self._is_shared and self._viewer is not None:
            self._screen.clear()
        self._viewer = None

    # What the table calls. A fault's evidence would show the bot's tiles, so it is left out.
    # Even the fault shows that the bot had a choice, so it waits until the hands are shown.

    def faulted(self, match: Match, fault: Fault) -> None:
        name = self._names[fault.seat]
        remark = f"{name} made a fault ({fault.kind}). After the game, see `replay --faults`."
        self._remarks.append(remark)
        if match.aborted:
            self._show_remarks()

    def forfeited(self, match: Match, seat: int, reason: str) -> None:
        self._remarks.append(f"{self._names[seat]} forfeited, and the referee plays its tiles.")

    # What the seats call

    def choose(self, seat: PersonSeat, view: View, legal: list[Move]) -> Move:
        screen = self._screen
        if self._shows_ending:
            self._read(seat, f"Press Enter for round {view.round}.")
            self._shows_ending = False
        if self._is_shared and self._viewer is not seat:
            screen.clear()
            self._viewer = None
            name = self._names[seat.number]
            self._read(seat, f"It is {name}'s turn. When only {name} can see, press Enter.")
        self._viewer = seat
        title = "Since your last choice" if seat.has_chosen else "This round so far"
        news = narrate(seat.news, self._names, seat.number)
        screen.show("", picture.heading(view), picture.news(title, news))
        self._show_table(view, legal, whole=False)
        commands = {
            "hint": lambda: screen.say(hint(view, self._names), "cyan"),
            "table": lambda: self._show_table(view, legal, whole=True),
        }
        names = [player.name for player in self._header.players]
        while True:
            prompt = f"Your move (1-{len(legal)}, a tile, hint, help) >"
            try:
                return read_move(self._read(seat, prompt, **commands), view, legal, names)
            except NoSuchMove as error:
                screen.say(str(error), "yellow")

    def hear_round_end(self, seat: PersonSeat, over: RoundOver) -> None:
        """All seats hear of it at once, and it is shown after the last."""
        if seat is self._seats[-1]:
            self.hide_hand()
            longest = max([each.news for each in self._seats], key=len)
            news = narrate(longest, self._names, None if self._is_shared else seat.number)
            ending = picture.round_end(over, self._names)
            self._screen.show("", picture.news("The last moves", news), ending, "")
            self._show_remarks()
            self._shows_ending = True

    # The terminal

    @cached_property
    def _screen(self) -> Screen:
        return Screen()

    @property
    def _is_shared(self) -> bool:
        return len(self._seats) > 1

    def _show_remarks(self) -> None:
        while self._remarks:
            self._screen.say(self._remarks.pop(0), "red")

    def _show_table(self, view: View, legal: list[Move], *, whole: bool) -> None:
        trains = picture.trains(view, self._names, self._screen.width, whole=whole)
        self._screen.show(trains, picture.choice(view, legal, self._names))

    def _read(self, seat: PersonSeat, prompt: str, **more: Callable[[], None]) -> str:
        """Carry out commands until a line is typed that is none."""
        screen = self._screen
        commands = {
            "help": lambda: screen.show(_HELP),
            "rules": lambda: screen.show(*rules_in_words(self._header.rules)),
            "scores": lambda: self._show_scores(seat),
            "quit": self._quit,
            **more,
        }
        while True:
            line = screen.read(prompt)
            word = _ALIASES.get(line.casefold(), line.casefold())
            if word in commands:
                commands[word]()
            elif word.isalpha() and (near := get_close_matches(word[:100], commands, n=1)):
                screen.say(f"That is no command; did you mean {near[0]}?", "yellow")
            else:
                return line

    def _show_scores(self, seat: PersonSeat) -> None:
        sheet = ScoreSheet(self._header)
        sheet.print_rounds(seat.results)
        sheet.print_totals(seat.results[-1].totals if seat.results else [0] * len(self._names))

    def _quit(self) -> None:
        warning = "With --no-log the game cannot be resumed. Quit anyway (yes or no)?"
        if self.can_resume or self._screen.read(warning).casefold() in ("y", "yes"):
            raise SeatLeft


def hint(view: View, names: Sequence[str]) -> str:
    """The champion's advice, from the person's own view."""
    from mexican_train.bots.champion.budget import Budget
    from mexican_train.bots.champion.goal import standings_spread
    from mexican_train.bots.champion.player import DEFAULT_NODES
    from mexican_train.bots.champion.search import search

    result = search(view, Budget(4 * DEFAULT_NODES), view.seed, standings_spread(view))
    best, *others = result.estimates
    advice = f"Hint: {move_in_words(best.move, names, view.seat)}."
    if not others:
        return advice
    gap = others[0].behind
    how = "about as good" if gap < _EQUAL else f"about {gap:.1f} points worse"
    return f"{advice} Next best is {move_in_words(others[0].move, names, view.seat)}, {how}."


def read_move(text: str, view: View, legal: Sequence[Move], names: Sequence[str]) -> Move:
    """The legal move that has this number in the list, or is this tile on this train."""
    if "@" in text:  # The protocol's own spelling names a seat, whatever the players are called.
        with suppress(ValueError):
            move = Move.parse("".join(text.split()))
            if move.train < view.players:
                return _if_legal(move, view, legal, names)
    words = spelling.move_words(text, names)
    first = words[0] if words else ""
    if len(words) == 1 and spelling.is_number(first):
        if not 1 <= int(first) <= len(legal):
            raise NoSuchMove(f"There is no move {first}; they run from 1 to {len(legal)}.")
        return legal[int(first) - 1]
    if first == "draw" and PASS in legal:
        raise NoSuchMove("To lay no tile, type pass. If a draw is due, it is made for you.")
    if first == "pass" and view.rules.may_pass != "no":
        return _if_legal(PASS, view, legal, names)
    if first in ("draw", "pass") and END in legal:
        raise NoSuchMove("To lay no more tiles in this turn, type end.")
    if first in ("draw", "pass"):
        raise NoSuchMove(f"{YOU_MUST_PLAY} Draws and passes are made for you.")
    if first in spelling.END_WORDS:
        return _if_legal(END, view, legal, names)
    try:
        tile, place = spelling.split_move(words)
    except ValueError:
        raise NoSuchMove("Type a move's number, a tile such as 12-5 or 12-5 m, or help.") from None
    if not place:
        return _only_place(tile, view, legal, names)
    try:
        train = spelling.find_train(place, names, view.seat)
    except InputError as error:
        raise NoSuchMove(f"{error}.") from None
    if train is None:
        raise NoSuchMove(
            f"There is no train {place[:20]!r}. "
            f"Give mine, m, a player's name, or a seat from 0 to {len(names) - 1}."
        )
    return _if_legal(spelling.laying(tile, train), view, legal, names)


def _only_place(tile: Tile, view: View, legal: Sequence[Move], names: Sequence[str]) -> Move:
    places = [move for move in legal if move.is_play and move.tile == tile]
    if len(places) > 1:
        numbers = " or ".join([str(legal.index(move) + 1) for move in places])
        raise NoSuchMove(f"{tile} fits more than one train. Type {numbers}.")
    if places:
        return places[0]
    matching = [train for train in (*range(view.players), MEXICAN) if view.ends[train] in tile]
    if tile in view.hand and not matching:
        raise NoSuchMove(FITS_NO_TRAIN.format(tile=tile))
    return _if_legal(spelling.laying(tile, [*matching, view.seat][0]), view, legal, names)


def _if_legal(move: Move, view: View, legal: Sequence[Move], names: Sequence[str]) -> Move:
    for each in legal:
        if each is move or (move.is_play and each.train == move.train and each.tile == move.tile):
            return each
    raise NoSuchMove(f"Not legal: {explain(view, None, move, names)}.")
