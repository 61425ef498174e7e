"""Printing: colour where it is wanted, and text from others only as text."""

import os
import sys
from collections.abc import Iterable
from typing import Any

import click

from mexican_train.protocol.text import printable

_LONGEST_NAME = 16


def wants_colour(err: bool = False) -> bool:
    stream = sys.stderr if err else sys.stdout
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def styled(text: str, err: bool = False, **style: Any) -> str:
    """Printable text, in a `click.style` if the stream takes colour."""
    text = printable(text)
    return click.style(text, **style) if style and wants_colour(err) else text


def say(text: str = "", err: bool = False, **style: Any) -> None:
    """Print one line."""
    click.echo(styled(text, err, **style), err=err)


def say_lines(lines: Iterable[str], **style: Any) -> None:
    for line in lines:
        say(line, **style)


def warn(text: str) -> None:
    say(text, err=True)


def print_json(value: object) -> None:
    import json

    click.echo(json.dumps(value))


def show(lines: list[str], values: object, as_json: bool) -> None:
    if as_json:
        print_json(values)
    else:
        say_lines(lines)


def width_of(text: str) -> int:
    """How many columns printable text takes."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def padded(text: str, width: int) -> str:
    return text + " " * (width - width_of(text))


def shortened(name: str) -> str:
    """A printable name, cut to fit a column."""
    if width_of(name) <= _LONGEST_NAME:
        return name
    name = name[:_LONGEST_NAME]
    while width_of(name) > _LONGEST_NAME - len("..."):
        name = name[:-1]
    return name + "..."
