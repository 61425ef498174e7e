"""Unpacks a hand-in, from whatever system, without letting it write outside its folder."""

import os
import re
import shutil
import stat
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from functools import partial
from io import FileIO
from typing import IO, Any, NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.files import describe_os_error
from mexican_train.referee.programs.cache import Kept, clear_old, family_of, held, remove
from mexican_train.referee.programs.folders import (
    ALWAYS_IGNORED,
    MAX_BYTES,
    MAX_FILES,
    composed,
    past_the_limit,
)
from mexican_train.referee.programs.program import hash_file
from mexican_train.referee.system.shortage import raise_if_shortage

_MAX_DEPTH = 100
_MAX_LINK = 4096
#: The long names and attributes of a tar file's members are read into memory.
_MAX_HEADER, _MAX_HEADERS = 1 << 20, 64 << 20
_UTF8_NAMES = 0x800


class Member(NamedTuple):
    name: str
    #: As in `os.stat`, with the kind of file.
    mode: int
    size: int
    open: Callable[[], IO[bytes] | None]
    #: Where a tar file's symbolic link leads. A zip file keeps that as the content.
    link: str = ""


def unpacked(path: str, shown: str) -> str:
    """The folder in the cache that has the archive's files. The user calls the archive `shown`."""
    if os.path.getsize(path) > 2 * MAX_BYTES:
        raise past_the_limit(shown)
    family, digest = family_of(os.path.abspath(path), "unpacked"), hash_file(path)
    kept = Kept(f"{family}-{digest[:16]}")
    with held(family):
        if is_new := not (kept.record.exists() and os.path.isdir(kept.folder)):
            try:
                kept.discard()
                _unpack(path, kept.folder, shown)
                if hash_file(path) != digest:
                    raise InputError(f"{shown} was changed while it was being read; try again")
            except BaseException:
                kept.discard()
                raise
        kept.use()
    if is_new:
        clear_old(family, versions=1)
    return kept.folder


def _unpack(path: str, folder: str, shown: str) -> None:
    import lzma
    import tarfile
    import zipfile
    import zlib

    os.mkdir(folder)
    try:
        # People rename archives, so the content says which kind one is.
        with open(path, "rb") as file:
            is_zip = file.read(2) == b"PK"
        members = _zip_members(path, shown) if is_zip else _tar_members(path, folder, shown)
        with closing(members):
            write_members(members, folder, shown)
    except (FileExistsError, NotADirectoryError, IsADirectoryError) as error:
        name = os.path.relpath(error.filename2 or error.filename, folder)
        raise InputError(f"{shown} holds two things called {name}; pack it again") from None
    except OSError as error:
        raise_if_shortage(error)
        raise InputError(f"cannot unpack {shown}: {describe_os_error(error)}") from None
    except (
        *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
        *(EOFError, ValueError, LookupError, OverflowError, RecursionError),
    ):
        raise InputError(f"{shown} is damaged, or is no zip or tar file; pack it again") from None
    except NotImplementedError:
        raise InputError(f"{shown} is compressed in a rare way; pack it as a plain zip") from None


def _zip_members(path: str, shown: str) -> Generator[Member, None, None]:
    import zipfile

    with zipfile.ZipFile(path) as archive:
        items = archive.infolist()
        if len(items) > 5 * MAX_FILES or sum(item.file_size for item in items) > MAX_BYTES:
            raise past_the_limit(shown)
        for item in items:
            name, mode = item.filename, item.external_attr >> 16
            if item.flag_bits & 1:
                raise InputError(f"{shown} needs a password; pack it without one")
            if not item.flag_bits & _UTF8_NAMES:
                with suppress(UnicodeError):  # macOS writes UTF-8 without saying so.
                    name = name.encode("cp437").decode()
            kind = stat.S_IFLNK if stat.S_ISLNK(mode) else stat.S_IFREG
            kind = stat.S_IFDIR if name.endswith(("/", "\\")) else kind
            yield Member(name, kind | mode & 0o777, item.file_size, partial(archive.open, item))


