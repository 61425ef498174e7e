"""Puts a table together. Games, events, checks and reruns all get their seats here."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mexican_train.bots.catalogue import BUILTINS
from mexican_train.engine.errors import InputError
from mexican_train.protocol.match import Match
from mexican_train.protocol.messages import Option
from mexican_train.referee.common.limits import TIMEOUTS, Timeouts
from mexican_train.referee.programs.builder import BUILD_TIME, Builder
from mexican_train.referee.programs.launch import Launcher, launch_unconfined
from mexican_train.referee.programs.program import Program, ProgramKind
from mexican_train.referee.sandbox.settings import SandboxSettings
from mexican_train.referee.system.channel import Trace
from mexican_train.referee.system.host import require_posix
from mexican_train.referee.system.placement import Placement
from mexican_train.referee.table.bot_options import check_options, check_some_bot_offers
from mexican_train.referee.table.conditions import Conditions
from mexican_train.referee.table.process_seat import ProcessSeat
from mexican_train.referee.table.seat import BotDidNotStart, Seat, SeatFault, close_seats
from mexican_train.referee.table.table import Observer, Table

#: Gets a line that the user should read.
Warn = Callable[[str], None]


def builder_for(
    settings: SandboxSettings | None,
    hidden: Sequence[str] = (),
    warn: Warn = lambda line: None,
    seconds: float = BUILD_TIME,
) -> Builder:
    """What builds the entries that will be seated with the same `settings` and `hidden` files."""
    require_posix()
    if settings is None:
        return Builder(seconds, warn)
    from mexican_train.referee.sandbox.builder import ConfinedBuilder

    return ConfinedBuilder(settings, hidden, seconds, warn)


class Seating(NamedTuple):
    """How bots are started, and how long they are waited for. It can be pickled."""

    launch: Launcher = launch_unconfined
    timeouts: Timeouts = TIMEOUTS
    sandbox: SandboxSettings | None = None

    @classmethod
    def of(
        cls,
        settings: SandboxSettings | None,
        programs: Sequence[Program],
        hidden: Sequence[str] = (),
        startup_time: int = TIMEOUTS.startup,
        warn: Warn = lambda line: None,
        caller: str = ".",
    ) -> "Seating":
        """With `settings`, the bots are confined, and kept from each other's and `hidden` files.

        `caller` is the folder in which the bots were given.
        """
        require_posix()
        timeouts = Timeouts(startup=startup_time)
        if settings is None:
            return cls(launch_unconfined, timeouts)
        if any(program.untimed for program in programs):
            raise InputError(
                "a confined bot keeps its clock; leave out --no-clock, or give --no-sandbox"
            )
        from mexican_train.referee.sandbox.sandbox import Sandbox

        sandbox = Sandbox(settings, programs, hidden, caller)
        if sharing := [program.name for program in programs if sandbox.shares_folder(program)]:
            warn(
                f"{', '.join(sharing)} share a folder, so each sees only the files named after it."
            )
        for limit in sandbox.lower_limits():
            warn(limit)
        return cls(sandbox.launch, timeouts, settings)

    @property
    def conditions(self) -> Conditions:
        return Conditions(self.sandbox, self.timeouts.startup)

    @property
    def is_confined(self) -> bool:
        return self.launch is not launch_unconfined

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
