"""From a tournament's arguments to its bots, which of them cannot play, and their checks."""

import json
import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from typing import Any, NamedTuple

import msgspec

from mexican_train.bots.catalogue import SUMMARIES
from mexican_train.engine.errors import BotError, InputError
from mexican_train.protocol.text import printable
from mexican_train.referee.common.files import write_file
from mexican_train.referee.common.student_ids import hashed_id
from mexican_train.referee.competitions.run.driver import CompetitionOptions
from mexican_train.referee.programs.cache import cache_folder, cache_home
from mexican_train.referee.programs.command import entry_stem, is_archive, is_entry
from mexican_train.referee.programs.downloads import Download, entrant_name, is_same, read_download
from mexican_train.referee.programs.entries import contents_of, entries_in, has_manifest, strays_in
from mexican_train.referee.programs.find import find_bots, is_hand_in
from mexican_train.referee.programs.folders import fingerprint_of_files
from mexican_train.referee.programs.found_bot import FoundBot
from mexican_train.referee.programs.names import numbered, word_for
from mexican_train.referee.programs.program import Program
from mexican_train.referee.results.plan import TournamentPlan
from mexican_train.referee.results.records import CheckSummary, Failure, HandIn, Person
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.system.files import updating
from mexican_train.referee.table.seat import BotDidNotStart, SeatFault, close_seats
from mexican_train.referee.table.seating import Seating

_MAX_CAUSE, _MOST_LINES = 300, 40
#: In the name of a file from Canvas or Blackboard.
_FROM_A_PLATFORM = re.compile(r"_\d{3,}_\d{3,}_|_attempt_\d{4}")

#: By name, why each bot cannot play.
Broken = dict[str, InputError | BotError]


class Field(NamedTuple):
    entrants: list[FoundBot]
    #: The entries that cannot be unpacked, or do not say how they are run.
    unreadable: Broken
    #: The paths of the folders of entries and the downloads.
    folders: list[str]
    #: What the user should be told.
    notes: list[str]
    #: By entrant, for those that come from a download.
    records: dict[str, HandIn]
    #: The bots that the results file has already.
    played: Collection[str]


def find_hand_ins(
    bots: Sequence[str],
    options: CompetitionOptions,
    results_for: Callable[[list[str]], Sequence[str | None]],
) -> Field:
    """A BOT that is no entry and cannot be found is the organiser's slip, and raises.

    Given the folders, `results_for` has the results files from which people keep their names.
    """
    directory = options.directory
    paths = {bot: os.path.join(directory, bot) for bot in bots}
    downloads = {bot: it for bot, path in paths.items() if bot and (it := read_download(path))}
    contents = {bot: _contents(path) for bot, path in paths.items() if bot not in downloads}
    classes = [it for it in bots if it in downloads or _holds_entries(contents[it], len(bots) == 1)]
    known: dict[str, HandIn] = {}
    played: set[str] = set()
    for path in filter(None, results_for([paths[bot] for bot in classes])):
        with suppress(InputError), ResultsFile(path) as results:  # It may be yet to be made.
            known, plan = results.facts.hand_ins | known, results.plan
            played.update(plan.bots)
            if not results.facts.hand_ins:
                downloads = {k: it for k, it in downloads.items() if not _began_plain(it, plan)}
    # An archive that has played as one bot goes on so.
    packed = [it for it in classes if it not in downloads and is_archive(paths[it])]
    whole = [it for it in packed if played.intersection(_names_of(it, directory))]
    classes = [it for it in classes if it not in whole]
    folders = [paths[bot] for bot in classes]
    given: dict[str, list[str]] = {bot: [bot] for bot in bots}
    notes: list[str] = []
    for bot in [each for each in classes if each not in downloads]:
        entries = entries_in(folder := contents.get(bot, paths[bot]))
        inside = folder if bot in packed else bot
        given[bot] = [os.path.join(inside, os.path.basename(each)) for each in entries]
        notes += stray_notes(folder, paths[bot])
        _refuse_one_name_for_two(entries)
    records: dict[str, HandIn] = {}
    others = [each for bot in bots if bot not in downloads for each in given[bot]]
    house = {name for each in others for name in _names_of(each, directory)} if downloads else set()
    for bot, download in downloads.items():
        found = _people_in(download, bot, known, {*house, *records})
        given[bot] = [f"{name}={os.path.join(bot, label)}" for name, (label, _) in found.items()]
        records |= {name: record for name, (_, record) in found.items()}
        notes += [f"{name} is {bot}/{it}." for name, (it, _) in found.items() if name != it]
        notes += [f"{os.path.join(bot, it)} is nobody's hand-in." for it in download.strays]
    for name, record in records.items():
        notes += [f"{name}: {it}" for it in ["It came in late."] * record.late + record.remarks]
    arguments = [each for bot in bots for each in given[bot]]

    def find(arguments: Sequence[str]) -> list[FoundBot]:
        return find_bots(arguments, options.options, directory, clocks=options.clocks)

    try:
        return Field(find(arguments), {}, folders, notes, records, played)
    except InputError:
        failures = {each: _unreadable(each, directory) for each in arguments}
        if not (failed := list(filter(None, failures.values()))):
            raise
    try:
        entrants = find([each for each in arguments if failures[each] is None])
    except InputError as error:
        raise InputError("\n".join([*[str(each) for _, each in failed], str(error)])) from None
    names = numbered([*[each.name for each in entrants], *[name for name, _ in failed]])
    texts = [str(error) for _, error in failed]
    for bot in packed:  # A cause is published, and the cache is the organiser's own.
        texts = [each.replace(contents.get(bot, bot), bot) for each in texts]
    unreadable: Broken = dict(zip(names[len(entrants) :], map(InputError, texts), strict=True))
    return Field(entrants, unreadable, folders, notes, records, played)


