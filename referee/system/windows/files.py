"""Locks, permissions and syncing on Windows. `posix/files.py` says what each function does.

Here an open file can be neither replaced nor deleted, a lock keeps readers from the bytes that it
covers, and who may read a file is in its access list, not its mode.
"""

import errno
import msvcrt
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from typing import Any, BinaryIO, TypeVar

import ntsecuritycon
import pywintypes
import win32api
import win32con
import win32file
import win32security
import winerror

assert sys.platform == "win32"

TERMINAL = "CONIN$"
#: A folder takes the access list of the user's profile. With 0o700, Python from 3.12.4 would give
#: one that an elevated run makes to the administrators, and so shut out the user's other runs.
OWN_FOLDER_MODE = 0o777
_PIPES = "\\\\.\\pipe\\"
#: The byte that is locked. It is far beyond the end of any transcript, so no reader meets it.
_LOCKED_BYTE = 0x7FFF_FFFE
#: Seconds. A virus scanner or an indexer opens each new file, and soon lets it go.
_PATIENCE = 2.0
_PAUSE = 0.02
_ACCESS_LIST = win32security.DACL_SECURITY_INFORMATION
_SHARED = win32file.FILE_SHARE_READ | win32file.FILE_SHARE_WRITE

Result = TypeVar("Result")


def own_folder(kind: str, xdg_default: str) -> str:
    import platformdirs

    return str(getattr(platformdirs, f"user_{kind}_dir")("mt-referee", appauthor=False))


def open_file(path: str, flags: int, *, private: bool = False) -> int:
    """The access list is given as the file is made, since whoever opened it first could read on."""
    if os.path.isdir(path):  # Windows would say only that access is denied.
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), path)
    attributes = None
    if private:
        attributes = pywintypes.SECURITY_ATTRIBUTES()
        attributes.bInheritHandle = False
        attributes.SECURITY_DESCRIPTOR = _private_descriptor()
    if not flags & os.O_CREAT:
        how = win32file.OPEN_EXISTING
    else:
        how = win32file.CREATE_NEW if flags & os.O_EXCL else win32file.OPEN_ALWAYS
    access = win32file.GENERIC_WRITE | ntsecuritycon.FILE_READ_ATTRIBUTES
    if flags & os.O_RDWR:
        access |= win32file.GENERIC_READ
    handle = patiently(
        lambda: win32file.CreateFile(path, access, _SHARED, attributes, how, 0, None), path
    )
    # Without O_TEXT, line ends are written as they are.
    return msvcrt.open_osfhandle(int(handle.Detach()), flags & os.O_APPEND | os.O_NOINHERIT)


@contextmanager
def ask_ssh_agent(address: str, request: bytes) -> Iterator[BinaryIO]:
    pipe = address.replace("/", "\\") or f"{_PIPES}openssh-ssh-agent"
    # Git Bash's address is a plain file, which must not be written.
    if not pipe.lower().startswith(_PIPES):
        raise OSError(f"{address} is not a named pipe")
    access = win32file.GENERIC_READ | win32file.GENERIC_WRITE
    # The agent may learn who we are, but not act as us.
    flags = win32con.SECURITY_SQOS_PRESENT | win32file.SECURITY_IDENTIFICATION
    handle = patiently(
        lambda: win32file.CreateFile(pipe, access, 0, None, win32file.OPEN_EXISTING, flags, None),
        pipe,
        busy=(winerror.ERROR_PIPE_BUSY,),
    )
    descriptor: int = msvcrt.open_osfhandle(int(handle.Detach()), os.O_NOINHERIT)
    with open(descriptor, "rb") as stream:
        os.write(descriptor, request)
        yield stream


def require_writable(path: str) -> None:
    _require(win32file.GENERIC_WRITE, path)


def _require(right: int, path: str) -> None:
    """Raises OSError if we lack the right. Windows tests that before it asks who has the file."""
    how = win32file.OPEN_EXISTING
    try:
        win32file.CreateFile(path, right, _SHARED, None, how, 0, None).Close()
    except pywintypes.error as error:
        if error.winerror != winerror.ERROR_SHARING_VIOLATION:
            raise OSError(0, error.strerror.rstrip("."), path, error.winerror) from None


