"""A bot's process and its pipes on Windows, where a Job Object holds what it starts."""

import sys

assert sys.platform == "win32"

import os
import subprocess
from collections.abc import Mapping, Sequence

from mexican_train.referee.system import sweep
from mexican_train.referee.system.windows import pipes
from mexican_train.referee.system.windows.commands import invocation, working_folder
from mexican_train.referee.system.windows.jobs import Job

DEBUGGER = "windbg -p"
POLLIN, POLLOUT = pipes.POLLIN, pipes.POLLOUT
poll, read, write = pipes.Poller, pipes.Reader.read, pipes.Writer.write

#: The exit codes with which Windows ends a program, and what they mean.
_CRASHES = {
    0x80000003: "a breakpoint",
    0xC0000005: "an access violation",
    0xC0000017: "a lack of memory",
    0xC000001D: "an illegal instruction",
    0xC000007B: "a DLL for another kind of processor",
    0xC0000094: "a division by zero",
    0xC0000095: "an integer overflow",
    0xC00000FD: "a stack overflow",
    0xC0000135: "a missing DLL",
    0xC0000139: "a DLL that lacks a function",
    0xC000013A: "Ctrl-C",
    0xC0000142: "a DLL that failed to start",
    0xC0000374: "a corrupted heap",
    0xC0000409: "an abort or a buffer overrun",
    0xE0434352: "an uncaught .NET exception",
    0xE06D7363: "an uncaught C++ exception",
}


class Process:
    """A program with a hidden console of its own, which our Ctrl-C does not reach.

    An OSError names its file if that or its folder is at fault.
    """

    def __init__(
        self,
        argv: Sequence[str],
        directory: str,
        environment: Mapping[str, str],
        pass_fds: Sequence[int],
    ) -> None:
        assert not pass_fds
        program, line = invocation(argv)
        directory = working_folder(program, directory)
        self.mark = os.urandom(12).hex()
        self.stdin, self.stdout, self.stderr = pipes.Writer(), pipes.Reader(), pipes.Reader()
        self._pipes = (self.stdin, self.stdout, self.stderr)
        try:
            self._job = Job(
                line,
                directory,
                # Python's pipes would have the ANSI code page, and the protocol is in UTF-8.
                {"PYTHONUTF8": "1", **environment, sweep.MARK_VARIABLE: self.mark},
                [int(pipe.theirs) for pipe in self._pipes],
                flags=subprocess.CREATE_NO_WINDOW,
                name=argv[0],
                program=program,
            )
        finally:
            for pipe in self._pipes:
                pipe.theirs.Close()
        self.pid = self._job.pid

    def status(self) -> int | None:
        """The exit code, or None while it runs."""
        return self._job.status()

    def ending(self) -> str | None:
        """How the program ended, as in "exited with status 1", or None while it runs."""
        status = self.status()
        if status is None:
            return None
        if status in _CRASHES:
            return f"was ended by {_CRASHES[status]} (0x{status:08X})"
        if status >= 0xFFFF0000:  # As after `exit(-1)`.
            return f"exited with status {status - (1 << 32)}"
        return f"exited with status {status if status < 1 << 31 else f'0x{status:08X}'}"

    def is_debugged(self) -> bool:
        return self._job.is_debugged()

    def has_unread_input(self) -> bool:
        return self.stdin.has_unread()

    def close_input(self) -> None:
        self.stdin.close()

    def terminate(self) -> None:
        """Windows has no signal that asks a program to leave."""
        self._job.terminate()

    def kill(self) -> None:
        """Kill the program and all that it started, and free what it held."""
        self._job.kill()
        for pipe in self._pipes:
            pipe.close()
