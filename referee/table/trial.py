"""Finds out whether a change to the files around a bot makes it another bot.

No system that we run on says which process has changed a file. So the bot plays a short game in a
private copy of its files, where whatever is read or written was read or written by the bot.
"""

import math
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from time import perf_counter

from mexican_train.engine.rules import make_rules
from mexican_train.engine.view import Clock
from mexican_train.protocol.match import Match
from mexican_train.protocol.transcript import Header
from mexican_train.referee.programs import earlier
from mexican_train.referee.programs.cache import remove
from mexican_train.referee.programs.command import builtin, is_archive
from mexican_train.referee.programs.found_bot import FoundBot, kept_files
from mexican_train.referee.programs.outputs import head, is_ours, mentions
from mexican_train.referee.programs.program import (
    BuildFailed,
    Program,
    ProgramChanged,
    ProgramKind,
    fingerprint_of,
    mark_of,
    recorded_fingerprint,
)
from mexican_train.referee.programs.settle import Listing, paths_of, with_data
from mexican_train.referee.programs.sources import DOCUMENT, NOT_SOURCE, is_code
from mexican_train.referee.system.shell import (
    FULL_PATH,
    TEMPORARY_FOLDER,
    is_real_folder,
    relative,
    slashed,
    stand_in,
)
from mexican_train.referee.system.shortage import raise_if_shortage
from mexican_train.referee.table.conditions import Conditions
from mexican_train.referee.table.seat import BotDidNotStart, close_seats
from mexican_train.referee.table.seating import Launcher

_MAX_COPY = 256 << 20
_MAX_SCRIPT = 1 << 20
#: The milliseconds for a move in a trial.
_MOVE_TIME = 10_000
#: Looking for new files takes at most one part in this many of a table's time.
_SEARCH_SHARE = 100
#: In 2001. Not every file system can hold an earlier time.
_LONG_AGO = 10**9
_TOURNAMENT_FILE = re.compile(rb"(?m)^\s*((bots|entries)\s*=|\[\[bots\]\])")


def recognised(
    entrant: FoundBot, fingerprint: str, was: Listing, *, is_confined: bool, until: float = 0
) -> FoundBot:
    """The entrant with the `fingerprint` under which it played with the files `was`, if it is
    still that bot, and otherwise with another. That play ended at the time `until`."""
    program, now, changed = entrant.program, entrant.listing(), []
    outside = was
    if entry := entrant.entry:
        # An entry has a hash of its own. Only the files of its options lie outside it.
        inside = {name: each for name, each in was.files.items() if not name.startswith("../")}
        changed = _differing(inside, entry.files)
        changed = [n for n in changed if n in entry.files or not is_ours(f"{entry.folder}/{n}")]
        outside = was._replace(files={n: each for n, each in was.files.items() if n not in inside})
        if not (changed or is_confined) and outside.files != Listing.of(program).files:
            with suppress(BuildFailed):
                program = entrant.ready(Launcher(Conditions()))
    baseline = _Baseline(outside, until, is_confined)
    changed, program = changed or baseline.changes(program), entrant.program
    if not changed:
        writes = tuple(sorted(baseline.writes))
        return entrant._replace(program=program._replace(fingerprint=fingerprint, writes=writes))
    if not entry and (loose := set(changed) - now.files.keys()):
        files = {name: now.nearby.get(name, "") for name in loose} | dict(now.files)
        program = program._replace(fingerprint=fingerprint_of(files, program.description))
    return entrant._replace(program=program, changed=_in_words(changed, was, now))


def resumable(
    entrant: FoundBot, header: Header, seat: int, path: str, is_confined: bool
) -> FoundBot | None:
    """The entrant, if it is the bot that has a seat in the unfinished transcript at `path`."""
    recorded, program = recorded_fingerprint(header, seat), entrant.program
    if recorded is None or earlier.began_game(header):
        return earlier.as_it_sat(entrant, recorded)
    now, until = entrant.listing(), os.path.getmtime(path)
    files = now.files if recorded == entrant.fingerprint else kept_files(recorded)
    paths = paths_of(program)
    data = [name for name, path in paths.items() if path in dict(program.data)]
    if files is None and data and recorded == entrant.fingerprint_without(data, paths):
        files = {name: each for name, each in now.files.items() if name not in data}
    if not program.home or files is None:
        return entrant if recorded == entrant.fingerprint else None
    older = {name: it for name, it in now.nearby.items() if _changed_at(paths[name]) <= until}
    was = Listing(files, older)
    found = recognised(entrant, recorded, was, is_confined=is_confined, until=until)
    return None if found.changed else found


