"""Locks, privacy and syncing of files, and the folders for state and caches."""

import os
import sys

if sys.platform == "win32":
    from mexican_train.referee.system.windows import files as _platform
else:
    from mexican_train.referee.system.posix import files as _platform

TERMINAL = _platform.TERMINAL
LockFile = _platform.LockFile
ask_ssh_agent = _platform.ask_ssh_agent
copy_permissions = _platform.copy_permissions
is_held = _platform.is_held
open_file = _platform.open_file
rename = _platform.rename
require_writable = _platform.require_writable
set_private = _platform.set_private
sync = _platform.sync
sync_folder_of = _platform.sync_folder_of
try_lock = _platform.try_lock
updating = _platform.updating


def state_home() -> str:
    """The folder for what is kept for this user from run to run. It may not exist."""
    return _home("state", "~/.local/state")


def cache_home() -> str:
    """The folder for what can be made again. It may not exist."""
    return os.path.realpath(_home("cache", "~/.cache"))


def make_home(home: str, folder: str = "") -> None:
    """Make the home of our state or caches, which is for this user alone, and a `folder` in it."""
    os.makedirs(home, _platform.OWN_FOLDER_MODE, exist_ok=True)
    os.makedirs(folder or home, exist_ok=True)


def _home(kind: str, xdg_default: str) -> str:
    if chosen := os.environ.get(f"XDG_{kind.upper()}_HOME"):
        return os.path.join(chosen, "mt-referee")
    return _platform.own_folder(kind, xdg_default)
