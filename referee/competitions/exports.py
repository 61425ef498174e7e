"""Tables as CSV, and writing an export without losing a file of another kind or source."""

import csv
import io
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from hashlib import sha256

from mexican_train.engine.errors import InputError
from mexican_train.protocol.text import printable
from mexican_train.referee.common.files import write_file
from mexican_train.referee.system.files import make_home, state_home

#: How a file begins, or the ways in which it may. Bytes are the whole file.
Start = str | bytes | tuple[str, ...]

#: How each kind of export begins, so that we know what we may replace.
CSV_START = ('"name","place","games",', '"role","name","verdict",', '"generation","trial",')
REPORT_START = "<!DOCTYPE html>\n<!-- A tournament report written by mt-referee. -->\n"

_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
# What a spreadsheet would take for a formula, a number, a truth value or a date.
_NOT_TEXT = re.compile(rf"[\W\d].*|true|false|({_MONTHS})[a-z]*[-./]?\d[-./\d]*", re.IGNORECASE)


def as_csv(rows: Iterable[Sequence[object]]) -> bytes:
    """A spreadsheet takes every string for text."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        writer.writerow([as_text(cell) if isinstance(cell, str) else cell for cell in row])
    # Excel reads UTF-8 only after a byte-order mark.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig")


def as_text(cell: str) -> str:
    cell = printable(cell)
    return "'" + cell if _NOT_TEXT.fullmatch(cell) else cell


def check_export(path: str, start: Start, what: str) -> None:
    """Raise InputError unless `path` is free, or holds `what`, which begins with `start`."""
    if os.path.isdir(path) or not os.path.isdir(os.path.dirname(os.path.abspath(path))):
        raise InputError(f"cannot write {path}: give a file's name in a folder that exists")
    if os.path.isfile(path):
        ways = start if isinstance(start, tuple) else (start,)
        starts = tuple(way.encode() if isinstance(way, str) else way for way in ways)
        with open(path, "rb") as file:
            found = file.read(max(map(len, starts)) + 4).removeprefix(b"\xef\xbb\xbf")
        if found and not (found == start if isinstance(start, bytes) else found.startswith(starts)):
            raise InputError(f"{path} exists and is not {what}; remove it, or give another name")


def check_source(path: str, db: str) -> None:
    """Raise InputError if the export at `path` was made from another competition's results file."""
    with suppress(OSError), open(_source_note(path), "rb") as note:
        source = os.fsdecode(note.read())
        if (
            os.path.isfile(path)
            and os.path.getsize(path)
            and _competition(source) != _competition(db)
        ):
            raise InputError(
                f"{path} is of another event, {source}; remove it, or give another name"
            )


def note_source(path: str, db: str) -> None:
    """A CSV has no place to name its source, so the user's state folder keeps that."""
    keep_note(_source_note(path), os.fsencode(os.path.realpath(db)))


def keep_note(note: str, data: bytes) -> None:
    with suppress(OSError, InputError):  # Without a home, only a file's own text is checked.
        make_home(state_home(), os.path.dirname(note))
        write_file(note, data)


def _source_note(path: str) -> str:
    name = sha256(os.fsencode(os.path.realpath(path))).hexdigest()[:24]
    return os.path.join(state_home(), "exports", name)


def _competition(db: str) -> str:
    """A command with no `--db` numbers its results files, and may renew its own exports."""
    return re.sub(r"([/\\][a-z]+-[0-9a-f]{6})-\d+\.db$", r"\1.db", os.path.realpath(db))


def write_export(path: str, data: bytes, start: Start, what: str) -> None:
    check_export(path, start, what)
    write_file(path, data)
