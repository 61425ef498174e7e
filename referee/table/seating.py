"""Builds, confines and starts bots.

A command makes one `Launcher`, which holds its sandbox. The launcher builds the bots, and gives a
`Seating` for them, which starts them in that same sandbox.
"""

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from mexican_train.bots.catalogue import BUILTINS
from mexican_train.engine.errors import InputError
from mexican_train.protocol.match import Match
from mexican_train.protocol.messages import Option
from mexican_train.referee.common.game_options import WEAK_SEED
from mexican_train.referee.common.limits import Timeouts
from mexican_train.referee.programs.found_bot import FoundBot, make_ready
from mexican_train.referee.programs.program import (
    BUILD_TIME,
    BuildFailed,
    Program,
    ProgramKind,
    Variables,
    require_unchanged,
)
from mexican_train.referee.sandbox.settings import SandboxSettings
from mexican_train.referee.system.channel import Trace
from mexican_train.referee.system.child import Child
from mexican_train.referee.system.placement import Placement
from mexican_train.referee.table.conditions import Conditions
from mexican_train.referee.table.process_seat import Launch, ProcessSeat
from mexican_train.referee.table.seat import BotDidNotStart, Seat, SeatFault, close_seats
from mexican_train.referee.table.table import Observer, Table

if TYPE_CHECKING:
    from mexican_train.referee.sandbox.sandbox import Sandbox

#: Gets a line that the user should read.
Warn = Callable[[str], None]


class Launcher:
    """Confined builds and bots are kept from the `hidden` paths. `caller` is the folder in which
    the bots were given."""

    def __init__(
        self,
        conditions: Conditions,
        hidden: Sequence[str] = (),
        warn: Warn = lambda line: None,
        build_time: float = BUILD_TIME,
        caller: str = ".",
    ) -> None:
        self.conditions, self.hidden, self.warn = conditions, tuple(hidden), warn
        self.is_confined = conditions.sandbox is not None
        self._build_time, self._caller = build_time, caller

    def build(self, entrants: Sequence[FoundBot]) -> list[Program]:
        """Their programs. One error names every build that fails."""
        return make_ready(entrants, self)

    def build_entry(self, entrant: FoundBot) -> Program:
        """An entry that the sandbox would refuse fails here, so that it stops no other."""
        program = entrant.ready(self)
        if entrant.entry and (box := self.conditions.sandbox):
            from mexican_train.referee.sandbox.sandbox import require_confinable
            from mexican_train.referee.sandbox.visibility import runtime_paths

            shown = [os.path.realpath(path) for path in (*runtime_paths(), *box.readable)]
            try:
                require_confinable(program, shown)
            except InputError as error:
                raise BuildFailed(f"{entrant.name} cannot be run: {error}") from None
        return program

    def seating(self, programs: Sequence[Program], *, quiet: bool = False) -> "Seating":
        """Confined bots are kept from each other's files. Raises InputError if the sandbox cannot
        start. `quiet` is for a trial, after which the warnings would come a second time."""
        timeouts, box = Timeouts(startup=self.conditions.startup_time), self.conditions.sandbox
        if box is None:
            return Seating(_launch_unconfined, timeouts, None)
        if any(program.untimed for program in programs):
            raise InputError(
                "a confined bot keeps its clock; leave out --no-clock, or give --no-sandbox"
            )
        from mexican_train.referee.sandbox.sandbox import Sandbox

        sandbox = Sandbox(box, programs, self.hidden, self._caller)
        for line in () if quiet else sandbox.warnings(programs):
            self.warn(line)
        return Seating(sandbox.launch, timeouts, box)

    def run(self, argv: Sequence[str], folder: str, env: Variables) -> tuple[str | None, str]:
        """Run a build. Returns what went wrong or None, and the end of the output."""
        if self.is_confined:
            from mexican_train.referee.sandbox.sandbox import build_command

            return self._build_sandbox.build(build_command(argv, env), folder, self._build_time)
        from mexican_train.referee.system.channel import run_to_end

        return run_to_end(Child(argv, folder, {**os.environ, **dict(env)}), self._build_time)

    @cached_property
    def _build_sandbox(self) -> "Sandbox":
        from mexican_train.referee.sandbox.sandbox import Sandbox, build_tools

        box = self.conditions.sandbox
        assert box is not None
        return Sandbox(box._replace(readable=(*box.readable, *build_tools())), [], self.hidden)


def warn_of_short_seed(seed: str, warn: Warn) -> None:
    """For a seed that is meant to be kept from the bots, by a sandbox or in a contest."""
    if len(seed) < WEAK_SEED:
        warn("Warning: a bot can guess so short a seed from its hand; give none.")


