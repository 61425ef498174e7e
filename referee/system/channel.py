"""Lines to and from a child's pipes. It never blocks, and its memory is bounded."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from time import perf_counter

from mexican_train.protocol.text import readable
from mexican_train.referee.common.limits import (
    KEPT_LINE_BYTES,
    MAX_LINE_BYTES,
    MAX_OUTPUT_BYTES,
    MAX_OUTPUT_LINES,
)
from mexican_train.referee.system.child import POLLIN, POLLOUT, Child, poll, read, write

#: Gets `>`, `<` or `!` and the bytes sent, or read from standard output or standard error.
Trace = Callable[[str, bytes], None]

# As much as a pipe holds, so that one read finds an answer that is already in it.
_READ_SIZE = 65536
# Room for an answer, in a size that Python allocates much faster.
_FIRST_READ_SIZE = 448


class Channel:
    """Reads only when asked to, so a bot that floods off its turn blocks only itself."""

    def __init__(
        self, child: Child, on_stderr: Callable[[bytes], None], trace: Trace | None
    ) -> None:
        self.child = child
        self._on_stderr = on_stderr
        self._trace = trace
        self._stdin, self._stdout, self._stderr = child.stdin, child.stdout, child.stderr
        self._poller = poll()
        self._poller.register(self._stdout, POLLIN)
        self._poller.register(self._stderr, POLLIN)
        self._wait = self._poller.poll
        self._lines: list[bytes] = []
        self._lines_taken = 0
        #: What has been read of a line that has no end yet.
        self.partial = bytearray()
        self._partial_error = b""
        #: What the child's input pipe had no room for.
        self.unsent = b""
        self.input_closed = self.output_closed = False
        #: Which limit on output was passed, in words.
        self.flood: str | None = None
        self._bytes_read = self._lines_read = self._error_bytes = 0

    def send(self, data: bytes) -> None:
        if self._trace is not None:
            self._trace(">", data)
        if self.unsent:
            data = self.unsent + data
        self._write(data)

    def next_line(self) -> bytes | None:
        """The next line of standard output that has been read."""
        if self._lines_taken == len(self._lines):
            return None
        self._lines_taken += 1
        return self._lines[self._lines_taken - 1]

    def has_line(self) -> bool:
        return self._lines_taken < len(self._lines)

    def has_unread_input(self) -> bool:
        """Whether the child has yet to read something, as far as the system tells us."""
        return bool(self.unsent) or self.input_closed or self.child.has_unread_input()

    def wait(self, milliseconds: int) -> bool:
        """Wait for the pipes and serve each once. False if nothing happened."""
        ready = self._wait(milliseconds)
        for descriptor, _ in ready:
            if descriptor == self._stdout:
                self._read_output()
            elif descriptor == self._stderr:
                self._read_errors()
            else:
                self._write(self.unsent)
        return bool(ready)

    def lines_until_exit(self, milliseconds: float) -> Iterator[bytes]:
        """Standard output, until the child has ended or flooded, or the time is up."""
        deadline = perf_counter() + milliseconds / 1000
        while True:
            has_ended = self.child.status() is not None
            is_busy = self.flood is None and self.wait(0 if has_ended else 1)
            yield from iter(self.next_line, None)
            if (has_ended and not is_busy) or self.flood is not None or perf_counter() > deadline:
                return

    def reset_limits(self) -> None:
        self._bytes_read = self._lines_read = self._error_bytes = 0

    def close_input(self) -> None:
        if self.unsent:
            self._poller.unregister(self._stdin)
        self.child.close_input()
        self.input_closed = True
        self.unsent = b""

    def finish_errors(self) -> None:
        """Pass on the last line of standard error though it has no end."""
        if self._partial_error:
            self._on_stderr(self._partial_error)
            self._partial_error = b""

    def _write(self, data: bytes) -> None:
        if self.input_closed:
            return
        try:
            written = write(self._stdin, data)
        except BlockingIOError:
            written = 0
        except BrokenPipeError:
            self.input_closed = True
            written = len(data)
        if written < len(data):
            self._poller.register(self._stdin, POLLOUT)
            self.unsent = data[written:]
        elif self.unsent:
            self._poller.unregister(self._stdin)
            self.unsent = b""

    def _read_output(self) -> None:
        data = read(self._stdout, _FIRST_READ_SIZE)
        if len(data) == _FIRST_READ_SIZE:
            with suppress(BlockingIOError):
                data += read(self._stdout, _READ_SIZE)
        elif not data:
            self._poller.unregister(self._stdout)
            self.output_closed = True
            data = b"\n" if self.partial else b""
        lines = data.split(b"\n")
        rest = lines.pop()
        if self.partial:
            first = lines[0] if lines else rest
            if len(self.partial) + len(first) > MAX_LINE_BYTES:
                self.flood = f"wrote a line of more than {MAX_LINE_BYTES >> 20} MiB"
                return
            if lines:
                lines[0] = bytes(self.partial) + first
                self.partial.clear()
        if rest:
            self.partial += rest
        self._count(len(data), len(lines))
        if self._trace is not None and lines:
            self._trace("<", b"\n".join(lines))
        if self._lines_taken < len(self._lines):
            lines = self._lines[self._lines_taken :] + lines
        self._lines = lines
        self._lines_taken = 0

    def _read_errors(self) -> None:
        data = read(self._stderr, _READ_SIZE)
        if not data:
            self._poller.unregister(self._stderr)
            self.finish_errors()
            return
        lines = (self._partial_error + data).split(b"\n")
        self._partial_error = lines.pop()
        self._error_bytes += len(data)
        self._count(len(data), len(lines))
        if self._trace is not None:
            self._trace("!", data)
        for line in lines:
            self._on_stderr(line)
        if len(self._partial_error) > KEPT_LINE_BYTES:
            self.finish_errors()

    def _count(self, size: int, lines: int) -> None:
        self._bytes_read += size
        self._lines_read += lines
        if self._bytes_read > MAX_OUTPUT_BYTES or self._lines_read > MAX_OUTPUT_LINES:
            too_many = self._lines_read > MAX_OUTPUT_LINES
            amount = f"{MAX_OUTPUT_LINES:,} lines" if too_many else f"{MAX_OUTPUT_BYTES >> 20} MiB"
            stream = "error" if 2 * self._error_bytes > self._bytes_read else "output"
            self.flood = f"flooded standard {stream} with more than {amount} since its last answer"


def run_to_end(child: Child, seconds: float) -> tuple[str | None, str]:
    """Returns what went wrong, as in "exited with status 1", or None; and the last output."""
    tail: deque[bytes] = deque(maxlen=20)
    try:
        channel = Channel(child, tail.append, None)
        channel.close_input()
        for line in channel.lines_until_exit(1000 * seconds):
            tail.append(line)
        ending = child.ending()
        channel.finish_errors()
    finally:
        child.kill()
    problem = channel.flood or ending or f"did not finish in {seconds:g} s"
    output = "\n".join(readable(line[:500].removesuffix(b"\r")) for line in tail)
    if child.status() == 0 and problem == ending:
        return None, output
    child.rule_out_shortage()
    return problem, output
