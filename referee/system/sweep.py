"""Kills what is left of bots. It imports nothing of ours, since it also runs after our death.

Usage: python sweep.py MARK [PROCESS_GROUP...]
"""

import os
import signal
import sys
from collections.abc import Iterable
from contextlib import suppress

#: Every bot's environment has this variable, and so do its children's.
MARK_VARIABLE = "MT_REFEREE_BOT"
_PASSES = 100


def sweep(mark: str, groups: Iterable[int]) -> None:
    """Kill these process groups, and on Linux the children that left them but carry the mark."""
    if sys.platform == "win32":
        raise NotImplementedError("a Job Object does this on Windows")
    for group in groups:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)
    killed: set[int] = set()
    # A stray may fork between our look and our signal, so look until nothing new turns up.
    for _ in range(_PASSES):
        strays = set(marked_processes(mark, all_processes())) - killed
        if not strays:
            return
        for pid in strays:
            with suppress(ProcessLookupError, PermissionError):
                os.kill(pid, signal.SIGKILL)
        killed |= strays


def all_processes() -> list[int]:
    """Empty on any system but Linux."""
    names = os.listdir("/proc") if sys.platform == "linux" else []
    return [int(name) for name in names if name.isdigit()]


def marked_processes(mark: str, among: Iterable[int]) -> Iterable[int]:
    needle = f"{MARK_VARIABLE}={mark}".encode()
    for pid in among:
        try:
            with open(f"/proc/{pid}/environ", "rb", buffering=0) as file:
                environment = file.read()
        except (FileNotFoundError, ProcessLookupError, PermissionError):
            continue
        if needle in environment:
            yield pid


if __name__ == "__main__":
    sweep(sys.argv[1], map(int, sys.argv[2:]))
