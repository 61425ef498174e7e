"""Locks, permissions and syncing on Linux and macOS."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import BinaryIO

assert sys.platform != "win32"

#: The user's terminal, wherever the standard streams lead.
TERMINAL = "/dev/tty"
OWN_FOLDER_MODE = 0o700
_PRIVATE = 0o600
# An agent may ask its user to confirm.
_AGENT_SECONDS = 120


def own_folder(kind: str, xdg_default: str) -> str:
    """Where the platform keeps our `state` or `cache`."""
    folder = os.path.join(os.path.expanduser(xdg_default), "mt-referee")
    # On Linux platformdirs gives the same, and takes time to load. On macOS, what is there stays.
    if sys.platform == "darwin" and not os.path.isdir(folder):
        import platformdirs

        return str(getattr(platformdirs, f"user_{kind}_dir")("mt-referee"))
    return folder


def open_file(path: str, flags: int, *, private: bool = False) -> int:
    """`os.open` for bytes. If it makes a `private` file, only the owner may read that."""
    return os.open(path, flags, _PRIVATE if private else 0o666)


@contextmanager
def ask_ssh_agent(address: str, request: bytes) -> Iterator[BinaryIO]:
    """Gives the stream that the reply comes on. `address` is empty if the user has set none."""
    import socket

    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(_AGENT_SECONDS)
        connection.connect(address)
        connection.sendall(request)
        with connection.makefile("rb") as stream:
            yield stream


def require_writable(path: str) -> None:
    """Raises OSError if the user may not write the file, of which a rename takes no notice."""
    os.close(os.open(path, os.O_WRONLY))


def set_private(path: str, private: bool, descriptor: int | None = None) -> None:
    """Let only the owner read a file, or else all who may read any new file."""
    umask = os.umask(0o077)
    os.umask(umask)
    with suppress(PermissionError):  # Some file systems have no permissions.
        os.chmod(
            path if descriptor is None else descriptor, _PRIVATE if private else 0o666 & ~umask
        )


def copy_permissions(source: str, target: str) -> None:
    found = os.stat(source)
    with suppress(OSError):  # Some file systems have no owners or permissions.
        os.chmod(target, found.st_mode & 0o777)
        os.chown(target, found.st_uid, found.st_gid)


def is_held(error: OSError) -> bool:
    """Whether the cause is that another program has the file open. Here it never is."""
    return False


def rename(source: str, target: str, *, replace: bool = True, patience: float = 0) -> None:
    """Give a file another name in one step. Without `replace`, it may keep the old one too."""
    if replace:
        os.replace(source, target)
    else:
        os.link(source, target)


def sync(descriptor: int) -> None:
    """Wait until what was written to an open file would outlast a power cut."""
    if sys.platform == "darwin":
        import fcntl

        # On macOS, fsync leaves the data in the drive's cache. Some file systems lack F_FULLFSYNC.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def sync_folder_of(path: str) -> None:
    """The same for the name of a file that is new or renamed."""
    with suppress(OSError):  # Not every system can sync a folder.
        descriptor = os.open(os.path.dirname(os.path.realpath(path)), os.O_RDONLY)
        try:
            sync(descriptor)
        finally:
            os.close(descriptor)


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


@contextmanager
def updating(path: str) -> Iterator[None]:
    """Wait for our turn to read a file and write it back. The lock is on its folder, since the
    file is replaced or may not exist."""
    with ExitStack() as stack:
        with suppress(OSError):  # Not every file system has locks.
            import fcntl

            folder = os.open(os.path.dirname(os.path.realpath(path)), os.O_RDONLY)
            stack.callback(os.close, folder)
            fcntl.flock(folder, fcntl.LOCK_EX)
        yield


class LockFile:
    """Locks a file of its own, since on some systems a lock on a database upsets SQLite's."""

    def __init__(self, path: str) -> None:
        """Raises BlockingIOError if another process has the claim."""
        self._path = path
        while True:
            self._descriptor = os.open(path, os.O_RDWR | os.O_CREAT, _PRIVATE)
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
