"""The bot that `replay --bot` tries out: what it answers in a position, and a suite's score."""

import math
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from time import perf_counter_ns
from typing import Any, NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.engine.round import Round
from mexican_train.engine.tiles import Move
from mexican_train.protocol.transcript import Fault, FaultKind, Player
from mexican_train.referee.common.spelling import is_number
from mexican_train.referee.programs.command import missing_files, with_option_files
from mexican_train.referee.programs.find import find_again, find_bots
from mexican_train.referee.programs.program import Program, ProgramKind
from mexican_train.referee.replay.position import Position
from mexican_train.referee.system.shell import quoted, split
from mexican_train.referee.table.process_seat import ProcessSeat
from mexican_train.referee.table.seat import BotDidNotStart, SeatFault, close_seats
from mexican_train.referee.table.seating import Launcher
from mexican_train.referee.workbench.suite import Case


class Reply(NamedTuple):
    """A legal move, or else a fault."""

    move: Move | None
    fault: Fault | None = None
    #: The bot's other output during the question, as kinds and texts.
    output: Sequence[tuple[str, str]] = ()

    def as_json(self) -> dict[str, Any]:
        output = () if self.fault else self.output  # A fault has its own evidence.
        return {
            "now": self.move and str(self.move),
            "fault": self.fault and self.fault.as_dict() | {"turn": None},
            "output": [{"kind": kind, "text": text} for kind, text in output],
        }


class Candidate:
    """Finds and builds a BOT once. `seat` is what `--seat` calls the player that it replaces, and
    a confined bot is kept from the files of its `rivals`.

    Each of the `options` is `NAME=VALUE`, or `BOT:NAME=VALUE` as for a game. A `limit` replaces
    the milliseconds that the bot is given, but not what it is told.
    """

    def __init__(
        self,
        bot: str,
        launcher: Launcher,
        seat: str | None = None,
        rivals: Sequence[Player] = (),
        *,
        options: Sequence[str] = (),
        limit: int | None = None,
        untimed: bool = False,
        awaits_debugger: bool = False,
    ) -> None:
        self.limit, self._is_confined, self._warn = limit, launcher.is_confined, launcher.warn
        options = [_addressed(option, seat) for option in options]
        [given] = find_bots([bot], options)
        [found], self.entry = launcher.build([given]), given.entry
        self.name, self.fingerprint = found.name, found.fingerprint
        #: Where the game in hand was begun, if this user began it, and its player's fingerprint.
        self.origin: tuple[str | None, str | None] = None, None
        self._program = found._replace(
            untimed=untimed or awaits_debugger, awaits_debugger=awaits_debugger
        )
        others = [each for player in rivals if self._is_confined for each in _stand_in(player)]
        self._seating = launcher.seating([self._program, *others])
        for warning in self._seating.check([found], 1) if options else ():
            self._warn(warning)

    def seat(self, player: Player | None = None) -> ProcessSeat:
        """With the options and clock of the player that it replaces, under its own options."""
        own = self._program
        if player is None:
            return self._seating.seat(own)
        names = {option.name.lower() for option in (*own.options, *own.options_if_offered)}
        kept, kept_if_offered = [
            [option for option in options if option.name.lower() not in names]
            for options in (player.options, player.options_if_offered)
        ]
        was_untimed = player.untimed and self.limit is None and not self._is_confined
        return self._seating.seat(
            self._with_files(
                own._replace(
                    options=(*kept, *own.options),
                    options_if_offered=(*kept_if_offered, *own.options_if_offered),
                    clock=player.clock,
                    untimed=own.untimed or was_untimed,
                )
            )
        )

    def _with_files(self, program: Program) -> Program:
        """A record may be a stranger's, whose word alone must show a confined bot no file."""
        (directory, fingerprint), here = self.origin, os.getcwd()
        own, program = program.given, with_option_files(program, [directory or here])
        program = program._replace(given=tuple((dict(program.given) | dict(own)).items()))
        for line in missing_files(program):
            self._warn(line)
        values = dict(program.given).keys() - dict(own).keys()
        if values and self._is_confined and directory is None:
            again = find_again(program.text, program.as_player(), here, program.given)
            if again.fingerprint != fingerprint:
                options = (*program.options, *program.options_if_offered)
                words = [f"--option={name}={value}" for name, value in options if value in values]
                raise InputError(
                    "this game gave its bot a file, which a confined bot sees only on your word; "
                    f"add {' '.join(map(quoted, words))}"
                )
        return program

    def ask(self, position: Position, player: Player | None = None) -> Reply:
        """A new process is told the game so far, as after a restart, and then asked."""
        greeting, story, question = position.lines()
        view, go, seat = position.view, position.go, self.seat(player)
        limit = self.limit or (go.clock.limit if go.clock else 0)
        try:
            try:
                seat.handshake()
            except SeatFault as failure:
                raise BotDidNotStart.of(self.name, failure) from None
            seat.join(greeting, story)
            return reply_to(seat, question, position.round, go.id, limit)
        except SeatFault as failure:
            fault = Fault(view.seat, view.round, 0, failure.kind, go.id)
            return Reply(None, failure.as_evidence_for(fault))
        finally:
            close_seats([seat], politely=True)


