"""Tells when the machine has run out of something, which is never a bot's fault."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from mexican_train.engine.errors import RefereeError
from mexican_train.referee.system.sweep import all_processes

_FILES = "open files", "Raise `ulimit -n`"
_PROCESSES = "processes", "Raise `ulimit -u` or the container's limit, or end other programs"
_MEMORY = "memory", "End other programs, or raise `ulimit -v` or the container's limit"
_DISK = "disk space", "Make room"
_BY_ERRNO = {
    errno.EMFILE: _FILES,
    errno.ENFILE: ("open files", "End other programs"),
    errno.EAGAIN: _PROCESSES,
    errno.ENOMEM: _MEMORY,
    errno.ENOBUFS: _MEMORY,
    errno.ENOSPC: _DISK,
    errno.EDQUOT: _DISK,
}
# A Java machine needs about 20 threads to start, and has given them back by the time we look.
_ROOM_FOR_A_BOT = 32
_ROOM_FOR_A_BUILD = 16 << 20


class Shortage(RefereeError):
    """The machine lacks open files, processes, memory or disk space. Fewer bots may still fit."""


def as_shortage(error: BaseException) -> Shortage | None:
    """The shortage that an error shows, if it shows one."""
    if isinstance(error, Shortage):
        return error
    lack = None
    if isinstance(error, OSError) and error.errno:
        lack = _BY_ERRNO.get(error.errno)
    elif isinstance(error, MemoryError):
        lack = _MEMORY
    # Python gives these no error number, and neither does `shutil.copytree`.
    elif isinstance(error, RuntimeError) and "start new thread" in str(error):
        lack = _PROCESSES
    elif isinstance(error, ImportError | OSError):
        lacks = (lack for code, lack in _BY_ERRNO.items() if os.strerror(code) in str(error))
        lack = next(lacks, None)
    return lack and _shortage(*lack)


def raise_if_shortage(error: BaseException) -> None:
    """For a handler that would otherwise take the error for news of a file or a bot."""
    if shortage := as_shortage(error):
        raise shortage from None


@contextmanager
def naming_shortages() -> Iterator[None]:
    """Raise Shortage in place of any error that shows one."""
    try:
        yield
    except Exception as error:
        raise_if_shortage(error)
        raise


def require_spare_processes() -> None:
    """Call before blaming a program for its exit: it shares our limits on processes."""
    if sys.platform == "linux":
        from mexican_train.referee.system.cgroups import spare_tasks

        for spare in (spare_tasks(), _spare_user_tasks()):
            if spare is not None and spare < _ROOM_FOR_A_BOT:
                raise _shortage(*_PROCESSES)


def require_disk_space(folder: str) -> None:
    """Call before blaming a build for its failure."""
    from shutil import disk_usage

    disk = disk_usage(folder)
    if disk.total and disk.free < _ROOM_FOR_A_BUILD:
        raise _shortage(f"disk space in {folder}", _DISK[1])


def _shortage(what: str, remedy: str) -> Shortage:
    return Shortage(f"the referee has run out of {what}, which is no bot's fault. {remedy}.")


def _spare_user_tasks() -> int | None:
    """What is left of `ulimit -u`, from which root is exempt."""
    if sys.platform != "linux":
        return None
    import resource

    limit, user = resource.getrlimit(resource.RLIMIT_NPROC)[0], os.getuid()
    if user == 0 or limit == resource.RLIM_INFINITY:
        return None
    for pid in all_processes():
        with suppress(FileNotFoundError, ProcessLookupError, PermissionError):
            tasks = os.stat(f"/proc/{pid}/task")
            if tasks.st_uid == user:
                limit -= tasks.st_nlink - 2  # It has a folder for each thread.
    return limit
