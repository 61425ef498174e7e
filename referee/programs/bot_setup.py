"""Gives each bot the options and the clock that name it."""

from collections.abc import Iterable, Sequence

from mexican_train.engine.errors import InputError
from mexican_train.protocol.messages import SetOption, check_option
from mexican_train.referee.common.game_options import Clocks
from mexican_train.referee.common.seat_names import find_seats
from mexican_train.referee.programs.program import Program

_EVERY_BOT = "*"


def seats_named(
    flag: str, target: str, programs: Sequence[Program], shared: Sequence[str] = ()
) -> list[int]:
    """The seats that a flag's BOT means. `shared` has the names before they were told apart."""
    names, texts = [each.name for each in programs], [each.text for each in programs]
    try:
        return find_seats(target, names, [shared or names, texts])
    except InputError as error:
        raise InputError(f"{flag}: {error}") from None


def set_up(
    programs: Sequence[Program], shared: Sequence[str], options: Iterable[str], clocks: Clocks
) -> list[Program]:
    """Give each bot the options and the clock that name it."""
    bots = list(programs)
    names = [program.name for program in programs]

    def seats_of(flag: str, target: str) -> list[int]:
        if target == _EVERY_BOT and target not in (*names, *shared):
            return [seat for seat, program in enumerate(programs) if not program.is_person]
        seats = seats_named(flag, target, programs, shared)
        for seat in seats:
            if programs[seat].is_person:
                lacks = "options" if flag == "--option" else "clock"
                raise InputError(f"{names[seat]} is a person, and has no {lacks}")
        return seats

    for target, option in map(_read_option, options):
        for seat in seats_of("--option", target):
            bot = bots[seat]
            if target == _EVERY_BOT and target not in names:
                bots[seat] = bot._replace(options_if_offered=(*bot.options_if_offered, option))
            else:
                bots[seat] = bot._replace(options=(*bot.options, option))
    for whose, clock in clocks.own:
        flag = "--movetime" if clock.increment is None else "--time"
        for seat in [whose] if isinstance(whose, int) else seats_of(flag, whose):
            bots[seat] = bots[seat]._replace(clock=None if clock == clocks.table_clock else clock)
    for target in clocks.untimed:
        for seat in seats_of("--no-clock", target):
            bots[seat] = bots[seat]._replace(untimed=True)
    for target in clocks.debugged:
        for seat in seats_of("--wait-for-debugger", target):
            bots[seat] = bots[seat]._replace(untimed=True, awaits_debugger=True)
    return bots


def _read_option(text: str) -> tuple[str, SetOption]:
    left, equals, value = text.partition("=")
    target, colon, name = left.rpartition(":")
    if not (equals and colon and target and name):
        raise InputError(f"--option takes BOT:NAME=VALUE, such as 0:Depth=5, not {text!r}")
    try:
        return target, check_option(SetOption(name, value))
    except ValueError as error:
        raise InputError(f"{error}, unlike {text[:100]!r}") from None
