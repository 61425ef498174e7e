"""A bot's process, with its three pipes and everything that it forks."""

import errno
import os
import select
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress

from mexican_train.engine.errors import BotError, RefereeError
from mexican_train.referee.common.files import describe_os_error
from mexican_train.referee.system.guardian import GUARDIAN
from mexican_train.referee.system.shortage import raise_if_shortage, require_spare_processes
from mexican_train.referee.system.sweep import MARK_VARIABLE, sweep

# What `exec` or `chdir` says of the program itself. Any other failure to start one is ours.
_UNRUNNABLE = (
    *(errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.ELOOP, errno.ENAMETOOLONG, errno.EACCES),
    *(errno.EPERM, errno.ENOEXEC, errno.EINVAL, errno.ETXTBSY, errno.E2BIG),
)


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
        environment: Mapping[str, str] | None = None,
        pass_fds: Sequence[int] = (),
    ) -> None:
        inherited = os.environ if environment is None else environment
        try:
            self.mark = GUARDIAN.new_mark()
            self._process = subprocess.Popen(
                argv,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                bufsize=0,
                cwd=directory,
                env={**inherited, MARK_VARIABLE: self.mark},
                pass_fds=pass_fds,
                start_new_session=True,
            )
        except OSError as error:
            raise_if_shortage(error)
            if error.errno in _UNRUNNABLE and error.filename in (argv[0], directory):
                raise CannotRun(describe_os_error(error), error.errno) from None
            raise RefereeError(f"cannot start a process: {error}") from None
        self.pid = self._process.pid
        GUARDIAN.watch(self.pid)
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

    def close_input(self) -> None:
        self._pipes[0].close()

    def terminate(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGTERM)

    def release(self) -> None:
        """Free what the process held, once `kill_all` has killed it."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout=5)
        GUARDIAN.release(self.pid)

    def kill(self) -> None:
        """The first step of `kill_all`."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        # The search for strays needs descriptors, and we may have no others.
        for pipe in self._pipes:
            pipe.close()


def kill_all(children: Sequence[Child]) -> None:
    """Kill these programs and all that they started."""
    if children:
        for child in children:
            child.kill()
        sweep([child.mark for child in children], ())
        for child in children:
            child.release()


def killed_by(number: int) -> str:
    try:
        return f"was killed by {signal.Signals(number).name} ({signal.strsignal(number)})"
    except ValueError:
        return f"was killed by signal {number}"


class Poller:
    """Waits for a child's pipes. `wait(milliseconds)` lists (descriptor, events) pairs."""

    def __init__(self) -> None:
        self._poll = select.poll()
        self.wait = self._poll.poll

    def add(self, descriptor: int, *, writing: bool = False) -> None:
        self._poll.register(descriptor, select.POLLOUT if writing else select.POLLIN)

    def remove(self, descriptor: int) -> None:
        with suppress(KeyError):
            self._poll.unregister(descriptor)
