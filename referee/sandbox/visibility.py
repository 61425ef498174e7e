"""Decides which files a bot sees. Nothing is visible unless it is listed here."""

import functools
import glob
import os
import re
import sys
import zlib
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import mexican_train
from mexican_train.engine.rules import READY_FOLDER
from mexican_train.referee.programs.command import handed_paths
from mexican_train.referee.programs.interpreters import tsx_folder
from mexican_train.referee.programs.outputs import is_output, is_saved_seed
from mexican_train.referee.programs.program import Program, ProgramKind
from mexican_train.referee.system.child import CannotRun
from mexican_train.referee.system.shell import is_within

MAX_FILES = 100_000
MAX_ENTRIES = 1000
# bubblewrap takes 9,000 words, and a path costs three.
_MAX_WORDS = 8700
_MAX_LINKS = 40

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32")
_SETTINGS: tuple[str, ...] = (
    "alternatives",
    "ld.so.*",
    "localtime",
    "java*",
    "perl",
    "python3*",
    "mono",
    "dotnet",
)
# Maven's settings.xml may hold passwords, so it stays hidden.
_SETTINGS += ("maven/m2.conf", "maven/logging")

#: SQLite keeps the newest games of a results file in these.
COMPANIONS = ("", "-wal", "-shm", "-journal", "-spare", "-spare-next")
_TRANSCRIPT_NAME = re.compile(r"\.mtlog(\.(gz|bz2|xz|zst|zip))?$", re.IGNORECASE)
# Without its zero bytes and its byte-order mark, the start is the same in every encoding.
_TRANSCRIPT_START = re.compile(rb"[\x80-\xff]*+(?:\s*+#[^\r\n]*+)*+\s*+mtlog[ \t]+\d")
# The start of an SQLite file whose application id is ours.
_RESULTS_START = re.compile(rb"SQLite format 3\0.{52}MTRF", re.DOTALL)
_START_BYTES = 1024


class BotFiles(NamedTuple):
    """What belongs to one bot. All paths are real ones."""

    #: None for a built-in.
    folder: str | None
    #: The files that its command names.
    files: frozenset[str]


def runtime_paths() -> list[str]:
    """The system's programs and libraries, and the Python that runs the referee."""
    paths = [*_SYSTEM, *(path for name in _SETTINGS for path in glob.glob(f"/etc/{name}"))]
    # A virtual environment may lead to its Python through links that are in neither prefix.
    paths += [sys.prefix, sys.base_prefix, sys.executable]
    for folder in mexican_train.__path__:
        if os.path.isdir(folder):
            paths += [folder, *(os.path.join(folder, name) for name in os.listdir(folder))]
    if tsx := tsx_folder():  # Its dependencies may lie beside it.
        paths.append(os.path.dirname(tsx))
    # An editable install keeps the layers outside the package's folder.
    for layer in ("engine", "protocol", "bots"):
        paths += sys.modules[f"mexican_train.{layer}"].__path__
    return [path for path in (*paths, READY_FOLDER) if os.path.exists(path)]


def bot_files_of(program: Program, runtimes: Sequence[str], caller: str) -> BotFiles:
    if program.kind == ProgramKind.BUILTIN:
        return BotFiles(None, frozenset())
    directory = os.path.realpath(program.directory)
    words = program.argv[-1:] if program.kind == ProgramKind.FILE else program.argv
    named = [os.path.realpath(os.path.join(directory, word)) for word in words]
    if program.kind != ProgramKind.FILE and is_on_path(program.argv[0]):
        del named[0]
    files = [path for path in named if os.path.isfile(path)]
    if program.kind == ProgramKind.ENTRY:
        # A contest entry wrote this command, so naming a file gives it no right to the file.
        return BotFiles(directory, frozenset(path for path in files if is_within(path, directory)))
    if program.kind == ProgramKind.COMMAND:
        own = [f for f in files if is_within(f, caller) or not is_within_any(f, runtimes)]
        return BotFiles(os.path.dirname(own[0]) if own else directory, frozenset(own))
    return BotFiles(directory, frozenset(files))


def given_to(program: Program) -> set[str]:
    """The files and folders that the user has named for this bot. An entry names none itself."""
    paths = [*handed_paths(program), *[path for _, path in program.given]]
    return set(map(os.path.realpath, paths))


def is_on_path(program: str) -> bool:
    return program == sys.executable or os.path.dirname(program) in os.get_exec_path()


def is_within_any(path: str, folders: Iterable[str]) -> bool:
    return any(is_within(path, folder) for folder in folders)


def own_entries(bot: BotFiles, rivals: Sequence[BotFiles]) -> list[str]:
    """What a bot sees of a shared folder: its files, and those that are named after them."""
    assert bot.folder is not None
    entries = set(bot.files)
    for name in os.listdir(bot.folder):
        mine = _stem_length(name, bot)
        if mine and all(_stem_length(name, rival) < mine for rival in rivals):
            entries.add(os.path.join(bot.folder, name))
    return sorted(entries)


def _stem_length(name: str, bot: BotFiles) -> int:
    """The length of the longest stem among the bot's files that `name` is built on."""
    stems = [os.path.splitext(os.path.basename(path))[0] for path in bot.files]
    return max((len(s) for s in stems if re.match(re.escape(s) + r"($|[-_.$])", name)), default=0)