def set_private(path: str, private: bool, descriptor: int | None = None) -> None:
    with suppress(pywintypes.error):  # Some file systems have no permissions.
        if private:
            win32security.SetFileSecurity(path, _ACCESS_LIST, _private_descriptor())
            return
        # The folder's entries are added to the user's own.
        what = _ACCESS_LIST | win32security.UNPROTECTED_DACL_SECURITY_INFORMATION
        own = _private_descriptor().GetSecurityDescriptorDacl()
        win32security.SetNamedSecurityInfo(
            path, win32security.SE_FILE_OBJECT, what, None, None, own, None
        )


def copy_permissions(source: str, target: str) -> None:
    with suppress(pywintypes.error):
        found = win32security.GetFileSecurity(source, _ACCESS_LIST)
        win32security.SetFileSecurity(target, _ACCESS_LIST, found)


@cache
def _private_descriptor() -> Any:
    """All rights for the user and the system, and none taken over from the folder."""
    token = win32security.OpenProcessToken(win32api.GetCurrentProcess(), win32security.TOKEN_QUERY)
    user = win32security.GetTokenInformation(token, win32security.TokenUser)[0]
    text = f"D:P(A;;FA;;;{win32security.ConvertSidToStringSid(user)})(A;;FA;;;SY)"
    return win32security.ConvertStringSecurityDescriptorToSecurityDescriptor(
        text, win32security.SDDL_REVISION_1
    )


def is_held(error: OSError) -> bool:
    return error.winerror == winerror.ERROR_SHARING_VIOLATION


def rename(source: str, target: str, *, replace: bool = True, patience: float = _PATIENCE) -> None:
    def attempt() -> None:
        try:
            (os.replace if replace else os.rename)(source, target)
        except PermissionError as error:
            # To replace an open file is "access denied" too, though we have every right to.
            if os.access(target, os.W_OK):
                _require(ntsecuritycon.DELETE, source)
                _require(ntsecuritycon.DELETE, target)
                error.winerror = winerror.ERROR_SHARING_VIOLATION
            raise

    patiently(attempt, target, patience)


def patiently(
    call: Callable[[], Result],
    path: str,
    patience: float = _PATIENCE,
    busy: tuple[int, ...] = (winerror.ERROR_SHARING_VIOLATION,),
) -> Result:
    """Try again while the file is in use. pywin32's errors are raised as OSError."""
    deadline = time.monotonic() + patience
    while True:
        try:
            return call()
        except (OSError, pywintypes.error) as error:
            if error.winerror not in busy or time.monotonic() >= deadline:
                raise OSError(0, str(error.strerror).rstrip("."), path, error.winerror) from None
        time.sleep(_PAUSE)


def sync(descriptor: int) -> None:
    """The file must be open for writing."""
    os.fsync(descriptor)


def sync_folder_of(path: str) -> None:
    with suppress(pywintypes.error):  # Not every file system can sync a folder.
        folder = win32file.CreateFile(
            os.path.dirname(os.path.realpath(path)),
            win32file.GENERIC_WRITE,
            _SHARED | win32file.FILE_SHARE_DELETE,
            None,
            win32file.OPEN_EXISTING,
            win32file.FILE_FLAG_BACKUP_SEMANTICS,
            None,
        )
        try:
            win32file.FlushFileBuffers(int(folder))
        finally:
            folder.Close()


def try_lock(descriptor: int) -> bool:
    position = os.lseek(descriptor, 0, os.SEEK_CUR)
    try:
        os.lseek(descriptor, _LOCKED_BYTE, os.SEEK_SET)
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    except PermissionError:
        return False
    except OSError:
        pass  # Some network file systems have no locks; that should not stop a game.
    finally:
        os.lseek(descriptor, position, os.SEEK_SET)
    return True


@contextmanager
def updating(path: str) -> Iterator[None]:
    """A folder cannot be locked, so the lock is a file beside the one that is updated."""
    with ExitStack() as stack:
        with suppress(OSError):  # The folder may be closed to us.
            while True:
                with suppress(BlockingIOError):
                    stack.callback(LockFile(os.path.realpath(path) + "-lock").release)
                    break
                time.sleep(_PAUSE)
        yield


class LockFile:
    """While anyone has the file open it cannot be removed, so all lock the same file."""

    def __init__(self, path: str) -> None:
        self._path = path
        # Access is denied while the last holder is removing it.
        self._descriptor = patiently(
            lambda: open_file(path, os.O_RDWR | os.O_CREAT),
            path,
            busy=(winerror.ERROR_ACCESS_DENIED,),
        )
        if not try_lock(self._descriptor):
            os.close(self._descriptor)
            raise BlockingIOError

    def release(self) -> None:
        os.close(self._descriptor)
        with suppress(OSError):
            os.unlink(self._path)
