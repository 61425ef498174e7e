"""Default names that tell bots apart."""

import os
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from mexican_train.protocol.text import printable
from mexican_train.referee.programs.command import (
    entry_stem,
    is_runner,
    named_code,
    project_of,
    remote_runner,
)
from mexican_train.referee.programs.program import MAX_NAME, Program, ProgramKind
from mexican_train.referee.system.shell import slashed

if TYPE_CHECKING:
    from mexican_train.referee.programs.found_bot import FoundBot

NAMED = re.compile(r"([^\s=/\\'\"]+)=(.+)", re.DOTALL)
#: A command is named after such a file, if it has one.
_SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".java", ".jar", ".pl", ".rb", ".sh")
_PLAIN_WORD = re.compile(r"[\w./:@][\w./:@-]*")
_PLAIN_FOLDERS = ("target", "release", "debug", "build", "dist", "bin", "src")


class Naming(NamedTuple):
    """A name, and the path whose folders can tell it from an equal one."""

    name: str
    path: str = ""


def word_for(text: str) -> str:
    """As a default name. A league calls ann's second version `ann@2`, so that gives `ann_2`."""
    return re.sub(r"@(?=[0-9]{1,4}$)", "_", _one_word(text))


def _one_word(text: str) -> str:
    return "_".join(printable(text).split())[:MAX_NAME] or "bot"


def stem_of(path: str) -> str:
    """Stored names depend on this, through earlier.py."""
    return _one_word(os.path.splitext(os.path.basename(path))[0])


def naming_of(bot: "FoundBot") -> Naming:
    """The name that the user gave it, or else the one that its files or its manifest have."""
    if bot.is_named:
        return Naming(bot.name)
    if bot.revision:
        plain = naming_of(bot._replace(revision=None))
        return Naming(_one_word(f"{plain.name}@{bot.revision.label}"), bot.revision.working)
    if bot.entry is None:
        return _naming_by_words(bot.program)
    path = bot.entry.path
    stem = _one_word(os.path.basename(entry_stem(path)))
    name = bot.entry.name or stem
    return Naming(name, path if name == stem else entry_stem(path))


def _naming_by_words(program: Program) -> Naming:
    if program.kind == ProgramKind.BUILTIN:
        return Naming(program.text)
    if project := project_of(program):
        return Naming(_one_word(os.path.basename(project)), project)
    if named := named_code(program):
        scripts = [path for path in named if path.lower().endswith(_SCRIPTS)]
        return Naming(stem_of([*scripts, *named][0]), [*scripts, *named][0])
    words = [word for word in program.argv[1:] if _PLAIN_WORD.fullmatch(slashed(word))]
    if not (words and is_runner(program.argv[0])):
        return Naming(stem_of(program.argv[0]))
    if remote_runner(program):
        paths = [word for word in words if "/" in word] if "ssh" in program.argv[0] else []
        return Naming(stem_of((paths or words)[-1].partition(":")[0]))
    # A module, a class or a folder, as in `python -m mybot` or `node .`
    after = dict(pairwise(program.argv))
    words = [word for word in words if word not in map(after.get, ("-cp", "-classpath"))] or words
    path = os.path.normpath(os.path.join(program.directory, words[0]))
    return Naming(_one_word(os.path.basename(path)), path)


def told_apart(bots: Sequence["FoundBot"], namings: Sequence[Naming]) -> list[str]:
    """Different bots of one name get the nearest folder that differs, or else their suffix."""
    names = []
    for bot, own in zip(bots, namings, strict=True):
        rivals = {each.path for each in namings if each.name == own.name and each.path}
        name = _qualified(own, rivals) if own.path and len(rivals) > 1 else own.name
        names.append(name if bot.is_named else word_for(name))
    return numbered(names)


def _qualified(own: Naming, paths: set[str]) -> str:
    def folders(path: str) -> list[str]:
        parts = os.path.splitdrive(path)[1].split(os.sep)
        stems = _one_word(parts[-1]), stem_of(parts[-1].removesuffix(".gz"))
        is_its_own = own.name in stems or own.name.partition("@")[0] in stems
        parts = parts[:-1] if is_its_own else parts
        return [_one_word(part) for part in parts if part and part not in _PLAIN_FOLDERS]

    mine, others = folders(own.path), [folders(path) for path in paths - {own.path}]
    name = own.name
    if mine in others:
        is_beside = sum(os.path.dirname(each) == os.path.dirname(own.path) for each in paths) > 1
        name = _one_word(os.path.basename(own.path)) if is_beside else name
        mine = mine if is_beside else os.path.dirname(own.path).split(os.sep)
    others = [other for other in others if other != mine]
    for depth in range(1, len(mine) + 1):
        if others and all(other[-depth:] != mine[-depth:] for other in others):
            return "/".join([*map(_one_word, mine[-depth:]), name])[-MAX_NAME:]
    return name


def numbered(given: Sequence[str]) -> list[str]:
    """The second `bot` becomes `bot-2`."""
    names: list[str] = []
    for name in given:
        candidates = (f"{name}-{count}" for count in range(2, 2 * len(given) + 2))
        unused = (each for each in candidates if each not in names and each not in given)
        names.append(next(unused) if name in names else name)
    return names
