"""Worker processes that cannot outlive the referee, on Linux and macOS."""

import sys

assert sys.platform != "win32"

import os
import signal
import socket
import subprocess
import threading
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection as Connection
from multiprocessing.connection import wait

# With room for a whole transcript, a worker need not wait until we read it.
_BUFFER_BYTES = 1 << 20


class WorkerProcess:
    """Runs a module that calls `connect_to_parent`. Its own session keeps Ctrl-C from it."""

    def __init__(self, module: str) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            with suppress(OSError):
                for end in (ours, theirs):
                    end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER_BYTES)
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", module, str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self.connection: Connection = Connection(ours.detach())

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
            self.connection.close()


def wait_for_any(connections: Sequence[Connection]) -> Sequence[object]:
    """Those that have something to read or have ended, once there is one."""
    return wait(connections)


def connect_to_parent() -> Connection:
    descriptor = int(sys.argv[1])
    os.set_inheritable(descriptor, False)
    return Connection(descriptor)


def die_with_parent() -> None:
    """For a worker to call first. From then on it dies with its parent, even in mid-game."""

    def await_death() -> None:
        # Nothing is written to standard input, so only its end wakes us. The guardian
        # then kills the bots.
        os.read(0, 1)
        os._exit(1)

    threading.Thread(target=await_death, daemon=True).start()


def ignore_interrupt() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
