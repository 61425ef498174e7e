"""An SQLite database whose one file is whole at every moment, however its writer dies.

SQLite commits in place, so in the middle of a commit the file is whole only together with its
journal or log. Here the file under the real name is never written. Changes go to a spare copy,
which is synced and then changes places with it by a rename. The file that was replaced is the
next spare, and is one save behind, so a save costs the same however large the database is.

SQLite warns against renaming a database that is open because journals are found by name. Neither
file ever has a journal, and a spare that another program is reading is left to it.

Windows replaces no file that is open. A save then waits under another name, as `waiting` tells.
"""

import errno
import itertools
import os
import shutil
import sqlite3
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from pathlib import Path
from time import monotonic
from typing import Any
from urllib.parse import quote
from weakref import WeakSet

from mexican_train.referee.results import waiting
from mexican_train.referee.system.files import (
    LockFile,
    copy_permissions,
    is_held,
    open_file,
    rename,
    set_private,
    sync,
    sync_folder_of,
)

#: An SQL statement that writes, and its values.
SqlChange = tuple[str, Sequence[object]]

_SPARE, _OUTGOING = "-spare", "-spare-next"
#: How the name of the file ends that a writer locks.
LOCK = "-lock"
_BUSY_SECONDS = 30
#: How long a writer that is closing waits for others to let go of the file.
_LAST_WAIT = 2.0
_COPIED_BYTES_PER_SECOND = 100e6
_SPARE_SETTINGS = ("page_size = 8192", "journal_mode = MEMORY", "synchronous = OFF")

# A save waits for the disk twice, so changes that come quickly are saved together. Each save earns
# a pause of a multiple of its length, and a quiet spell earns a few saves without one.
_PAUSE_PER_SAVE = 30
_QUIET_SECONDS = 3.0
_LONGEST_PAUSE = 1.0


