"""Pipes that never block, behind `poll`, `read` and `write` as POSIX has them.

Windows cannot wait until a pipe is ready. It starts a read or a write on a named pipe, and sets an
event when that is done.
"""

import sys

assert sys.platform == "win32"

import os
import threading
from contextlib import suppress
from typing import Any

import pywintypes
import win32event
import win32file
import win32pipe
import winerror

from mexican_train.referee.system.windows.jobs import os_errors

# Each pipe goes one way, so these say nothing new.
POLLIN, POLLOUT = 1, 4
_CAPACITY = 65536
# A write is done only when all of it fits, so small ones fill the pipe.
_WRITE_SIZE = 4096
_MOST_READS = 4
_ENDED = (winerror.ERROR_BROKEN_PIPE, winerror.ERROR_NO_DATA, winerror.ERROR_PIPE_NOT_CONNECTED)
_FIRST_PIPE_INSTANCE = 0x80000
_REJECT_REMOTE_CLIENTS = 8
_HIGH_RESOLUTION = 2
_SECONDS_TO_FLUSH = 0.1


def pipe_ends(direction: int, mode: int, size: int, access: int, flags: int) -> tuple[Any, Any]:
    """Our end, which is overlapped, and the other. No third party can connect afterwards."""
    name = rf"\\.\pipe\mt-referee-{os.urandom(16).hex()}"
    direction |= win32file.FILE_FLAG_OVERLAPPED | _FIRST_PIPE_INSTANCE
    mode |= _REJECT_REMOTE_CLIENTS
    with os_errors():
        ours = win32pipe.CreateNamedPipe(name, direction, mode, 1, size, size, 0, None)
        theirs = win32file.CreateFile(name, access, 0, None, win32file.OPEN_EXISTING, flags, None)
    return ours, theirs


class _Pipe:
    """Our end of a pipe, with at most one read or write under way. `theirs` is for the child."""

    def __init__(self, direction: int, access: int) -> None:
        # Runtimes ask about their standard streams, and some change their mode.
        access |= 0x80 | 0x100  # FILE_READ_ATTRIBUTES, FILE_WRITE_ATTRIBUTES
        self._is_busy = self._has_ended = False
        self._handle, self.theirs = pipe_ends(direction, 0, _CAPACITY, access, 0)
        self._overlapped = pywintypes.OVERLAPPED()
        self._overlapped.hEvent = self.event = win32event.CreateEvent(None, True, False, None)

    def is_ready(self) -> bool:
        """If it is not, `event` is set when it may be."""
        raise NotImplementedError

    def close(self) -> None:
        # Closing cancels what is under way, but Windows uses our memory until that has ended.
        self._handle.Close()
        if self._is_busy:
            win32event.WaitForSingleObject(self.event, 1000)
        self._is_busy, self._has_ended = False, True

    def __del__(self) -> None:
        if self._is_busy:
            self.close()

    def _is_under_way(self) -> bool:
        return self._is_busy and win32event.WaitForSingleObject(self.event, 0) != 0

    def _finish(self) -> int:
        self._is_busy = False
        return win32file.GetOverlappedResult(self._handle, self._overlapped, False)

    def _fail(self, error: pywintypes.error) -> None:
        self._is_busy = False
        if error.winerror in _ENDED:
            self._has_ended = True
        # Windows cancels what a thread began when that thread ends. It is then begun again.
        elif error.winerror != winerror.ERROR_OPERATION_ABORTED:
            with os_errors():
                raise error


class Reader(_Pipe):
    def __init__(self) -> None:
        super().__init__(win32pipe.PIPE_ACCESS_INBOUND, win32file.GENERIC_WRITE)
        self._buffer: Any = win32file.AllocateReadBuffer(_CAPACITY)
        self._data = b""

    def is_ready(self) -> bool:
        if not self._data:
            # A read that was under way has only the first thing written. The rest is in the pipe.
            for _ in range(_MOST_READS):
                if not self._collect() or len(self._data) >= _CAPACITY:
                    break
        return bool(self._data) or self._has_ended

    def read(self, size: int) -> bytes:
        if not self.is_ready():
            raise BlockingIOError
        data, self._data = self._data[:size], self._data[size:]
        return data

    def _collect(self) -> bool:
        """Whether a read has ended."""
        try:
            if not (self._is_busy or self._has_ended):
                self._is_busy = True
                win32file.ReadFile(self._handle, self._buffer, self._overlapped)
            if self._is_busy and not self._is_under_way():
                # A write of no bytes is read as none. It is not the pipe's end.
                self._data += self._buffer[: self._finish()]
                return True
        except pywintypes.error as error:
            self._fail(error)
        return False


class Writer(_Pipe):
    def __init__(self) -> None:
        super().__init__(win32pipe.PIPE_ACCESS_OUTBOUND, win32file.GENERIC_READ)
        self._sending = b""

    def is_ready(self) -> bool:
        return not self._is_under_way()

    def write(self, data: bytes) -> int:
        """The next call must begin with what this one leaves, since some may be under way."""
        written = 0
        try:
            while written < len(data) and not self._has_ended:
                if not self._is_busy:
                    self._sending, self._is_busy = data[written : written + _WRITE_SIZE], True
                    win32file.WriteFile(self._handle, self._sending, self._overlapped)
                if self._is_under_way():
                    break
                written += self._finish()
        except pywintypes.error as error:
            self._fail(error)
        if self._has_ended:
            raise BrokenPipeError
        return written

    def has_unread(self) -> bool:
        """Windows does not say how much is in a pipe, but a flush lasts until it is empty."""

        def flush() -> None:
            with suppress(pywintypes.error):  # Closing the pipe ends the flush too.
                win32file.FlushFileBuffers(self._handle)

        flushing = threading.Thread(target=flush, daemon=True)
        flushing.start()
        flushing.join(_SECONDS_TO_FLUSH)
        return flushing.is_alive()


class Poller:
    def __init__(self) -> None:
        self._pipes: list[_Pipe] = []
        # Any other timeout is rounded up to the system's tick of 15.6 ms.
        with os_errors():
            self._timer: Any = win32event.CreateWaitableTimerEx(
                None, None, _HIGH_RESOLUTION, win32event.TIMER_ALL_ACCESS
            )

    def register(self, pipe: _Pipe, events: int) -> None:
        # The child's input comes last, so an answer is never seen before its question has gone.
        if pipe not in self._pipes:
            self._pipes.append(pipe)

    def unregister(self, pipe: _Pipe) -> None:
        with suppress(ValueError):
            self._pipes.remove(pipe)

    def poll(self, milliseconds: int) -> list[tuple[object, int]]:
        if (ready := self._ready()) or milliseconds <= 0:
            return ready
        win32event.SetWaitableTimer(self._timer, -10_000 * milliseconds, 0, None, None, False)
        events = [self._timer, *(pipe.event for pipe in self._pipes)]
        win32event.WaitForMultipleObjects(events, False, win32event.INFINITE)
        return self._ready()

    def _ready(self) -> list[tuple[object, int]]:
        return [(pipe, 0) for pipe in self._pipes if pipe.is_ready()]
