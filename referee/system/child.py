"""A bot's process, with its three pipes and all that it starts, none of which outlives us."""

import errno
import os
import sys
import time
from collections.abc import Mapping, Sequence

from mexican_train.engine.errors import BotError, RefereeError
from mexican_train.referee.common.files import describe_os_error
from mexican_train.referee.system.keyboard import typed_within
from mexican_train.referee.system.shortage import raise_if_shortage, require_spare_processes

if sys.platform == "win32":
    from mexican_train.referee.system.windows import processes
else:
    from mexican_train.referee.system.posix import processes

#: How to attach the system's usual debugger to a process, up to its id.
DEBUGGER = processes.DEBUGGER
#: These work on a child's pipes as their namesakes in `select` and `os` do on descriptors.
POLLIN, POLLOUT = processes.POLLIN, processes.POLLOUT
poll, read, write = processes.poll, processes.read, processes.write

# What `exec` or `chdir` says of the program itself. Any other failure to start one is ours.
_UNRUNNABLE = (
    *(errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.ELOOP, errno.ENAMETOOLONG, errno.EACCES),
    *(errno.EPERM, errno.ENOEXEC, errno.EINVAL, errno.ETXTBSY, errno.E2BIG),
)
_POLL_SECONDS = 0.05


class CannotRun(BotError):
    """There is something wrong with a program's file or folder. `number` is an errno."""

    def __init__(self, cause: str, number: int | None = None) -> None:
        super().__init__(cause)
        self.number = number


class Child(processes.Process):
    """Starts a program where Ctrl-C does not reach it. No pipe of ours blocks.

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
            super().__init__(argv, directory, environment, pass_fds)
        except OSError as error:
            raise_if_shortage(error)
            if error.errno in _UNRUNNABLE and error.filename in (argv[0], directory):
                raise CannotRun(describe_os_error(error), error.errno) from None
            raise RefereeError(f"cannot start a process: {error}") from None

    def pause(self) -> None:
        """It is no longer this bot's turn."""

    def resume(self) -> None:
        """The referee is about to wait for this bot."""

    def rule_out_shortage(self) -> None:
        """Call before blaming the program. Raises Shortage if the machine may have failed it."""
        require_spare_processes()

    def await_debugger(self) -> None:
        """Wait until one is attached, the program ends, or the user presses Enter."""
        has_input = True
        while not self.is_debugged() and self.status() is None:
            if not has_input:
                time.sleep(_POLL_SECONDS)
            elif (key := typed_within(_POLL_SECONDS)) == b"\n":
                return
            else:
                has_input = key != b""
