"""Locks and signals of the machine that the referee runs on."""

import os
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import FrameType

from mexican_train.engine.errors import InputError


class Terminated(KeyboardInterrupt):
    """SIGTERM or SIGHUP arrived. It unwinds as Ctrl-C does."""

    def __init__(self, number: int) -> None:
        self.number = number


def require_posix() -> None:
    if not hasattr(os, "killpg"):
        raise InputError("this command needs Linux or macOS; on Windows, use mt-referee in WSL")


def unwind_on_termination() -> None:
    def unwind(number: int, frame: FrameType | None) -> None:
        raise Terminated(number)

    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        # A signal that is ignored, as under nohup, stays ignored.
        if number is not None and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, unwind)


def try_lock(descriptor: int) -> bool:
    """Lock an open file until it is closed. False if another process holds the lock."""
    import fcntl

    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError:
        pass  # Some network file systems have no locks; that should not stop a game.
    return True


def default_file_mode() -> int:
    """The permissions that a new file gets under the user's umask."""
    umask = os.umask(0o077)
    os.umask(umask)
    return 0o666 & ~umask


def state_home() -> str:
    """The folder for what is kept for this user from run to run. It may not exist."""
    home = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    return os.path.join(home, "mt-referee")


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


class LockFile:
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
