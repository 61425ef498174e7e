"""Which files of a folder make up an entry, their hashes, and the copy that is built."""

import os
import re
import shutil
import stat
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from hashlib import sha256

from mexican_train.engine.errors import InputError
from mexican_train.referee.programs.cache import cache_home
from mexican_train.referee.programs.interpreters import is_venv
from mexican_train.referee.programs.outputs import (
    head,
    is_ignored,
    is_output,
    is_results_file,
    is_saved_output,
    mentions,
)
from mexican_train.referee.programs.program import fingerprint_of, hash_file
from mexican_train.referee.programs.sources import code_in, starts_a_program
from mexican_train.referee.system.shell import is_real_folder, is_within, long_path, slashed

MAX_FILES = 20_000
MAX_BYTES = 1 << 30
#: So many are shown for a person to compare.
FINGERPRINT_DIGITS = 16

#: Not even a manifest's commands can keep these.
NEVER_COPIED = frozenset([".git", "__pycache__", "__MACOSX"])
#: What a system adds to any folder, a vendored one too.
_LITTER = re.compile(r"(?s)\.DS_Store|\._.*|(?i:thumbs\.db|desktop\.ini)")
#: The folders that npm, cargo, go and pip fill, by the marks that they leave.
_VENDORED = re.compile(
    r"(?s)(.*?/)??(node_modules/|vendor/(?=modules\.txt$)"
    r"|[^/]+/(?=\.cargo-checksum\.json$|[^/]+\.dist-info/RECORD$))"
)
# Notepad adds .txt to a name that it does not know.
MANIFEST_NAME = re.compile(r"(?i)entry\.toml(\.txt)?")
_MAX_SCRIPT = 1 << 20


def past_the_limit(what: str) -> InputError:
    return InputError(f"{what} is past an entry's limit of {MAX_FILES} files or 1 GiB")


def _is_clutter(item: os.DirEntry[str], needed: str = "") -> bool:
    """Whether tools left it in an entry. `needed` is the manifest's commands."""
    if item.name in NEVER_COPIED or item.name == ".DS_Store":
        return True
    if not item.is_dir():
        return is_results_file(item.path) or is_left_by_tools(item.name, needed)
    is_in_crate = item.name == "target" and os.path.isfile(f"{item.path}/../Cargo.toml")
    is_foreign = is_venv(item.path) or item.path == cache_home()
    return is_foreign or is_left_by_tools(item.name, needed, is_in_crate)


def is_left_by_tools(name: str, needed: str, is_in_crate: bool = False) -> bool:
    return (is_ignored(name) or (is_in_crate and name == "target")) and name not in needed


def vendored_among(names: Iterable[str]) -> tuple[str, ...]:
    """The folders of dependencies that these paths show, each with a last `/`."""
    return tuple({found[0] for found in map(_VENDORED.match, names) if found})


def entry_files(folder: str, needed: str = "") -> Iterator[str]:
    """The files that are the bot's, as relative paths. A tool may check what it has vendored, so
    all of that counts, whatever its name."""
    found = set()
    for name in _tidy_files(folder, needed):
        found.add(name)
        yield name
    for inner in vendored_among(found):
        checksums = head(os.path.join(folder, inner, ".cargo-checksum.json"), 16 << 20)
        for name in files_in(os.path.join(folder, inner), _is_never_vendored):
            is_litter = _LITTER.fullmatch(os.path.basename(name))
            is_listed = is_litter and os.fsencode(f'"{name}"') in checksums
            if inner + name not in found and (is_listed or not is_litter):
                found.add(inner + name)
                yield inner + name


def _is_never_vendored(item: os.DirEntry[str]) -> bool:
    return item.name in NEVER_COPIED or (item.is_dir() and is_venv(item.path))


def _tidy_files(folder: str, needed: str) -> Iterator[str]:
    def is_left_out(item: os.DirEntry[str]) -> bool:
        if _is_clutter(item, needed):
            return True
        return not item.is_dir() and item.name not in needed and is_output(item.path)

    for name in files_in(folder, is_left_out):
        # A script that runs the referee names its output too.
        code = (each for each in code_in(folder) if not each.endswith((".sh", "Makefile")))
        # An ignored name has come this far only because it is needed.
        is_needed = name in needed or is_ignored(os.path.basename(name))
        path = long_path(os.path.join(folder, name))
        if is_needed or not is_saved_output(path) or mentions(code, name):
            yield name


