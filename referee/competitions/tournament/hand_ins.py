"""From a tournament's arguments to its bots, which of them cannot play, and their checks."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from typing import Any, NamedTuple

import msgspec

from mexican_train.engine.errors import BotError, InputError
from mexican_train.referee.common.files import write_file
from mexican_train.referee.competitions.run.driver import CompetitionOptions
from mexican_train.referee.programs.cache import cache_folder, cache_home
from mexican_train.referee.programs.command import entry_stem, is_entry
from mexican_train.referee.programs.entries import entries_in, has_manifest, strays_in
from mexican_train.referee.programs.find import find_bots
from mexican_train.referee.programs.names import numbered, word_for
from mexican_train.referee.programs.program import Program
from mexican_train.referee.programs.roster import FoundBot
from mexican_train.referee.results.records import CheckSummary
from mexican_train.referee.system.host import updating
from mexican_train.referee.table.seat import BotDidNotStart, SeatFault, close_seats
from mexican_train.referee.table.seating import Seating

_MAX_CAUSE = 300

#: By name, why each bot cannot play.
Broken = dict[str, InputError | BotError]


class HandIns(NamedTuple):
    entrants: list[FoundBot]
    #: The entries that cannot be unpacked, or do not say how they are run.
    unreadable: Broken
    #: The arguments that are folders of entries.
    folders: list[str]
    #: What the user should be told.
    notes: list[str]


def find_hand_ins(bots: Sequence[str], options: CompetitionOptions, directory: str) -> HandIns:
    """A BOT that is no entry and cannot be found is the organiser's slip, and raises."""
    folders = [bot for bot in bots if _holds_entries(os.path.join(directory, bot), len(bots) == 1)]
    arguments, notes = [], []
    for bot in bots:
        if bot not in folders:
            arguments.append(bot)
            continue
        path = os.path.join(directory, bot)
        arguments += [os.path.join(bot, os.path.basename(each)) for each in entries_in(path)]
        notes += stray_notes(path)
        _refuse_one_name_for_two(entries_in(path))

    def find(arguments: Sequence[str]) -> list[FoundBot]:
        return find_bots(arguments, options.options, directory, clocks=options.clocks)

    try:
        return HandIns(find(arguments), {}, folders, notes)
    except InputError:
        failures = {each: _unreadable(each, directory) for each in arguments}
        if not (found := list(filter(None, failures.values()))):
            raise
    try:
        entrants = find([each for each in arguments if failures[each] is None])
    except InputError as error:
        raise InputError("\n".join([*[str(each) for _, each in found], str(error)])) from None
    names = numbered([*[each.name for each in entrants], *[name for name, _ in found]])
    errors = [error for _, error in found]
    return HandIns(entrants, dict(zip(names[len(entrants) :], errors, strict=True)), folders, notes)


def _refuse_one_name_for_two(paths: Sequence[str]) -> None:
    """Only their order would tell them apart, so one would get the other's row in its absence."""
    words = [word_for(os.path.basename(path)) for path in paths]
    if alike := [path for path, word in zip(paths, words, strict=True) if words.count(word) > 1]:
        raise InputError(f"{' and '.join(map(repr, alike))} would have one name; rename one")


def stray_notes(folder: str) -> list[str]:
    return [
        f"{os.path.join(folder, name)} is no entry. If it is a bot, put it in a folder of its own."
        for name in strays_in(folder)
    ]


def may_hold_entries(entrant: FoundBot) -> bool:
    """Whether a folder that was taken for one bot's project could as well be one of entries."""
    path = entrant.entry.path if entrant.entry else ""
    if not os.path.isdir(path) or has_manifest(path):
        return False
    inner = [each for each in entries_in(path) if os.path.basename(each) != "src"]
    inner = [each for each in inner if not os.path.exists(f"{each}/__init__.py")]
    return bool(_plain_entries(path) or (inner and not strays_in(path)))


def file_name_of(entrant: FoundBot) -> str:
    """The name that an entry has while its manifest cannot be read."""
    return _name_of_path(entrant.entry.path) if entrant.entry else entrant.name


def failed_starts(programs: Iterable[Program], seating: Seating) -> Broken:
    broken: Broken = {}
    for program in programs:
        seat = seating.seat(program)
        try:
            seat.start()
            seat.handshake()
            close_seats([seat], politely=True)
        except SeatFault as failure:
            broken[program.name] = BotDidNotStart.of(program.name, failure)
        finally:
            close_seats([seat], politely=False)
    return broken


def causes(broken: Broken) -> dict[str, str]:
    """Short enough for a commitment and the standings."""
    return {name: str(error).split("\n")[0][:_MAX_CAUSE] for name, error in broken.items()}


def refusal_of(broken: Mapping[str, InputError | BotError]) -> InputError | BotError:
    """One error that names them all."""
    lines = list(map(str, broken.values()))
    them = "it" if len(broken) == 1 else "them"
    lines.append(
        f"{', '.join(broken)} cannot play. Mend {them}, or give --skip-broken to go on without "
        f"{them}, on the record."
    )
    is_input = any(isinstance(error, InputError) for error in broken.values())
    return (InputError if is_input else BotError)("\n".join(lines))


def _holds_entries(path: str, is_alone: bool) -> bool:
    """Beside other bots, a folder may as well be one bot's project, so it takes more evidence."""
    if not os.path.isdir(path) or not os.access(path, os.R_OK) or has_manifest(path):
        return False
    if is_alone:
        return len(entries_in(path)) > 1
    return len(_plain_entries(path)) > max(1, len(strays_in(path)))


def _plain_entries(folder: str) -> list[str]:
    return [each for each in entries_in(folder) if os.path.isfile(each) or has_manifest(each)]


def _unreadable(argument: str, directory: str) -> tuple[str, InputError] | None:
    name, path = "", os.path.join(directory, argument)
    if not os.path.exists(path):
        name, _, text = argument.partition("=")
        path = text and os.path.join(directory, text)
    if is_entry(path):
        try:
            find_bots([argument], directory=directory)
        except InputError as error:
            return word_for(name) if name else _name_of_path(path), error
    return None


def _name_of_path(path: str) -> str:
    return word_for(os.path.basename(entry_stem(os.path.abspath(path))))


def keep_checks(results_path: str, checks: Mapping[str, dict[str, Any]]) -> None:
    """Keep what `contest check` found until there is a results file to put it in, by `key_of`."""
    path = os.path.join(cache_folder("checks"), _checks_file(results_path))
    with updating(path):
        write_file(path, json.dumps(kept_checks(results_path) | dict(checks)).encode())


def kept_checks(results_path: str) -> dict[str, dict[str, Any]]:
    try:
        with open(os.path.join(cache_home(), "checks", _checks_file(results_path)), "rb") as file:
            checks: dict[str, dict[str, Any]] = json.load(file)
        msgspec.convert(checks, dict[str, CheckSummary])
        return checks
    except (OSError, ValueError, msgspec.ValidationError):
        return {}


def key_of(entrant: FoundBot) -> str:
    """A check is of one program with its options, so an edited entry has none."""
    return json.dumps([entrant.entry and entrant.entry.path, entrant.settings()], sort_keys=True)


def _checks_file(results_path: str) -> str:
    return sha256(os.fsencode(os.path.realpath(results_path))).hexdigest()[:24] + ".json"
