"""Puts a page on disk without losing anything that was there."""

import os
import sys
from collections.abc import Sequence
from typing import NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.files import write_file

#: Every page begins with this, in every release, so that we know what we may replace.
PAGE_START = "<!DOCTYPE html>\n<!-- A game page written by mt-referee. -->\n"
#: So many games of a site get a page.
DEFAULT_PAGES = 50


class Site(NamedTuple):
    """What a page knows of the site that it is in."""

    title: str
    #: The navigation: each a text, and an address relative to the page.
    links: Sequence[tuple[str, str]]
    #: On the page of a game that does not count, a sentence that says why.
    not_counted: str = ""
    #: On the page of any other game, what its reader should know, such as that it was played again.
    remark: str = ""


def default_name(transcript: str, game: int | None = None) -> str:
    """`games/final.mtlog.gz` gives `games/final.html`, game 7 of `run.db` gives `run-7.html`, and
    a pipe `game.html`."""
    if transcript == "-" or not os.path.isfile(transcript) or transcript.startswith("/dev/"):
        return "game.html"
    return os.path.splitext(transcript.removesuffix(".gz"))[0] + (
        f"-{game}.html" if game else ".html"
    )


def check_destination(path: str, overwrite: bool, transcript: str) -> None:
    """Raise InputError unless the page may be written to `path`."""
    if path == "-" or not os.path.isfile(path):
        return
    if os.path.exists(transcript) and os.path.samefile(path, transcript):
        raise InputError(f"{path} is the transcript itself; choose another name with -o")
    if not overwrite and not _is_page(path):
        raise InputError(
            f"{path} exists and is not a game page; choose another name with -o, or add --overwrite"
        )


def write_page(path: str, html: str) -> None:
    """Write to a file, all or nothing, or to standard output for `-`."""
    if path == "-":
        sys.stdout.buffer.write(html.encode())
    else:
        write_file(path, html.encode(), remedy="choose another place with -o")


def _is_page(path: str) -> bool:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(len(PAGE_START)) == PAGE_START
    except OSError:
        return False
