"""Gives a program its Python, the files that are watched, and its fingerprint."""

import glob
import os
import re
import shlex
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import dropwhile, islice, pairwise
from typing import NamedTuple

from mexican_train.referee.programs.command import (
    PYTHON,
    handed_paths,
    main_path,
    named_code,
    path_of,
    project_of,
    remote_runner,
    runners_of,
)
from mexican_train.referee.programs.interpreters import (
    own_venv,
    project_folders,
    with_python,
    with_tsx,
)
from mexican_train.referee.programs.outputs import is_export, is_ignored, is_output
from mexican_train.referee.programs.program import (
    Hashes,
    Program,
    ProgramKind,
    fingerprint_of,
    hash_file,
    mark_of,
)
from mexican_train.referee.programs.sources import SYSTEM, Sources, code_in, is_code
from mexican_train.referee.system.shell import (
    as_listed,
    changed_ns,
    is_readable,
    is_within,
    program_name,
    relative,
    slashed,
)
from mexican_train.referee.system.streams import was_redirected_to

MAX_NEARBY = 200


class Listing(NamedTuple):
    """What is kept of a bot's files, to know it again. The hashes are by name."""

    #: Those of its fingerprint.
    files: Mapping[str, str]
    nearby: Mapping[str, str] = {}
    writes: Sequence[str] = ()

    @classmethod
    def of(cls, program: Program) -> "Listing":
        paths, nearby = paths_of(program), dict(program.nearby)
        hashes = dict((*program.watched, *program.data))
        return cls(
            {name: hashes[path] for name, path in paths.items() if path in hashes},
            {name: nearby[path] for name, path in paths.items() if path not in hashes},
            program.writes,
        )


def settle(program: Program, caller: str, venv: str | None = None) -> Program:
    """A script's own `venv` is looked for as far up as the folder `caller`, unless it is given."""
    if program.kind == ProgramKind.BUILTIN:
        return program
    named = named_code(program)
    sources = _sources(program, named)
    _drop_stale_bytecode(sorted(sources.code))
    home = os.path.dirname(os.path.realpath(main_path(program)))
    program = program._replace(home=home, watched=_hashed(sources.code))
    if venv is None:  # All that an entry has is in its own hash.
        program = with_data(program, sources)
    paths = dict((*program.watched, *program.data))
    words = [f"{name}={value}" for name, value in program.env]
    for word in program.argv:
        is_path = path_of(word, program) in paths or word == program.argv[0]
        if is_path:
            is_own = path_of(word, program) in paths
            word = (
                os.path.basename(as_listed(path_of(word, program)))
                if is_own
                else program_name(word)
            )
        words.append("python" if PYTHON.fullmatch(word) else word)
    files, description = Listing.of(program).files, shlex.join(words)
    program = program._replace(
        description=description, fingerprint=fingerprint_of(files, description)
    )
    # A command that names its Python has chosen it, except that an entry cannot know ours.
    is_named = bool(PYTHON.fullmatch(_first_word(program)))
    if bool(venv) if is_named else program.argv[0] == sys.executable:
        if venv is None:
            scripts = [os.path.join(program.working, "-")] if program.working else named
            venv = own_venv(project_folders(scripts[0], caller)) if scripts else ""
        # The version in `py -3.12` is for the launcher.
        rest = dropwhile(re.compile(r"-3[\d.-]*|-V:.*").fullmatch, program.argv[1:])
        ours = program._replace(argv=(sys.executable, *rest))
        return with_python(ours, venv, "mexican_train" in sources.modules)
    return with_tsx(program, named[0]) if named else program


def _drop_stale_bytecode(paths: Sequence[str]) -> None:
    """Python goes by size and whole seconds, so after a quick edit it may run the old code."""
    for path in paths:
        folder, name = os.path.split(path)
        if name.endswith(".py") and os.path.isdir(cache := os.path.join(folder, "__pycache__")):
            for compiled in glob.glob(glob.escape(os.path.join(cache, name[:-2])) + "*.pyc"):
                with suppress(OSError):
                    changed = changed_ns(path, status := os.stat(path))
                    if os.stat(compiled).st_mtime_ns <= max(changed, status.st_mtime_ns):
                        os.unlink(compiled)


def with_data(program: Program, sources: Sources | None = None) -> Program:
    """The program with the files other than its code that it may read, as they are now."""
    given = [path for _, path in program.given]
    named = {*given, *(path for folder in given for path in code_in(folder, ("",)))}
    named.update(dict(program.data))
    nearby: Iterable[str] = ()
    code = dict(program.watched)
    if program.kind != ProgramKind.ENTRY and remote_runner(program) is None:
        sources = sources or _sources(program, named_code(program))
        handed = [path for path in handed_paths(program) if not path.startswith(SYSTEM)]
        # A compiled program names its own source, and that is not what runs.
        named.update(handed, [p for p in sources.spelled if os.path.isfile(p) and not is_code(p)])
        around = _around(program, {*sources.spelled, *handed}, sources.endings) if code else ()
        nearby = [path for path in dict.fromkeys(around) if path not in code]
        named |= {
            path
            for path in nearby
            if path.endswith(tuple(sources.endings)) and not is_code(path)
            if not is_shared(os.path.dirname(path)) and ":" not in mark_of(path)
        }
    data = _hashed(filter(_may_count, named - code.keys()))
    marks = tuple((path, mark_of(path)) for path in nearby if path not in named)
    return program._replace(data=data, nearby=marks)


