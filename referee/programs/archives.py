"""Unpacks a hand-in, from whatever system, without letting it write outside its folder."""

import json
import os
import re
import shutil
import stat
import struct
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import IO, TYPE_CHECKING, Any, NamedTuple
from zlib import crc32

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.files import describe_os_error
from mexican_train.referee.programs.cache import family_of, kept_copy, remove
from mexican_train.referee.programs.folders import (
    MANIFEST_NAME,
    MAX_BYTES,
    MAX_FILES,
    NEVER_COPIED,
    composed,
    is_left_by_tools,
    past_the_limit,
    vendored_among,
)
from mexican_train.referee.programs.outputs import is_ignored
from mexican_train.referee.programs.program import hash_file
from mexican_train.referee.system.shell import can_name_a_file, relative
from mexican_train.referee.system.shortage import raise_if_shortage

if TYPE_CHECKING:
    from zipfile import ZipInfo

#: For a whole archive, with a class's hand-ins or with what an entry leaves out.
_MAX_MEMBERS, _MAX_TOTAL = 500_000, 16 << 30
#: What is left out of a tar file must still be decompressed, to get past it.
_MAX_TAR = 4 << 30
_MAX_DEPTH = 100
_MAX_LINK = 4096
#: The long names and attributes of a tar file's members are read into memory.
_MAX_HEADER, _MAX_HEADERS = 1 << 20, 64 << 20
_MAX_MANIFEST = 256 << 10
_UTF8_NAMES, _UNICODE_PATH = 0x800, 0x7075


class Member(NamedTuple):
    name: str
    #: As in `os.stat`, with the kind of file.
    mode: int
    size: int
    open: Callable[[], IO[bytes] | None]
    #: Where a tar file's symbolic link leads. A zip file keeps that as the content.
    link: str = ""

    @property
    def parts(self) -> list[str]:
        return [part for part in re.split(r"[/\\]", composed(self.name)) if part not in ("", ".")]

    @property
    def path(self) -> str:
        """A folder's ends in `/`."""
        return "/".join(self.parts) + "/" * stat.S_ISDIR(self.mode)


def unpacked(path: str, shown: str) -> str:
    """The folder in the cache that has an entry's files. The user calls the archive `shown`."""
    return unpacked_class(path, shown, depth=0)[0]


def unpacked_class(path: str, shown: str, depth: int = 1) -> tuple[str, dict[str, str]]:
    """The same for many hand-ins, each of which is a file or a folder `depth` levels down.

    One that cannot be unpacked is left out. The cause for each is returned, by its path.
    """
    if os.path.getsize(path) > _MAX_TOTAL:
        raise _past_the_total(shown)
    digest = hash_file(path)

    def make(folder: str) -> str:
        os.mkdir(folder)
        with _reading(shown, folder):
            refused = _unpack(path, folder, shown, depth)
        if hash_file(path) != digest:
            raise InputError(f"{shown} was changed while it was being read; try again")
        return json.dumps(refused)

    family = family_of(os.path.abspath(path), "unpacked")
    folder, refused = kept_copy(family, f"{digest[:15]}{depth:x}", make, versions=1)
    return folder, json.loads(refused)


def names_in(path: str, shown: str) -> list[str]:
    """The paths in an archive, without unpacking it. A folder's ends in `/`."""
    with _reading(shown), closing(_members(path, shown)) as members:
        return [it.path for it in members if it.parts and NEVER_COPIED.isdisjoint(it.parts)]


def _unpack(path: str, folder: str, shown: str, depth: int) -> dict[str, str]:
    """The archive is read twice, so that nothing is written of a hand-in that is too large."""
    refused: dict[str, str] = {}
    hand_ins: dict[str, _Unpacker] = {}
    spellings: dict[str, str] = {}

    @contextmanager
    def costing_only(name: str) -> Iterator[None]:
        try:
            with _reading(name or shown, folder):
                yield
        except InputError as error:
            if not depth:
                raise
            refused.setdefault(name, str(error))

    def members(scratch: str) -> Iterator[tuple[str, Member]]:
        with closing(_members(path, shown, scratch)) as found:
            for member in found:
                if (name := "/".join(member.parts[:depth])) not in refused:
                    yield name, member

    for name, member in members(""):
        with costing_only(name):
            if len(member.parts) <= depth and stat.S_ISLNK(member.mode):
                raise InputError(f"{name} is a link; put the file there")
            hand_ins.setdefault(name, _Unpacker(name or shown, spellings)).note(member)
    for name, hand_in in hand_ins.items():
        with costing_only(name):
            hand_in.choose()
    hand_ins = {name: each for name, each in hand_ins.items() if name not in refused}
    if sum(sum(each.sizes.values()) for each in hand_ins.values()) > _MAX_TOTAL:
        raise _past_the_total(shown)
    for name, member in members(folder):
        with costing_only(name):
            hand_ins[name].write(member, folder)
    for name, hand_in in hand_ins.items():
        with costing_only(name):
            hand_in.link()
    remove(*[os.path.join(folder, name) for name in refused if name in hand_ins])
    return refused


