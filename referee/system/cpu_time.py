"""How long a process and its descendants have run, and have waited for a core. Linux only."""

import os
import sys
import time
from contextlib import suppress

from mexican_train.protocol.timing import CpuTime

# Each thread is a file to read, and a bot must not be able to keep the referee reading.
_MOST_THREADS = 200


class CpuReading:
    """The kernel's counters for a process and its descendants, at one moment."""

    def __init__(self, pid: int) -> None:
        self._at = time.monotonic_ns()
        self._ran = 0
        #: Nanoseconds on a core and in the run queue, by thread.
        self._on_core: dict[int, int] = {}
        self._queued: dict[int, int] = {}
        self._is_whole = sys.platform == "linux"
        waiting = [pid]
        while waiting and self._is_whole:
            with suppress(OSError):  # It has just ended.
                waiting += self._add(waiting.pop())

    def since(self, earlier: "CpuReading") -> CpuTime | None:
        """None where the counters could not be read."""
        if not all(each._is_whole and each._queued for each in (self, earlier)):  # noqa: SLF001
            return None
        before, began, ran = earlier._queued, earlier._at, earlier._ran  # noqa: SLF001
        queued = sum([max(now - before.get(thread, 0), 0) for thread, now in self._queued.items()])
        return CpuTime(max(self._ran - ran, 0) // 1000, queued // 1000, (self._at - began) // 1000)

    def ran_since(self, earlier: "CpuReading | None") -> tuple[int, dict[int, int]]:
        """Nanoseconds in all, and by live thread: none where the counters could not be read."""
        ran, before = (0, {}) if earlier is None else (earlier._ran, earlier._on_core)  # noqa: SLF001
        threads = self._on_core if self._is_whole else {}
        return self._ran - ran, {each: now - before.get(each, 0) for each, now in threads.items()}

    def threads(self) -> list[int]:
        return list(self._on_core)

    def _add(self, pid: int) -> list[int]:
        """Count one process, and return its children."""
        threads = os.listdir(f"/proc/{pid}/task")
        if len(self._queued) + len(threads) > _MOST_THREADS:
            self._is_whole = False
            return []
        # This is the id that clock_getcpuclockid(3) gives. It counts threads that have ended too.
        self._ran += time.clock_gettime_ns(~pid << 3 | 2)
        ticks_of_ended_children = _read(f"/proc/{pid}/stat").rpartition(b")")[2].split()[13:15]
        self._ran += sum(map(int, ticks_of_ended_children)) * 10**9 // os.sysconf("SC_CLK_TCK")
        children: list[int] = []
        for thread in threads:
            with suppress(OSError):
                folder = f"/proc/{pid}/task/{thread}"
                on_core, queued = map(int, _read(f"{folder}/schedstat").split()[:2])
                self._on_core[int(thread)], self._queued[int(thread)] = on_core, queued
                children += map(int, _read(f"{folder}/children").split())
        return children


def threads_of(pid: int) -> list[int]:
    """Every thread of a process and of its descendants, however many."""
    found, waiting = [], [pid]
    while waiting:
        folder = f"/proc/{waiting.pop()}/task"
        with suppress(OSError):
            for thread in os.listdir(folder):
                found.append(int(thread))
                with suppress(OSError):
                    waiting += map(int, _read(f"{folder}/{thread}/children").split())
    return found


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.read()
