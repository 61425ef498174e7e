"""Default names that tell bots apart."""

import os
import re
import shlex
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from mexican_train.protocol.text import printable
from mexican_train.referee.programs.arguments import (
    is_runner,
    named_code,
    project_of,
    remote_runner,
)
from mexican_train.referee.programs.program import MAX_NAME, Program, ProgramKind

NAMED = re.compile(r"([^\s=/\\'\"]+)=(.+)", re.DOTALL)
# The scripts after which release 0.1 named a command.
_FIRST_SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".java", ".jar", ".pl", ".rb", ".sh")
_PLAIN_FOLDERS = ("target", "release", "debug", "build", "dist", "bin", "src")


class Naming(NamedTuple):
    """A name, and the path whose folders can tell it from an equal one."""

    name: str
    path: str = ""


def word_for(text: str) -> str:
    return "_".join(printable(text).split())[:MAX_NAME] or "bot"


def stem_of(path: str) -> str:
    return word_for(os.path.splitext(os.path.basename(path))[0])


def naming_of(program: Program) -> Naming:
    if program.kind == ProgramKind.BUILTIN:
        return Naming(program.text)
    if project := project_of(program):
        return Naming(word_for(os.path.basename(project)), project)
    if named := named_code(program):
        scripts = [path for path in named if path.lower().endswith(_FIRST_SCRIPTS)]
        return Naming(stem_of([*scripts, *named][0]), [*scripts, *named][0])
    words = [word for word in program.argv[1:] if re.fullmatch(r"[\w./:@][\w./:@-]*", word)]
    if not (words and is_runner(program.argv[0])):
        return Naming(stem_of(program.argv[0]))
    if remote_runner(program):
        paths = [word for word in words if "/" in word] if "ssh" in program.argv[0] else []
        return Naming(stem_of((paths or words)[-1].partition(":")[0]))
    # A module, a class or a folder, as in `python -m mybot` or `node .`
    after = dict(pairwise(program.argv))
    words = [word for word in words if word not in map(after.get, ("-cp", "-classpath"))] or words
    path = os.path.normpath(os.path.join(program.directory, words[0]))
    return Naming(word_for(os.path.basename(path)), path)


def old_name_of(program: Program) -> str:
    """The name that release 0.1 gave."""
    if program.kind != ProgramKind.COMMAND:
        return stem_of(program.source or program.text)
    scripts = [word for word in program.argv[1:] if word.endswith(_FIRST_SCRIPTS)]
    first = program.text if len(program.argv) == 1 else shlex.split(program.text)[0]
    later = [word for word in scripts if word in program.text.removeprefix(first)]
    return stem_of([*later, first][0])


def told_apart(namings: Sequence[Naming]) -> list[str]:
    """Different bots of one name get the nearest folder that differs, or else their suffix."""
    names = []
    for own in namings:
        rivals = {each.path for each in namings if each.name == own.name and each.path}
        names.append(_qualified(own, rivals) if own.path and len(rivals) > 1 else own.name)
    return numbered(names)


def _qualified(own: Naming, paths: set[str]) -> str:
    def folders(path: str) -> list[str]:
        parts = path.split(os.sep)
        stems = word_for(parts[-1]), stem_of(parts[-1].removesuffix(".gz"))
        is_its_own = own.name in stems or own.name.partition("@")[0] in stems
        parts = parts[:-1] if is_its_own else parts
        return [word_for(part) for part in parts if part and part not in _PLAIN_FOLDERS]

    mine, others = folders(own.path), [folders(path) for path in paths - {own.path}]
    name = own.name
    if mine in others:
        is_beside = sum(os.path.dirname(each) == os.path.dirname(own.path) for each in paths) > 1
        name = word_for(os.path.basename(own.path)) if is_beside else name
        mine = mine if is_beside else os.path.dirname(own.path).split(os.sep)
    others = [other for other in others if other != mine]
    for depth in range(1, len(mine) + 1):
        if others and all(other[-depth:] != mine[-depth:] for other in others):
            return "/".join([*map(word_for, mine[-depth:]), name])[-MAX_NAME:]
    return name


def numbered(given: Sequence[str]) -> list[str]:
    """The second `bot` becomes `bot-2`."""
    names: list[str] = []
    for name in given:
        candidates = (f"{name}-{count}" for count in range(2, 2 * len(given) + 2))
        unused = (each for each in candidates if each not in names and each not in given)
        names.append(next(unused) if name in names else name)
    return names
