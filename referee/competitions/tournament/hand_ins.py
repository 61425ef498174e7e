"""From a tournament's arguments to its bots, which of them cannot play, and their checks."""

import json
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from typing import Any, NamedTuple

import msgspec

from mexican_train.bots.catalogue import SUMMARIES
from mexican_train.engine.errors import BotError, InputError
from mexican_train.protocol.text import printable
from mexican_train.referee.common.files import write_file
from mexican_train.referee.competitions.run.driver import CompetitionOptions
from mexican_train.referee.programs.cache import cache_folder, cache_home
from mexican_train.referee.programs.command import entry_stem, is_entry
from mexican_train.referee.programs.downloads import Download, read_download, word_for_people
from mexican_train.referee.programs.entries import entries_in, has_manifest, strays_in
from mexican_train.referee.programs.find import find_bots, is_hand_in
from mexican_train.referee.programs.folders import composed
from mexican_train.referee.programs.names import numbered, word_for
from mexican_train.referee.programs.program import Program
from mexican_train.referee.programs.roster import FoundBot
from mexican_train.referee.results.plan import TournamentPlan
from mexican_train.referee.results.records import CheckSummary, HandIn, Person
from mexican_train.referee.results.results_file import ResultsFile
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
    #: The paths of the folders of entries and the downloads.
    folders: list[str]
    #: What the user should be told.
    notes: list[str]
    #: By entrant, for those that come from a download.
    records: dict[str, HandIn]


def find_hand_ins(
    bots: Sequence[str],
    options: CompetitionOptions,
    results_for: Callable[[list[str]], Sequence[str | None]],
) -> HandIns:
    """A BOT that is no entry and cannot be found is the organiser's slip, and raises.

    Given the folders, `results_for` has the results files from which people keep their names.
    """
    directory = options.directory
    paths = {bot: os.path.join(directory, bot) for bot in bots}
    downloads = {bot: it for bot, path in paths.items() if bot and (it := read_download(path))}
    classes = [it for it in bots if it in downloads or _holds_entries(paths[it], len(bots) == 1)]
    folders = [paths[bot] for bot in classes]
    known: dict[str, HandIn] = {}
    for path in filter(None, results_for(folders) if downloads else ()):
        with suppress(InputError), ResultsFile(path) as results:  # It may be yet to be made.
            known = results.facts.hand_ins | known
            if not results.facts.hand_ins:
                plan = results.plan
                downloads = {k: it for k, it in downloads.items() if not _began_plain(it, plan)}
    given: dict[str, list[str]] = {bot: [bot] for bot in bots}
    notes: list[str] = []
    for bot in [each for each in classes if each not in downloads]:
        entries = entries_in(paths[bot])
        given[bot] = [os.path.join(bot, os.path.basename(each)) for each in entries]
        notes += stray_notes(paths[bot])
        _refuse_one_name_for_two(entries)
    records: dict[str, HandIn] = {}
    others = [each for bot in bots if bot not in downloads for each in given[bot]]
    house = {name for each in others for name in _names_of(each, directory)} if downloads else set()
    for bot, download in downloads.items():
        found = _people_in(download, bot, known, {*house, *records})
        given[bot] = [f"{name}={os.path.join(bot, word)}" for name, (word, _) in found.items()]
        records |= {name: record for name, (_, record) in found.items()}
        notes += [f"{os.path.join(bot, it)} is nobody's hand-in." for it in download.strays]
    for name, record in records.items():
        notes += [f"{name}: {it}" for it in ["It came in late."] * record.late + record.remarks]
    arguments = [each for bot in bots for each in given[bot]]

    def find(arguments: Sequence[str]) -> list[FoundBot]:
        return find_bots(arguments, options.options, directory, clocks=options.clocks)

    try:
        return HandIns(find(arguments), {}, folders, notes, records)
    except InputError:
        failures = {each: _unreadable(each, directory) for each in arguments}
        if not (failed := list(filter(None, failures.values()))):
            raise
    try:
        entrants = find([each for each in arguments if failures[each] is None])
    except InputError as error:
        raise InputError("\n".join([*[str(each) for _, each in failed], str(error)])) from None
    names = numbered([*[each.name for each in entrants], *[name for name, _ in failed]])
    unreadable: Broken = dict(
        zip(names[len(entrants) :], [error for _, error in failed], strict=True)
    )
    return HandIns(entrants, unreadable, folders, notes, records)