def _tar_members(path: str, folder: str, shown: str) -> Generator[Member, None, None]:
    """Hard links come last, since each step back in a compressed file reads it from its start."""
    import tarfile
    import tempfile

    header_bytes = 0

    class Item(tarfile.TarInfo):
        def _proc_member(self, archive: tarfile.TarFile) -> Any:  # tarfile's hook for subclasses
            nonlocal header_bytes
            if self.type in b"xXgLK":
                header_bytes += self.size
                if self.size > _MAX_HEADER or header_bytes > _MAX_HEADERS:
                    raise InputError(
                        f"{shown} has over 1 MiB of attributes for a file, or 64 in all"
                    )
            return super()._proc_member(archive)  # type: ignore[misc]

    def member(item: tarfile.TarInfo, read: Callable[[], IO[bytes] | None]) -> Member:
        kind = stat.S_IFDIR if item.isdir() else stat.S_IFLNK if item.issym() else 0
        kind = stat.S_IFREG if item.isreg() else kind
        return Member(item.name, kind | item.mode & 0o777, item.size, read, item.linkname)

    with tarfile.open(path, tarinfo=Item) as archive:
        by_name: dict[str, tarfile.TarInfo] = {}
        links: dict[tarfile.TarInfo, list[str]] = {}
        for count, item in enumerate(archive):
            if count > 5 * MAX_FILES:
                raise past_the_limit(shown)
            name = item.name
            if item.islnk():
                item = by_name[os.path.normpath(item.linkname)]
                links.setdefault(item, []).append(name)
            else:
                yield member(item, partial(archive.extractfile, item))
            by_name[os.path.normpath(name)] = item
        for item in sorted(links, key=lambda item: item.offset):
            with tempfile.NamedTemporaryFile(dir=folder) as copy:
                if item.isreg() and (data := archive.extractfile(item)):
                    shutil.copyfileobj(data, copy)
                    copy.flush()
                for name in links[item]:
                    yield member(item, partial(FileIO, copy.name))._replace(name=name)


def write_members(members: Iterator[Member], folder: str, shown: str) -> None:
    links: dict[str, str] = {}
    size = files = 0
    for count, member in enumerate(members):
        parts = [
            part for part in re.split(r"[/\\]", composed(member.name)) if part not in ("", ".")
        ]
        if ".." in parts or re.match(r"[/\\]|[A-Za-z]:[/\\]", member.name):
            raise InputError(f"{shown} holds {member.name!r}, which lies outside its folder")
        is_wanted = bool(parts) and not any(part in ALWAYS_IGNORED for part in parts)
        size += member.size
        files += is_wanted and not stat.S_ISDIR(member.mode)
        if size > MAX_BYTES or files > MAX_FILES or count > 5 * MAX_FILES:
            raise past_the_limit(shown)
        if len(parts) > _MAX_DEPTH:
            raise InputError(f"{shown} has folders more than {_MAX_DEPTH} deep")
        if not is_wanted:
            continue
        path = os.path.join(folder, *parts)
        os.makedirs(path if stat.S_ISDIR(member.mode) else os.path.dirname(path), exist_ok=True)
        if stat.S_ISLNK(member.mode) and member.link:
            links[path] = member.link
        elif stat.S_IFMT(member.mode) in (stat.S_IFREG, stat.S_IFLNK) and (data := member.open()):
            with data:
                if stat.S_ISLNK(member.mode):
                    links[path] = os.fsdecode(data.read(_MAX_LINK))
                    continue
                with open(path, "xb") as file:
                    shutil.copyfileobj(data, file)
            os.chmod(path, 0o755 if member.mode & 0o100 else 0o644)
        elif not stat.S_ISDIR(member.mode):
            raise InputError(f"{shown} holds {member.name!r}, which is not an ordinary file")
    # Links come last, when every folder exists, so that nothing is written through one.
    for path, target in links.items():
        os.symlink(target, path)
    # An environment from another machine would not run here, and no hash covers it.
    for parent, folders, names in os.walk(folder):
        if "pyvenv.cfg" in names and parent != folder:
            folders.clear()
            remove(parent)
