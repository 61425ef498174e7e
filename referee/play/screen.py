"""The terminal that people play at: what is printed there, and what they type."""

import os
import sys

from rich.console import Console, RenderableType
from rich.text import Text

from mexican_train.protocol.text import printable
from mexican_train.referee.reports.table_picture import WIDTH
from mexican_train.referee.reports.terminal import wants_colour
from mexican_train.referee.system.keyboard import forget_typed_ahead
from mexican_train.referee.table.seat import SeatLeft

_LONGEST_LINE = 500
# The last part also empties the scrollback.
_CLEAR = "\x1b[H\x1b[2J\x1b[3J"


class Screen:
    """It writes to whatever is standard output when it is made."""

    def __init__(self) -> None:
        self._console = Console(
            color_system="standard" if wants_colour() else None, markup=False, highlight=False
        )
        self.width = min(self._console.width, WIDTH) if sys.stdout.isatty() else WIDTH
        self._console.width = self.width

    def show(self, *things: RenderableType) -> None:
        for thing in things:
            self._console.print(thing)

    def say(self, text: str = "", style: str = "") -> None:
        self.show(Text(printable(text), style))

    def clear(self) -> None:
        """Take all that was shown off the screen, and ignore keys pressed for it."""
        if sys.stdout.isatty():
            is_dumb = os.environ.get("TERM") == "dumb"
            sys.stdout.write("\n" * self._console.height if is_dumb else _CLEAR)
            sys.stdout.flush()
            forget_typed_ahead()

    def read(self, prompt: str) -> str:
        """A line, trimmed. The end of input raises SeatLeft."""
        self._console.print(Text(prompt, "bold"), end=" ")
        line = rest = sys.stdin.buffer.readline(_LONGEST_LINE) if sys.stdin else b""
        while rest and not rest.endswith(b"\n"):
            rest = sys.stdin.buffer.readline(_LONGEST_LINE)
        if not line or not sys.stdin.isatty():
            self.say()  # Nothing echoed the end of the line.
        if not line:
            raise SeatLeft
        return line.decode("utf-8-sig", "replace").strip()
