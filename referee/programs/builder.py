"""How an entry's build is run. Every command has a builder, but few have anything to build."""

import os
from collections.abc import Callable, Sequence

from mexican_train.engine.errors import BotError
from mexican_train.referee.programs.program import Variables
from mexican_train.referee.system.child import Child

#: In seconds, for the commands that have no `--build-time`.
BUILD_TIME = 1800


class BuildFailed(BotError):
    """An entry did not build, or has nothing to run afterwards."""


class Builder:
    """Runs builds as the user. A sandbox has a builder of its own."""

    #: A build that was made one way is never used for the other.
    is_confined = False

    def __init__(
        self, seconds: float = BUILD_TIME, warn: Callable[[str], None] = lambda line: None
    ) -> None:
        self.seconds = seconds
        self.warn = warn

    def run(self, argv: Sequence[str], folder: str, env: Variables) -> tuple[str | None, str]:
        """Returns what went wrong or None, and the end of the output."""
        from mexican_train.referee.system.commands import run_to_end

        return run_to_end(Child(argv, folder, {**os.environ, **dict(env)}), self.seconds)
