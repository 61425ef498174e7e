"""A process that outlives the referee for a moment, to kill its bots however it died."""

import atexit
import itertools
import os
import subprocess
import sys
import threading
from contextlib import suppress

from mexican_train.referee.system import sweep

# A shell costs a tenth of a Python, so Python starts only if there is something to kill. The
# shell keeps the last list of groups that it was sent; the pipe's end is the referee's death.
_SCRIPT = """
trap '' HUP INT TERM
while read -r line; do [ "$line" = done ] && exit; groups=$line; done
exec "$@" $groups
"""


class Guardian:
    def __init__(self) -> None:
        self._mark = os.urandom(12).hex()
        self._serials = itertools.count()
        self._groups: set[int] = set()
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def new_mark(self) -> str:
        """A value for MARK_VARIABLE that is watched from now on."""
        with self._lock:
            if self._process is None:
                self._start()
            return f"{self._mark}.{next(self._serials)}."

    def watch(self, group: int) -> None:
        with self._lock:
            self._groups.add(group)
            self._send(" ".join(map(str, self._groups)))

    def release(self, group: int) -> None:
        with self._lock:
            self._groups.discard(group)
            self._send(" ".join(map(str, self._groups)))

    def _start(self) -> None:
        sweeper = [sys.executable, "-I", "-S", sweep.__file__, self._mark]
        self._process = subprocess.Popen(
            ["/bin/sh", "-c", _SCRIPT, "mt-referee-guardian", *sweeper],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            cwd="/",
            start_new_session=True,
        )
        atexit.register(self._dismiss)

    def _send(self, line: str) -> None:
        if self._process is not None and self._process.stdin is not None:
            with suppress(OSError, ValueError):
                self._process.stdin.write(line.encode() + b"\n")

    def _dismiss(self) -> None:
        if self._process is not None and self._process.stdin is not None:
            if not self._groups:
                self._send("done")
            self._process.stdin.close()
            self._process.wait()


GUARDIAN = Guardian()
