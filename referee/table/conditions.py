"""How a game's bots were started, as its record says, so that they can be started alike again."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mexican_train.referee.common.limits import TIMEOUTS
from mexican_train.referee.sandbox.settings import SandboxChoice, SandboxSettings

_LIMITS = r"memory ([1-9][0-9]{1,7}) processes ([1-9][0-9]{0,3})"


class Conditions(NamedTuple):
    sandbox: SandboxSettings | None = None
    #: In milliseconds.
    startup_time: int = TIMEOUTS.startup

    @classmethod
    def of_tags(cls, tags: Mapping[str, str], is_own: bool = False) -> "Conditions":
        """Only a transcript that this user began may show a confined bot more folders."""
        time = re.fullmatch(r"[1-9][0-9]{0,8}", tags.get("startup-time", ""))
        limits = re.fullmatch(_LIMITS, tags.get("sandbox", ""))
        box = SandboxSettings(int(limits[1]), int(limits[2])) if limits else SandboxSettings()
        box = box._replace(readable=tuple(tagged_paths(tags, "read") if is_own else ()))
        return cls(box if "sandbox" in tags else None, int(time[0]) if time else TIMEOUTS.startup)

    def under(self, choice: SandboxChoice, startup_time: int | None) -> "Conditions":
        """With what the user asks for in place of what is on record."""
        box, usual = self.sandbox, SandboxSettings()
        if box is not None and choice.wanted:
            # Anyone can edit a record, so it cannot loosen a sandbox that the user asks for.
            memory, processes = min(box.memory, usual.memory), min(box.processes, usual.processes)
            box = box._replace(memory=memory, processes=processes)
        return Conditions(choice.settings(box), startup_time or self.startup_time)

    def tags(self, hidden: Sequence[str] | None = None) -> dict[str, str]:
        """With `hidden` they name this machine's paths too, which an event's games must not."""
        tags, box = {}, self.sandbox
        if self.startup_time != TIMEOUTS.startup:
            tags["startup-time"] = str(self.startup_time)
        if box is not None:
            tags["sandbox"] = f"memory {box.memory} processes {box.processes}"
        if box is not None and hidden is not None:
            for name, paths in (("read", box.readable), ("hide", hidden)):
                tags |= {f"sandbox-{name}-{n}": os.path.abspath(p) for n, p in enumerate(paths)}
        return tags

    def flags(self) -> list[str]:
        """The options that ask for them."""
        box, usual, words = self.sandbox, SandboxSettings(), []
        if self.startup_time != TIMEOUTS.startup:
            words += ["--startup-time", str(self.startup_time)]
        if box is not None:
            words.append("--sandbox")
            words += ["--sandbox-memory", str(box.memory)] * (box.memory != usual.memory)
            words += ["--sandbox-processes", str(box.processes)] * (
                box.processes != usual.processes
            )
            words += [word for path in box.readable for word in ("--sandbox-read", path)]
        return words


def tagged_paths(tags: Mapping[str, str], kind: str) -> list[str]:
    """Those that the sandbox was told to `read` or to `hide`."""
    return [path for key, path in tags.items() if key.startswith(f"sandbox-{kind}-")]
