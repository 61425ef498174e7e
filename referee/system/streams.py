"""Standard streams that cannot stop a command: it does its work even if nobody reads of it."""

import io
import os
import select
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from mexican_train.referee.system.files import make_home, state_home

if sys.platform == "win32":
    from mexican_train.referee.system.windows import terminal
else:
    from mexican_train.referee.system.posix import terminal

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class _Output(terminal.Stream):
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
            os.dup2(os.open(os.devnull, os.O_RDWR), number)
            os.set_inheritable(number, True)
    terminal.prepare_streams()
    for number, name in ((1, "stdout"), (2, "stderr")):
        stream = getattr(sys, name)
        is_pythons = stream is None or stream is getattr(sys, f"__{name}__")
        if is_pythons and (encoding := terminal.encoding_for(stream, number)):
            output = _Output(number, "w", closefd=False)
            stream = io.TextIOWrapper(
                io.BufferedWriter(output),
                encoding=encoding,
                newline="\n",
                line_buffering=name == "stderr" or output.isatty(),
            )
            setattr(sys, name, stream)
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    with suppress(OSError):
        for path in terminal.redirections():
            make_home(state_home(), os.path.dirname(note := _note_of(path)))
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


def output_error() -> OSError | None:
    """Flush standard output, and return what has kept it from being written, if anything has."""
    sys.stdout.flush()
    output = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    return output.error if isinstance(output, _Output) else None
