"""A bot that has been settled: what is started, and the hashes that make it that bot."""

import os
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from mexican_train.bots.catalogue import HUMAN
from mexican_train.engine.view import Clock
from mexican_train.protocol.messages import Option, SetOption
from mexican_train.protocol.transcript import Header, Player

MAX_NAME = 64

#: Names and values of environment variables.
Variables = tuple[tuple[str, str], ...]
#: Full paths, each with the hash of its file.
Hashes = tuple[tuple[str, str], ...]


class ProgramKind(StrEnum):
    FILE = "file"
    BUILTIN = "builtin"
    COMMAND = "command"
    #: A folder or an archive, which runs in its build.
    ENTRY = "entry"


class Program(NamedTuple):
    """It is made once for a run, and travels with every game, so it stays small."""

    name: str
    #: The BOT argument, without its name.
    text: str
    kind: ProgramKind
    argv: tuple[str, ...]
    #: Where it runs.
    directory: str
    options: tuple[SetOption, ...] = ()
    options_if_offered: tuple[SetOption, ...] = ()
    clock: Clock | None = None
    untimed: bool = False
    #: Whether each new process is sent nothing until a debugger is attached.
    awaits_debugger: bool = False
    env: Variables = ()
    #: The file, folder or archive that was given. Empty for a built-in or a command.
    source: str = ""
    #: The virtual environment whose packages it uses, unless that is the referee's own.
    venv: str = ""
    #: What runs, in words that do not depend on where its files lie.
    description: str = ""
    fingerprint: str = ""
    #: The hash of an entry's own files.
    entry_sha256: str = ""
    #: The folder of its main file, from which its files are named.
    home: str = ""
    #: Its code, which must stay as it is while the bot plays.
    watched: Hashes = ()
    #: The other files that it names or is given. They count unless it is seen to write them.
    data: Hashes = ()
    #: The files around it. They count unless it is seen to write them, or not to read them.
    nearby: Hashes = ()
    #: The names of the files that it has been seen to write.
    writes: tuple[str, ...] = ()
    #: Each value of an option that names a file or a folder, and the full path of that.
    given: tuple[tuple[str, str], ...] = ()
    #: For a git revision, which lies in the cache, its folder in the working tree.
    working: str = ""

    @property
    def is_person(self) -> bool:
        return self.kind == ProgramKind.BUILTIN and self.text == HUMAN

    def as_player(self) -> Player:
        return Player(
            self.name, self.text, self.options, self.options_if_offered, self.clock, self.untimed
        )

    def as_sent(self, option: SetOption, offered: Option | None) -> SetOption:
        """A bot runs in its own folder, so a value that names a file becomes its full path."""
        path = dict(self.given).get(option.value)
        is_path = path is not None and (offered is None or offered.type == "string")
        if not is_path or path == os.path.normpath(os.path.join(self.directory, option.value)):
            return option
        return SetOption(option.name, str(path))

    def set_up_as(self, player: Player) -> "Program":
        """This program with a player's name, options and clock."""
        return self._replace(
            name=player.name,
            options=player.options,
            options_if_offered=player.options_if_offered,
            clock=player.clock,
            untimed=player.untimed,
        )


def program_tags(programs: Iterable[Program]) -> dict[str, str]:
    """The transcript's tags that say what sat in each seat."""
    tags = {}
    for seat, program in enumerate(programs):
        tags[f"program-{seat}"] = program.description
        tags[f"fingerprint-{seat}"] = program.fingerprint
    return tags


def recorded_fingerprint(header: Header, seat: int) -> str | None:
    """None if the transcript has no such tag."""
    return header.tags.get(f"fingerprint-{seat}")
