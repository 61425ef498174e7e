"""How far long work has come, on standard error."""

import math
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Self

import click

from mexican_train.referee.competitions.reporter import Reporter
from mexican_train.referee.reports.terminal import warn

_BAR = 24
_TERMINAL_SECONDS = 0.2
_LOG_SECONDS = 10.0


class Progress:
    """One line that is redrawn on a terminal, and a line now and then elsewhere.

    It draws only when a game ends: a thread or a library would cost more than a quick game.
    """

    def __init__(self, done: int, total: int, unit: str = "games") -> None:
        self._first = self._done = done
        self._total = total
        self._end: float | None = None
        self._unit = unit
        self._is_live = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._pause = _TERMINAL_SECONDS if self._is_live else _LOG_SECONDS
        self._began = self._drawn = monotonic()

    def __enter__(self) -> Self:
        if self._is_live:
            self._draw("")
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_live:
            click.echo("\r\x1b[K", err=True, nl=False)

    def advance(self, remark: str = "", unsaved: int = 0, end: float | None = None) -> None:
        """One more is done. The remark must be printable. The last `unsaved` are not shown.

        Work that may stop before its total gives the count at which it is likely to `end`.
        """
        self._done += 1
        self._end = end
        if monotonic() - self._drawn >= self._pause:
            self._draw(remark, unsaved)

    def _draw(self, remark: str, unsaved: int = 0) -> None:
        self._drawn = monotonic()
        parts = [f"{self._done - unsaved}/{self._total} {self._unit}"]
        if self._done > self._first:
            each = (self._drawn - self._began) / (self._done - self._first)
            end = min(math.inf if self._end is None else self._end, self._total)
            about = "up to" if self._end is not None and end == self._total else "about"
            parts.append(f"{about} {duration(each * max(end - self._done, 1))} left")
        line = ", ".join([*parts, remark] if remark else parts)
        if self._is_live:
            bar = ("#" * (_BAR * self._done // max(self._total, 1))).ljust(_BAR, "-")
            width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
            line = "\r" + f"[{bar}] {line}"[: width - 1] + "\x1b[K"
        click.echo(line, err=True, nl=not self._is_live)


def duration(seconds: float) -> str:
    """
    >>> [duration(each) for each in (0.2, 75, 4000)]
    ['1 s', '1 min 15 s', '1 h 7 min']
    """
    whole = max(1, round(seconds))
    if whole < 60:
        return f"{whole} s"
    if whole < 3600:
        return "{} min {} s".format(*divmod(whole, 60))
    return "{} h {} min".format(*divmod(round(whole / 60), 60))


class TerminalReporter(Reporter):
    def notice(self, line: str) -> None:
        warn(line)

    @contextmanager
    def progress(self, done: int, total: int, unit: str = "games") -> Iterator[Callable[..., None]]:
        with Progress(done, total, unit) as progress:
            yield progress.advance


TERMINAL = TerminalReporter()
