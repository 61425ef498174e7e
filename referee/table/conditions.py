"""How a game's bots were started, as its record says, so that they can be started alike again.

A record may be a stranger's. The commands and paths in it count only if it is signed with a key
that this user keeps on this machine.
"""

import errno
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from hashlib import blake2b
from typing import NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.protocol.transcript import Header, header_notes
from mexican_train.referee.common.files import write_file
from mexican_train.referee.common.limits import TIMEOUTS
from mexican_train.referee.sandbox.settings import SandboxChoice, SandboxSettings
from mexican_train.referee.system.files import make_home, state_home
from mexican_train.referee.system.shortage import raise_if_shortage

_LIMITS = r"memory ([1-9][0-9]{1,7}) processes ([1-9][0-9]{0,3})"

_TAG = "signature"
_KEY_SIZE = 32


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
        box = box._replace(readable=tuple(_tagged_paths(tags, "read") if is_own else ()))
        return cls(box if "sandbox" in tags else None, int(time[0]) if time else TIMEOUTS.startup)

    @classmethod
    def of_header(cls, header: Header) -> "Conditions":
        return cls.of_tags(header.tags, is_signed_here(header))

    def under(self, choice: SandboxChoice, startup_time: int | None) -> "Conditions":
        """With what the user asks for in place of what is on record."""
        box, usual = self.sandbox, SandboxSettings()
        if box is not None and choice.wanted:
            # Anyone can edit a record, so it cannot loosen a sandbox that the user asks for.
            memory, processes = min(box.memory, usual.memory), min(box.processes, usual.processes)
            box = box._replace(memory=memory, processes=processes)
        return Conditions(choice.settings(box), startup_time or self.startup_time)

    def tags(self, hidden: Sequence[str] | None = None) -> dict[str, str]:
        """With `hidden` they name this machine's paths, which a competition's games must not."""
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
            if box.memory != usual.memory:
                words += ["--sandbox-memory", str(box.memory)]
            if box.processes != usual.processes:
                words += ["--sandbox-processes", str(box.processes)]
            words += [word for path in box.readable for word in ("--sandbox-read", path)]
        return words


def hidden_in(header: Header) -> list[str]:
    """The paths that were kept from a game's bots, if this user began it."""
    return _tagged_paths(header.tags, "hide") if is_signed_here(header) else []


def _tagged_paths(tags: Mapping[str, str], kind: str) -> list[str]:
    """Those that the sandbox was told to `read` or to `hide`."""
    return [path for key, path in tags.items() if key.startswith(f"sandbox-{kind}-")]


def signed(header: Header) -> Header:
    """The header with a signature, if the user's key can be read or made."""
    signature = _signature(header, create_key=True)
    return header if signature is None else header._replace(tags={**header.tags, _TAG: signature})


def is_signed_here(header: Header) -> bool:
    signature = _signature(header, create_key=False)
    return signature is not None and signature == header.tags.get(_TAG)


def _signature(header: Header, create_key: bool) -> str | None:
    path = os.path.join(state_home(), "key")
    try:
        if create_key and not os.path.exists(path):
            make_home(state_home())
            with suppress(InputError):  # Opening the key will then fail too.
                # Two first games at once end up with one key.
                write_file(path, os.urandom(_KEY_SIZE), private=True, replace=False)
        with open(path, "rb") as file:
            key = file.read(_KEY_SIZE)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):  # A full home folder stops no game.
            raise_if_shortage(error)
        return None
    if len(key) != _KEY_SIZE:
        return None
    tags = {name: value for name, value in header.tags.items() if name != _TAG}
    # The first line is left out, since it names the format's version.
    notes = header_notes(header._replace(tags=tags))[1:]
    return blake2b(b"".join(notes), key=key, digest_size=16).hexdigest()
