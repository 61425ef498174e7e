"""Standard streams that cannot stop a command: it does its work even if nobody reads of it."""

import io
import os
import select
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from mexican_train.referee.system.host import state_home
from mexican_train.referee.system.sweep import all_processes

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class _Output(io.FileIO):
    """Keeps its first error instead of raising it, and drops all that is written afterwards."""

    error: OSError | None = None

    def write(self, data: "ReadableBuffer", /) -> int:
        try:
            while self.error is None:
                written: int | None = super().write(data)
                if written is not None:
                    return written
                select.select([], [self], [])  # The program that started us made it non-blocking.
        except OSError as error:
            self.error = error
        return memoryview(data).nbytes


def guard_streams() -> None:
    """Call once, before any file is opened. A closed stream becomes the null device, since a
    file that took its number would get what is meant for the stream."""
    for number in range(3):
        try:
            os.fstat(number)
        except OSError:
            os.set_inheritable(os.open(os.devnull, os.O_RDWR), True)
    if sys.stdin is None:
        sys.stdin = open(0, closefd=False)  # noqa: SIM115
    for number, name in ((1, "stdout"), (2, "stderr")):
        stream = getattr(sys, name)
        if stream is None or (os.name == "posix" and stream is getattr(sys, f"__{name}__")):
            output = _Output(number, "w", closefd=False)
            stream = io.TextIOWrapper(
                io.BufferedWriter(output),
                encoding=stream.encoding if stream else "utf-8",
                line_buffering=name == "stderr" or output.isatty(),
            )
            setattr(sys, name, stream)
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    with suppress(OSError):
        for path in _redirections() if os.name == "posix" else ():
            os.makedirs(state_home(), mode=0o700, exist_ok=True)
            os.makedirs(os.path.dirname(note := _note_of(path)), exist_ok=True)
            open(note, "a").close()


def was_redirected_to(path: str) -> bool:
    """Whether a shell has sent the output of one of this user's commands of ours to the file."""
    with suppress(OSError):
        return os.path.exists(_note_of(path))
    return False


def _note_of(path: str) -> str:
    from zlib import crc32

    name = f"{os.stat(path).st_ino}-{crc32(os.fsencode(os.path.realpath(path)))}"
    return os.path.join(state_home(), "redirected", name)


def _redirections() -> Iterator[str]:
    """The files that our output goes to, on Linux also through a filter such as `tee`."""
    links = ["/proc/self/fd/1", "/proc/self/fd/2"]
    if sys.platform == "darwin":
        import fcntl

        for number in (1, 2):
            if stat.S_ISREG(os.fstat(number).st_mode):
                yield os.fsdecode(fcntl.fcntl(number, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
    elif stat.S_ISFIFO(os.fstat(1).st_mode) and os.path.exists(links[0]):
        pipe = os.readlink(links[0])
        for folder in (f"/proc/{pid}/fd" for pid in all_processes()):
            with suppress(OSError):
                if os.readlink(f"{folder}/0") == pipe:
                    links += [f"{folder}/{number}" for number in os.listdir(folder)]
    for link in links:
        with suppress(OSError):
            if os.lstat(link).st_mode & stat.S_IWUSR and os.path.isfile(path := os.readlink(link)):
                yield path


def output_error() -> OSError | None:
    """Flush standard output, and return what has kept it from being written, if anything has."""
    sys.stdout.flush()
    output = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    return output.error if isinstance(output, _Output) else None
