"""The people who share one terminal: whose hand is on the screen, and what they may ask for."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from functools import cached_property
from typing import Self

from rich.console import Console, RenderableType
from rich.text import Text

from mexican_train.engine.advice import rules_in_words
from mexican_train.engine.tiles import Move
from mexican_train.engine.view import View
from mexican_train.protocol.match import Match
from mexican_train.protocol.messages import RoundOver
from mexican_train.protocol.text import printable
from mexican_train.protocol.transcript import Fault, Header
from mexican_train.referee.play.moves import NoSuchMove, read_move
from mexican_train.referee.play.seat import PersonSeat
from mexican_train.referee.reports import seat_picture as picture
from mexican_train.referee.reports.events import move_in_words, narrate
from mexican_train.referee.reports.score_sheet import ScoreSheet
from mexican_train.referee.reports.table_picture import WIDTH
from mexican_train.referee.reports.terminal import shortened, wants_colour
from mexican_train.referee.system.keyboard import forget_typed_ahead
from mexican_train.referee.table.seat import SeatLeft
from mexican_train.referee.table.table import Observer

_HELP = """\
Type a move's number, or a tile: 12-5, 5|12 or 12 5. If it fits several trains,
add one: mine, m (the Mexican train), a name or a seat. Tiles in [ ] can be
played. Draws, passes and lone moves are made for you.
  hint    what the champion would play     table   the whole of each train
  scores  the score sheet                  rules   the rules of this game
  quit    stop, to resume later"""
_ALIASES = {"?": "help", "h": "help", "q": "quit", "exit": "quit", "score": "scores"}

Commands = Mapping[str, Callable[[], None]]

# Moves that are closer than this many points are called equally good.
_EQUAL = 0.3

_LONGEST_LINE = 500
# The last part also empties the scrollback.
_CLEAR = "\x1b[H\x1b[2J\x1b[3J"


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


class People(Observer):
    """Play inside `with people`, so that no hand stays on a shared screen."""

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

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._hide_hand()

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
            self._await_enter(seat, f"Press Enter for round {view.round}.")
            self._shows_ending = False
        if self._is_shared and self._viewer is not seat:
            screen.clear()
            self._viewer = None
            name = self._names[seat.number]
            self._await_enter(seat, f"It is {name}'s turn. When only {name} can see, press Enter.")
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
                return read_move(self._read(seat, prompt, commands), view, legal, names)
            except NoSuchMove as error:
                screen.say(str(error), "yellow")

    def hear_round_end(self, seat: PersonSeat, over: RoundOver) -> None:
        """All seats hear of it at once, and it is shown after the last."""
        if seat is self._seats[-1]:
            self._hide_hand()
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

    def _hide_hand(self) -> None:
        if self._is_shared and self._viewer is not None:
            self._screen.clear()
        self._viewer = None

    def _show_table(self, view: View, legal: list[Move], *, whole: bool) -> None:
        trains = picture.trains(view, self._names, self._screen.width, whole=whole)
        self._screen.show(trains, picture.choice(view, legal, self._names))

    def _await_enter(self, seat: PersonSeat, prompt: str) -> None:
        self._read(seat, prompt, {})

    def _read(self, seat: PersonSeat, prompt: str, more: Commands) -> str:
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