def _launch_unconfined(program: Program) -> Child:
    require_unchanged(program)
    return Child(program.argv, program.directory, {**os.environ, **dict(program.env)})


class Seating(NamedTuple):
    """Starts the bots for which a `Launcher` made it. It can be pickled."""

    launch: Launch
    timeouts: Timeouts
    sandbox: SandboxSettings | None

    @property
    def conditions(self) -> Conditions:
        return Conditions(self.sandbox, self.timeouts.startup)

    @property
    def is_confined(self) -> bool:
        return self.sandbox is not None

    def seat(self, program: Program, trace: Trace | None = None) -> ProcessSeat:
        return ProcessSeat(program, self.launch, self.timeouts, trace)

    def quickest_seat(self, program: Program, trace: Trace | None = None) -> Seat:
        """A seat inside the referee if nothing needs the bot to have a process."""
        if trace is not None or self._needs_process(program):
            return self.seat(program, trace)
        from mexican_train.referee.table.builtin_seat import BuiltinSeat

        return BuiltinSeat(program)

    def table(
        self,
        match: Match,
        players: Sequence[Program | Seat],
        observer: Observer | None = None,
        elapsed: int = 0,
        placement: Placement | None = None,
    ) -> Table:
        """Each program gets a new seat. A seat, such as a person's, is taken as it is."""
        trace = (observer or Observer()).trace
        seats = [
            each if isinstance(each, Seat) else self.quickest_seat(each, trace(number))
            for number, each in enumerate(players)
        ]
        return Table(match, seats, observer, elapsed, placement)

    def check(self, programs: Sequence[Program], at_once: int) -> list[str]:
        """Shake hands with each bot. Returns warnings, or raises for a bot or option that fails."""
        warnings, checked = [], []
        programs = [program for program in programs if self._needs_process(program)]
        for first in range(0, len(programs), at_once):
            for seat in self._greet(programs[first : first + at_once]):
                warnings += check_options(seat)
                checked.append(seat)
        check_some_bot_offers(checked)
        return warnings

    def options_of(self, program: Program) -> list[Option]:
        """What a bot offers. A value that it is given stands in place of the default."""
        (seat,) = self._greet([program])
        check_options(seat)
        given = {option.name.lower(): option.value for option in seat.options_to_send()}
        return [
            option._replace(default=given.get(key, option.default))
            for key, option in seat.offered.items()
        ]

    def _needs_process(self, program: Program) -> bool:
        builtin = BUILTINS.get(program.text) if program.kind == ProgramKind.BUILTIN else None
        is_set_up = program.options or program.options_if_offered or program.untimed
        # A sandbox's transcript says that every bot was confined.
        return builtin is None or not builtin.is_quick or bool(is_set_up) or self.is_confined

    def _greet(self, programs: Sequence[Program]) -> list[ProcessSeat]:
        """Start the bots, shake hands and send them away."""
        seats = [self.seat(program) for program in programs]
        try:
            for seat in seats:
                seat.start()
            for seat in seats:
                try:
                    seat.handshake()
                except SeatFault as failure:
                    raise BotDidNotStart.of(seat.program.name, failure) from None
            close_seats(seats, politely=True)
        finally:
            close_seats(seats, politely=False)
        return seats


def check_options(seat: ProcessSeat) -> list[str]:
    """Refuse an option that the bot's handshake rules out. Returns warnings."""
    name = seat.program.name
    warnings = []
    for option in seat.options_to_send():
        offered = seat.offered.get(option.name.lower())
        if offered is not None:
            try:
                offered.read(option.value)
            except ValueError as error:
                raise InputError(f"{name}: {error}") from None
        elif seat.offered:
            known = ", ".join(each.name for each in seat.offered.values())
            raise InputError(f"{name} has no option {option.name}; it offers {known}")
        else:
            warnings.append(f"{name} lists no options, so it may ignore {option.name}.")
    return warnings


def check_some_bot_offers(seats: Sequence[ProcessSeat]) -> None:
    """Refuse a `*:NAME=VALUE` that no bot's handshake offers, since it is most likely mistyped."""
    offered = {key: option.name for seat in seats for key, option in seat.offered.items()}
    given = [option.name for seat in seats for option in seat.program.options_if_offered]
    if lacking := dict.fromkeys(name for name in given if name.lower() not in offered):
        known = ", ".join(offered.values()) or "none"
        raise InputError(f"no bot has an option {' or '.join(lacking)}; they offer {known}")
