"""Claims on files that end with their holders, however those die."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from mexican_train.referee.system.host import require_posix, try_lock


@contextmanager
def updating(path: str) -> Iterator[None]:
    """Wait for our turn to read a file and write it back. The lock is on its folder, since the
    file is replaced or may not exist."""
    with ExitStack() as stack:
        with suppress(ImportError, OSError):  # Not every system has locks.
            import fcntl

            folder = os.open(os.path.dirname(os.path.realpath(path)), os.O_RDONLY)
            stack.callback(os.close, folder)
            fcntl.flock(folder, fcntl.LOCK_EX)
        yield


class Claim:
    """Locks a file of its own, since on some systems a lock on a database upsets SQLite's."""

    def __init__(self, path: str) -> None:
        """Raises BlockingIOError if another process has the claim."""
        require_posix()
        self._path = path
        while True:
            self._descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
            if not try_lock(self._descriptor):
                os.close(self._descriptor)
                raise BlockingIOError
            # The last holder may have removed the file between our opening and our locking it.
            with suppress(FileNotFoundError):
                if os.path.samestat(os.stat(path), os.fstat(self._descriptor)):
                    return
            os.close(self._descriptor)

    def release(self) -> None:
        with suppress(OSError):
            os.unlink(self._path)
        os.close(self._descriptor)
