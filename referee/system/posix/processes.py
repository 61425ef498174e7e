"""A bot's process and its pipes on Linux and macOS, where a process group holds what it starts."""

import sys

assert sys.platform != "win32"

import atexit
import itertools
import os
import select
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO

from mexican_train.referee.system import proc, sweep

# A shell costs a tenth of a Python, so Python starts only if there is something to kill. The
# shell keeps the last list of groups that it was sent; the pipe's end is the referee's death.
_GUARDIAN_SCRIPT = """
trap '' HUP INT TERM
while read -r line; do [ "$line" = done ] && exit; groups=$line; done
exec "$@" $groups
"""

DEBUGGER = "gdb -p"
POLLIN, POLLOUT = select.POLLIN, select.POLLOUT
poll, read, write = select.poll, os.read, os.write


class Process:
    """A program in a session of its own. An OSError names its file or folder if one is at fault."""

    def __init__(
        self,
        argv: Sequence[str],
        directory: str,
        environment: Mapping[str, str],
        pass_fds: Sequence[int],
    ) -> None:
        self.mark = _GUARDIAN.new_mark()
        self._process = subprocess.Popen(
            argv,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            cwd=directory,
            env={**environment, sweep.MARK_VARIABLE: self.mark},
            pass_fds=pass_fds,
            start_new_session=True,
        )
        self.pid = self._process.pid
        _GUARDIAN.watch(self.pid)
        pipes = (self._process.stdin, self._process.stdout, self._process.stderr)
        self._pipes = [pipe for pipe in pipes if pipe is not None]
        self.stdin, self.stdout, self.stderr = [pipe.fileno() for pipe in self._pipes]
        for descriptor in (self.stdin, self.stdout, self.stderr):
            os.set_blocking(descriptor, False)

    def status(self) -> int | None:
        """The exit status, or minus the number of a fatal signal. None while it runs."""
        return self._process.poll()

    def ending(self) -> str | None:
        """How the program ended, as in "exited with status 1", or None while it runs."""
        status = self.status()
        if status is None:
            return None
        return f"exited with status {status}" if status >= 0 else killed_by(-status)

    def is_debugged(self) -> bool:
        """Whether a native debugger is attached. Only Linux tells us."""
        return proc.total(f"/proc/{self.pid}/status", "TracerPid:") > 0

    def has_unread_input(self) -> bool:
        """Only Linux says what is in the pipe."""
        import fcntl
        import termios

        return any(fcntl.ioctl(self.stdin, termios.FIONREAD, bytes(4)))

    def close_input(self) -> None:
        self._pipes[0].close()

    def terminate(self) -> None:
        self._signal(signal.SIGTERM)

    def kill(self) -> None:
        """Kill the program and all that it started, and free what it held."""
        self._signal(signal.SIGKILL)
        # The search for strays needs descriptors, and we may have no others.
        for pipe in self._pipes:
            pipe.close()
        sweep.sweep(self.mark, ())
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout=5)
        _GUARDIAN.release(self.pid)

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, number)


def killed_by(number: int) -> str:
    try:
        return f"was killed by {signal.Signals(number).name} ({signal.strsignal(number)})"
    except ValueError:
        return f"was killed by signal {number}"


class _Guardian:
    """A process that outlives the referee for a moment, to kill its bots however it died."""

    def __init__(self) -> None:
        self._mark = os.urandom(12).hex()
        self._serials = itertools.count()
        self._groups: set[int] = set()
        self._lock = threading.Lock()
        self._input: IO[bytes] | None = None

    def new_mark(self) -> str:
        """A value for MARK_VARIABLE that is watched from now on."""
        with self._lock:
            if self._input is None:
                self._start()
            return f"{self._mark}.{next(self._serials)}."

    def watch(self, group: int) -> None:
        with self._lock:
            self._groups.add(group)
            self._send_groups()

    def release(self, group: int) -> None:
        with self._lock:
            self._groups.discard(group)
            self._send_groups()

    def _start(self) -> None:
        sweeper = [sys.executable, "-I", "-S", sweep.__file__, self._mark]
        shell = subprocess.Popen(
            ["/bin/sh", "-c", _GUARDIAN_SCRIPT, "mt-referee-guardian", *sweeper],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            cwd="/",
            start_new_session=True,
        )
        self._input = shell.stdin
        atexit.register(lambda: shell.communicate(b"" if self._groups else b"done\n"))

    def _send_groups(self) -> None:
        assert self._input is not None
        with suppress(OSError, ValueError):
            self._input.write(" ".join(map(str, self._groups)).encode() + b"\n")


_GUARDIAN = _Guardian()
