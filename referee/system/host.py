"""Locks and signals of the machine that the referee runs on."""

import os

from mexican_train.engine.errors import InputError
from mexican_train.referee.system.files import LockFile as LockFile
from mexican_train.referee.system.files import state_home as state_home
from mexican_train.referee.system.files import updating as updating


def require_posix() -> None:
    if not hasattr(os, "killpg"):
        raise InputError("this command needs Linux or macOS; on Windows, use mt-referee in WSL")
