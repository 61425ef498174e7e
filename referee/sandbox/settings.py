"""What `--sandbox` and its options ask for."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple


class SandboxSettings(NamedTuple):
    #: For all of a bot's processes together, in MiB.
    memory: int = 2048
    #: Processes and threads.
    processes: int = 128
    #: Further folders that every bot may read, for runtimes outside /usr.
    readable: tuple[str, ...] = ()


def sandbox_tags(settings: SandboxSettings, secrets: Sequence[str]) -> dict[str, str]:
    """The transcript's tags from which `resume` sets the same sandbox up again."""
    tags = {"sandbox": f"memory {settings.memory} processes {settings.processes}"}
    for name, paths in (("read", settings.readable), ("hide", secrets)):
        tags |= {f"sandbox-{name}-{n}": os.path.abspath(path) for n, path in enumerate(paths)}
    return tags


def read_sandbox_tags(tags: Mapping[str, str]) -> tuple[SandboxSettings, list[str]]:
    limits = map(int, tags.get("sandbox", "").split()[1::2])
    readable, secrets = (
        [path for key, path in tags.items() if key.startswith(f"sandbox-{name}-")]
        for name in ("read", "hide")
    )
    numbers = dict(zip(("memory", "processes"), limits, strict=False))
    return SandboxSettings(readable=tuple(readable), **numbers), secrets
