"""Worker processes that cannot outlive the referee, on Windows."""

import sys

assert sys.platform == "win32"

import io
import msvcrt
import os
import signal
import subprocess
import threading
from collections.abc import Sequence
from multiprocessing.connection import PipeConnection, wait
from time import monotonic
from typing import TypeAlias

import win32api
import win32con
import win32event
import win32file
import win32pipe

from mexican_train.referee.system.windows.jobs import Job
from mexican_train.referee.system.windows.pipes import pipe_ends

Connection: TypeAlias = PipeConnection
# With room for a whole transcript, a worker need not wait until we read it.
_BUFFER_BYTES = 1 << 20
# Windows waits for at most 64 things at once, and Python needs some of those.
_MOST_AT_ONCE = 60


class WorkerProcess:
    """Runs a module that calls `connect_to_parent`. It shares our console, but not our Ctrl-C."""

    def __init__(self, module: str) -> None:
        ours, theirs = pipe_ends(
            win32pipe.PIPE_ACCESS_DUPLEX,
            win32pipe.PIPE_TYPE_MESSAGE | win32pipe.PIPE_READMODE_MESSAGE,
            _BUFFER_BYTES,
            win32file.GENERIC_READ | win32file.GENERIC_WRITE,
            win32file.FILE_FLAG_OVERLAPPED,
        )
        win32pipe.SetNamedPipeHandleState(theirs, win32pipe.PIPE_READMODE_MESSAGE, None, None)
        self._interrupt = win32event.CreateEvent(None, True, False, None)
        handles = [int(theirs), int(self._interrupt)]
        errors = os.dup(2)
        try:
            with open(os.devnull, "r+b") as null:
                self._job = Job(
                    subprocess.list2cmdline(
                        [sys.executable, "-P", "-m", module, *map(str, handles)]
                    ),
                    None,
                    {**os.environ},
                    [msvcrt.get_osfhandle(each) for each in (null.fileno(), null.fileno(), errors)],
                    handles,
                    subprocess.CREATE_NEW_PROCESS_GROUP,
                )
        finally:
            os.close(errors)
            theirs.Close()
        self.connection: Connection = PipeConnection(ours.Detach())

    def interrupt(self) -> None:
        win32event.SetEvent(self._interrupt)

    def finish(self, seconds: float) -> None:
        """Wait for the process to leave, and then make it."""
        deadline = monotonic() + seconds
        try:
            while not self._job.wait(0.1) and monotonic() < deadline:
                pass  # A second Ctrl-C is noticed here.
        finally:
            self._job.kill()
            self.connection.close()


def wait_for_any(connections: Sequence[Connection]) -> Sequence[object]:
    """Those that have something to read or have ended, once there is one."""
    starts = range(0, len(connections), _MOST_AT_ONCE)
    groups = [connections[start : start + _MOST_AT_ONCE] for start in starts]
    seconds = None if len(groups) == 1 else 0.001
    while not (ready := [each for group in groups for each in wait(group, seconds)]):
        pass
    return ready


def connect_to_parent() -> Connection:
    if isinstance(sys.stderr, io.TextIOWrapper):  # It is the referee's, so it is written alike.
        sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")
    return PipeConnection(int(sys.argv[1]))


def die_with_parent() -> None:
    """For a worker to call first. Its job ends it with its parent, which alone may interrupt it."""

    def await_interrupt() -> None:
        win32event.WaitForSingleObject(int(sys.argv[2]), win32event.INFINITE)
        signal.raise_signal(signal.SIGINT)

    keys = (win32con.CTRL_C_EVENT, win32con.CTRL_BREAK_EVENT)
    win32api.SetConsoleCtrlHandler(lambda event: event in keys, True)
    threading.Thread(target=await_interrupt, daemon=True).start()


def ignore_interrupt() -> None:
    signal.signal(signal.SIGINT, lambda number, frame: None)
