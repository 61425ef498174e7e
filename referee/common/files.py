"""Reads text files however people have saved them, and writes files all or nothing."""

import errno
import io
import os
import sys
from contextlib import suppress
from typing import BinaryIO

from mexican_train.engine.errors import InputError
from mexican_train.protocol.text import printable
from mexican_train.referee.system import files as system


def describe_os_error(error: OSError) -> str:
    if system.is_held(error):
        return "it is in use; close the program that has it open"
    return printable(error.strerror.lower() if error.strerror else str(error))


def read_text(path: str, limit: int) -> str:
    return decode(read_bytes(path, limit), path)


def read_bytes(path: str, limit: int) -> bytes:
    """A file, or standard input for `-`. It may be gzipped, and has at most `limit` bytes."""
    try:
        if path == "-":
            return _read_limited(sys.stdin.buffer, "standard input", limit)
        with open(path, "rb") as file:
            return _read_limited(file, path, limit)
    except OSError as error:
        raise InputError(f"cannot read {path}: {describe_os_error(error)}") from None


def decode(data: bytes, name: str) -> str:
    """UTF-8, Windows-1252, or UTF-16 with its byte-order mark, as text with LF line ends."""
    from ftfy import guess_bytes

    try:
        text, _ = guess_bytes(data)
    except UnicodeError as error:
        raise InputError(f"{name} is damaged or cut short: {error}") from None
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _read_limited(file: BinaryIO, name: str, limit: int) -> bytes:
    data = _read_up_to(file, limit + 1)
    if len(data) <= limit and data.startswith(b"\x1f\x8b"):
        import gzip
        import zlib

        try:
            data = _read_up_to(gzip.GzipFile(fileobj=io.BytesIO(data)), limit + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{name} is a damaged gzip file: {error}") from None
    if len(data) > limit:
        size = f"{limit >> 20} MiB" if limit >> 20 else f"{limit >> 10} KiB"
        raise InputError(f"{name} is larger than the limit of {size}")
    return data


def _read_up_to(file: BinaryIO | io.BufferedIOBase, size: int) -> bytes:
    data = io.BytesIO()  # Joining chunks would take twice the memory.
    while size > 0 and (chunk := file.read(min(size, 1 << 20))):
        size -= data.write(chunk)
    return data.getvalue()


def write_file(
    path: str, data: bytes, *, private: bool = False, replace: bool = True, remedy: str = ""
) -> None:
    """Write a file, all or nothing: after any failure, what was there is still there.

    A file that is replaced keeps its owner and permissions, and a link to it stays a link.
    Without `replace`, a file that exists is left as it is. The `remedy` ends the error's message.
    """
    try:
        if _is_standard_output(path):
            sys.stdout.flush()
            sys.stdout.buffer.write(data)
        elif os.path.isdir(path):  # Windows would say only that access is denied.
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
        elif os.path.exists(path) and not os.path.isfile(path):
            with suppress(BrokenPipeError):
                _write_in_place(path, data)  # A device or a pipe must not be replaced.
        else:
            _write_draft(os.path.realpath(path), data, private, replace)
    except OSError as error:
        ending = f"; {remedy}" if remedy else ""
        raise InputError(f"cannot write {path}: {describe_os_error(error)}{ending}") from None


def _is_standard_output(path: str) -> bool:
    try:
        found = os.stat(path)
        # On Windows, all devices and pipes have the number 0.
        return found.st_ino != 0 and os.path.samestat(found, os.fstat(sys.stdout.fileno()))
    except (OSError, ValueError, AttributeError):
        return False


def _write_draft(path: str, data: bytes, private: bool, replace: bool) -> None:
    is_replaced = replace and os.path.exists(path)
    if is_replaced:
        system.require_writable(path)
    draft = os.path.join(os.path.dirname(path), f".mt-referee-{os.urandom(8).hex()}.tmp")
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
    try:
        with open(system.open_file(draft, flags, private=private or is_replaced), "wb") as file:
            if is_replaced and not private:
                system.copy_permissions(path, draft)
            file.write(data)
            file.flush()
            system.sync(file.fileno())
        with suppress(FileExistsError):
            system.rename(draft, path, replace=replace)
        system.sync_folder_of(path)
    except OSError as error:
        is_fixed = is_replaced and error.errno in (errno.EACCES, errno.EPERM, errno.EBUSY)
        if not is_fixed or system.is_held(error):
            raise
        # The file may be written but not replaced: its folder is closed, or it is a mount point.
        if private:
            system.set_private(path, True)
        _write_in_place(path, data)
    finally:
        with suppress(OSError):
            os.unlink(draft)


def _write_in_place(path: str, data: bytes) -> None:
    with open(system.open_file(path, os.O_WRONLY), "wb") as file:
        if os.path.isfile(path):
            file.truncate()
        file.write(data)
        file.flush()
        if os.path.isfile(path):
            system.sync(file.fileno())
