"""What every report on a competition says of a bot's first fault, and how to repeat it."""

import os
import re
from collections.abc import Callable, Iterable, Iterator

from mexican_train.protocol.transcript import Header
from mexican_train.referee.common.seat_names import seat_word
from mexican_train.referee.programs.find import is_hand_in, trust_flags
from mexican_train.referee.reports.score_sheet import fault_report
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.system.shell import command_line, in_folder, path_word, relative
from mexican_train.referee.table.conditions import Conditions


def first_fault_lines(
    path: str, games: Iterable[tuple[str, int]], called: Callable[[str], str] = str
) -> Iterator[str]:
    """`games` has each bot's name, with the first game in which it faulted."""
    for name, game in games:
        with ResultsFile(path) as results:
            replay = results.replay(game)
            header = replay.header
            for fault in [it for it in replay.match.faults if header.names[it.seat] == name][:1]:
                yield from ["", f"The first fault of {called(name)} was in game {game}."]
                notes = [it for it in replay.notes if (it.seat, it.id) == (fault.seat, fault.id)]
                yield from fault_report(header, fault, [(it.kind, it.text) for it in notes])
                command = repeat_command(results, game, header, fault.seat)
                yield from f"To repeat it: {command}".split("\n")


def repeat_command(results: ResultsFile, game: int, header: Header, seat: int) -> str:
    """`replay --bot` takes the bot's options and clock from the game itself."""
    directory, *readable = results.folders()
    bot = header.players[seat].bot
    conditions = Conditions.of_tags({**results.conditions().tags(), **header.tags})
    if conditions.sandbox is not None:
        conditions = conditions._replace(sandbox=conditions.sandbox._replace(readable=(*readable,)))
    if header.tags.get(f"program-{seat}") == f"built-in {bot}":
        bot, directory = "builtin:" * os.path.lexists(bot) + bot, "."
    # The file may have been moved, or be older than the record of the folder.
    places = [bot, bot.rpartition("@")[0] or bot, *re.findall(r"[^\s'\"]+", bot)]
    paths = [f"{directory}/{each}" for each in places]
    is_there = any(map(os.path.exists, paths)) or is_hand_in(paths[0])
    is_here = not is_there or os.path.samefile(directory, ".")
    path = results.path if is_here else relative(os.path.realpath(results.path), directory)
    place = ["--game", game, "--seat", seat_word(seat, header.names)]
    flags = conditions.flags() + trust_flags([bot], bool(conditions.sandbox), directory)
    command = command_line("replay", path_word(path), *place, "--bot", bot, *flags)
    return command if is_here else in_folder(path_word(relative(directory)), command)
