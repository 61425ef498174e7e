"""What is printed while a game runs: the score sheet, faults, the play and the wire."""

from collections.abc import Sequence
from itertools import groupby

from mexican_train.engine.events import Event
from mexican_train.engine.scores import RoundResult
from mexican_train.engine.tiles import MEXICAN, Move
from mexican_train.protocol.match import Match
from mexican_train.protocol.text import readable
from mexican_train.protocol.transcript import Fault
from mexican_train.referee.reports.score_sheet import ScoreSheet, fault_report
from mexican_train.referee.reports.terminal import say, say_lines
from mexican_train.referee.system.channel import Trace
from mexican_train.referee.table.table import Observer

#: Each kind of event, as a commentary on the play has it, and as a person in a seat is told it.
_WORDS = {
    "start": ("starts", "started"),
    "played": ("plays", "played"),
    "drew": ("draws", "drew"),
    "passed": ("passes", "passed"),
    "marked": ("marks its train", "put a marker on"),
    "unmarked": ("takes its marker off", "took the marker off"),
    "lasttile": ("has one tile left", "got down to one tile"),
    "ended": ("ends its turn", "ended the turn"),
    "declined": ("chooses not to play", "chose not to play"),
}


def train_in_words(train: int, names: Sequence[str], you: int | None) -> str:
    if train == MEXICAN:
        return "the Mexican train"
    return "your train" if train == you else f"{names[train]}'s train"


def move_in_words(move: Move, names: Sequence[str], you: int | None) -> str:
    if not move.is_play:
        return "end the turn" if move.is_end else "pass"
    return f"{move.near}-{move.far} on {train_in_words(move.train, names, you)}"


def narrate(events: Sequence[Event], names: Sequence[str], you: int | None) -> list[str]:
    """A line for each run of one seat's events. With `you` None, no drawn tile is named."""
    # Whatever kind of hunt the rules have, its draws are all that comes before `start`.
    start = next((index for index, event in enumerate(events) if event.kind == "start"), 0)
    lines = [_hunt_in_words(events[:start], you)] if start else []
    for seat, run in groupby(events[start:], lambda event: event.seat):
        actions = [event_in_words(event, names, you) for event in run]
        lines.append(f"{'You' if seat == you else names[seat]} {', '.join(actions)}")
    return lines


def _hunt_in_words(draws: Sequence[Event], you: int | None) -> str:
    count = f"{len(draws)} tile" + "s" * (len(draws) > 1)
    yours = ", ".join([str(draw.tile) for draw in draws if draw.seat == you])
    return f"The hunt for the engine took {count}" + (f", and you drew {yours}" if yours else "")


def event_in_words(
    event: Event, names: Sequence[str], you: int | None, *, live: bool = False
) -> str:
    """What a seat did. A `live` commentary is in the present tense, and names every tile drawn."""
    verb, move = _WORDS[event.kind][0 if live else 1], event.move
    if move is not None and move.train == event.seat != you:
        return f"{verb} {move.near}-{move.far} on {'its' if live else 'their'} own train"
    if move is not None:
        return f"{verb} {move_in_words(move, names, you)}"
    return f"{verb} {event.tile}" if event.tile and (live or event.seat == you) else verb


class Commentary(Observer):
    """Faults go to standard error. With `sheet` None, so does everything else."""

    def __init__(self, match: Match, sheet: ScoreSheet | None, watch: bool, debug: bool) -> None:
        self._names = match.header.names
        self._sheet = sheet
        self._watch = watch
        self._debug = debug
        self._round = self._shown = self._turn = 0
        self._mover = 0
        self._fallback_is_next = False
        self._actions: list[str] = []

    def trace(self, seat: int) -> Trace | None:
        def print_lines(direction: str, data: bytes) -> None:
            for line in data.splitlines():
                say(f"{seat} {direction} {readable(line[:8192])}", err=True, dim=direction == ">")

        return print_lines if self._debug else None

    def progressed(self, match: Match) -> None:
        if not self._watch:
            return
        round = match.game.round
        if round.round != self._round:
            self._round, self._shown, self._turn = round.round, 0, 0
            self._say(f"Round {round.round}, engine {round.engine}-{round.engine}", bold=True)
        events = round.events or []
        for event in events[self._shown :]:
            if event.kind == "turn" or event.seat != self._mover:
                self._end_line()
                self._turn += event.kind == "turn"
                self._mover = event.seat
            if event.kind != "turn":
                action = event_in_words(event, self._names, None, live=True)
                self._actions.append(action + " (the referee's fallback)" * self._fallback_is_next)
                self._fallback_is_next = False
        self._shown = len(events)
        self._fallback_is_next = not round.is_over and match.needs_fallback()
        if round.is_over:
            self._end_line()

    def bot_wrote(self, seat: int, kind: str, text: str) -> None:
        """Show a line of a bot's output, after the play that led to it."""
        self._end_line()
        self._say(f"{'':>7}  {self._names[seat]} {kind}: {text}", dim=True)

    def round_ended(self, match: Match, result: RoundResult) -> None:
        if self._sheet is not None:
            if self._watch:
                self._sheet.print_heading()
            self._sheet.print_round(result)
        if self._watch:
            self._say("")

    def faulted(self, match: Match, fault: Fault) -> None:
        first, *rest = fault_report(match.header, fault)
        say(first, err=True, fg="red")
        say_lines(rest, err=True)

    def forfeited(self, match: Match, seat: int, reason: str) -> None:
        cause = f"{reason}, so it " if reason else ""
        say(f"{self._names[seat]} in seat {seat} {cause}forfeits.", err=True, fg="red")

    def _end_line(self) -> None:
        if self._actions:
            stamp = f"{self._round}:{self._turn}"
            self._say(f"{stamp:>7}  {self._names[self._mover]} {', '.join(self._actions)}")
            self._actions = []

    def _say(self, text: str, **style: bool) -> None:
        say(text, self._sheet is None, **style)