def files_in(folder: str, is_left_out: Callable[[os.DirEntry[str]], bool]) -> Iterator[str]:
    """All but the folders, as relative paths with slashes. Links are not followed."""
    waiting = [""]
    while waiting:
        inner = waiting.pop()
        with os.scandir(long_path(os.path.join(folder, inner))) as items:
            for item in items:
                if is_left_out(item):
                    continue
                if is_real_folder(item):
                    waiting.append(f"{inner}{item.name}/")
                else:
                    yield inner + item.name


def checked(folder: str, names: Iterable[str], shown: str) -> list[str]:
    """The names, if they are within an entry's limits. The user calls the folder `shown`."""
    root, size, found = os.path.realpath(folder), 0, []
    for name in names:
        path, called = os.path.join(folder, name), os.path.join(shown, name)
        status = os.lstat(long_path(path))
        size += status.st_size
        found.append(name)
        if len(found) > MAX_FILES or size > MAX_BYTES:
            raise past_the_limit(shown)
        if stat.S_ISLNK(status.st_mode):
            spelled = os.path.normpath(os.path.join(os.path.dirname(name), os.readlink(path)))
            leaves = os.path.splitdrive(spelled)[0] or spelled.split(os.sep)[0] in ("", "..")
            if leaves or not is_within(os.path.realpath(path), root):
                raise InputError(f"{called} is a link that leaves its entry; put the file there")
        elif not stat.S_ISREG(status.st_mode) or "\n" in name:
            raise InputError(f"{called!r} is not an ordinary file with a one-line name; remove it")
    return found


def hash_files(folder: str, names: Iterable[str]) -> dict[str, str]:
    hashes = {}
    for name in names:
        path = long_path(os.path.join(folder, name))
        if os.path.islink(path):
            hashes[name] = "link:" + sha256(os.fsencode(slashed(os.readlink(path)))).hexdigest()
        else:
            hashes[name] = hash_file(path) if os.path.isfile(path) else "special"
    return hashes


def sha256_of(files: Mapping[str, str]) -> str:
    """An entry's hash, from those of its files."""
    return fingerprint_of({composed(name): each for name, each in files.items()})


def fingerprint_of_files(files: Mapping[str, str], is_entry: bool) -> str | None:
    """What an author compares, given a bot's listing. A script has that of a folder with just its
    files. An entry's leaves out those of its options, which lie outside it."""
    own = {name: it for name, it in files.items() if not (is_entry and name.startswith("../"))}
    return sha256_of(own) if own else None


def composed(name: str) -> str:
    """macOS spells an accented letter in a file's name as two characters, and others as one."""
    return unicodedata.normalize("NFC", name)


def copy_files(source: str, target: str, names: Iterable[str]) -> None:
    """The empty folders at the top come too, since a build may expect to write in them."""
    os.mkdir(target)
    with os.scandir(source) as items:
        for item in items:
            is_plain = is_real_folder(item) and not is_venv(item.path)
            if is_plain and not is_ignored(item.name):
                os.mkdir(os.path.join(target, item.name))
    for name in names:
        path = long_path(os.path.join(target, name))
        os.makedirs(os.path.dirname(path), exist_ok=True)
        shutil.copy2(long_path(os.path.join(source, name)), path, follow_symlinks=False)


def make_runnable(folder: str, names: Collection[str]) -> None:
    """Undo what Windows or an archive does to a copy: lost permissions, and CRLF in the scripts
    that are the entrant's own."""
    vendored = vendored_among(names)
    for name in names:
        path = long_path(os.path.join(folder, name))
        mode = os.lstat(path).st_mode
        if stat.S_ISLNK(mode):
            continue
        with open(path, "rb") as file:
            data = file.read(_MAX_SCRIPT + 1)
        plain = data.removeprefix(b"\xef\xbb\xbf")
        is_program = starts_a_program(plain) or name.endswith(".sh")
        os.chmod(path, 0o755 if mode & 0o100 or is_program else 0o644)
        is_script = is_program or os.path.basename(name).lower() == "makefile"
        is_text = len(data) <= _MAX_SCRIPT and b"\0" not in data and not name.startswith(vendored)
        if is_script and is_text and (tidy := plain.replace(b"\r\n", b"\n")) != data:
            with open(path, "wb") as script:
                script.write(tidy)
