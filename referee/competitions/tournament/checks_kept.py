"""Keeps what `contest check` found until there is a results file to put it in."""

import json
import os
from collections.abc import Mapping
from hashlib import sha256
from typing import Any

from mexican_train.referee.common.files import write_file
from mexican_train.referee.programs.cache import cache_folder, cache_home
from mexican_train.referee.programs.roster import Entrant
from mexican_train.referee.system.locks import updating


def keep_checks(results_path: str, checks: Mapping[str, dict[str, Any]]) -> None:
    """`checks` are by `key_of`."""
    path = os.path.join(cache_folder("checks"), _file_name(results_path))
    with updating(path):
        write_file(path, json.dumps(kept_checks(results_path) | dict(checks)).encode())


def kept_checks(results_path: str) -> dict[str, dict[str, Any]]:
    try:
        with open(os.path.join(cache_home(), "checks", _file_name(results_path)), "rb") as file:
            return {key: dict(check) for key, check in json.load(file).items()}
    except (OSError, ValueError, AttributeError, TypeError):
        return {}


def key_of(entrant: Entrant) -> str:
    """A check is of one program with its options, so an edited entry has none."""
    return json.dumps([entrant.entry and entrant.entry.path, entrant.settings()], sort_keys=True)


def _file_name(results_path: str) -> str:
    return sha256(os.fsencode(os.path.realpath(results_path))).hexdigest()[:24] + ".json"