class Database:
    """`path` is a real path. Only one process may `write`, and the caller sees to that."""

    def __init__(
        self, path: str, write: bool, around_save: Callable[[], AbstractContextManager[None]]
    ) -> None:
        #: Entered within every transaction, to which it may add changes.
        self._around_save = around_save
        self._path = path
        #: The file that has the last save: `path`, or one that waits for its place.
        self._current = path
        self._spare = path + _SPARE
        #: What the spare lacks, or None if there is no spare to use.
        self._behind: list[SqlChange] | None = None
        self._stamps: list[object] = []
        #: Whether the file has turned out to be one that no rename can replace.
        self._is_in_place = False
        #: What each call of `save_soon` has put off.
        self.unsaved: list[Sequence[SqlChange]] = []
        #: The connection of the open transaction, and its changes so far.
        self._draft: sqlite3.Connection | None = None
        self._changes: list[SqlChange] = []
        self._save_at = -_QUIET_SECONDS
        self._timer: threading.Timer | None = None
        self._timer_error: Exception | None = None
        self._lock = threading.RLock()
        self._closing = ExitStack()
        self._cursors: WeakSet[sqlite3.Cursor] = WeakSet()
        if write:
            waiting.settle(path)
        self._closing.callback(self._settle, write)
        self._connection: sqlite3.Connection | None = self._open_newest()
        self._closing.callback(self._disconnect)
        if write:
            self._closing.callback(self._drop_spare)
        else:
            self.execute("BEGIN")  # One steady view of a file that may be in use.

    def close(self) -> None:
        with self._lock, self._closing:
            self._flush()

    def set_private(self, private: bool) -> None:
        with self._lock:
            for path in {self._path, self._current}:
                set_private(path, private)

    def execute(self, text: str, values: Sequence[object] = ()) -> sqlite3.Cursor:
        """For reading. It sees every change so far, and its cursor lasts until the next save."""
        with self._lock:
            if self._draft is None:
                self._flush()
            self._cursors.add(cursor := (self._draft or self._reader()).execute(text, values))
            return cursor

    def read_saved(self, text: str, values: Sequence[object]) -> list[Any]:
        """Sees only what is saved, and so hurries no save."""
        with self._lock:
            return self._reader().execute(text, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep all of the calls of `change` within, or none. Afterwards they are on the disk."""
        with self._lock:
            self._flush()
            with self._saving():
                yield

    def change(self, text: str, values: Sequence[object] = ()) -> sqlite3.Cursor:
        """It is carried out on both files in turn, so it must do the same each time."""
        assert self._draft is not None
        self._changes.append((text, values))
        return self._draft.execute(text, values)

    def save_soon(self, *changes: SqlChange) -> None:
        """A transaction that may be put off for a second or two."""
        with self._lock:
            self.unsaved.append(changes)
            if self._timer_error or monotonic() >= self._save_at:
                self._flush()
            elif self._timer is None:
                # The next change mostly comes first. This is for when it is long in coming.
                self._timer = threading.Timer(1.5 * _LONGEST_PAUSE, self._flush_on_timer)
                self._timer.daemon = True
                try:
                    self._timer.start()
                except RuntimeError:  # The system has no thread to spare.
                    self._flush()

    def _flush_on_timer(self) -> None:
        with self._lock:
            try:
                self._flush()
            except Exception as error:
                self._timer_error = error

    def _flush(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None
        if self._timer_error is not None:
            error, self._timer_error, self.unsaved = self._timer_error, None, []
            raise error
        if self.unsaved:
            try:
                with self._saving():
                    for change in itertools.chain(*self.unsaved):
                        self.change(*change)
            finally:
                self.unsaved = []

    @contextmanager
    def _saving(self) -> Iterator[None]:
        began, self._changes = monotonic(), []
        with ExitStack() as stack:
            draft, descriptor = self._begin(stack)
            with closing(draft):
                self._draft = draft
                try:
                    with self._around_save():
                        yield
                finally:
                    self._draft = None
                    self._close_cursors(draft)
                draft.commit()
            if descriptor is not None:
                copy_permissions(self._current, self._spare)
                sync(descriptor)
        if not self._is_in_place:
            self._disconnect()
            self._swap(self._changes)
        now = monotonic()
        earned = max(self._save_at, now - _QUIET_SECONDS) + _PAUSE_PER_SAVE * (now - began)
        self._save_at = min(earned, now + _LONGEST_PAUSE)

    def _reader(self) -> sqlite3.Connection:
        if self._connection is None:
            self._connection = _connect(self._current)
        return self._connection

    def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection is not None:
            self._close_cursors(connection)
            connection.close()

    def _close_cursors(self, connection: sqlite3.Connection) -> None:
        """One that has rows left would keep the file open after its connection is closed."""
        for cursor in [each for each in self._cursors if each.connection is connection]:
            cursor.close()
            self._cursors.discard(cursor)

    def _drop_spare(self) -> None:
        if self._behind is not None and self._stamps == self._stamp():
            # An idle client may have this file open, and should see the end too.
            with suppress(sqlite3.Error), closing(self._begin_spare(self._behind)) as spare:
                spare.commit()
        self._behind = None

    def _settle(self, write: bool) -> None:
        """A reader may have been all that kept the last save from its place."""
        with suppress(OSError), ExitStack() as stack:
            if not write:
                if not waiting.saves_beside(self._path):
                    return
                stack.callback(LockFile(self._path + LOCK).release)  # Or a writer is at work.
            waiting.settle(self._path, _LAST_WAIT * write)
            self._remove_spares()
            waiting.tell_of_saves(self._path)

    def _open_newest(self) -> sqlite3.Connection:
        while True:
            self._current = waiting.newest(self._path)
            try:
                return self._open()
            except (OSError, sqlite3.OperationalError):
                if waiting.newest(self._path) == self._current:  # Or a writer has just moved on.
                    raise

    def _open(self) -> sqlite3.Connection:
        try:
            return _connect(self._current)
        except sqlite3.OperationalError as error:
            needs_writing = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY)
            if error.sqlite_errorcode & 0xFF not in needs_writing:
                raise
        # SQLite reads a file in WAL mode only where it can write beside it.
        with ExitStack() as stack:
            copy = os.path.join(stack.enter_context(tempfile.TemporaryDirectory()), "copy")
            shutil.copyfile(self._current, copy)
            for suffix in waiting.LOGS:
                with suppress(FileNotFoundError):
                    shutil.copyfile(self._current + suffix, copy + suffix)
            connection = _connect(copy)
            self._closing.push(stack.pop_all())
        return connection

    def _begin(self, stack: ExitStack) -> tuple[sqlite3.Connection, int | None]:
        """A connection in a transaction, which sees all that is saved, and the spare's descriptor.

        While that is open, no other program can take the spare for itself.
        """
        if self._is_in_place:
            return _connect(self._path, begin_with=[]), None
        behind, self._behind = self._behind, None
        if behind is not None and self._stamps == self._stamp():
            # A reader is waited for only as long as it would take to do without its file.
            patience = os.path.getsize(self._spare) / _COPIED_BYTES_PER_SECOND
            try:
                stack.callback(os.close, descriptor := open_file(self._spare, os.O_WRONLY))
                return self._begin_spare(behind, patience), descriptor
            except PermissionError:
                stack.close()
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                    raise
                stack.close()
        self._remove_spares()
        names = (self._path + _SPARE + f"-{n}" * (n > 1) for n in itertools.count(1))
        self._spare = next(name for name in names if not os.path.lexists(name))
        descriptor = open_file(self._spare, os.O_WRONLY | os.O_CREAT | os.O_EXCL, private=True)
        stack.callback(os.close, descriptor)
        if os.path.getsize(self._current):
            with closing(_connect(self._spare, 0, _SPARE_SETTINGS)) as spare:
                self._reader().backup(spare)
        # Opening it afresh takes the copy of a file in WAL mode out of that mode.
        return self._begin_spare([]), descriptor

    def _begin_spare(self, behind: Sequence[SqlChange], timeout: float = 0) -> sqlite3.Connection:
        return _connect(self._spare, timeout, _SPARE_SETTINGS, behind)

    def _swap(self, changes: list[SqlChange]) -> None:
        # A name for the last save that outlasts the swap, if it can be the next spare.
        outgoing = None
        is_reusable = os.stat(self._current).st_nlink == 1
        if self._current != self._path:
            outgoing = self._current
            waiting.mark_as_later(self._spare, self._path)
        elif is_reusable and not self._is_in_wal_mode():
            with suppress(OSError):  # Without hard links, each save makes a new copy.
                os.link(self._path, self._path + _OUTGOING)
                outgoing = self._path + _OUTGOING
        try:
            is_placed = waiting.put_in_place(self._spare, self._path)
        except OSError as error:
            if error.errno != errno.EBUSY:
                raise
            self._is_in_place = True  # The file is a mount point, as in some containers.
            with closing(_connect(self._path, begin_with=changes)) as connection:
                connection.commit()
            return
        if not is_placed and self._current == self._path:
            outgoing = None  # It is still the file under the real name.
        self._current = self._path if is_placed else self._leave_waiting()
        if outgoing and is_reusable:
            with _unless_held():
                rename(outgoing, self._spare, patience=0)
                outgoing, self._behind, self._stamps = None, changes, self._stamp()
        # The rename must be on the disk before the file that it replaced is written.
        sync_folder_of(self._path)
        if outgoing:
            waiting.discard(outgoing)

    def _leave_waiting(self) -> str:
        name = waiting.next_name(self._path)
        with _unless_held():
            rename(self._spare, name, patience=0)
            return name
        try:
            os.link(self._spare, name)  # Even an open file can be given a second name.
        except OSError:
            rename(self._spare, name, patience=_BUSY_SECONDS)
        return name

    def _is_in_wal_mode(self) -> bool:
        with suppress(PermissionError), open(self._path, "rb") as file:
            return file.read(19)[18:] == b"\x02"
        return True  # It may be.

    def _stamp(self) -> list[object]:
        """This changes if another program writes, links or removes either file."""
        try:
            found = [os.stat(path) for path in (self._current, self._spare)]
        except FileNotFoundError:
            return []
        return [(each.st_ino, each.st_nlink, each.st_size, each.st_mtime_ns) for each in found]

    def _remove_spares(self) -> None:
        for found in waiting.beside(self._path, f"{_OUTGOING}|{_SPARE}(-[0-9]+)?"):
            with _unless_held():
                Path(self._path + found[1]).unlink(missing_ok=True)


@contextmanager
def _unless_held() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if not is_held(error):
            raise


def _connect(
    path: str,
    timeout: float = _BUSY_SECONDS,
    settings: Sequence[str] = (),
    begin_with: Sequence[SqlChange] | None = None,
) -> sqlite3.Connection:
    """With `begin_with`, it is in a transaction that has made those changes."""
    # Even a reader opens it for writing where it may, so that SQLite can fold a log into it.
    address = f"file:{quote(os.fsencode(path))}?mode=rw"
    connection = sqlite3.connect(
        address, uri=True, isolation_level=None, timeout=timeout, check_same_thread=False
    )
    try:
        for setting in ("trusted_schema = OFF", "cache_size = -512", "fullfsync = ON", *settings):
            connection.execute(f"PRAGMA {setting}")
        connection.execute("PRAGMA schema_version")  # Any trouble in opening shows only now.
        if begin_with is not None:
            connection.execute("BEGIN EXCLUSIVE")
            for change in begin_with:
                connection.execute(*change)
    except BaseException:
        connection.close()
        raise
    return connection
