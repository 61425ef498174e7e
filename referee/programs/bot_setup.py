"""Gives each bot the options and the clock that name it."""

from collections.abc import Iterable, Sequence

from mexican_train.engine.errors import InputError
from mexican_train.protocol.messages import SetOption, check_option
from mexican_train.referee.game_options import Clocks
from mexican_train.referee.programs.program import Program

_EVERY_BOT = "*"


def seats_named(
    flag: str, target: str, programs: Sequence[Program], aliases: Sequence[Sequence[str]] = ()
) -> list[int]:
    """The seats that a flag's BOT means: by name, alias or number, or else more loosely.

    `aliases` are lists of other names, by seat. The first has those that equal bots share.
    """

    def seats_with(word: str, lists: Sequence[Sequence[str]]) -> list[int]:
        return [seat for seat in range(len(names)) if any(each[seat] == word for each in lists)]

    names, loosely = [program.name for program in programs], target.strip().casefold()
    own = [names, *aliases[:1]]
    seats = (
        seats_with(target, own)
        or seats_with(target, aliases)
        or [seat for seat in range(len(names)) if loosely == str(seat)]
        or seats_with(loosely, [[name.casefold() for name in each] for each in own])
        or seats_with(target.strip(), [[program.text for program in programs]])
    )
    if not seats:
        raise InputError(f"{flag} names no bot {target!r}; give a seat or {', '.join(names)}")
    return seats


def set_up(
    programs: Sequence[Program],
    aliases: Sequence[Sequence[str]],
    options: Iterable[str],
    clocks: Clocks,
) -> list[Program]:
    """`aliases` are as for `seats_named`."""
    bots = list(programs)
    names = [program.name for program in programs]

    def seats_of(flag: str, target: str) -> list[int]:
        if target == _EVERY_BOT and not any(target in each for each in (names, *aliases)):
            return [seat for seat, program in enumerate(programs) if not program.is_person]
        seats = seats_named(flag, target, programs, aliases)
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
    if not (equals and colon and target and name and value):
        raise InputError(f"--option takes BOT:NAME=VALUE, such as 0:Depth=5, not {text!r}")
    try:
        return target, check_option(SetOption(name, value))
    except ValueError as error:
        raise InputError(f"{error}, unlike {text[:100]!r}") from None
