"""The one folder in which archives are unpacked and builds are kept."""

import json
import os
import platform
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from itertools import count
from pathlib import Path

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.files import describe_os_error
from mexican_train.referee.system.files import LockFile, make_home
from mexican_train.referee.system.files import cache_home as cache_home
from mexican_train.referee.system.shell import (
    LABEL_LENGTH,
    is_real_folder,
    is_running,
    long_path,
    remove_trees,
    user_id,
)
from mexican_train.referee.system.shortage import raise_if_shortage

_UNUSED_DAYS = 30
_VERSIONS_KEPT = 5
#: The name of a folder of the cache, or of a file beside it: its family, and then its version.
_NAME = re.compile(r"((\w*-[0-9a-f]{6})-[0-9a-f]{16}(?:-\d+)?|[0-9a-f]{32}(?:\.new)?)(?:\.\w+)?")

#: By relative path, the mode, and for all but folders the size and the time of the last change.
Tree = dict[str, list[int]]


def _homes() -> Iterator[str]:
    yield cache_home()
    # Looking for the temporary folder writes a file there, so it waits until the home has failed.
    import tempfile

    yield f"{tempfile.gettempdir()}/mt-referee-{user_id()}"


def cache_folder(name: str) -> str:
    """A folder of the cache, made if need be. Without a home, it is among the temporary files."""
    cause = "it is another user's"
    for home in _homes():
        try:
            make_home(home)
            if os.lstat(home).st_uid == user_id() and os.access(home, os.W_OK):
                os.makedirs(os.path.join(home, name), exist_ok=True)
                return os.path.realpath(os.path.join(home, name))
        except OSError as error:
            cause = describe_os_error(error)
    raise InputError(f"cannot keep builds in {cache_home()}: {cause}; set XDG_CACHE_HOME")


@contextmanager
def held(path: str) -> Iterator[None]:
    """Wait until no other run is working on this part of the cache."""
    while True:
        try:
            claim = LockFile(path + ".lock")
            break
        except BlockingIOError:
            time.sleep(0.05)
    try:
        yield
    finally:
        claim.release()


def family_of(path: str, part: str) -> str:
    """How the name of each version of an entry begins in that part of the cache."""
    label = re.sub(r"\W", "_", os.path.basename(path), flags=re.ASCII)[:LABEL_LENGTH]
    mark = sha256(json.dumps(path).encode()).hexdigest()[:6]
    return os.path.join(cache_folder(part), f"{label}-{mark}")


def kept_copy(
    family: str, version: str, make: Callable[[str], str], versions: int = _VERSIONS_KEPT
) -> tuple[str, str]:
    """A folder in the cache that is as `make` left it, and what `make` returned then.

    One that has changed is made again, or beside itself if another command is using it.
    """
    with held(family):
        for number in count():
            copy = Kept(f"{family}-{version}" + f"-{number}" * (number > 0))
            if (run := copy.reuse()) is not None:
                copy.use()
                return copy.folder, run
            if not copy.is_in_use():
                break
        copy.discard()
        try:
            run = make(copy.folder)
            copy.record.write_text(json.dumps({"run": run, "files": list_tree(copy.folder)}))
        except BaseException:
            copy.discard()
            raise
        copy.use()
    clear_old(family, versions)
    return copy.folder, run


def list_tree(folder: str) -> Tree:
    listing, waiting = {}, [""]
    while waiting:
        name = waiting.pop()
        status = os.lstat(path := long_path(os.path.join(folder, name)))
        listing[name] = [status.st_mode]
        if is_real_folder(status):
            inside = [each for each in os.listdir(path) if each != "__pycache__"]
            waiting += [f"{name}/{each}".removeprefix("/") for each in inside]
        else:
            listing[name] += [status.st_size, status.st_mtime_ns]
    return listing


class Kept:
    """A folder of the cache, with a record beside it once it is whole, and marks of who is using
    it. It is changed only while its family is `held`."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.record = Path(folder + ".record")
        # Earlier releases called it so, and `node .` would load that in place of the folder.
        with suppress(OSError):
            os.rename(folder + ".json", self.record)
        self._users = Path(folder + ".users")

    def reuse(self) -> str | None:
        """What `kept_copy` noted, if the folder is whole. What a bot has added is cleared."""
        try:
            record = json.loads(self.record.read_text())
            found = list_tree(self.folder)
            if any(found.get(name) != status for name, status in record["files"].items()):
                return None
        except (OSError, ValueError, LookupError) as error:
            raise_if_shortage(error)
            return None
        made = found.keys() - record["files"].keys()
        if made and self.is_in_use():
            return None
        tops = [name for name in made if os.path.dirname(name) not in made]
        remove(*[os.path.join(self.folder, name) for name in tops])
        return str(record["run"])

    def discard(self) -> None:
        self.record.unlink(missing_ok=True)
        remove(self.folder, str(self._users))

    def use(self) -> None:
        """Keep other runs from clearing it for as long as this process lives."""
        self._users.mkdir(exist_ok=True)
        (self._users / f"{os.getpid()}@{platform.node()}").touch()
        self.record.touch()

    def is_in_use(self, by_us: bool = False) -> bool:
        for mark in self._users.glob("*@*"):
            pid, _, host = mark.name.partition("@")
            if host != platform.node():
                if _idle_days(mark) < _UNUSED_DAYS:
                    return True
            elif not is_running(int(pid)):
                mark.unlink(missing_ok=True)
            elif by_us or int(pid) != os.getpid():
                return True
        return False


def clear_old(family: str, versions: int) -> None:
    """Remove all but the last `versions` of a family, and what is long unused or was never
    finished in any. The caller does not hold the family."""
    home, own = os.path.split(family)
    names = filter(None, map(_NAME.fullmatch, os.listdir(home)))
    families = {name[1]: name[2] or name[1].removesuffix(".new") for name in names}
    idle = {name: _idle_days(Kept(os.path.join(home, name)).record) for name in families}
    surplus = sorted((name for name in idle if families[name] == own), key=idle.__getitem__)
    for name in {*surplus[versions:], *[name for name in idle if idle[name] >= _UNUSED_DAYS]}:
        with suppress(OSError):  # Another run may be working on that family.
            claim = LockFile(os.path.join(home, families[name] + ".lock"))
            try:
                if not (kept := Kept(os.path.join(home, name))).is_in_use(by_us=True):
                    kept.discard()
            finally:
                claim.release()


def _idle_days(path: Path) -> float:
    try:
        return (time.time() - path.lstat().st_mtime) / 86_400
    except OSError:
        return float("inf")


def remove(*paths: str) -> None:
    if found := list(filter(os.path.lexists, map(long_path, paths))):
        remove_trees(found)
