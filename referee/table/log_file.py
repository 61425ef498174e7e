"""The transcript file of a game in progress."""

import os
import stat
import time
from itertools import chain, count

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.files import describe_os_error
from mexican_train.referee.system.files import (
    open_file,
    set_private,
    sync,
    sync_folder_of,
    try_lock,
)


class LogFile:
    """Each write reaches the system at once. Until `finish`, only the owner may read the file,
    since it holds the seed and the hands."""

    def __init__(self, path: str, flags: int) -> None:
        self.path = path
        self._descriptor = open_file(path, os.O_WRONLY | os.O_APPEND | flags, private=True)
        self._is_regular = stat.S_ISREG(os.fstat(self._descriptor).st_mode)
        if self._is_regular and not try_lock(self._descriptor):
            self.close()
            raise InputError(f"{path} is being written by a game that is still running")

    @classmethod
    def create(cls, path: str | None, overwrite: bool = False) -> "LogFile":
        """Open a new transcript, under a fresh name if none is given."""
        stem = time.strftime("game-%Y%m%d-%H%M%S")
        fresh = chain([f"{stem}.mtlog"], (f"{stem}-{number}.mtlog" for number in count(2)))
        # A device or a pipe holds nothing that could be lost.
        replaces = path and (overwrite or (os.path.exists(path) and not os.path.isfile(path)))
        for name in [path] if path else fresh:
            try:
                log = cls(name, os.O_CREAT | (0 if replaces else os.O_EXCL))
                log.cut_to(0)
                return log
            except FileExistsError:
                continue
            except OSError as error:
                remedy = "choose another place with --log, or use --no-log"
                cause = describe_os_error(error)
                raise InputError(f"cannot write the transcript {name}: {cause}; {remedy}") from None
        raise InputError(f"{path} exists; choose another name, or add --overwrite")

    @classmethod
    def reopen(cls, path: str) -> "LogFile":
        try:
            return cls(path, 0)
        except OSError as error:
            raise InputError(f"cannot write to {path}: {describe_os_error(error)}") from None

    def cut_to(self, size: int) -> None:
        """Keep the first `size` bytes, and make the file private."""
        if self._is_regular:
            set_private(self.path, True, self._descriptor)
            os.ftruncate(self._descriptor, size)

    def write(self, text: bytes) -> None:
        try:
            while text:
                text = text[os.write(self._descriptor, text) :]
        except OSError as error:
            raise InputError(
                f"cannot write the transcript {self.path}: {describe_os_error(error)}"
            ) from None

    def finish(self) -> None:
        """The game is over, so the file holds no more secrets, and must outlast a power cut."""
        if self._is_regular:
            set_private(self.path, False, self._descriptor)
            try:
                sync(self._descriptor)
            except OSError as error:
                cause = describe_os_error(error)
                raise InputError(f"{self.path} may not be whole on the disk: {cause}") from None
            sync_folder_of(self.path)

    def close(self) -> None:
        os.close(self._descriptor)
