"""How an entry's build is run. Every command has a builder, but few have anything to build."""

from collections.abc import Callable, Sequence
from typing import Protocol

from mexican_train.engine.errors import BotError
from mexican_train.referee.programs.program import Variables

#: In seconds, for the commands that have no `--build-time`.
BUILD_TIME = 1800


class BuildFailed(BotError):
    """An entry did not build, or has nothing to run afterwards."""


class Builder(Protocol):
    """What a build needs of the command's `Launcher`."""

    #: A build that was made one way is never used for the other.
    is_confined: bool
    warn: Callable[[str], None]

    def run(self, argv: Sequence[str], folder: str, env: Variables) -> tuple[str | None, str]:
        """Returns what went wrong or None, and the end of the output."""