class DataWatch:
    """Holds the bots of one table to their data, from game to game."""

    def __init__(self, is_confined: bool) -> None:
        self._is_confined = is_confined
        self._baselines: dict[tuple[object, ...], _Baseline] = {}

    def require_unchanged(self, program: Program) -> None:
        is_entry = program.kind == ProgramKind.ENTRY
        if not (program.data if is_entry else program.watched):
            return
        key = program.argv, program.directory, program.fingerprint
        if (baseline := self._baselines.get(key)) is None:
            baseline = _Baseline(Listing.of(program), math.inf, self._is_confined)
            self._baselines[key] = baseline
        began = perf_counter()
        marks = [mark_of(path, 0) for path, _ in (*program.data, *program.nearby)]
        if marks == baseline.marks and began < baseline.search_due:
            return
        now = with_data(program)
        baseline.marks = marks
        baseline.search_due = began + _SEARCH_SHARE * (perf_counter() - began)
        if changed := baseline.changes(now):
            baseline.marks = None
            raise ProgramChanged.of(program, _in_words(changed, baseline.was, Listing.of(now)))


class _Baseline:
    """Says which differences from the files `was` count. It remembers what it has observed."""

    def __init__(self, was: Listing, until: float, is_confined: bool) -> None:
        self.was, self._until, self._is_confined = was, until, is_confined
        #: The files that the bot writes, and the shapes of the names under which it makes more.
        self.writes = set(was.writes)
        #: The files that it makes when they are missing, as with a cache.
        self._made: set[str] = set()
        #: The shapes of the names of the files that it does not read.
        self._unread: set[str] = set()
        self.marks: list[str] | None = None
        self.search_due = 0.0

    def changes(self, program: Program) -> list[str]:
        was, now = self.was, Listing.of(program)
        before, named = {**was.nearby, **was.files}, {*was.files, *now.files}
        paths = {name: os.path.normpath(os.path.join(program.home, name)) for name in before}
        paths |= paths_of(program)
        changed = _differing(was.files, now.files)
        changed = [name for name in changed if name in now.files or not is_ours(paths[name])]
        if {paths[name] for name in changed} & dict(program.watched).keys():
            return [name for name in changed if name not in self.writes]
        changed += [
            name
            for name in _differing(was.nearby, now.nearby)
            if name not in named and mark_of(paths[name]) != before.get(name)
        ]

        def counts(name: str) -> bool:
            is_kept = name in before and os.path.exists(paths[name])
            if name in self.writes | self._made or (not is_kept and _shape(name) in self.writes):
                return False
            # A database has side files, and a draft or a lock is empty or gone in a moment.
            is_side = name.startswith(tuple(each + joint for each in self.writes for joint in "-."))
            if name not in before and (is_side or not head(paths[name], 1)):
                return False
            return name in named or _shape(name) not in self._unread

        changed = list(filter(counts, changed))
        if changed and program.argv and not self._is_confined:
            try:
                if self._observe(program, paths, changed, named):
                    return list(filter(counts, changed))
            except OSError as error:
                raise_if_shortage(error)
            except BotDidNotStart:
                pass
        scripts = [name for name in now.nearby if is_code(paths[name])] if changed else []
        return [
            name
            for name in filter(counts, changed)
            if name in named or _may_be_data(name, paths[name], scripts, list(now.files))
        ]

    def _observe(
        self, program: Program, paths: Mapping[str, str], changed: Sequence[str], named: set[str]
    ) -> bool:
        """Returns whether this file system shows what was read."""
        before = {**self.was.nearby, **self.was.files}
        gone = [name for name in changed if not os.path.exists(paths[name])]
        new = paths.keys() - before.keys() - {*gone}
        born = {name for name in new if _changed_at(paths[name]) <= self._until}
        with closing(_Copy(program, paths)) as copy:
            copy.add(name for name in paths if name not in new)
            if gone or not new.isdisjoint(changed):
                # A cache may be written only when it is missing.
                made = copy.play()[1]
                self._made |= made & born
                self._made |= {n for n in made & {*gone} if mark_of(copy.path(n)) == before.get(n)}
            copy.add(new, empty=gone)
            read, written = copy.play()
        self.writes |= written | {_shape(name) for name in written - paths.keys()}
        if read is None:
            return False
        # What appeared during play, and the bot names but never reads, is its own rare output.
        self.writes |= born & named - read
        # In another game it may read other files from a folder that it names.
        code = dict(program.watched)
        unread = {n for n in paths.keys() - named if "/" not in n or not mentions(code, n)}
        self._unread |= set(map(_shape, unread)) - set(map(_shape, read - named))
        return True


