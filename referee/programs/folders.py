"""Which files of a folder make up an entry, their hashes, and the copy that is built."""

import os
import shutil
import stat
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from hashlib import sha256

from mexican_train.engine.errors import InputError
from mexican_train.referee.programs.cache import cache_home
from mexican_train.referee.programs.interpreters import is_venv
from mexican_train.referee.programs.outputs import (
    is_ignored,
    is_output,
    is_results_file,
    is_saved_output,
    mentions,
)
from mexican_train.referee.programs.program import fingerprint_of, hash_file
from mexican_train.referee.programs.sources import code_in, starts_a_program

MAX_FILES = 20_000
MAX_BYTES = 1 << 30

#: Not even a manifest's commands can keep these.
ALWAYS_IGNORED = (".git", "__pycache__", ".DS_Store", "__MACOSX")
_MAX_SCRIPT = 1 << 20


def past_the_limit(what: str) -> InputError:
    return InputError(f"{what} is past an entry's limit of {MAX_FILES} files or 1 GiB")


def is_clutter(item: os.DirEntry[str], needed: str = "") -> bool:
    """Whether tools left it in an entry. `needed` is the manifest's commands."""
    if item.name in ALWAYS_IGNORED:
        return True
    if not item.is_dir():
        return is_results_file(item.path) or (is_ignored(item.name) and item.name not in needed)
    if is_venv(item.path) or item.path == cache_home():
        return True
    is_cargos = item.name == "target" and os.path.isfile(f"{item.path}/../Cargo.toml")
    return (is_cargos or is_ignored(item.name)) and item.name not in needed


def entry_files(folder: str, needed: str = "") -> Iterator[str]:
    """The files that are the bot's, as relative paths."""

    def is_left_out(item: os.DirEntry[str]) -> bool:
        if is_clutter(item, needed):
            return True
        return not item.is_dir() and item.name not in needed and is_output(item.path)

    for name in files_in(folder, is_left_out):
        # A script that runs the referee names its output too.
        code = (each for each in code_in(folder) if not each.endswith((".sh", "Makefile")))
        # An ignored name has come this far only because it is needed.
        is_needed = name in needed or is_ignored(os.path.basename(name))
        if is_needed or not is_saved_output(os.path.join(folder, name)) or mentions(code, name):
            yield name


def files_in(folder: str, is_left_out: Callable[[os.DirEntry[str]], bool]) -> Iterator[str]:
    """All but the folders, as relative paths. Links are not followed."""
    waiting = [""]
    while waiting:
        inner = waiting.pop()
        with os.scandir(os.path.join(folder, inner)) as items:
            for item in items:
                if is_left_out(item):
                    continue
                if item.is_dir(follow_symlinks=False):
                    waiting.append(os.path.join(inner, item.name))
                else:
                    yield os.path.join(inner, item.name)


def checked(folder: str, names: Iterable[str], shown: str) -> list[str]:
    """The names, if they are within an entry's limits. The user calls the folder `shown`."""
    root, size, found = os.path.realpath(folder), 0, []
    for name in names:
        path, called = os.path.join(folder, name), os.path.join(shown, name)
        status = os.lstat(path)
        size += status.st_size
        found.append(name)
        if len(found) > MAX_FILES or size > MAX_BYTES:
            raise past_the_limit(shown)
        if stat.S_ISLNK(status.st_mode):
            spelled = os.path.normpath(os.path.join(os.path.dirname(name), os.readlink(path)))
            leaves = os.path.isabs(spelled) or spelled.split(os.sep)[0] == ".."
            if leaves or os.path.commonpath([os.path.realpath(path), root]) != root:
                raise InputError(f"{called} is a link that leaves its entry; put the file there")
        elif not stat.S_ISREG(status.st_mode) or "\n" in name:
            raise InputError(f"{called!r} is not an ordinary file with a one-line name; remove it")
    return found


def hash_files(folder: str, names: Iterable[str]) -> dict[str, str]:
    hashes = {}
    for name in names:
        path = os.path.join(folder, name)
        if os.path.islink(path):
            hashes[name] = "link:" + sha256(os.fsencode(os.readlink(path))).hexdigest()
        else:
            hashes[name] = hash_file(path) if os.path.isfile(path) else "special"
    return hashes


def sha256_of(files: Mapping[str, str]) -> str:
    """An entry's hash, from those of its files."""
    return fingerprint_of({composed(name): each for name, each in files.items()})


def composed(name: str) -> str:
    """macOS spells an accented letter in a file's name as two characters, and others as one."""
    return unicodedata.normalize("NFC", name)


def copy_files(source: str, target: str, names: Iterable[str]) -> None:
    """The empty folders at the top come too, since a build may expect to write in them."""
    os.mkdir(target)
    with os.scandir(source) as items:
        for item in items:
            is_plain = item.is_dir(follow_symlinks=False) and not is_venv(item.path)
            if is_plain and not is_ignored(item.name):
                os.mkdir(os.path.join(target, item.name))
    for name in names:
        path = os.path.join(target, name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        shutil.copy2(os.path.join(source, name), path, follow_symlinks=False)


def make_runnable(folder: str, names: Iterable[str]) -> None:
    """Undo what Windows or an archive does to a copy: lost permissions, and CRLF in scripts."""
    for name in names:
        path = os.path.join(folder, name)
        mode = os.lstat(path).st_mode
        if stat.S_ISLNK(mode):
            continue
        with open(path, "rb") as file:
            data = file.read(_MAX_SCRIPT + 1)
        plain = data.removeprefix(b"\xef\xbb\xbf")
        is_program = starts_a_program(plain) or name.endswith(".sh")
        os.chmod(path, 0o755 if mode & 0o100 or is_program else 0o644)
        is_script = is_program or os.path.basename(name).lower() == "makefile"
        is_text = len(data) <= _MAX_SCRIPT and b"\0" not in data
        if is_script and is_text and (tidy := plain.replace(b"\r\n", b"\n")) != data:
            with open(path, "wb") as script:
                script.write(tidy)
