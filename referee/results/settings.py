"""Finds a competition's results file by its settings, and refuses one that has other settings."""

import glob
import itertools
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from hashlib import sha256
from typing import Any, NamedTuple

from mexican_train.engine.errors import Error, InputError
from mexican_train.referee.programs.roster import FoundBot
from mexican_train.referee.results.programs import as_recorded, changes
from mexican_train.referee.results.records import CompetitionKind, Settings
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.system.host import state_home

_DIFFERENCES_SHOWN = 4
_MANY_BYTES = 1 << 30


class ChangedSetting(NamedTuple):
    #: The path of keys, such as `clock.ms`.
    key: str
    in_words: str


def differences(stored: Any, given: Any, where: str = "") -> Iterator[ChangedSetting]:
    """Each place where settings differ from those stored."""
    if isinstance(stored, dict) and isinstance(given, dict):
        for key in stored | given:
            place = f"{where}.{key}" if where else key
            if key in stored and key in given:
                yield from differences(stored[key], given[key], place)
            else:
                yield ChangedSetting(
                    place, f"{place} is {'missing now' if key in stored else 'new'}"
                )
    elif stored != given and where.endswith((".sha256", ".fingerprint")):
        bot = where.rpartition(".")[0].partition("bots.")[2]
        yield ChangedSetting(where, f"the files of {bot} have changed")
    elif stored != given:
        yield ChangedSetting(where, f"{where} was {_shown(stored)} and is now {_shown(given)}")


def refuse_other_settings(
    results: ResultsFile, seed: str | None, settings: Settings, amended: Settings | None = None
) -> None:
    """Raise InputError unless the file is of this competition. With no seed, the file's is taken.

    `amended` stands for the file's settings, where rulings have changed them.
    """
    stored = amended or results.settings_of(type(settings))
    changed = differences(stored.as_dict(), settings.as_dict())
    found = list(dict.fromkeys(each.in_words for each in changed))
    found += ["the seed differs"] if seed not in (None, results.seed) else []
    if found:
        more = len(found) - _DIFFERENCES_SHOWN
        listed = "; ".join(found[:_DIFFERENCES_SHOWN]) + (f"; and {more} more" if more > 0 else "")
        raise InputError(
            f"{results.path} has other settings: {listed}.\n"
            "Put them back to resume, or choose another --db to start afresh."
        )


def _shown(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return "not set" if value is None else text if len(text) < 80 else text[:77] + "..."


def default_path(
    seed: str | None,
    settings: Settings,
    bots: Mapping[str, FoundBot],
    *,
    here: bool = False,
    is_confined: bool = True,
) -> tuple[str, list[str]]:
    """A path that the same command finds again while its competition is unfinished and its bots
    are unchanged, and what the user should be told about it.

    A contest's file is made `here`, in the working folder, and a tournament looks there first.
    """
    unhashed = settings.as_dict()
    for each in unhashed["bots"].values():
        del each["sha256"], each["fingerprint"]
    mark = sha256(json.dumps([seed, unhashed], sort_keys=True).encode()).hexdigest()[:6]
    folder = "" if here else _own_folder()
    places = ["", folder] if folder and settings.kind == CompetitionKind.TOURNAMENT else [folder]
    why: list[str] = []
    for stem in [os.path.join(each, f"{settings.kind}-{mark}") for each in places]:
        for count in itertools.count(1):
            path = f"{stem}.db" if count == 1 else f"{stem}-{count}.db"
            if not os.path.exists(path):
                break
            changed = _changes_since(path, bots, is_confined)
            if changed == []:
                return path, []
            why = [f"Starting afresh, not from {path}: {'; '.join(changed)}."] if changed else []
    return path, why + (_about_size(os.path.dirname(folder)) if folder else [])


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


def _changes_since(path: str, bots: Mapping[str, FoundBot], is_confined: bool) -> list[str] | None:
    """What has changed in the bots of a results file, or None if its competition is over."""
    try:
        with ResultsFile(path) as results:
            if results.is_concluded:
                return None
            bots = as_recorded(results, bots, is_confined=is_confined)
            return changes(results, results.settings.bots, bots)
    except Error:
        return []  # Opening it to write will say what is wrong, if anything is.
