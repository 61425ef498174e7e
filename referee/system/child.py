"""A bot's process, with its three pipes and all that it forks, none of which outlives us."""

import atexit
import errno
import itertools
import os
import select
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO

from mexican_train.engine.errors import BotError, RefereeError
from mexican_train.referee.common.files import describe_os_error
from mexican_train.referee.system import proc, sweep
from mexican_train.referee.system.shortage import raise_if_shortage, require_spare_processes

# What `exec` or `chdir` says of the program itself. Any other failure to start one is ours.
_UNRUNNABLE = (
    *(errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.ELOOP, errno.ENAMETOOLONG, errno.EACCES),
    *(errno.EPERM, errno.ENOEXEC, errno.EINVAL, errno.ETXTBSY, errno.E2BIG),
)
# A shell costs a tenth of a Python, so Python starts only if there is something to kill. The
# shell keeps the last list of groups that it was sent; the pipe's end is the referee's death.
_GUARDIAN_SCRIPT = """
trap '' HUP INT TERM
while read -r line; do [ "$line" = done ] && exit; groups=$line; done
exec "$@" $groups
"""
_POLL_SECONDS = 0.05


class CannotRun(BotError):
    """There is something wrong with a program's file or folder. `number` is an errno."""

    def __init__(self, cause: str, number: int | None = None) -> None:
        super().__init__(cause)
        self.number = number


class Child:
    """Starts a program in a session of its own. No pipe of ours blocks.

    Raises CannotRun if the program is at fault, and otherwise RefereeError.
    """

    #: Whether `pause` and `resume` do anything. A sandbox pauses a bot off its turn.
    pauses = False

    def __init__(
        self,
        argv: Sequence[str],
        directory: str,
        environment: Mapping[str, str] = os.environ,
        pass_fds: Sequence[int] = (),
    ) -> None:
        try:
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
        except OSError as error:
            raise_if_shortage(error)
            if error.errno in _UNRUNNABLE and error.filename in (argv[0], directory):
                raise CannotRun(describe_os_error(error), error.errno) from None
            raise RefereeError(f"cannot start a process: {error}") from None
        self.pid = self._process.pid
        _GUARDIAN.watch(self.pid)
        pipes = (self._process.stdin, self._process.stdout, self._process.stderr)
        self._pipes = [pipe for pipe in pipes if pipe is not None]
        self.stdin, self.stdout, self.stderr = [pipe.fileno() for pipe in self._pipes]
        for descriptor in (self.stdin, self.stdout, self.stderr):
            os.set_blocking(descriptor, False)

    def pause(self) -> None:
        """It is no longer this bot's turn."""

    def resume(self) -> None:
        """The referee is about to wait for this bot."""

    def status(self) -> int | None:
        """The exit status, or minus the number of a fatal signal. None while it runs."""
        return self._process.poll()

    def ending(self) -> str | None:
        """How the program ended, as in "exited with status 1", or None while it runs."""
        status = self.status()
        if status is None:
            return None
        return f"exited with status {status}" if status >= 0 else killed_by(-status)

    def rule_out_shortage(self) -> None:
        """Call before blaming the program. Raises Shortage if the machine may have failed it."""
        require_spare_processes()

    def is_debugged(self) -> bool:
        """Whether a native debugger is attached. Only Linux tells us."""
        return proc.total(f"/proc/{self.pid}/status", "TracerPid:") > 0

    def await_debugger(self) -> None:
        """Wait until one is attached, the program ends, or the user presses Enter."""
        has_input = True
        while not self.is_debugged() and self.status() is None:
            if not has_input:
                time.sleep(_POLL_SECONDS)
            elif select.select([0], [], [], _POLL_SECONDS)[0]:
                # A byte at a time, since what follows may be a person's moves.
                key = os.read(0, 1)
                if key == b"\n":
                    return
                has_input = bool(key)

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
