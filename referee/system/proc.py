"""What Linux says of processes in /proc. Other systems say nothing."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress

from mexican_train.protocol.timing import CpuTime

# Each thread is a file to read, and a bot must not be able to keep the referee reading.
_MOST_THREADS = 200


def read(path: str | os.PathLike[str]) -> str:
    """One of the kernel's files. It is empty if this system lacks it, or its process has ended."""
    if sys.platform != "linux":
        return ""
    try:
        with open(path, "rb", buffering=0) as file:
            return os.fsdecode(file.read())
    except (FileNotFoundError, ProcessLookupError, PermissionError):
        return ""


def total(path: str, *labels: str) -> int:
    """The sum of the numbers on those lines of a kernel's file that begin with these labels."""
    return sum(int(line.split()[1]) for line in read(path).split("\n") if line.startswith(labels))


def family(pid: int) -> Iterator[tuple[int, list[int]]]:
    """A process and its descendants, each with its threads."""
    waiting = [pid] if sys.platform == "linux" else []
    while waiting:
        pid = waiting.pop()
        with suppress(OSError):  # It has just ended.
            threads = list(map(int, os.listdir(f"/proc/{pid}/task")))
            yield pid, threads
            for thread in threads:
                waiting += map(int, read(f"/proc/{pid}/task/{thread}/children").split())


class CpuReading:
    """How long a process and its descendants have run, and have waited for a core, so far."""

    def __init__(self, pid: int) -> None:
        #: All four are in nanoseconds.
        self.at = time.perf_counter_ns()
        self.ran = 0
        #: These two are by live thread, and are empty where the counters could not be read.
        self.on_core: dict[int, int] = {}
        self.queued: dict[int, int] = {}
        for member, threads in family(pid):
            if len(self.queued) + len(threads) > _MOST_THREADS:
                self.on_core, self.queued = {}, {}
                break
            with suppress(OSError):  # It has just ended.
                self._add(member, threads)

    def since(self, earlier: "CpuReading") -> CpuTime | None:
        """None where the counters could not be read."""
        if not (self.queued and earlier.queued):
            return None
        queued = sum(max(now - earlier.queued.get(each, 0), 0) for each, now in self.queued.items())
        ran = max(self.ran - earlier.ran, 0)
        return CpuTime(ran // 1000, queued // 1000, (self.at - earlier.at) // 1000)

    def _add(self, pid: int, threads: list[int]) -> None:
        if sys.platform != "linux":
            return
        # This is the id that clock_getcpuclockid(3) gives. It counts threads that have ended too.
        self.ran += time.clock_gettime_ns(~pid << 3 | 2)
        ticks_of_ended_children = read(f"/proc/{pid}/stat").rpartition(")")[2].split()[13:15]
        self.ran += sum(map(int, ticks_of_ended_children)) * 10**9 // os.sysconf("SC_CLK_TCK")
        for thread in threads:
            if times := read(f"/proc/{pid}/task/{thread}/schedstat").split():
                self.on_core[thread], self.queued[thread] = int(times[0]), int(times[1])