def is_shared(folder: str) -> bool:
    """Whether all sorts of things are kept there, as in the home folder or /tmp."""
    with suppress(OSError):
        is_home = os.path.realpath(folder) == os.path.realpath(os.path.expanduser("~"))
        is_root = folder == os.path.dirname(folder) != ""
        return is_home or is_root or bool(os.stat(folder).st_mode & stat.S_ISVTX)
    return False


def _around(program: Program, spelled: set[str], endings: set[str]) -> Iterator[str]:
    """The files in the folders that a program lies in, runs in or names, nearest first."""
    own = [program.home, os.path.realpath(program.directory)]
    folders = {path if os.path.isdir(path) else os.path.dirname(path) for path in spelled}
    named = [
        path
        for path in sorted(map(os.path.realpath, filter(os.path.isdir, folders)))
        if not any(is_within(each, path) for each in own)
        if not is_shared(path) and "site-packages" not in path
    ]
    for folder in dict.fromkeys([*own, *named]):
        paths: Iterable[str] = (
            () if (folder + os.sep).startswith(SYSTEM) else code_in(folder, ("",))
        )
        if is_shared(folder):
            pattern = os.path.join(glob.escape(folder), "*")
            paths = sorted(path for ending in endings for path in glob.glob(pattern + ending))
        paths = (
            path
            for path in filter(_may_count, paths)
            if (path.endswith((*endings,)) if is_export(path) else not was_redirected_to(path))
        )
        yield from islice(paths, MAX_NEARBY)


def _may_count(path: str) -> bool:
    is_file = os.path.isfile(path) and is_readable(path)
    return is_file and not is_ignored(os.path.basename(path)) and not is_output(path)


def _hashed(paths: Iterable[str]) -> Hashes:
    return tuple((path, hash_file(path)) for path in sorted(paths))


def paths_of(program: Program) -> dict[str, str]:
    """The full path of each of a program's files, by its path from its main file's folder."""
    paths: dict[str, str] = {}
    code = () if program.kind == ProgramKind.ENTRY else program.watched
    for path, _ in sorted((*code, *program.data)):
        real = os.path.realpath(path)
        name, short = relative(real, program.home), os.path.basename(real)
        if program.kind == ProgramKind.ENTRY:
            name, short = slashed(real), f"../{short}"
        # A file that lies far off keeps its name when the bot's folder moves.
        is_far = name.startswith("../../") or os.path.isabs(name)
        paths[short if is_far and short not in paths else name] = path
    for path, _ in program.nearby:
        paths.setdefault(relative(path, program.home), path)
    return paths


def _sources(program: Program, named: Sequence[str]) -> Sources:
    env = {**os.environ, **dict(program.env)}
    python_path = filter(None, env.get("PYTHONPATH", "").split(os.pathsep))
    sources = Sources(program.directory, list(python_path))
    sources.add(named)
    if program.kind == ProgramKind.FILE or remote_runner(program):
        return sources
    runners = runners_of(program)
    if project := project_of(program):
        sources.code.update(code_in(project, _sources_of(runners)))
    for flag, word in pairwise(program.argv):
        if runners and not named and flag in ("-c", "-e", "-m"):
            sources.add_line(f"import {word}" if flag == "-m" else word)
    if "java" in runners:
        for path in _class_path(program.argv, env):
            path = path_of(path.removesuffix("*"), program)
            sources.code.update(code_in(path, (".class", ".jar")), filter(os.path.isfile, [path]))
    elif runners and not sources.code:  # As in `node .`
        for path in (path_of(word, program) for word in program.argv[1:] if word):
            sources.code.update(code_in(path))
    return sources


def _sources_of(runners: Sequence[str]) -> tuple[str, ...]:
    """The suffixes of a build tool's sources. What it writes itself must not be among them."""
    if "cargo" in runners:
        return (".rs",)
    if {"npm", "npx", "yarn", "pnpm"}.intersection(runners):
        return (".js", ".mjs", ".cjs", ".ts", ".mts")
    compiled = (".c", ".h", ".cc", ".cpp", ".hpp", ".rs", ".cs", ".java", ".kt", ".hs", ".zig")
    return (".go",) if "go" in runners else (*compiled, ".go", ".swift", ".py")


def _class_path(argv: Sequence[str], env: dict[str, str]) -> list[str]:
    for flag, word in pairwise(argv):
        if flag in ("-cp", "-classpath", "--class-path"):
            return word.split(os.pathsep)
    has_file = any(word.endswith((".jar", ".java")) for word in argv)
    return [] if has_file else env.get("CLASSPATH", ".").split(os.pathsep)


def _first_word(program: Program) -> str:
    words = [] if program.kind == ProgramKind.FILE else program.text.split()
    words = [word for word in words if "=" not in word]
    return program_name(words[0]) if words else ""
