"""Locks and signals of the machine that the referee runs on."""

import os
import signal
from types import FrameType

from mexican_train.engine.errors import InputError
from mexican_train.referee.system.files import LockFile as LockFile
from mexican_train.referee.system.files import state_home as state_home
from mexican_train.referee.system.files import updating as updating


class Terminated(KeyboardInterrupt):
    """SIGTERM or SIGHUP arrived. It unwinds as Ctrl-C does."""

    def __init__(self, number: int) -> None:
        self.number = number


def require_posix() -> None:
    if not hasattr(os, "killpg"):
        raise InputError("this command needs Linux or macOS; on Windows, use mt-referee in WSL")


def unwind_on_termination() -> None:
    def unwind(number: int, frame: FrameType | None) -> None:
        raise Terminated(number)

    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        # A signal that is ignored, as under nohup, stays ignored.
        if number is not None and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, unwind)
