"""Finds what a bot must not reach in folders that it may read: deals, and ways out."""

import os
import re
import zlib
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress

from mexican_train.referee.system.child import CannotRun

MAX_FILES = 100_000

#: SQLite keeps the newest games of a results file in these.
COMPANIONS = ("", "-wal", "-shm", "-journal", "-spare", "-spare-next")
_TRANSCRIPT_NAME = re.compile(r"\.mtlog(\.(gz|bz2|xz|zst|zip))?$", re.IGNORECASE)
# Without its zero bytes and its byte-order mark, the start is the same in every encoding.
_TRANSCRIPT_START = re.compile(rb"[\x80-\xff]*+(?:\s*+#[^\r\n]*+)*+\s*+mtlog[ \t]+\d")
# The start of an SQLite file whose application id is ours.
_RESULTS_START = re.compile(rb"SQLite format 3\0.{52}MTRF", re.DOTALL)
_START_BYTES = 1024


class SecretFinder:
    """Searches a bot's own files. It reads a file again only when that has changed."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[int, bool]] = {}

    def find(self, paths: Iterable[str], skipped: Container[str]) -> set[str]:
        """Transcripts and results files by any name, and all that `evident_secrets` finds."""
        found: set[str] = set()
        for count, (path, is_evident) in enumerate(_walk(paths, skipped)):
            if count == MAX_FILES:
                raise CannotRun(f"its folder has over {MAX_FILES:,} files; give the bot its own")
            if is_evident or self._holds_deals(path):
                found.update(path + suffix for suffix in COMPANIONS)
        return found

    def _holds_deals(self, path: str) -> bool:
        # A file that we may not read is closed to the bot too.
        with suppress(FileNotFoundError, PermissionError):
            changed = os.stat(path).st_ctime_ns
            if path not in self._known or self._known[path][0] != changed:
                with open(path, "rb", buffering=0) as file:
                    self._known[path] = changed, _starts_a_record(file.read(4 * _START_BYTES))
            return self._known[path][1]
        return False


def evident_secrets(folders: Iterable[str]) -> set[str]:
    """Files named as transcripts, pipes, sockets, devices, and folders that cannot be searched.

    No file is opened, so this is quick enough for a whole toolchain.
    """
    return {path for path, is_evident in _walk(folders, ()) if is_evident}


def _walk(paths: Iterable[str], skipped: Container[str]) -> Iterator[tuple[str, bool]]:
    """All but the links and folders under `paths`, and whether each is an evident secret."""
    waiting = [path for path in paths if os.path.exists(path) and not os.path.islink(path)]
    while waiting:
        path = waiting.pop()
        if path in skipped:
            continue
        if not os.path.isdir(path):
            yield path, not os.path.isfile(path) or bool(_TRANSCRIPT_NAME.search(path))
            continue
        try:
            with os.scandir(path) as listing:
                entries = list(listing)
        except (FileNotFoundError, PermissionError):
            yield path, True
            continue
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                waiting.append(entry.path)
            elif not entry.is_symlink():
                yield entry.path, not entry.is_file() or bool(_TRANSCRIPT_NAME.search(entry.name))


def _starts_a_record(start: bytes) -> bool:
    if start.startswith(b"\x1f\x8b"):
        with suppress(zlib.error):
            start = zlib.decompressobj(wbits=31).decompress(start, _START_BYTES)
    start = start[:_START_BYTES]
    return bool(_TRANSCRIPT_START.match(start.replace(b"\0", b"")) or _RESULTS_START.match(start))
