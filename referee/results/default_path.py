"""Where an event that was given no `--db` keeps its results file, and finds it again."""

import glob
import itertools
import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from hashlib import sha256
from typing import Any

from mexican_train.engine.errors import Error
from mexican_train.referee.programs.roster import Entrant
from mexican_train.referee.results.programs import as_recorded
from mexican_train.referee.results.programs import changes as changed_programs
from mexican_train.referee.results.results_file import ContestKind, ResultsFile
from mexican_train.referee.system.host import state_home

_MANY_BYTES = 1 << 30


def default_path(
    kind: ContestKind,
    seed: str | None,
    settings: Mapping[str, Any],
    entrants: Mapping[str, Entrant],
    old_settings: Callable[[], Mapping[str, Any]] | None = None,
    *,
    here: bool = False,
    is_confined: bool = True,
) -> tuple[str, list[str]]:
    """A path that the same command finds again while its event is unfinished and its bots are
    unchanged, and what the user should be told about it.

    A file in the working folder is found too: a contest's, which is made `here`, or one of
    release 0.1, which made the name from `old_settings`.
    """
    unhashed = {
        key: {name: bot[name] for name in bot if name not in ("sha256", "fingerprint")}
        for key, bot in settings["bots"].items()
    }
    stems = [_stem(kind, seed, {**settings, "bots": unhashed})]
    if folder := "" if here else _own_folder():
        stems.append(os.path.join(folder, stems[0]))
    is_guessed = any(each.entry and each.entry.recipe.evidence for each in entrants.values())
    if old_settings and glob.glob(f"{kind}-*.db") and not is_guessed:
        stems.insert(0, _stem(kind, seed, old_settings()))
    why: list[str] = []
    for stem in stems:
        for count in itertools.count(1):
            path = f"{stem}.db" if count == 1 else f"{stem}-{count}.db"
            if not os.path.exists(path):
                break
            changed = _changes_since(path, entrants, is_confined)
            if changed == []:
                return path, []
            why = [f"Starting afresh, not from {path}: {'; '.join(changed)}."] if changed else []
    return path, why + (_about_size(os.path.dirname(folder)) if folder else [])


def _stem(kind: ContestKind, seed: str | None, settings: Mapping[str, Any]) -> str:
    return f"{kind}-{sha256(json.dumps([seed, settings], sort_keys=True).encode()).hexdigest()[:6]}"


def _own_folder() -> str:
    """One for each working folder, so that projects do not meet. Empty if it cannot be written."""
    with suppress(OSError):
        working = os.getcwd()
        mark = sha256(os.fsencode(working)).hexdigest()[:6]
        folder = os.path.join(state_home(), "results", f"{os.path.basename(working)[:40]}-{mark}")
        if os.path.isabs(folder):  # It is not for a user who has no home.
            os.makedirs(state_home(), mode=0o700, exist_ok=True)
            os.makedirs(folder, exist_ok=True)
            if os.access(folder, os.W_OK):
                return folder
    return ""


def _about_size(home: str) -> list[str]:
    """Nothing there is ever deleted for the user, so they must hear of it."""
    size = 0
    for path in glob.glob(os.path.join(glob.escape(home), "*", "*.db"), include_hidden=True):
        with suppress(OSError):
            size += os.path.getsize(path)
    if size < _MANY_BYTES:
        return []
    return [f"The results files in {home} take {size / (1 << 30):.1f} GiB; delete any not needed."]


def _changes_since(
    path: str, entrants: Mapping[str, Entrant], is_confined: bool
) -> list[str] | None:
    """What has changed in the bots of a results file, or None if its event is over."""
    try:
        with ResultsFile(path) as results:
            if results.fact("outcome") is not None:
                return None
            entrants = as_recorded(results, entrants, is_confined=is_confined)
            return changed_programs(results, results.settings["bots"], entrants)
    except (Error, AttributeError, LookupError, TypeError):
        return []  # Opening it to write will say what is wrong, if anything is.
