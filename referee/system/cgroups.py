"""The limits that Linux's control groups put on this process, as in a container or a service."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from mexican_train.referee.system import proc

_SELF = "/proc/self"


def cpu_quota(process: str = _SELF) -> float | None:
    """How many cores' worth of time the tightest quota allows, or None without one."""
    quotas = []
    for folder in _groups("cpu", process):
        # The first file is that of cgroup v2, and the others are those of v1.
        numbers = _numbers(folder, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
        if len(numbers) == 2 and all(numbers):
            quotas.append(numbers[0] / numbers[1])
    return min(quotas, default=None)


def spare_tasks(process: str = _SELF) -> int | None:
    """How many more processes and threads the tightest limit allows, or None without one."""
    pairs = [_numbers(folder, "pids.max", "pids.current") for folder in _groups("pids", process)]
    return min((pair[0] - pair[1] for pair in pairs if len(pair) == 2), default=None)


def _groups(controller: str, process: str) -> Iterator[Path]:
    """The folders of the process's group and of those above it, whose limits all apply."""
    paths = {}
    for line in proc.read(Path(process, "cgroup")).splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            paths["cgroup" if controllers else "cgroup2"] = PurePosixPath(path)
    for line in proc.read(Path(process, "mountinfo")).split("\n")[:-1]:
        mount, system = (half.split(" ") for half in line.split(" - ", 1))
        kind, options = system[0], system[-1].split(",")
        if kind in paths and (kind == "cgroup2" or controller in options):
            # A container often has only its own part of the tree mounted.
            root, top = map(_unescape, mount[3:5])
            if paths[kind].is_relative_to(root) and ".." not in paths[kind].parts:
                inner = paths[kind].relative_to(root)
                yield from (Path(top, each) for each in (inner, *inner.parents))


def _numbers(folder: Path, *names: str) -> list[int]:
    """The numbers in these files. `max` and -1, which mean that there is no limit, are left out."""
    words = [word for name in names for word in proc.read(folder / name).split()]
    return [int(word) for word in words if word.isdigit()]


def _unescape(path: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda match: chr(int(match[1], 8)), path)
