"""`replay --step`: walks through a game with the keys."""

import os
import shutil
import sys
from bisect import bisect_left
from collections.abc import Sequence

import click

from mexican_train.engine.errors import InputError
from mexican_train.protocol.transcript import Header
from mexican_train.referee.replay.verdict import Verdict
from mexican_train.referee.reports.position_report import action_lines, position_lines
from mexican_train.referee.reports.terminal import styled
from mexican_train.referee.system.keyboard import keyboard
from mexican_train.referee.transcripts.moments import Moment

_HELP = "left/right action  up/down turn  p/n round  g/G ends  f fault  s seat  q quit"
_CLEAR = "\x1b[H\x1b[2J"

#: Each command's keys: letters, then what terminals and the Windows console send.
_COMMANDS = {
    "forward": ("l", " ", "\n", "\r", "\x1b[C", "\x1bOC", "\xe0M"),
    "back": ("h", "b", "\x7f", "\b", "\x1b[D", "\x1bOD", "\xe0K"),
    "next turn": ("j", "\x1b[B", "\x1bOB", "\xe0P"),
    "last turn": ("k", "\x1b[A", "\x1bOA", "\xe0H"),
    "next round": ("n", "\x1b[6~", "\xe0Q"),
    "last round": ("p", "\x1b[5~", "\xe0I"),
    "start": ("g", "\x1b[H", "\x1bOH", "\x1b[1~", "\xe0G"),
    "end": ("G", "\x1b[F", "\x1bOF", "\x1b[4~", "\xe0O"),
    "fault": ("f",),
    "seat": ("s",),
    "quit": ("q", "Q", "\x1b", "\x04"),
}
_KEYS = {key: command for command, keys in _COMMANDS.items() for key in keys}


def step_through(verdict: Verdict, index: int, seat: int | None) -> None:
    """`index` counts the moments that the seat saw."""
    if not sys.stdout.isatty():
        raise InputError("--step needs a terminal; use --at R:T to print one position")
    assert verdict.match is not None
    header, moments = verdict.match.header, verdict.seen_by(seat).moments
    views = [None, *range(len(header.players))]
    with keyboard() as keys:
        _draw(header, moments[index], seat)
        for command in filter(None, map(_KEYS.get, keys)):
            if command == "quit":
                return
            if command == "seat":
                seat = views[(views.index(seat) + 1) % len(views)]
                now, moments = _progress(moments[index]), verdict.seen_by(seat).moments
                index = min(bisect_left(moments, now, key=_progress), len(moments) - 1)
            else:
                index = _moved(moments, index, command)
            _draw(header, moments[index], seat)


def _progress(moment: Moment) -> tuple[int, int]:
    return moment.round.round, len(moment.round.events or ())


def _moved(moments: Sequence[Moment], index: int, command: str) -> int:
    last = len(moments) - 1
    later, earlier = range(index + 1, last + 1), range(index - 1, -1, -1)
    if command == "fault":
        return next((each for each in (*later, *range(index)) if moments[each].fault), index)
    if command in ("start", "end"):
        return 0 if command == "start" else last

    def is_stop(each: int) -> bool:
        if command.endswith("round"):
            return moments[each].round.round != moments[each - 1].round.round
        return moments[each].action == 1 or not command.endswith("turn")

    if command in ("forward", "next turn", "next round"):
        return next(filter(is_stop, later), last)
    return next(filter(is_stop, earlier), 0)


def _draw(header: Header, moment: Moment, seat: int | None) -> None:
    columns, rows = shutil.get_terminal_size()
    action = [line[:columns] for line in action_lines(header, moment, seat, True)]
    lines = position_lines(header, moment, seat)
    if len(lines) + len(action) + 2 > rows:
        lines = position_lines(header, moment, seat, short=True)
    lines += action[: max(rows - len(lines) - 2, 1)]
    lines[0] += ", all hands" if seat is None else f", as seat {seat} saw it"
    text = "\n".join([*map(styled, lines), styled(_HELP, dim=True)])
    click.echo(("\n" if os.environ.get("TERM") == "dumb" else _CLEAR) + text)