def secrets_in(paths: Iterable[str], skipped: Container[str]) -> set[str]:
    """What a bot must not reach among its own files: what the referee wrote, by any name, saved
    output that has a seed, and all that `evident_secrets` finds."""
    found: set[str] = set()
    for count, (path, is_evident) in enumerate(_walk(paths, skipped)):
        if count == MAX_FILES:
            raise CannotRun(f"its folder has over {MAX_FILES:,} files; give the bot its own")
        if is_evident or _holds_deals(path):
            found.update(path + suffix for suffix in COMPANIONS)
    return found


def evident_secrets(folders: Iterable[str]) -> set[str]:
    """Files named as transcripts, pipes, sockets, devices, and folders that cannot be searched.

    No file is opened, so this is quick enough for a whole toolchain.
    """
    return {path for path, is_evident in _walk(folders, ()) if is_evident}


def _walk(paths: Iterable[str], skipped: Container[str]) -> Iterator[tuple[str, bool]]:
    """All but the links and folders under `paths`, and whether each is an evident secret."""
    waiting = [path for path in paths if os.path.exists(path) and not os.path.islink(path)]
    while waiting:
        path = waiting.pop()
        if path in skipped:
            continue
        if not os.path.isdir(path):
            yield path, not os.path.isfile(path) or bool(_TRANSCRIPT_NAME.search(path))
            continue
        try:
            with os.scandir(path) as listing:
                entries = list(listing)
        except (FileNotFoundError, PermissionError):
            yield path, True
            continue
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                waiting.append(entry.path)
            elif not entry.is_symlink():
                yield entry.path, not entry.is_file() or bool(_TRANSCRIPT_NAME.search(entry.name))


def _holds_deals(path: str) -> bool:
    # A file that we may not read is closed to the bot too.
    with suppress(FileNotFoundError, PermissionError):
        return _is_record(path, os.stat(path).st_ctime_ns)
    return False


@functools.lru_cache(maxsize=65_536)
def _is_record(path: str, changed: int) -> bool:
    """A file is read again only when it has `changed`."""
    if is_output(path) or is_saved_seed(path):
        return True
    with open(path, "rb", buffering=0) as file:
        start = file.read(4 * _START_BYTES)
    if start.startswith(b"\x1f\x8b"):
        with suppress(zlib.error):
            start = zlib.decompressobj(wbits=31).decompress(start, _START_BYTES)
    start = start[:_START_BYTES]
    return bool(_TRANSCRIPT_START.match(start.replace(b"\0", b"")) or _RESULTS_START.match(start))


def _outwards(path: str) -> Iterator[str]:
    """A path, and then each folder that it is in."""
    yield path
    while path != (path := os.path.dirname(path)):
        yield path


class Mounts:
    """Collects bubblewrap's options for showing paths read-only, less what is hidden."""

    def __init__(self, hidden: Iterable[str], changing: Iterable[str]) -> None:
        self.options: list[str] = []
        self._hidden = set(hidden)
        # These are shown entry by entry, so that a file made in them later is not seen.
        folders = {*changing, *map(os.path.dirname, self._hidden)}
        self._changing = {outer for folder in folders for outer in _outwards(folder)}
        self._shown: set[str] = set()
        self._links: set[str] = set()
        self._folders = {"/"}

    def hides(self, path: str) -> bool:
        return path in self._hidden

    def show_runtime(self, path: str) -> None:
        """Show a path that the referee chose, through any links that lead to it."""
        step, links = "/", 0
        names = os.path.abspath(path).split("/")
        while names and links < _MAX_LINKS:
            step = os.path.normpath(os.path.join(step, names.pop(0)))
            if os.path.islink(step):
                target = os.readlink(step)
                self._link(step, target)
                names[:0] = target.split("/")
                step, links = "/" if os.path.isabs(target) else os.path.dirname(step), links + 1
            elif ".." in names and os.path.isdir(step):
                self.make_folder(step)
        self.show(step)

    def show(self, path: str) -> None:
        """Show a real path. A link is shown as a link, so it leads only to what is shown."""
        if path in self._hidden or self._is_shown(path):
            return
        if os.path.islink(path):
            self._link(path, os.readlink(path))
        elif os.path.isdir(path) and path in self._changing:
            self.show_entries(path)
        elif os.path.isdir(path) or os.path.isfile(path):
            self.make_folder(os.path.dirname(path))
            self.options += ["--ro-bind-try", path, path]
            self._shown.add(path)

    def show_entries(self, folder: str) -> None:
        paths = {os.path.join(folder, name) for name in os.listdir(folder)} - self._hidden
        if len(paths) > MAX_ENTRIES or len(self.options) + 3 * len(paths) > _MAX_WORDS:
            raise CannotRun(
                f"{folder} has too many entries to show one by one; "
                "give the bot its own folder, with no transcripts or results in it"
            )
        self.make_folder(folder)
        for path in sorted(paths):
            self.show(path)

    def _is_shown(self, path: str) -> bool:
        return not self._shown.isdisjoint(_outwards(path))

    def _link(self, path: str, target: str) -> None:
        if path not in self._links and not self._is_shown(path):
            self._links.add(path)
            self.make_folder(os.path.dirname(path))
            self.options += ["--symlink", target, path]

    def make_folder(self, folder: str) -> None:
        """bubblewrap would make it for root alone, and `access` would then deny all inside."""
        if folder not in self._folders and not self._is_shown(folder):
            self.make_folder(os.path.dirname(folder))
            self._folders.add(folder)
            self.options += ["--dir", folder]