def write_members(members: Iterable[Member], folder: str, shown: str) -> None:
    """For members that can be read only once."""
    hand_in, size = _Unpacker(shown, {}), 0
    for member in members:
        if (size := size + member.size) > MAX_BYTES:
            raise past_the_limit(shown)
        hand_in.note(member)
        hand_in.write(member, folder)
    hand_in.link()
    remove(*[os.path.join(folder, each) for each in hand_in.venvs()])


class _Unpacker:
    """Its members are noted, chosen and written, and at last its links are made."""

    def __init__(self, shown: str, spellings: dict[str, str]) -> None:
        self._shown = shown
        #: The paths of the whole archive so far, by what the system takes each for.
        self._spellings = spellings
        #: Of the members that are to be written, by path.
        self.sizes: dict[str, int] = {}
        self._manifests = ""
        self._links: dict[str, str] = {}

    def note(self, member: Member) -> None:
        parts, path = member.parts, member.path
        if ".." in parts or re.match(r"[/\\]|[A-Za-z]:[/\\]", member.name):
            raise InputError(f"{self._shown} holds {member.name!r}, which lies outside its folder")
        if len(parts) > _MAX_DEPTH:
            raise InputError(f"{self._shown} has folders more than {_MAX_DEPTH} deep")
        if parts and NEVER_COPIED.isdisjoint(parts):
            self._require_own_name(member)
            self.sizes[path] = self.sizes.get(path, 0) + member.size
            is_manifest = MANIFEST_NAME.fullmatch(parts[-1]) and stat.S_ISREG(member.mode)
            if is_manifest and len(self._manifests) < _MAX_MANIFEST and (data := member.open()):
                with data:
                    self._manifests += data.read(_MAX_MANIFEST).decode(errors="replace")

    def _require_own_name(self, member: Member) -> None:
        """Windows takes some names for devices or streams, and those of any case for one."""
        if not all(map(can_name_a_file, member.parts)):
            raise InputError(
                f"{self._shown} holds {member.name!r}, which no file can be called on this system"
            )
        path = "/".join(member.parts)
        while path and (known := self._spellings.get(os.path.normcase(path))) != path:
            if known is not None:
                raise InputError(
                    f"{self._shown} holds both {known} and {path}, which are one on this system"
                )
            self._spellings[os.path.normcase(path)] = path
            path = path.rpartition("/")[0]

    def venvs(self) -> set[str]:
        """An environment from another machine would not run here, and no hash covers it."""
        return {n.removesuffix("pyvenv.cfg") for n in self.sizes if n.endswith("/pyvenv.cfg")}

    def choose(self) -> None:
        """What is no part of an entry as a folder is not held against its limits here."""
        venvs = self.venvs()
        self.sizes = {n: size for n, size in self.sizes.items() if venvs.isdisjoint(_above(n))}
        if not self._fits():
            vendored = set(vendored_among(self.sizes))
            self.sizes = {
                name: size
                for name, size in self.sizes.items()
                if not (vendored.isdisjoint(_above(name)) and self._is_clutter(name))
            }
        if not self._fits():
            raise past_the_limit(self._shown)

    def write(self, member: Member, folder: str) -> None:
        if member.path not in self.sizes:
            return
        path = os.path.join(folder, *member.parts)
        os.makedirs(path if stat.S_ISDIR(member.mode) else os.path.dirname(path), exist_ok=True)
        if stat.S_ISLNK(member.mode) and member.link:
            self._links[path] = member.link
        elif stat.S_IFMT(member.mode) in (stat.S_IFREG, stat.S_IFLNK) and (data := member.open()):
            with data:
                if stat.S_ISLNK(member.mode):
                    self._links[path] = data.read(_MAX_LINK).decode(errors="surrogateescape")
                    return
                with open(path, "xb") as file:
                    shutil.copyfileobj(data, file)
            os.chmod(path, 0o755 if member.mode & 0o100 else 0o644)
        elif not stat.S_ISDIR(member.mode):
            raise InputError(f"{self._shown} holds {member.name!r}, which is not an ordinary file")

    def link(self) -> None:
        """Links come last, when every folder exists, so that nothing is written through one."""
        for path, target in self._links.items():
            if os.path.splitdrive(target)[0]:  # Even a look at it could reach another machine.
                raise InputError(f"{self._shown} holds a link that leaves it; put the file there")
            os.symlink(target.replace("/", os.sep), path)

    def _fits(self) -> bool:
        files, size = sum(not name.endswith("/") for name in self.sizes), sum(self.sizes.values())
        return files <= MAX_FILES and size <= MAX_BYTES and len(self.sizes) <= 5 * MAX_FILES

    def _is_clutter(self, name: str) -> bool:
        return any(
            is_left_by_tools(part, self._manifests, f"{folder}Cargo.toml" in self.sizes)
            for folder, part in zip(_above(name), name.split("/"), strict=True)
        )


