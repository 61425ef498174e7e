"""Saves that wait to take a results file's place, since Windows replaces no file that is open.

Each is a whole results file, `NAME-newer-STAMP-NUMBER`. The stamp is of the file that it follows,
so it is never taken for a save of another file that gets the same name.
"""

import functools
import os
import re
import sys
from contextlib import suppress
from zlib import crc32

from mexican_train.protocol.text import printable
from mexican_train.referee.system.files import is_held, rename, sync_folder_of

#: What SQLite keeps beside a file that is written in place, as earlier releases wrote theirs.
LOGS = ("-journal", "-wal")
_SHARED_MEMORY = "-shm"
COARSEST_FILE_CLOCK = 2.0
#: A time of last change, in 2001, that marks a save as one to remove.
_OUTDATED = 1_000_000_000


def newest(path: str) -> str:
    """The file that has the last save."""
    saves = _saves_after(path)
    return saves[max(saves)] if saves else path


def next_name(path: str) -> str:
    return f"{path}-newer-{_stamp(path)}-{max(_saves_after(path), default=0) + 1}"


def put_in_place(save: str, path: str, patience: float = 0) -> bool:
    """False if another program has either file open."""
    try:
        rename(save, path, patience=patience)
    except OSError as error:
        if is_held(error):
            return False
        raise
    for suffix in (*LOGS, _SHARED_MEMORY):
        with suppress(FileNotFoundError):
            os.unlink(path + suffix)
    return True


def mark_as_later(save: str, path: str) -> None:
    """Once `save` is in place, no save that waits now may seem to follow it."""
    if _stamp(save) == _stamp(path):
        later = os.path.getmtime(path) + COARSEST_FILE_CLOCK
        os.utime(save, (later, later))


def settle(path: str, patience: float = 0) -> None:
    """Put the last save in place if that can be done now. The caller has the file's lock."""
    if saves := _saves_after(path):
        last = saves.pop(max(saves))
        mark_as_later(last, path)
        if put_in_place(last, path, patience):
            sync_folder_of(path)
    for save, _, _ in saves_beside(path):
        if save in saves.values() or os.path.getmtime(save) == _OUTDATED:
            discard(save)


def discard(save: str) -> None:
    """Remove a save that a later one includes. One that is open is marked, and goes later."""
    try:
        os.unlink(save)
    except OSError:
        with suppress(OSError):
            os.utime(save, (_OUTDATED, _OUTDATED))


def tell_of_saves(path: str) -> None:
    """Whoever copies the file must know if it lacks results."""
    if (last := newest(path)) != path:
        _tell(
            f"Another program has {path} open, so its latest results are in {last}. Before you "
            "copy the file, close that program and run `mt-referee results` on it."
        )
    for save, stamp, _ in saves_beside(path):
        if stamp != _stamp(path) and os.path.getmtime(save) != _OUTDATED:
            _tell(
                f"{path} has changed since {save} was saved to follow it, so that file is not "
                "used. It is a whole results file; delete it if you do not need it."
            )


@functools.cache  # A command may open a file many times.
def _tell(text: str) -> None:
    sys.stderr.write(f"{printable(text)}\n")


def beside(path: str, ending: str) -> list[re.Match[str]]:
    """The files that have this name and an `ending`, which is a pattern. Group 1 is the ending."""
    folder, name = os.path.split(path)
    pattern = re.compile(f"{re.escape(name)}({ending})")
    try:
        return list(filter(None, map(pattern.fullmatch, os.listdir(folder))))
    except (PermissionError, FileNotFoundError):
        return []


def saves_beside(path: str) -> list[tuple[str, str, int]]:
    """The path, stamp and number of each."""
    found = beside(path, "-newer-([0-9a-f]{8})-([0-9]+)")
    return [(path + each[1], each[2], int(each[3])) for each in found]


def _saves_after(path: str) -> dict[int, str]:
    """By number."""
    return {number: save for save, stamp, number in saves_beside(path) if stamp == _stamp(path)}


def _stamp(path: str) -> str:
    """It can be had even of a file that another program lets nobody read."""
    found = os.stat(path)
    return f"{crc32(b'%d %d' % (found.st_size, found.st_mtime_ns)):08x}"