class _Copy:
    """A bot's files, at their full paths below a temporary folder."""

    def __init__(self, program: Program, paths: Mapping[str, str]) -> None:
        folder = os.environ.get("TMPDIR") or TEMPORARY_FOLDER
        self._root = os.path.realpath(tempfile.mkdtemp(prefix="mt-referee-trial-", dir=folder))
        self._program, self._paths = program, dict(paths)
        places = {*paths.values(), *map(os.path.dirname, paths.values())}
        self._places = {place for place in places if place != os.path.dirname(place)}
        if program.kind != ProgramKind.ENTRY:  # Its build is a copy already.
            self._places.add(program.directory)
        self._keys = set(map(os.path.normcase, self._places))

    def close(self) -> None:
        remove(self._root)

    def path(self, name: str) -> str:
        return self._inside(os.path.realpath(self._paths[name]))

    def _inside(self, path: str) -> str:
        """A drive or a share becomes a folder."""
        drive, rest = os.path.splitdrive(path)
        return os.path.normpath(os.path.join(self._root, re.sub(r"\W", "", drive).upper()) + rest)

    def add(self, names: Iterable[str], empty: Iterable[str] = ()) -> None:
        for place in sorted(self._places):
            real, link = self._inside(os.path.realpath(place)), self._inside(place)
            os.makedirs(real if os.path.isdir(place) else os.path.dirname(real), exist_ok=True)
            if link != real and not os.path.lexists(link):
                os.makedirs(os.path.dirname(link), exist_ok=True)
                if os.path.realpath(link) != real:
                    stand_in(real, link)
        for name in names:
            source, target = self._paths[name], self.path(name)
            with suppress(FileNotFoundError, FileExistsError):
                if os.path.getsize(source) > _MAX_COPY:
                    stand_in(source, target)
                    continue
                shutil.copy2(source, target)
                data = head(source, _MAX_SCRIPT + 1)
                text = data.decode(errors="surrogateescape")
                is_text = len(data) <= _MAX_SCRIPT and "\0" not in text
                if is_text and (moved := self._moved(text)) != text:
                    os.chmod(target, 0o700)
                    with open(target, "wb") as file:
                        file.write(moved.encode(errors="surrogateescape"))
        for target in map(self.path, empty):
            if not os.path.exists(target):
                open(target, "x").close()
        for folder in {self._program.home, os.path.dirname(self._program.home)}:
            for name in (*NOT_SOURCE[1:], ".venv", "package.json"):
                with suppress(OSError):
                    os.lstat(installed := os.path.join(folder, name))
                    stand_in(installed, self._inside(installed))
        # A bot may expect a folder to write in, which need not hold any file yet.
        with suppress(OSError):
            for item in list(os.scandir(self._program.home))[:1000]:
                if item.is_dir():
                    os.makedirs(self._inside(item.path), exist_ok=True)

    def play(self) -> tuple[set[str] | None, set[str]]:
        """The names of the files that the bot reads, if that shows, and of those it writes."""
        for path, status in self._statuses().items():
            # Any use now changes a time.
            os.utime(path, ns=(_LONG_AGO * 10**9, status.st_mtime_ns - 10**10))
        before, bot = self._statuses(), self._program
        bot = bot._replace(
            argv=tuple(map(self._moved, bot.argv)),
            directory=self._moved(bot.directory),
            env=tuple((name, self._moved(value)) for name, value in bot.env),
            given=tuple((value, self._inside(path)) for value, path in bot.given),
            watched=(),
            clock=None,
            untimed=False,
            awaits_debugger=False,
        )
        try:
            _play_a_game(bot)
        except BotDidNotStart:
            if _starts(self._program):  # The copy lacks something, so it shows nothing.
                raise
        after = self._statuses()
        written = before.keys() ^ after.keys()
        written |= {p for p in before.keys() - written if _stamp(before[p]) != _stamp(after[p])}
        paths = {name: self.path(name) for name in self._paths}
        writes = {name for name, path in paths.items() if path in written}
        others = (path for path in written - {*paths.values()} if "__pycache__" not in path)
        writes.update(relative(path, self._inside(bot.home)) for path in others)
        # One that was too large to copy is a link, and is taken to be read.
        unread = {
            p for p in before.keys() & after.keys() if before[p].st_atime == after[p].st_atime
        }
        read = {name for name, path in paths.items() if path not in unread}
        code = dict(self._program.watched)
        return read if any(self._paths[name] in code for name in read) else None, writes

    def _statuses(self) -> dict[str, os.stat_result]:
        paths = []
        for folder, inner, names in os.walk(self._root, onerror=raise_if_shortage):
            # Python would follow a junction, out of the copy.
            inner[:] = [each for each in inner if is_real_folder(os.lstat(f"{folder}/{each}"))]
            paths += [os.path.join(folder, name) for name in names]
        return {path: os.stat(path) for path in paths if not os.path.islink(path)}

    def _moved(self, text: str) -> str:
        """With each full path of the bot's own leading into the copy."""

        def moved(found: re.Match[str]) -> str:
            path = os.path.expanduser(found[0])
            key = os.path.normcase(os.path.normpath(path))
            if self._keys.isdisjoint([key, os.path.dirname(key)]):
                return found[0]
            # A slash needs no escape in any language.
            return slashed(self._inside(path)) + "/" * slashed(path).endswith("/")

        if os.path.normcase(text) in self._keys:
            return self._inside(text)
        return re.sub(r"(?<![\w./}!)])" + FULL_PATH, moved, text)


