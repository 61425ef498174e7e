"""Says whether a bot is fit for a contest."""

from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from mexican_train.protocol.text import printable
from mexican_train.protocol.transcript import Fault, FaultKind
from mexican_train.referee.common.game_options import Terms
from mexican_train.referee.programs.program import Program
from mexican_train.referee.table.seat import SeatFault
from mexican_train.referee.table.seating import Seating, Warn, check_options
from mexican_train.referee.workbench.checked_seat import CheckedSeat, CheckFailed
from mexican_train.referee.workbench.checklist import CHECKS, HANDSHAKE, Check, ExitCue

FLOOD_SECTION = "Limits"
_TOO_SLOW = "Read the time from the `go` line, and stop thinking well before it is up."
_ENDED = "Look in its standard error for why it ended. A bot runs until `quit` or end of input."
_TOO_MUCH_OUTPUT = "Write less: keep `info` lines and standard error to what you will read."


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
        return {
            "name": self.name,
            "summary": self.summary,
            "passed": self.status == CheckStatus.PASSED,
            "status": self.status,
            "failure": self.failure and self.failure._asdict(),
            "advice": self.advice,
        }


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
    failed: list[Check] = []
    advised: set[str] = set()
    for check in checks(terms):
        if any(
            each.name == HANDSHAKE.name or (each.is_basic and check.scenarios) for each in failed
        ):
            yield CheckResult(check.name, check.summary, CheckStatus.SKIPPED)
            continue
        seat = CheckedSeat(program, seating, terms._replace(clock=check.clock(terms.clock)))
        try:
            failure = _attempt(check, seat)
            if check.name == HANDSHAKE.name and failure is None:
                for warning in check_options(seat):
                    warn(warning)
        finally:
            seat.close()
        if failure is not None and check.is_advice:
            again = f" Play it again: {failure.command}" if failure.command else ""
            note = f"It is not fit for such rules: it {failure.reason}. {check.fix}{again}"
            seat.advice[note], failure = None, None
        if failure is not None:
            failed.append(check)
        advice = tuple(text for text in seat.advice if text not in advised)
        advised.update(advice)
        status = CheckStatus.FAILED if failure else CheckStatus.PASSED
        yield CheckResult(check.name, check.summary, status, failure, advice)


def _attempt(check: Check, seat: CheckedSeat) -> Failure | None:
    command = ""
    try:
        for scenario in check.scenarios:
            if not check.one_process:
                seat.close()
                command = seat.command(scenario)
            seat.play(scenario)
        if not check.scenarios:
            seat.greet(check.greeting)
        if check.exit_cue:
            seat.expect_exit(by_quit=check.exit_cue == ExitCue.QUIT)
    except CheckFailed as failed:
        fault = failed.fault
        section, fix = _remedy(check, fault)
        exchange = seat.exchange.lines()
        return Failure(
            printable(fault.reason), exchange, fault.stderr, section, fix, printable(command)
        )
    return None


def _remedy(check: Check, fault: SeatFault | Fault) -> tuple[str, str]:
    """The section and the likely fix."""
    if fault.kind == FaultKind.FLOOD:
        return FLOOD_SECTION, _TOO_MUCH_OUTPUT
    if fault.kind == FaultKind.EXIT and (fault.hint or check.is_basic):
        return check.section, fault.hint or _ENDED
    if check.is_basic:
        return check.section, fault.hint or check.fix
    # The bot can play, so what is new in this check is a likelier cause than the table's guess.
    was_slow = isinstance(fault, SeatFault) and fault.late is not None
    return ("Clocks", _TOO_SLOW) if was_slow else (check.section, check.fix)
