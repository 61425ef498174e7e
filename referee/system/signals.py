"""Turns the system's requests to stop into an exception, so that what is under way is saved."""

import signal
import sys

if sys.platform == "win32":
    from mexican_train.referee.system.windows import terminal
else:
    from mexican_train.referee.system.posix import terminal


class Terminated(KeyboardInterrupt):
    """SIGTERM or SIGHUP arrived, or the console was closed. It unwinds as Ctrl-C does."""

    def __init__(self, number: int) -> None:
        self.number = number


def unwind_on_termination() -> None:
    terminal.on_termination(_unwind)


def _unwind(number: int) -> None:
    raise KeyboardInterrupt if number == signal.SIGINT else Terminated(number)
