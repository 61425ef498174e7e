"""The terminal, its signals and the standard streams on Linux and macOS."""

import sys

assert sys.platform != "win32"

import io
import os
import re
import select
import signal
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from mexican_train.referee.system.sweep import all_processes

# One read can hold several keys.
_KEY = re.compile(r"\x1b\[[0-9;]*[A-Za-z~]|\x1bO.|.", re.DOTALL)


@contextmanager
def keyboard() -> Iterator[Iterator[str]]:
    """The keys as they are pressed: each a character, or a whole escape sequence."""
    # click.getchar changes the terminal's mode for each key, which drops keys typed ahead.
    import termios
    import tty

    descriptor = os.open("/dev/tty", os.O_RDONLY)
    saved = termios.tcgetattr(descriptor)
    try:
        tty.setcbreak(descriptor, termios.TCSANOW)
        yield _keys(descriptor)
    finally:
        termios.tcsetattr(descriptor, termios.TCSAFLUSH, saved)
        os.close(descriptor)


def forget_typed_ahead() -> None:
    """Drop what has been typed at the terminal and not yet read."""
    if os.isatty(0):
        import termios

        termios.tcflush(0, termios.TCIFLUSH)


def _keys(descriptor: int) -> Iterator[str]:
    while data := os.read(descriptor, 4096):
        yield from _KEY.findall(data.decode(errors="replace"))


def typed_within(seconds: float) -> bytes | None:
    """The next byte of standard input, which is empty at its end. None if none came."""
    # A byte at a time, since what follows may be a person's moves.
    return os.read(0, 1) if select.select([0], [], [], seconds)[0] else None


def on_termination(unwind: Callable[[int], None]) -> None:
    for number in (signal.SIGTERM, signal.SIGHUP):
        # A signal that is ignored, as under nohup, stays ignored.
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, frame: unwind(number))


#: A standard stream's file.
Stream = io.FileIO


def prepare_streams() -> None:
    if sys.stdin is None:
        sys.stdin = open(0, closefd=False)  # noqa: SIM115


def encoding_for(stream: TextIO | None, number: int) -> str | None:
    """What to write an output stream in, or None if it must stay as Python made it."""
    return stream.encoding if stream else "utf-8"


def redirections() -> Iterator[str]:
    """The files that our output goes to, on Linux also through a filter such as `tee`."""
    links = ["/proc/self/fd/1", "/proc/self/fd/2"]
    if sys.platform == "darwin":
        import fcntl

        for number in (1, 2):
            if stat.S_ISREG(os.fstat(number).st_mode):
                yield os.fsdecode(fcntl.fcntl(number, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
    elif stat.S_ISFIFO(os.fstat(1).st_mode) and os.path.exists(links[0]):
        pipe = os.readlink(links[0])
        for folder in (f"/proc/{pid}/fd" for pid in all_processes()):
            with suppress(OSError):
                if os.readlink(f"{folder}/0") == pipe:
                    links += [f"{folder}/{number}" for number in os.listdir(folder)]
    for link in links:
        with suppress(OSError):
            if os.lstat(link).st_mode & stat.S_IWUSR and os.path.isfile(path := os.readlink(link)):
                yield path
