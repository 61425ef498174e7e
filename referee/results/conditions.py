"""What a results file says of how its bots were started, and from which folder."""

import os
from collections.abc import Sequence

from mexican_train.referee.results.plan import sandbox_of
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.table.conditions import Conditions

_FACT = "folders"


def event_tags(results: ResultsFile) -> dict[str, str]:
    """For a game that lacks its own: release 0.1 wrote none, and a league's entry is a stranger's
    in the games before it was confined too."""
    return Conditions(sandbox_of(results), results.settings.get("startup_time", 0)).tags()


def record_folders(results: ResultsFile, directory: str, readable: Sequence[str]) -> None:
    """Keep where the bots were given and what the sandbox showed them, relative to the file."""
    home = os.path.dirname(os.path.realpath(results.path))
    folders = [os.path.relpath(os.path.realpath(each), home) for each in (directory, *readable)]
    if folders != (results.fact(_FACT) or ["."]):
        results.set_fact(_FACT, folders)


def recorded_folders(results: ResultsFile) -> tuple[str, list[str]]:
    """The same again. A stranger's file could name any, so they are only for showing."""
    folders = results.fact(_FACT) or ["."]
    if not isinstance(folders, list) or not all(type(each) is str for each in folders):
        raise results.damaged("its record of the folders cannot be read")
    home = os.path.dirname(os.path.realpath(results.path))
    directory, *readable = [os.path.normpath(os.path.join(home, each)) for each in folders]
    return directory, readable
