"""The console, its events and the standard streams on Windows."""

import sys

assert sys.platform == "win32"

import ctypes
import errno
import io
import msvcrt
import os
import signal
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, TextIO

import pywintypes
import win32api
import win32con
import win32console
import win32event
import win32file
import win32pipe

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

_ENABLE_VIRTUAL_TERMINAL_PROCESSING = 4
_SIGHUP = 1
#: What a terminal sends for the keys that have no character.
_SEQUENCES = {
    win32con.VK_UP: "\x1b[A",
    win32con.VK_DOWN: "\x1b[B",
    win32con.VK_RIGHT: "\x1b[C",
    win32con.VK_LEFT: "\x1b[D",
    win32con.VK_HOME: "\x1b[H",
    win32con.VK_END: "\x1b[F",
    win32con.VK_PRIOR: "\x1b[5~",
    win32con.VK_NEXT: "\x1b[6~",
    win32con.VK_RETURN: "\n",
}


@contextmanager
def keyboard() -> Iterator[Iterator[str]]:
    """The keys as they are pressed: each a character, or a whole escape sequence."""
    descriptor = os.open("CONIN$", os.O_RDWR)
    try:
        yield _keys(descriptor)
    finally:
        os.close(descriptor)


def forget_typed_ahead() -> None:
    """Drop what has been typed at the console and not yet read."""
    if _is_console(0):
        _console(0).FlushConsoleInputBuffer()


def typed_within(seconds: float) -> bytes | None:
    """The next key or byte of standard input, which is empty at its end. None if none came."""
    if _is_console(0):
        return _key_within(0, seconds).encode(errors="replace") or None
    with suppress(pywintypes.error):  # It is a file, or a pipe that has ended.
        if not win32pipe.PeekNamedPipe(msvcrt.get_osfhandle(0), 0)[1]:
            time.sleep(seconds)
            return None
    # A byte at a time, since what follows may be a person's moves.
    return os.read(0, 1)


def _keys(descriptor: int) -> Iterator[str]:
    while True:
        # Ctrl-C is noticed between the waits.
        if key := _key_within(descriptor, 0.1):
            yield key


def _key_within(descriptor: int, seconds: float) -> str:
    """Empty if nothing happened, or something other than the press of a key."""
    if win32event.WaitForSingleObject(msvcrt.get_osfhandle(descriptor), int(1000 * seconds)):
        return ""
    (event,) = _console(descriptor).ReadConsoleInput(1)
    if event.EventType != win32console.KEY_EVENT or not event.KeyDown:
        return ""
    return _SEQUENCES.get(event.VirtualKeyCode) or str(event.Char).strip("\0")


def _console(descriptor: int) -> Any:
    # The object has a copy of the handle, which it closes.
    return win32console.PyConsoleScreenBufferType(msvcrt.get_osfhandle(descriptor))


def _is_console(descriptor: int) -> bool:
    """`os.isatty` says so of NUL too."""
    try:
        _console(descriptor).GetConsoleMode()
    except pywintypes.error:
        return False
    return True


def on_termination(unwind: Callable[[int], None]) -> None:
    """Every event becomes SIGINT, which alone wakes Python's waits."""
    number = int(signal.SIGINT)
    standard_input = ctypes.c_void_p(msvcrt.get_osfhandle(0))

    def handle(event: int) -> bool:
        nonlocal number
        is_key = event in (win32con.CTRL_C_EVENT, win32con.CTRL_BREAK_EVENT)
        number = signal.SIGINT if is_key else _SIGHUP
        signal.raise_signal(signal.SIGINT)
        ctypes.windll.kernel32.CancelIoEx(standard_input, None)  # No signal ends a read.
        if not is_key:
            time.sleep(60)  # Windows ends us when this thread returns, or after a few seconds.
        return True

    signal.signal(signal.SIGINT, lambda _, frame: unwind(number))
    win32api.SetConsoleCtrlHandler(handle, True)


class Stream(io.FileIO):
    """A standard stream's file, if that is no console."""

    def isatty(self) -> bool:
        return False

    def write(self, data: "ReadableBuffer", /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            # This is how the C library reports a pipe whose reader has left.
            if error.errno == errno.EINVAL and stat.S_ISFIFO(os.fstat(self.fileno()).st_mode):
                raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from None
            raise


def prepare_streams() -> None:
    """Have a console understand colours, and read any other input as UTF-8."""
    if sys.stdin is None or (sys.stdin is sys.__stdin__ and not _is_console(0)):
        piped = io.BufferedReader(Stream(0, closefd=False))
        # PowerShell may begin what it pipes with a byte order mark.
        sys.stdin = io.TextIOWrapper(piped, "utf-8-sig", "surrogateescape")
    for number in (1, 2):
        with suppress(pywintypes.error):
            console = _console(number)
            console.SetConsoleMode(console.GetConsoleMode() | _ENABLE_VIRTUAL_TERMINAL_PROCESSING)


def encoding_for(stream: TextIO | None, number: int) -> str | None:
    """What to write an output stream in, or None if it must stay as Python made it."""
    return None if stream and _is_console(number) else "utf-8"


def redirections() -> Iterator[str]:
    """The files that our output goes to. Windows does not say where a pipe leads."""
    for number in (1, 2):
        if stat.S_ISREG(os.fstat(number).st_mode):
            with suppress(pywintypes.error):
                path = win32file.GetFinalPathNameByHandle(msvcrt.get_osfhandle(number), 0)
                yield path.replace("\\\\?\\UNC\\", "\\\\").removeprefix("\\\\?\\")