def reply_to(seat: ProcessSeat, lines: bytes, round: Round, question: int, limit: int) -> Reply:
    """Put a question about this round, whose `go` is the last of the lines."""
    seat.notes.clear()
    began = perf_counter_ns()
    try:
        move = seat.ask(lines, question, limit)
        if (legal := round.find(move)) is not None:
            return Reply(legal, output=tuple(seat.notes))
        reason = f"answered with an illegal move: {move} is not legal: {round.explain(move)}"
        failure = SeatFault(FaultKind.ILLEGAL, reason)
        failure.got, failure.stderr = seat.evidence()
    except SeatFault as raised:
        failure = raised
    go, time = lines.decode().splitlines()[-1], seat.timing(began, limit)
    fault = Fault(round.to_move, round.round, 0, failure.kind, question, sent=go, time=time)
    return Reply(None, failure.as_evidence_for(fault), tuple(seat.notes))


def _stand_in(player: Player) -> list[Program]:
    """A program that is never started, and tells the sandbox which files here are a player's."""
    words = [player.bot]
    with suppress(ValueError):
        words += split(player.bot)
    files = [os.path.abspath(word) for word in words if os.path.isfile(word)]
    program = Program(player.name, "", ProgramKind.COMMAND, ("/bin/true", *files), os.getcwd())
    return [program] if files else []


def _addressed(option: str, seat: str | None) -> str:
    """There is only one bot, so an option need not name it, and may name the seat that it takes."""
    left, equals, value = option.partition("=")
    whose, colon, name = left.rpartition(":")
    is_own = not colon or whose == seat or is_number(whose)
    return f"0:{name}={value}" if equals and is_own else option


class Attempt(NamedTuple):
    suite: str
    #: The case's place in its suite, from 1.
    number: int
    case: Case
    reply: Reply

    @property
    def passed(self) -> bool:
        return self.case.accepts(self.reply.move)

    def as_json(self) -> dict[str, Any]:
        return case_as_json(*self[:3]) | {"passed": self.passed} | self.reply.as_json()


class Score(NamedTuple):
    attempts: list[Attempt]
    needed: int

    @property
    def passed(self) -> int:
        return sum([each.passed for each in self.attempts])

    @property
    def faults(self) -> int:
        return sum([each.reply.fault is not None for each in self.attempts])

    @property
    def is_enough(self) -> bool:
        return self.passed >= self.needed and not self.faults

    def as_json(self) -> dict[str, Any]:
        counts = {"passed": self.passed, "needed": self.needed, "faults": self.faults}
        cases = [each.as_json() for each in self.attempts]
        return {"ok": self.is_enough, "total": len(cases), **counts, "cases": cases}


def case_as_json(suite: str, number: int, case: Case) -> dict[str, Any]:
    moves = {"best": case.best, "avoid": case.avoid, "legal": case.position.go.legal}
    words = {key: list(map(str, each)) for key, each in moves.items()}
    return {"suite": suite, "case": number, "name": case.name, **words}


def passes_needed(mark: str | None, total: int) -> int:
    """`mark` is a number of cases, or a percentage of them. With none, all must pass."""
    if not total:
        raise InputError("there are no cases to score; add one with `replay LOG --at R:T --save`")
    if mark is None:
        return total
    found = re.fullmatch(r"([0-9]{1,9})|([0-9]{1,3}(?:\.[0-9]{1,9})?) ?%", mark.strip())
    needed = found and (int(found[1]) if found[1] else math.ceil(Fraction(found[2]) * total / 100))
    if needed is None or needed > total:
        raise InputError(
            f"--min-passed takes up to {total} cases, or a share such as 90%, not {mark[:20]!r}"
        )
    return needed


def attempts(candidate: Candidate, suites: Mapping[str, Sequence[Case]]) -> Iterator[Attempt]:
    for path, cases in suites.items():
        for number, case in enumerate(cases, 1):
            yield Attempt(path, number, case, candidate.ask(case.position))
