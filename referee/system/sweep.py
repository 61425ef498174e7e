"""Kills what is left of bots. It imports nothing of ours, since it also runs after our death.

Usage: python sweep.py MARK [PROCESS_GROUP...]
"""

import os
import signal
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress

#: Every bot's environment has this variable, and so do its children's.
MARK_VARIABLE = "MT_REFEREE_BOT"
_PASSES = 100


def sweep(marks: Sequence[str], groups: Iterable[int]) -> None:
    """Kill these process groups, and on Linux the children that left them but carry a mark."""
    for group in groups:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)
    killed: set[int] = set()
    # A stray may fork between our look and our signal, so look until nothing new turns up.
    for _ in range(_PASSES):
        strays = set(marked_processes(marks, all_processes())) - killed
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


def marked_processes(marks: Sequence[str], among: Iterable[int]) -> Iterable[int]:
    needles = [f"{MARK_VARIABLE}={mark}".encode() for mark in marks]
    for pid in among:
        try:
            with open(f"/proc/{pid}/environ", "rb", buffering=0) as file:
                environment = file.read()
        except (FileNotFoundError, ProcessLookupError, PermissionError):
            continue
        if any(needle in environment for needle in needles):
            yield pid


if __name__ == "__main__":
    sweep([sys.argv[1]], [int(group) for group in sys.argv[2:]])
