"""A bot that has been settled: what is started, and the hashes that make it that bot."""

import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import StrEnum
from hashlib import file_digest, sha256
from typing import Any, NamedTuple, Protocol

from mexican_train.bots.catalogue import HUMAN
from mexican_train.engine.errors import BotError, InputError
from mexican_train.engine.view import Clock
from mexican_train.protocol.messages import Option, SetOption
from mexican_train.protocol.transcript import Header, Player
from mexican_train.referee.common.files import describe_os_error
from mexican_train.referee.system.shell import (
    changed_ns,
    is_executable,
    is_readable,
    long_path,
    relative,
)
from mexican_train.referee.system.shortage import raise_if_shortage

MAX_NAME = 64

#: Names and values of environment variables.
Variables = tuple[tuple[str, str], ...]
#: Full paths, each with the hash of its file.
Hashes = tuple[tuple[str, str], ...]


class ProgramKind(StrEnum):
    FILE = "file"
    BUILTIN = "builtin"
    COMMAND = "command"
    #: A folder or an archive, which runs in its build.
    ENTRY = "entry"


class Program(NamedTuple):
    """It is made once for a run, and travels with every game, so it stays small."""

    name: str
    #: The BOT argument, without its name.
    text: str
    kind: ProgramKind
    argv: tuple[str, ...]
    #: Where it runs.
    directory: str
    options: tuple[SetOption, ...] = ()
    options_if_offered: tuple[SetOption, ...] = ()
    clock: Clock | None = None
    untimed: bool = False
    #: Whether each new process is sent nothing until a debugger is attached.
    awaits_debugger: bool = False
    env: Variables = ()
    #: The file, folder or archive that was given. Empty for a built-in or a command.
    source: str = ""
    #: The virtual environment whose packages it uses, unless that is the referee's own.
    venv: str = ""
    #: What runs, in words that do not depend on where its files lie.
    description: str = ""
    fingerprint: str = ""
    #: The hash of an entry's own files.
    entry_sha256: str = ""
    #: The folder of its main file, from which its files are named.
    home: str = ""
    #: Its code, which must stay as it is while the bot plays.
    watched: Hashes = ()
    #: The other files that it names or is given. They count unless it is seen to write them.
    data: Hashes = ()
    #: The files around it. They count unless it is seen to write them, or not to read them.
    nearby: Hashes = ()
    #: The names of the files that it has been seen to write.
    writes: tuple[str, ...] = ()
    #: Each value of an option that names a file or a folder, and the full path of that.
    given: tuple[tuple[str, str], ...] = ()
    #: For a git revision, which lies in the cache, its folder in the working tree.
    working: str = ""

    @property
    def is_person(self) -> bool:
        return self.kind == ProgramKind.BUILTIN and self.text == HUMAN

    def as_player(self) -> Player:
        return Player(
            self.name, self.text, self.options, self.options_if_offered, self.clock, self.untimed
        )

    def as_sent(self, option: SetOption, offered: Option | None) -> SetOption:
        """A bot runs in its own folder, so a value that names a file becomes its full path."""
        path = dict(self.given).get(option.value)
        is_path = path is not None and (offered is None or offered.type == "string")
        if not is_path or path == os.path.normpath(os.path.join(self.directory, option.value)):
            return option
        return SetOption(option.name, str(path))

    def set_up_as(self, player: Player) -> "Program":
        """This program with a player's name, options and clock."""
        return self._replace(
            name=player.name,
            options=player.options,
            options_if_offered=player.options_if_offered,
            clock=player.clock,
            untimed=player.untimed,
        )


def program_tags(programs: Iterable[Program]) -> dict[str, str]:
    """The transcript's tags that say what sat in each seat."""
    tags = {}
    for seat, program in enumerate(programs):
        tags[f"program-{seat}"] = program.description
        tags[f"fingerprint-{seat}"] = program.fingerprint
    return tags


def recorded_fingerprint(header: Header, seat: int) -> str | None:
    """None if the transcript has no such tag."""
    return header.tags.get(f"fingerprint-{seat}")


