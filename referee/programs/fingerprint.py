"""Tells one version of a bot from another, by the hashes of its files."""

import os
import time
from collections.abc import Mapping, Sequence
from hashlib import file_digest, sha256
from typing import Any

from mexican_train.engine.errors import InputError
from mexican_train.protocol.transcript import Player
from mexican_train.referee.common.files import describe_os_error
from mexican_train.referee.programs.program import Program
from mexican_train.referee.system.shortage import raise_if_shortage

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
        status = os.stat(path)
        mark = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        known = _hashes.get(path)
        if known is not None and known[0] == mark:
            return known[1]
        is_settled = abs(time.time_ns() - status.st_ctime_ns) > _SETTLING_NS
        with open(path, "rb") as file:
            digest = file_digest(file, "sha256").hexdigest()
    except (FileNotFoundError, NotADirectoryError):
        return "missing"
    except OSError as error:
        raise_if_shortage(error)
        if isinstance(error, PermissionError) and os.access(path, os.X_OK):
            return f"unreadable:{status.st_size}:{status.st_mtime_ns}"
        raise InputError(f"cannot read {path}: {describe_os_error(error)}") from None
    if is_settled:
        _hashes[path] = mark, digest
    return digest


def mark_of(path: str, largest: int = _LARGE) -> str:
    """The hash of a file, or its size and time if it is too large to be read on the off chance."""
    try:
        status = os.stat(path)
        if status.st_size < largest and os.access(path, os.R_OK) and os.path.isfile(path):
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
        raise ProgramChanged.of(program, [os.path.relpath(p, program.directory) for p in changed])


def in_words(names: Sequence[str]) -> str:
    more = len(names) - _FILES_SHOWN
    return ", ".join(names[:_FILES_SHOWN]) + (f" and {more} more" if more > 0 else "")
