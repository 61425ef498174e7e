"""Remembers the last lines that passed to and from a bot, for a failure's report."""

from collections import deque

from mexican_train.referee.table.bot_output import shorten

_RUNS = 4
_LINES_IN_A_RUN = 5
_LINE_BYTES = 600


class Exchange:
    """A `Trace`. It keeps the end of each run in one direction, so `info` cannot hide `go`."""

    def __init__(self) -> None:
        self._runs: deque[tuple[str, list[bytes]]] = deque(maxlen=_RUNS)

    def __call__(self, direction: str, data: bytes) -> None:
        if direction == "!":
            return
        if not self._runs or self._runs[-1][0] != direction:
            self._runs.append((direction, []))
        lines = self._runs[-1][1]
        lines += data.splitlines()
        if len(lines) > _LINES_IN_A_RUN + 1:
            lines[:-_LINES_IN_A_RUN] = [b"..."]

    def lines(self) -> tuple[str, ...]:
        """Printable lines, marked `>` to the bot and `<` from it."""
        return tuple(
            f"{direction} {shorten(line, _LINE_BYTES)}"
            for direction, lines in self._runs
            for line in lines
        )
