"""How many cores there are for tables, and which one a table should have.

A table that stays on one core says so by holding a name among Linux's abstract sockets. Every run
on the machine sees those names, whoever started it, and a name goes when its holder dies. Nothing
listens on the sockets.
"""

import errno
import itertools
import os
import re
import sys
import threading
from collections import Counter
from contextlib import suppress

from mexican_train.engine.errors import InputError
from mexican_train.referee.system import proc

_NAME = "mt-referee-core"
_SIBLINGS = "/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list"

#: A core, and a number that tells its tables apart.
_Place = tuple[int, int]


class TableCore:
    """The core of one table. The first `hold` chooses it, and the last `release` gives it up."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders = self._core = 0
        self._descriptor = -1

    def hold(self) -> int:
        with self._lock:
            if not self._holders:
                self._core, self._descriptor = _take_place()
            self._holders += 1
            return self._core

    def release(self) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders:
                os.close(self._descriptor)


class _Thread(threading.local):
    def __init__(self) -> None:
        self.core = TableCore()


_THREAD = _Thread()


def table_core() -> TableCore:
    """The core of the table that this thread runs."""
    return _THREAD.core


def usable_cores() -> list[int]:
    if sys.platform == "linux":
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def available_cores() -> int:
    """How many cores can be kept busy. A container may see more than its quota allows."""
    from mexican_train.referee.system.cgroups import cpu_quota

    cores, quota = len(usable_cores()), cpu_quota()
    return cores if quota is None else min(cores, max(1, int(quota)))


def emptiest_cores() -> list[int]:
    """The usable cores, with the best one for a new table first."""
    return _ranked(_places_taken())


def pin_to_core(core: int) -> None:
    """Keep this process, and the bots that it starts from now on, on one core."""
    if sys.platform != "linux":
        raise InputError("--pin needs Linux")
    if core not in usable_cores():
        cores = ", ".join(map(str, usable_cores()))
        raise InputError(f"core {core} is not available; choose from {cores}")
    os.sched_setaffinity(0, {core})
    table_core().hold()


def hold_free_core() -> tuple[int, int]:
    """A core without a table, and a descriptor that holds it until it is closed, or OSError."""
    # The kernel has put us where there is room, and it also knows of work that is no table.
    if (core := _current_core()) is not None:
        with suppress(OSError):
            return core, _hold((core, 0))
    core = emptiest_cores()[0]
    return core, _hold((core, 0))


def _take_place() -> tuple[int, int]:
    """The emptiest core, and a descriptor that holds a place on it until it is closed."""
    lost: set[_Place] = set()
    while True:
        taken = _places_taken() | lost
        core = _ranked(taken)[0]
        number = next(number for number in itertools.count() if (core, number) not in taken)
        try:
            return core, _hold((core, number))
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
            lost.add((core, number))  # Another table chose it at the same moment.


def _hold(place: _Place) -> int:
    if sys.platform != "linux":
        raise OSError("only Linux has abstract sockets")
    import socket

    core, number = place
    with socket.socket(socket.AF_UNIX) as holder:
        holder.bind(f"\0{_NAME}-{core}-{number}")
        return holder.detach()


def _places_taken() -> set[_Place]:
    found = re.findall(rf" @{_NAME}-([0-9]+)-([0-9]+)$", proc.read("/proc/net/unix"), re.MULTILINE)
    return {(int(core), int(number)) for core, number in found}


def _ranked(taken: set[_Place]) -> list[int]:
    tables = Counter(core for core, _ in taken)
    # Hardware threads of one physical core slow each other down.
    physical = {core: proc.read(_SIBLINGS.format(core)) or core for core in usable_cores()}
    nearby: Counter[str | int] = Counter()
    for core, whole in physical.items():
        nearby[whole] += tables[core]
    ours = _current_core()
    return sorted(physical, key=lambda core: (tables[core], nearby[physical[core]], core != ours))


def _current_core() -> int | None:
    fields = proc.read("/proc/thread-self/stat").rpartition(")")[2].split()
    return int(fields[36]) if len(fields) > 36 else None
