"""Keeps a bounded record of what a bot writes besides its answers."""

import re
from collections import deque
from collections.abc import Callable

from mexican_train.protocol.text import readable
from mexican_train.referee.common.limits import (
    KEPT_GAME_BYTES,
    KEPT_LINE_BYTES,
    KEPT_QUESTION_BYTES,
    TAIL_LINES,
)

_NOTE_OVERHEAD = len("~ stderr 15 \n")
# Most runtimes name the cause of a crash first, and then print a stack that outruns the tail.
_CAUSE = re.compile(
    rb"Exception in thread|Caused by: |Unhandled exception"
    rb"|[\w.$]{0,200}(Error|Exception)( \[\w+\])?(:|$)"
    rb"|panic: |fatal error: |FATAL ERROR: |thread '.{0,99} (panicked|has overflowed)"
    rb"|==\d+== ?(ERROR|FATAL)|SUMMARY: |terminate called|# +SIG[A-Z]+ "
)


class BotOutput:
    def __init__(self, notes: list[tuple[str, str]]) -> None:
        #: Gets each line's kind and text as it is read, even past the limits on what is kept.
        self.follower: Callable[[str, str], None] | None = None
        self._notes = notes
        #: Lines of standard error, each with its number.
        self._tail: deque[tuple[int, bytes]] = deque(maxlen=TAIL_LINES)
        #: This question's last lines that name a cause, each with the line after it.
        self._causes: list[tuple[int, bytes]] = []
        self._kept_in_game = self._kept_in_question = 0

    def new_game(self) -> None:
        self._kept_in_game = self._kept_in_question = 0

    def new_process(self) -> None:
        self._tail.clear()
        self._causes.clear()

    def new_question(self) -> None:
        self._kept_in_question = 0
        if self._causes:
            self._causes.clear()

    def keep(self, kind: str, line: bytes) -> None:
        """Note a line, or note once that the limit has been reached."""
        if self.follower is not None and line.strip():
            self.follower(kind, shorten(line, KEPT_LINE_BYTES))
        if self._kept_in_question > KEPT_QUESTION_BYTES or self._kept_in_game > KEPT_GAME_BYTES:
            return
        text = shorten(line, KEPT_LINE_BYTES)
        if not text:
            return
        self._notes.append((kind, text))
        size = len(text.encode()) + _NOTE_OVERHEAD
        self._kept_in_game += size
        self._kept_in_question += size
        if self._kept_in_game > KEPT_GAME_BYTES:
            self._notes.append(("dropped", "the rest of this game's output"))
        elif self._kept_in_question > KEPT_QUESTION_BYTES:
            self._notes.append(("dropped", "the rest of this question's output"))

    def keep_error(self, line: bytes) -> None:
        if line.strip():
            number, before = self._tail[-1] if self._tail else (0, b"")
            self._tail.append((number + 1, line[:KEPT_LINE_BYTES].rstrip()))
            if _CAUSE.match(self._tail[-1][1]) or _CAUSE.match(before):
                self._causes = [*self._causes, self._tail[-1]][-TAIL_LINES // 2 :]
            self.keep("stderr", line)

    def tail(self) -> tuple[str, ...]:
        """The end of standard error, after any earlier lines that name a crash's cause."""
        kept = list(self._tail)
        if kept and self._causes and self._causes[0][0] < kept[0][0]:
            kept = sorted({*self._causes, *kept[len(self._causes) :]})
        lines = []
        for index, (number, line) in enumerate(kept):
            lines += ["..."] * (index > 0 and number > kept[index - 1][0] + 1)
            lines.append(shorten(line, 300))
        return tuple(lines)


def shorten(line: bytes, size: int) -> str:
    """A bot's line as printable text, cut to about `size` bytes."""
    line = line.rstrip()
    return readable(line[:size]) + ("..." if len(line) > size else "")
