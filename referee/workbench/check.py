"""Says whether a bot is fit for a contest, by putting it through staged games at a real table."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from enum import StrEnum
from time import perf_counter, perf_counter_ns
from typing import NamedTuple

from mexican_train.bots.simple import greedy
from mexican_train.engine.board import call_is_due
from mexican_train.engine.errors import BotError
from mexican_train.engine.tiles import Move
from mexican_train.protocol.formatter import format_message
from mexican_train.protocol.match import Match
from mexican_train.protocol.messages import Signal
from mexican_train.protocol.text import printable
from mexican_train.protocol.transcript import Fault, FaultKind
from mexican_train.referee.common.game_options import Terms
from mexican_train.referee.programs.find import trust_flags
from mexican_train.referee.programs.program import Program, ProgramKind
from mexican_train.referee.system.channel import Channel
from mexican_train.referee.system.child import Child
from mexican_train.referee.system.shell import command_line, path_word
from mexican_train.referee.table.bot_output import shorten
from mexican_train.referee.table.process_seat import ProcessSeat
from mexican_train.referee.table.seat import Seat, SeatFault
from mexican_train.referee.table.seating import Seating, Warn, check_options
from mexican_train.referee.table.table import Observer
from mexican_train.referee.workbench.checklist import CHECKS, HANDSHAKE, QUIT, Check, Scenario

FLOOD_SECTION = "Limits"
_TOO_SLOW = "Read the time from the `go` line, and stop thinking well before it is up."
_ENDED = "Look in its standard error for why it ended. A bot runs until `quit` or end of input."
_TOO_MUCH_OUTPUT = "Write less: keep `info` lines and standard error to what you will read."
_STAGED = "staged by the check"

_NO_IDS = "It answers without `id N`. That is allowed, but a late answer can then cost two faults."
_NO_CALL = "It does not add `last` to its second-to-last tile, so under this rule it draws two."
_IGNORES_QUIT = "It passes over `quit`. That is allowed if it exits at the end of its input."
_DROPPED = "It wrote a `bestmove` that answered no open question. Answer each `go` once."

_RUNS = 4
_LINES_IN_A_RUN = 5
_LINE_BYTES = 600


class CheckStatus(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    #: The check could only repeat an earlier failure.
    SKIPPED = "skipped"


class Failure(NamedTuple):
    """What went wrong. All of its text is printable."""

    #: Reads on from the bot's name: "exited with status 1".
    reason: str
    #: The last lines, marked `>` to the bot and `<` from it.
    exchange: tuple[str, ...]
    #: The end of the bot's standard error.
    stderr: tuple[str, ...]
    #: A heading of spec/PROTOCOL.md.
    section: str
    #: Empty unless what the bot did points to one.
    fix: str
    #: A command that plays the same game, if there is one.
    command: str


class CheckResult(NamedTuple):
    name: str
    #: What a bot that passes does.
    summary: str
    status: CheckStatus
    failure: Failure | None = None
    #: What the bot does that is allowed but unwise.
    advice: tuple[str, ...] = ()

    def as_dict(self) -> dict[str, object]:
        failure = self.failure and self.failure._asdict()
        return self._asdict() | {"passed": self.status == CheckStatus.PASSED, "failure": failure}


class CheckReport(NamedTuple):
    checks: tuple[CheckResult, ...]

    @property
    def passed(self) -> bool:
        return all(check.status == CheckStatus.PASSED for check in self.checks)

    @property
    def failed(self) -> tuple[CheckResult, ...]:
        return tuple(check for check in self.checks if check.status == CheckStatus.FAILED)

    def as_dict(self) -> dict[str, object]:
        return {"passed": self.passed, "checks": [check.as_dict() for check in self.checks]}


def check_bot(
    program: Program,
    seating: Seating,
    terms: Terms,
    warn: Warn = lambda line: None,
    checks: Callable[[Terms], Sequence[Check]] = lambda terms: CHECKS,
) -> Iterator[CheckResult]:
    """Each result as it comes. Every check has its own process, so one defect fails one check.

    `checks` chooses them, given the terms with the bot's own clock. Each brings its own rules.
    """
    terms = terms._replace(clock=program.clock or terms.clock)
    advised: set[str] = set()
    can_start = can_play = True
    for check in checks(terms):
        if not can_start or (check.scenarios and not can_play):
            yield CheckResult(check.name, check.summary, CheckStatus.SKIPPED)
            continue
        seat = _CheckedSeat(program, seating, terms._replace(clock=check.clock(terms.clock)))
        with closing(seat):
            failure = _attempt(check, seat)
            if check.name == HANDSHAKE.name and failure is None:
                for warning in check_options(seat):
                    warn(warning)
        if failure and check.is_advice:
            again = f" Play it again: {failure.command}" if failure.command else ""
            note = f"It is not fit for such rules: it {failure.reason}. {check.needs}{again}"
            seat.advice[note], failure = None, None
        if failure and check.is_basic:
            can_start, can_play = check.name != HANDSHAKE.name, False
        advice = tuple(text for text in seat.advice if text not in advised)
        advised.update(advice)
        status = CheckStatus.FAILED if failure else CheckStatus.PASSED
        yield CheckResult(check.name, check.summary, status, failure, advice)


def _attempt(check: Check, seat: "_CheckedSeat") -> Failure | None:
    command = ""
    try:
        for scenario in check.scenarios:
            if not check.one_process:
                seat.close()
                command = printable(seat.command(scenario))
            seat.play(scenario)
        if not check.scenarios:
            seat.greet(check.greeting)
        if check.exit_cue:
            seat.expect_exit(check.exit_cue)
    except _CheckFailed as failed:
        fault, exchange = failed.fault, seat.exchange.lines()
        section, fix = _remedy(check, fault)
        return Failure(printable(fault.reason), exchange, fault.stderr, section, fix, command)
    return None


def _remedy(check: Check, fault: SeatFault | Fault) -> tuple[str, str]:
    """The section and the likely fix."""
    if fault.kind == FaultKind.FLOOD:
        return FLOOD_SECTION, _TOO_MUCH_OUTPUT
    if fault.hint and (fault.kind == FaultKind.EXIT or check.is_basic):
        return check.section, fault.hint
    # What the handshake needs, such as a flush, would mislead the author of a bot that crashed.
    if fault.kind == FaultKind.EXIT and check.name == HANDSHAKE.name and fault.stderr:
        return check.section, _ENDED
    # Otherwise a hint is the table's guess, which knows nothing of what is new in this check.
    was_slow = isinstance(fault, SeatFault) and fault.late is not None
    return ("Clocks", _TOO_SLOW) if was_slow and check.scenarios else (check.section, "")


class _CheckFailed(BotError):
    """Ends a check at the first fault. A table would handle a SeatFault and play on."""

    def __init__(self, fault: SeatFault | Fault) -> None:
        super().__init__(fault.reason)
        self.fault = fault


class _StopAtFault(Observer):
    def faulted(self, match: Match, fault: Fault) -> None:
        if fault.reason != _STAGED:
            raise _CheckFailed(fault)


class _Exchange:
    """A `Trace` of the last lines to and from a bot, for a failure's report. It keeps the end of
    each run in one direction, so `info` cannot hide `go`."""

    def __init__(self) -> None:
        self._runs: deque[tuple[str, list[bytes]]] = deque(maxlen=_RUNS)

    def __call__(self, direction: str, data: bytes) -> None:
        if direction == "!":
            return
        if not self._runs or self._runs[-1][0] != direction:
            self._runs.append((direction, []))
        lines = self._runs[-1][1]
        lines += data.splitlines()
        if len(lines) > _LINES_IN_A_RUN + 1:
            lines[:-_LINES_IN_A_RUN] = [b"..."]

    def lines(self) -> tuple[str, ...]:
        """Printable lines, marked `>` to the bot and `<` from it."""
        return tuple(
            f"{direction} {shorten(line, _LINE_BYTES)}"
            for direction, lines in self._runs
            for line in lines
        )


class _CheckedSeat(ProcessSeat):
    """The seat of the bot that is being checked. Its first real fault raises _CheckFailed."""

    def __init__(self, program: Program, seating: Seating, terms: Terms) -> None:
        self.exchange = _Exchange()
        super().__init__(program, self._launch_and_keep, seating.timeouts, self.exchange)
        self.margin = terms.margin
        #: What is allowed but unwise, in the order noticed.
        self.advice: dict[str, None] = {}
        self._seating, self._terms = seating, terms
        self._scenario = Scenario("")

    def command(self, scenario: Scenario) -> str:
        """The command that plays this game, if it is one that `play` can play."""
        if scenario.rewrite or scenario.staged_fault:
            return ""
        text = self.program.text
        is_shadowed = self.program.kind == ProgramKind.BUILTIN and os.path.lexists(text)
        words = ["builtin:" * os.path.lexists("greedy") + "greedy"] * scenario.players
        words[scenario.seat] = "builtin:" * is_shadowed + path_word(text)
        words += ["--seed", scenario.seed, "--rules", scenario.preset]
        for key, value in {"rounds": scenario.rounds, **scenario.changes}.items():
            words += ["--rule", f"{key}={value}"]
        for name, value in self.options_to_send():
            words += ["--option", f"{scenario.seat}:{name}={value}"]
        conditions = self._seating.conditions
        flags = conditions.flags() + trust_flags([text], bool(conditions.sandbox))
        return command_line(*words, *self._terms.clock_flags(), *flags)

    def greet(self, scenario: Scenario) -> None:
        """Shake hands and begin a game, without a deal."""
        self.join(Match(scenario.header(self._terms)).greeting(scenario.seat), b"")

    def play(self, scenario: Scenario) -> None:
        match = Match(scenario.header(self._terms))
        self._scenario, self._game, self._asked_in_last_round = scenario, match.game, 0
        seats: list[Seat] = [_GreedySeat(match) for _ in range(scenario.players)]
        seats[scenario.seat] = self
        table = self._seating.table(match, seats, _StopAtFault())
        table.seat_players(strict=True)
        table.play(self._read_transcript, live=False, dismiss=False)

    def expect_exit(self, cue: str) -> None:
        """A table sends `quit` and then ends the input. Here each comes alone at first."""
        child, timeouts = self._child, self._seating.timeouts
        child.resume()
        channel = Channel(child, lambda line: None, self.exchange)
        if cue == QUIT:
            # A bot that answers has passed over `quit`, so there is no need to wait for it.
            channel.send(format_message(Signal.QUIT) + format_message(Signal.ISREADY))
            if _await_exit(channel, timeouts.farewell, or_ready=True):
                self.advice[_IGNORES_QUIT] = None
        channel.close_input()
        _await_exit(channel, timeouts.grace, or_ready=False)
        ending = child.ending()
        if ending is None:
            seconds = timeouts.grace / 1000
            deed = "went on writing" if channel.flood else f"was still running {seconds:g} s"
            raise _CheckFailed(SeatFault(FaultKind.TIMEOUT, f"{deed} after {cue}"))
        if child.status() != 0:
            self.advice[f"It {ending}. That does no harm here, but may hide a real crash."] = None

    # What the table calls

    def join(self, greeting: bytes, story: bytes) -> None:
        try:
            super().join(self._rewritten(greeting), story)
        except SeatFault as fault:
            raise _CheckFailed(fault) from None

    def ask(self, lines: bytes, question: int, limit: int) -> Move:
        try:
            move = super().ask(self._rewritten(lines), question, limit)
        except SeatFault as fault:
            raise _CheckFailed(fault) from None
        round, staged = self._game.round, self._scenario.staged_fault
        if not self.sends_ids:
            self.advice[_NO_IDS] = None
        if call_is_due(round, round.to_move) and not self.called and move.is_play:
            self.advice[_NO_CALL] = None
        self._asked_in_last_round += round.round == round.rules.rounds
        if not staged or self._asked_in_last_round != 2:
            return move
        if staged == FaultKind.EXIT:
            self.close()
        else:  # `join` sends the line, and sees that the bot still answers `isready`.
            self.join(format_message(Signal.STOP), b"")
        raise SeatFault(staged, _STAGED)

    def tell(self, lines: bytes) -> None:
        super().tell(self._rewritten(lines))

    def _launch_and_keep(self, program: Program) -> Child:
        self._child = self._seating.launch(program)
        return self._child

    def _rewritten(self, lines: bytes) -> bytes:
        return self._scenario.rewrite(lines) if self._scenario.rewrite and lines else lines

    def _read_transcript(self, text: bytes) -> None:
        if b"\n~ ignored " in text and not self._scenario.staged_fault:
            self.advice[_DROPPED] = None


def _await_exit(channel: Channel, limit: int, *, or_ready: bool) -> bool:
    """Wait up to `limit` milliseconds for the process to end. True if it said `readyok`."""
    deadline = perf_counter() + limit / 1000
    while channel.child.ending() is None and channel.flood is None and perf_counter() < deadline:
        channel.wait(2)
        while (line := channel.next_line()) is not None:
            if or_ready and line.strip().lower() == b"readyok":
                return True
    return False


class _GreedySeat(Seat):
    """`greedy`, with no process."""

    def __init__(self, match: Match) -> None:
        super().__init__()
        self._game = match.game

    def join(self, greeting: bytes, story: bytes) -> None:
        pass

    def ask(self, lines: bytes, question: int, limit: int) -> Move:
        self.asked_at = self.answered_at = perf_counter_ns()
        return greedy(self._game.question(), self._game.round.legal_moves())