_LARGE = 4 << 20
_FILES_SHOWN = 5
# A file's times move in ticks, so one that was written just now may change and keep them.
_SETTLING_NS = 100_000_000

#: By path, a file's status when it was hashed, and its hash.
_hashes: dict[str, tuple[tuple[int, ...], str]] = {}


class ProgramChanged(InputError):
    """A bot's files were edited in mid-run. It is no fault: the run stops, and can be resumed."""

    @classmethod
    def of(cls, program: Program, names: Sequence[str]) -> "ProgramChanged":
        return cls(
            f"the files of {program.name} changed during play ({in_words(names)}), so play has "
            "stopped.\n"
            "All that was kept is of the earlier version. Put that back to resume, or start afresh."
        )


def hash_file(path: str) -> str:
    """A file is read again only if it has been touched."""
    try:
        status = os.stat(file_path := long_path(path))
        mark = (status.st_ino, status.st_size, status.st_mtime_ns, changed_ns(file_path, status))
        known = _hashes.get(path)
        if known is not None and known[0] == mark:
            return known[1]
        is_settled = all(abs(time.time_ns() - then) > _SETTLING_NS for then in mark[2:])
        with open(file_path, "rb") as file:
            digest = file_digest(file, "sha256").hexdigest()
    except (FileNotFoundError, NotADirectoryError):
        return "missing"
    except OSError as error:
        raise_if_shortage(error)
        if isinstance(error, PermissionError) and is_executable(path):
            return f"unreadable:{status.st_size}:{status.st_mtime_ns}"
        raise InputError(f"cannot read {path}: {describe_os_error(error)}") from None
    if is_settled:
        _hashes[path] = mark, digest
    return digest


def mark_of(path: str, largest: int = _LARGE) -> str:
    """The hash of a file, or its size and time if it is too large to be read on the off chance."""
    try:
        status = os.stat(path)
        if status.st_size < largest and os.path.isfile(path) and is_readable(path):
            return hash_file(path)
    except OSError as error:
        raise_if_shortage(error)
        return "missing"
    return f"{status.st_size}:{status.st_mtime_ns}"


def fingerprint_of(files: Mapping[str, str], description: str = "") -> str:
    """The hash of any description, and of a line `HASH  ./PATH` for each file, in byte order."""
    digest = sha256(os.fsencode(description and f"{description}\n"))
    for name in sorted(files, key=os.fsencode):
        digest.update(os.fsencode(f"{files[name]}  ./{name}\n"))
    return digest.hexdigest()


def setup_settings(player: Player) -> dict[str, Any]:
    """A bot's options and clock. What is as usual has no key, as in the files of every release."""
    clock = player.clock
    unusual = {
        "options_if_offered": dict(player.options_if_offered),
        "clock": clock and {"ms": clock.limit, "increment": clock.increment},
        "untimed": player.untimed,
    }
    return {"options": dict(player.options)} | {key: it for key, it in unusual.items() if it}


def require_unchanged(program: Program) -> None:
    """Raise ProgramChanged unless the bot's code is still what it was settled with."""
    if changed := [path for path, digest in program.watched if hash_file(path) != digest]:
        raise ProgramChanged.of(program, [relative(p, program.directory) for p in changed])


def in_words(names: Sequence[str]) -> str:
    more = len(names) - _FILES_SHOWN
    return ", ".join(names[:_FILES_SHOWN]) + (f" and {more} more" if more > 0 else "")


#: In seconds, for the commands that have no `--build-time`.
BUILD_TIME = 1800


class BuildFailed(BotError):
    """An entry did not build, or has nothing to run afterwards."""


class Builder(Protocol):
    """What a build needs of the command's `Launcher`."""

    #: A build that was made one way is never used for the other.
    is_confined: bool
    warn: Callable[[str], None]

    def run(self, argv: Sequence[str], folder: str, env: Variables) -> tuple[str | None, str]:
        """Returns what went wrong or None, and the end of the output."""