def _above(name: str) -> list[str]:
    """The folders on the way to a path, from "" down."""
    return ["", *[name[: slash.end()] for slash in re.finditer("/", name)]]


def _past_the_total(shown: str) -> InputError:
    return InputError(
        f"{shown} is past an archive's limit of {_MAX_MEMBERS} files or 16 GiB (4 for a tar file)"
    )


@contextmanager
def _reading(shown: str, folder: str = "") -> Iterator[None]:
    """Puts into words what goes wrong with an archive."""
    import lzma
    import tarfile
    import zipfile
    import zlib

    try:
        yield
    except (FileExistsError, NotADirectoryError, IsADirectoryError) as error:
        name = relative(error.filename2 or error.filename, folder or ".")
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


def _members(path: str, shown: str, scratch: str = "") -> Generator[Member, None, None]:
    """People rename archives, so the content says which kind one is."""
    with open(path, "rb") as file:
        is_zip = file.read(2) == b"PK"
    return _zip_members(path, shown) if is_zip else _tar_members(path, scratch, shown)


def _zip_members(path: str, shown: str) -> Generator[Member, None, None]:
    import zipfile

    def read(item: zipfile.ZipInfo) -> IO[bytes]:
        if item.flag_bits & 1:
            raise InputError(f"{shown} needs a password; pack it without one")
        return archive.open(item)

    with zipfile.ZipFile(path) as archive:
        if len(archive.infolist()) > _MAX_MEMBERS:
            raise _past_the_total(shown)
        for item in archive.infolist():
            name, mode = _zip_name(item), item.external_attr >> 16
            kind = stat.S_IFLNK if stat.S_ISLNK(mode) else stat.S_IFREG
            kind = stat.S_IFDIR if name.endswith(("/", "\\")) else kind
            yield Member(name, kind | mode & 0o777, item.file_size, partial(read, item))


def _zip_name(item: "ZipInfo") -> str:
    """macOS writes UTF-8 without saying so. Windows writes its old code page and does not say
    which, though some tools add the true name in a field of its own."""
    if item.flag_bits & _UTF8_NAMES:
        return item.filename
    raw = item.orig_filename.encode("cp437")
    at = item.extra.find(struct.pack("<BI", 1, crc32(raw)))
    if at >= 4 and (field := struct.unpack_from("<HH", item.extra, at - 4))[0] == _UNICODE_PATH:
        raw = item.extra[at + 5 : at + field[1]]
    try:
        return raw.decode()
    except UnicodeError:
        return raw.decode("cp850")


def _tar_members(path: str, scratch: str, shown: str) -> Generator[Member, None, None]:
    """Hard links come last, since each step back in a compressed file reads it from its start.
    Without a `scratch` folder they are only listed."""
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
        files = size = 0
        for count, item in enumerate(archive):
            name, parts = item.name, item.name.split("/")
            # A tar file has no index, so what is sure to count is held to the limits at once.
            if not any(part in ("site-packages", "target") or is_ignored(part) for part in parts):
                files, size = files + (not item.isdir()), size + item.size
            if files > MAX_FILES or size > MAX_BYTES:
                raise past_the_limit(shown)
            if count > _MAX_MEMBERS or item.offset + item.size > _MAX_TAR:
                raise _past_the_total(shown)
            item = by_name[os.path.normpath(item.linkname)] if (is_link := item.islnk()) else item
            if not is_link:
                yield member(item, partial(archive.extractfile, item))
            elif scratch:
                links.setdefault(item, []).append(name)
            else:
                yield member(item, lambda: None)._replace(name=name)
            by_name[os.path.normpath(name)] = item
        for item in sorted(links, key=lambda item: item.offset):
            with tempfile.TemporaryFile(dir=scratch) as copy:
                if item.isreg() and (data := archive.extractfile(item)):
                    shutil.copyfileobj(data, copy)
                    copy.flush()
                for name in links[item]:
                    yield member(item, partial(_from_the_start, copy.fileno()))._replace(name=name)


def _from_the_start(descriptor: int) -> IO[bytes]:
    os.lseek(descriptor, 0, os.SEEK_SET)
    return open(os.dup(descriptor), "rb")
