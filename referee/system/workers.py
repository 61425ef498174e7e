"""Worker processes that cannot outlive the referee, and how many the machine has room for."""

import math
import os
import pickle
import select
import socket
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from mexican_train.referee.system.host import usable_cores

_LENGTH_BYTES = 4
_BUFFER_BYTES = 1 << 20


class Line:
    """One end of a connection that carries objects. EOFError means that the other end is gone."""

    def __init__(self, end: socket.socket) -> None:
        self._end = end
        self.fileno = end.fileno
        with suppress(OSError):  # With room for a transcript, a worker need not wait to send it.
            end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER_BYTES)

    def send(self, value: object) -> None:
        data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        try:
            self._end.sendall(len(data).to_bytes(_LENGTH_BYTES) + data)
        except ConnectionError:
            raise EOFError from None

    def receive(self) -> Any:
        return pickle.loads(self._read(int.from_bytes(self._read(_LENGTH_BYTES))))

    def close(self) -> None:
        self._end.close()

    def _read(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            try:
                piece = self._end.recv(size - len(data), socket.MSG_WAITALL)
            except ConnectionError:
                raise EOFError from None
            if not piece:
                raise EOFError
            data += piece
        return data


class WorkerProcess:
    """Runs a module that calls `line_to_parent`. Its own session keeps Ctrl-C from it."""

    def __init__(self, module: str) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", module, str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self.line = Line(ours)

    def interrupt(self) -> None:
        self._process.terminate()

    def finish(self, seconds: float) -> None:
        """Wait for the process to leave, and then make it."""
        try:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(seconds)
        finally:
            self._process.kill()
            self._process.communicate()
            self.line.close()


def line_to_parent() -> Line:
    """For a worker to call first. From then on it dies with its parent, even in mid-game."""

    def await_death() -> None:
        # Nothing is written to standard input, so only its end wakes us. The guardian
        # then kills the bots.
        os.read(0, 1)
        os._exit(1)

    threading.Thread(target=await_death, daemon=True).start()
    descriptor = int(sys.argv[1])
    os.set_inheritable(descriptor, False)
    return Line(socket.socket(fileno=descriptor))


def await_any(lines: Sequence[Line]) -> list[int]:
    """Wait until some of the lines can be read, and return their indexes."""
    poller = select.poll()
    for line in lines:
        poller.register(line, select.POLLIN)
    ready = {descriptor for descriptor, _ in poller.poll()}
    return [index for index, line in enumerate(lines) if line.fileno() in ready]


def available_cores(quota_file: str = "/sys/fs/cgroup/cpu.max") -> int:
    """How many cores can be kept busy. A container may see more than its quota allows."""
    cores = len(usable_cores())
    with suppress(OSError, ValueError), open(quota_file) as file:
        quota, period = map(int, file.read().split())
        cores = min(cores, max(1, math.floor(quota / period)))
    return cores
