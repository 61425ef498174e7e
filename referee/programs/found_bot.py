"""A bot that has been found and fingerprinted, and is yet to be built."""

import os
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.files import read_text, write_file
from mexican_train.referee.programs import earlier
from mexican_train.referee.programs.command import path_of
from mexican_train.referee.programs.program import (
    Builder,
    BuildFailed,
    Program,
    fingerprint_of,
    setup_settings,
)
from mexican_train.referee.programs.settle import Listing

if TYPE_CHECKING:
    from mexican_train.referee.programs.entries import Entry
    from mexican_train.referee.programs.revisions import Revision

MAX_BOTS = 500


class FoundBot(NamedTuple):
    #: An entry's cannot be started: `ready` gives the one that can.
    program: Program
    entry: "Entry | None" = None
    revision: "Revision | None" = None
    #: From `earlier.first_name`: a name under which a stored competition may have it.
    old_name: str = ""
    #: Whether the user gave it its name.
    is_named: bool = False
    #: What the user should be told before it plays.
    notes: tuple[str, ...] = ()
    #: The files in which it is known to differ from the bot that played under its name.
    changed: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.program.name

    @property
    def fingerprint(self) -> str:
        return self.program.fingerprint

    def renamed(self, name: str) -> "FoundBot":
        return self._replace(program=self.program._replace(name=name))

    def files(self) -> Mapping[str, str]:
        """The hashes that make up its fingerprint, by relative path."""
        return self.listing().files

    def listing(self) -> Listing:
        listing = Listing.of(self.program)
        return Listing({**self.entry.files, **listing.files}) if self.entry else listing

    def settings(self) -> dict[str, Any]:
        """What makes it the same bot: its code, arguments and options, but not where it lies."""
        if self.entry is None:
            return earlier.first_settings(self) | {"fingerprint": self.fingerprint}
        stored = {"bot": self.entry.recipe.run, **setup_settings(self.program.as_player())}
        return stored | {"sha256": [self.entry.sha256], "fingerprint": self.fingerprint}

    def fingerprint_without(self, names: Sequence[str], paths: Mapping[str, str]) -> str:
        """What it would be without some of its data. `paths` are as from `paths_of`."""
        program, absent = self.program, [paths[name] for name in names]
        if self.entry is not None or not names:
            return self.entry.sha256 if self.entry else self.fingerprint
        words, hashes = shlex.split(program.description), dict((*program.watched, *program.data))
        for place, word in enumerate(program.argv[1:], 1 - len(program.argv)):
            if path_of(word, program) in absent:
                words[place] = word
        files = {n: hashes[path] for n, path in paths.items() if path in hashes and n not in names}
        return fingerprint_of(files, shlex.join(words))

    def ready(self, builder: Builder) -> Program:
        """The program to seat. An entry is built, unless its build has been kept."""
        for note in self.notes:
            builder.warn(note)
        if self.program.data:
            import json

            # A transcript has only the fingerprint, and the bot may go on to write some of these.
            with suppress(InputError):
                write_file(_kept_path(self.fingerprint), json.dumps(self.files()).encode())
        if self.entry is None:
            return self.program
        from mexican_train.referee.programs.builds import build_entry
        from mexican_train.referee.signing.private_key import refuse_key_inside

        refuse_key_inside(self.entry.folder)
        return self.seated_as(build_entry(self.entry, self.name, builder))

    def seated_as(self, built: Program) -> Program:
        """Its own name and options, with what a build says about how to start it."""
        keys = ("argv", "directory", "env", "venv", "description", "watched")
        return self.program._replace(**{key: getattr(built, key) for key in keys})


def kept_files(fingerprint: str) -> dict[str, str] | None:
    """The files of a bot with data that has been made ready on this machine."""
    import json

    with suppress(InputError, ValueError, TypeError):
        return dict(json.loads(read_text(_kept_path(fingerprint), 1 << 24)))
    return None


def _kept_path(fingerprint: str) -> str:
    from mexican_train.referee.programs.cache import cache_folder

    return os.path.join(cache_folder("files"), f"{int(fingerprint, 16):x}.json")


def make_ready(bots: Sequence[FoundBot], builder: Builder) -> list[Program]:
    """A bot in several seats is built once, and one error names every build that fails."""
    keys = [(bot.program.text, bot.fingerprint) for bot in bots]
    built, failures = {}, []
    for key in dict.fromkeys(keys):
        try:
            built[key] = bots[keys.index(key)].ready(builder)
        except BuildFailed as error:
            failures.append(str(error))
    if failures:
        raise BuildFailed("\n".join(failures))
    return [bot.seated_as(built[key]) for bot, key in zip(bots, keys, strict=True)]