def _play_a_game(bot: Program) -> None:
    bots = [bot, builtin("greedy", "/")._replace(name=f"not-{bot.name}"[:20])]
    players = tuple(each.as_player() for each in bots)
    header = Header(make_rules(2, changes={"rounds": 2}), "trial", players, Clock(_MOVE_TIME))
    table = Launcher(Conditions(None, 6 * _MOVE_TIME)).seating(bots).table(Match(header), bots)
    try:
        table.seat_players(strict=True)
        table.play(lambda text: None, live=False, dismiss=True)
    finally:
        close_seats(table.seats, politely=False)


def _starts(bot: Program) -> bool:
    with suppress(BotDidNotStart):
        Launcher(Conditions()).seating([bot]).check(
            [bot._replace(options=(), options_if_offered=(), watched=())], 1
        )
        return True
    return False


def _may_be_data(name: str, path: str, scripts: Sequence[str], own: Sequence[str]) -> bool:
    """For a file that the bot does not name, when it cannot be watched reading. The `scripts`
    beside it have their own folders, and the files that are named after them."""

    def stem_length(others: Sequence[str]) -> int:
        stems = [os.path.dirname(each) or os.path.splitext(each)[0] for each in others]
        return max((len(s) for s in stems if re.match(re.escape(s) + "[-_./]", name)), default=0)

    if is_code(path) or is_archive(path) or name.startswith("../") or DOCUMENT.fullmatch(name):
        return False
    if name.endswith(".toml") and _TOURNAMENT_FILE.search(head(path, _MAX_SCRIPT)):
        return False
    return stem_length(scripts) <= stem_length(own)


def _shape(name: str) -> str:
    """The same for the names that differ only in a number, a time or a hash."""
    return re.sub(r"[a-f]*\d[\da-f]*", "#", name)


def _stamp(status: os.stat_result) -> tuple[int, int]:
    return status.st_size, status.st_mtime_ns


def _changed_at(path: str) -> float:
    with suppress(OSError):
        return os.path.getmtime(path)
    return 0


def _differing(before: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    return [name for name in sorted({*before, *now}) if before.get(name) != now.get(name)]


def _in_words(names: Iterable[str], was: Listing, now: Listing) -> tuple[str, ...]:
    before, after = {*was.files, *was.nearby}, {*now.files, *now.nearby}
    return tuple(
        name + (" is new" if name not in before else " is gone" if name not in after else "")
        for name in names
    )