def record_of(download: Download, word: str) -> HandIn:
    parts = download.hand_ins[word]
    remarks = ["Its text or link is no part of the bot."] * any(it.kind != "file" for it in parts)
    with suppress(InputError):  # Finding the bot reports that.
        remarks += download.read(word, word)[1]
    people = [Person(*map(printable, each)) for each in parts[0].people]
    number = parts[0].number if len({each.number for each in parts}) == 1 else ""
    late = any(each.late for each in parts)
    return HandIn(download.platform, people, number, late, remarks)


def _people_in(
    download: Download, shown: str, known: Mapping[str, HandIn], taken: Collection[str]
) -> dict[str, tuple[str, HandIn]]:
    """By entrant, the download's word for each hand-in, and its record. A person keeps the name
    under which they are `known`, and a newcomer gets one that nobody else has had."""
    records = {word: record_of(download, word) for word in download.hand_ins}
    pairs = [
        (word, name) for word in records for name in known if is_same(records[word], known[name])
    ]
    if clashes := [name for _, name in pairs if name in taken]:
        raise InputError(f"{', '.join(clashes)} is in {shown}, and among the other bots too")
    words, names = Counter(word for word, _ in pairs), Counter(name for _, name in pairs)
    if doubtful := [name for word, name in pairs if words[word] > 1 or names[name] > 1]:
        raise InputError(
            f"{shown} gives nothing that tells who is {' or '.join(dict.fromkeys(doubtful))}; "
            "mend their names or ids on the platform, or choose another --db"
        )
    new = [word for word in records if word not in words]
    used = list({*taken, *known, *SUMMARIES})
    fresh = numbered([*used, *[word_for_people(download.hand_ins[word][0]) for word in new]])
    pairs += zip(new, fresh[len(used) :], strict=True)
    for word, name in pairs:
        was = known.get(name)
        if was and was.platform == "Moodle" and not was.number and records[word].number:
            records[word].remarks.append("Several people had this name before; see who this is.")
    return {name: (word, records[word]) for word, name in sorted(pairs, key=lambda it: it[1])}


def is_same(first: HandIn, second: HandIn) -> bool:
    def is_one(one: Person, other: Person) -> bool:
        ids = [pair for pair in ((one.id, other.id), (one.email, other.email)) if all(pair)]
        if ids and first.platform == second.platform:
            return any(mine == theirs for mine, theirs in ids)
        return composed(one.name).casefold() == composed(other.name).casefold()

    return len(first.people) == len(second.people) and all(
        any(is_one(one, other) for other in second.people) for one in first.people
    )


def _names_of(argument: str, directory: str) -> list[str]:
    try:
        return [each.name for each in find_bots([argument], directory=directory)]
    except InputError:
        return [_name_of_path(os.path.join(directory, argument))]


def _began_plain(download: Download, plan: TournamentPlan) -> bool:
    """Whether an earlier release took it for a plain folder, whose entries keep their names."""
    paths = entries_in(download.path) if os.path.isdir(download.path) else []
    return any(name in plan.bots for path in paths for name in _names_of(path, ""))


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
    return bool(_plain_entries(path) or (_inner_projects(path) and not strays_in(path)))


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
    strays, inner = len(strays_in(path)), _inner_projects(path)
    if len(_plain_entries(path)) > max(1, strays):
        return True
    if len(inner) < 2 or os.path.isdir(os.path.join(path, "src")):
        return False
    bots = sum(not _unreadable(each, "") for each in inner)
    return bots > (min(strays, 1) if _unreadable(path, "") else strays + 1)


def _inner_projects(folder: str) -> list[str]:
    inner = [each for each in entries_in(folder) if os.path.basename(each) != "src"]
    return [each for each in inner if not os.path.exists(f"{each}/__init__.py")]


def _plain_entries(folder: str) -> list[str]:
    return [each for each in entries_in(folder) if os.path.isfile(each) or has_manifest(each)]


def _unreadable(argument: str, directory: str) -> tuple[str, InputError] | None:
    name, path = "", os.path.join(directory, argument)
    if not os.path.exists(path):
        name, _, text = argument.partition("=")
        path = text and os.path.join(directory, text)
    if is_entry(path) or (path and is_hand_in(path)):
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
