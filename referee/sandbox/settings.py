"""What `--sandbox` and its options ask for."""

from typing import NamedTuple

from mexican_train.engine.errors import InputError


class SandboxSettings(NamedTuple):
    #: For all of a bot's processes together, in MiB.
    memory: int = 2048
    #: Processes and threads.
    processes: int = 128
    #: Further folders that every bot may read, for runtimes outside /usr.
    readable: tuple[str, ...] = ()


class SandboxChoice(NamedTuple):
    """What the user has said. A None leaves it to the command."""

    wanted: bool | None = None
    memory: int | None = None
    processes: int | None = None
    readable: tuple[str, ...] = ()

    def settings(self, default: SandboxSettings | None) -> SandboxSettings | None:
        if self.wanted or (self.wanted is None and default):
            usual = default or SandboxSettings()
            return SandboxSettings(
                self.memory or usual.memory,
                self.processes or usual.processes,
                (*usual.readable, *self.readable),
            )
        if self.memory or self.processes or self.readable:
            raise InputError("the --sandbox-... options need --sandbox too")
        return None