def record_of(download: Download, label: str) -> HandIn:
    parts = download.hand_ins[label]
    remarks = ["Its text or link is no part of the bot."] * any(it.kind != "file" for it in parts)
    with suppress(InputError):  # Finding the bot reports that.
        remarks += download.read(label, label)[1]
    named = [(printable(name), ids) for name, *ids in parts[0].people]
    people = [Person(name, *[hashed_id(id, name) for id in ids]) for name, ids in named]
    number = parts[0].number if len({each.number for each in parts}) == 1 else ""
    late = any(each.late for each in parts)
    return HandIn(download.platform, people, number, late, remarks)


def _people_in(
    download: Download, shown: str, known: Mapping[str, HandIn], taken: Collection[str]
) -> dict[str, tuple[str, HandIn]]:
    """By entrant, the download's label for each hand-in, and its record. A person keeps the name
    under which they are `known`, and a newcomer gets one that nobody else has had."""
    records = {label: record_of(download, label) for label in download.hand_ins}
    pairs = [(label, name) for label in records for name in known_as(download, label, known)]
    if clashes := [name for _, name in pairs if name in taken]:
        raise InputError(f"{', '.join(clashes)} is in {shown}, and among the other bots too")
    labels, names = Counter(label for label, _ in pairs), Counter(name for _, name in pairs)
    if doubtful := [name for label, name in pairs if labels[label] > 1 or names[name] > 1]:
        raise InputError(
            f"{shown} gives nothing that tells who is {' or '.join(dict.fromkeys(doubtful))}; "
            "mend their names or ids on the platform, or choose another --db"
        )
    new = [label for label in records if label not in labels]
    used = list({*taken, *known, *SUMMARIES})
    fresh = numbered([*used, *[entrant_name(download.hand_ins[label][0]) for label in new]])
    pairs += zip(new, fresh[len(used) :], strict=True)
    for label, name in pairs:
        was = known.get(name)
        if was and was.platform == "Moodle" and not was.number and records[label].number:
            records[label].remarks.append("Several people had this name before; see who this is.")
        first = entrant_name(download.hand_ins[label][0])
        if not was and download.platform == "Canvas" and first in known and first not in names:
            records[label].remarks.append(
                f"Its id is not that of {first}, so it is a new entrant. Canvas gives a group the "
                f"id of one member: if it is one, write {name} in the roster's Entrant column."
            )
    return {name: (label, records[label]) for label, name in sorted(pairs, key=lambda it: it[1])}


def known_as(download: Download, label: str, known: Mapping[str, HandIn]) -> Iterator[str]:
    """The entrants whom the authors of a hand-in may be."""
    people = tuple((printable(a), b, c) for a, b, c in download.hand_ins[label][0].people)
    for name, record in known.items():
        keep = hashed_id if record.platform == download.platform else lambda id, name: ""
        if is_same(people, tuple((it.name, it.id, it.email) for it in record.people), keep):
            yield name


def _contents(path: str) -> str:
    with suppress(InputError, OSError):  # Finding the bot reports that.
        return contents_of(path, path) if is_archive(path) else path
    return path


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


def stray_notes(folder: str, shown: str) -> list[str]:
    return [
        f"{os.path.join(shown, name)} is no entry. If it is a bot, put it in a folder of its own."
        for name in strays_in(folder)
    ]


def may_hold_entries(entrant: FoundBot) -> bool:
    """Whether a folder or an archive that was taken for one bot could be several people's."""
    if not (entry := entrant.entry):
        return False
    path = entry.path if os.path.isdir(entry.path) else entry.folder
    if has_manifest(path) or is_hand_in(entry.path):
        return False
    if _FROM_A_PLATFORM.search(entry.recipe.evidence):
        return True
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


def failure_of(error: Exception, bot: FoundBot | None) -> Failure:
    lines = [printable(line[:_MAX_CAUSE]) for line in str(error).split("\n")]
    del lines[_MOST_LINES // 2 : -_MOST_LINES // 2]
    return Failure(bot and fingerprint_of_files(bot.files(), bot.entry is not None), lines)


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
