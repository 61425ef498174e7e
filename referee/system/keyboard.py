"""Reads single keys from the terminal, even when standard input is a pipe."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

import click

# One read can hold several keys.
_KEY = re.compile(r"\x1b\[[0-9;]*[A-Za-z~]|\x1bO.|.", re.DOTALL)


@contextmanager
def keyboard() -> Iterator[Iterator[str]]:
    """The keys as they are pressed: each a character, or a whole escape sequence."""
    if os.name != "posix":
        yield iter(click.getchar, "")
        return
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
    if os.name == "posix" and os.isatty(0):
        import termios

        termios.tcflush(0, termios.TCIFLUSH)


def _keys(descriptor: int) -> Iterator[str]:
    while data := os.read(descriptor, 4096):
        yield from _KEY.findall(data.decode(errors="replace"))
