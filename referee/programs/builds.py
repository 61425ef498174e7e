"""Builds an entry in a copy, which is kept for as long as the entry stays the same."""

import json
import os
import platform
import re
import shutil
import stat
from contextlib import suppress
from hashlib import sha256

from mexican_train.engine.errors import InputError
from mexican_train.protocol.text import printable
from mexican_train.referee.common.files import describe_os_error
from mexican_train.referee.programs.cache import Tree, family_of, kept_copy, list_tree
from mexican_train.referee.programs.command import MANIFEST, is_runner, locate, remote_runner
from mexican_train.referee.programs.entries import Entry
from mexican_train.referee.programs.folders import copy_files, hash_files, make_runnable
from mexican_train.referee.programs.interpreters import instead_of, own_venv
from mexican_train.referee.programs.program import (
    Builder,
    BuildFailed,
    Program,
    ProgramKind,
    in_words,
)
from mexican_train.referee.programs.recipes import infer_from_sources
from mexican_train.referee.programs.settle import settle
from mexican_train.referee.programs.tools import TOOLS, Build, build_with
from mexican_train.referee.system.shell import in_shell, is_executable
from mexican_train.referee.system.shortage import raise_if_shortage, require_disk_space

_NOT_A_PROGRAM = re.compile(
    r".*\.(so|dylib|o|a)(\.\d+)*|target/.*/(build|deps|examples|incremental)/.*"
    r"|(.*/)?(node_modules|CMakeFiles|meson-private|\.m2)/.*"
)
_LAUNCHER = re.compile(r"(?i)(run|start|launch)([_-]?bot)?\.(sh|bat|cmd|ps1)")
#: How a tool says that this machine lacks it, its plugins, or the version that the project wants.
_MACHINE_LACKS = re.compile(
    r"\b(cmake|meson|mvn): (command )?not found|'(cmake|meson|mvn)' is not recognized"
    r"|CMake \S+ or higher is required|Meson version is"
    r"|Plugin \S+ or one of its dependencies could not be resolved|Source option \d is no longer"
    r"|invalid (source|target) release|release version \d+ not supported"
)


def build_entry(entry: Entry, name: str, builder: Builder) -> Program:
    """The entry's program, in a build that is as it was when it was made."""
    family = family_of(entry.path, "builds")
    made_from = [entry.sha256, entry.recipe, builder.is_confined, platform.machine()]
    version = sha256(json.dumps(made_from).encode()).hexdigest()[:16]
    try:
        folder, run = kept_copy(family, version, lambda folder: _make(folder, entry, name, builder))
    except OSError as error:
        raise_if_shortage(error)
        raise InputError(f"cannot build {name} in {family}: {describe_os_error(error)}") from None
    run, _, note = run.partition("\0")
    if entry.recipe.evidence:
        built = f"built with `{entry.recipe.build}` and " * bool(entry.recipe.build)
        usual = f"Going by {entry.recipe.evidence}, {name} is {built}run as `{run}`."
        builder.warn((note or usual) + _launchers_passed_over(entry, run))
    try:
        return _program(entry, run, folder)
    except InputError as error:
        raise BuildFailed(f"{name} cannot be run: {error}") from None


def _launchers_passed_over(entry: Entry, run: str) -> str:
    """They are named, and not followed: an entry on record must keep the command that it had."""
    launchers = sorted(filter(_LAUNCHER.fullmatch, entry.files))
    if not launchers or any(os.path.basename(word) in launchers for word in run.split()):
        return ""
    return (
        f" Arguments and variables are not taken from {in_words(launchers)}. If the bot needs "
        f"them, give `run`, with any `build` and `env`, in an {MANIFEST}."
    )


def _program(entry: Entry, run: str, folder: str) -> Program:
    program = locate(run, folder, in_entry=True)
    if program.kind == ProgramKind.BUILTIN:
        if program.is_person:
            raise InputError("human is no bot")
        return program._replace(directory=folder, env=entry.recipe.env)
    program = program._replace(env=(*entry.recipe.env, *program.env), directory=folder)
    venv = own_venv([entry.working or entry.folder])
    # Through a link, an entry could have the sandbox show it another's environment.
    program = settle(program, folder, "" if os.path.islink(venv) else venv)
    inside = os.path.join(folder, "")
    named = [os.path.abspath(os.path.join(folder, word)) for word in program.argv if word]
    paths = [*filter(os.path.isfile, named), *dict(program.watched)]
    is_opaque = is_runner(program.argv[0]) and not program.watched
    if not any(path.startswith(inside) for path in paths) and not is_opaque:
        outside = program.watched[0][0] if program.watched else program.argv[0]
        if remote_runner(program) is None:
            raise InputError(f"`{run}` would start {outside}, which is not one of its files")
    # Otherwise an entry could stop a contest, by naming a file that is sure to change.
    watched = tuple(each for each in program.watched if each[0].startswith(inside))
    return program._replace(watched=watched)


def _make(folder: str, entry: Entry, name: str, builder: Builder) -> str:
    """Copy and build an entry. Returns the command that runs it, with any note after a NUL."""
    copy_files(entry.folder, folder, entry.files)
    if hash_files(folder, entry.files) != entry.files:
        raise InputError(f"{name} was edited while it was being read; try again")
    make_runnable(folder, entry.files)
    before, recipe = list_tree(folder), entry.recipe

    def run(command: str) -> None:
        problem, output = builder.run(in_shell(command), folder, recipe.env)
        if problem is not None:
            require_disk_space(folder)
            output = "\n".join([*output.splitlines(), *map(printable, build.logged_errors())])
            lines = [f"  $ {line}" for line in command.splitlines()]
            lines += [f"  | {line}" for line in output.splitlines()]
            lines += _advice(problem, output, entry, builder)
            raise BuildFailed("\n".join([f"{name} did not build: it {problem}.", *lines]))

    build = Build(name, folder, entry.files, builder.is_confined, run)
    if recipe.build:
        builder.warn(f"Building {name} in {folder}.")
        if recipe.build in TOOLS and not recipe.run:
            recipe = recipe._replace(run=_by_tool(recipe.build, build))
        else:
            run(recipe.build)
    try:
        after = list_tree(folder)
    except OSError as error:
        raise_if_shortage(error)
        cause = describe_os_error(error)
        raise BuildFailed(f"the build of {name} cannot be read: {cause}") from None
    return recipe.run or _made_program(build, recipe.build, before, after)


def _by_tool(tool: str, build: Build) -> str:
    """What the machine lacks is not the author's fault, so the compiler alone is tried then."""
    try:
        return build_with(tool, build)
    except InputError as error:
        raise BuildFailed(f"{build.name} did not build: {error}") from None
    except BuildFailed as error:
        if lack := _MACHINE_LACKS.search(str(error)):
            with suppress(InputError, BuildFailed):
                plain = infer_from_sources(build.folder, build.files, build.name)
                build.run(plain.build)
                return (
                    f"{plain.run}\0This machine's {tool} cannot build {build.name} ({lack[0]}), so "
                    f"it is built with `{plain.build}` and run as `{plain.run}`."
                )
        raise


def _made_program(build: Build, command: str, before: Tree, after: Tree) -> str:
    files = sorted(each for each in after if not stat.S_ISDIR(after[each][0]))
    # A change of mode alone makes no program.
    made = [each for each in files if before.get(each, [])[1:] != after[each][1:]]
    made = [each for each in made if not _NOT_A_PROGRAM.fullmatch(each)]
    programs = [
        each
        for each in made
        if is_executable(os.path.join(build.folder, each)) or each.endswith(".jar")
    ]
    for sources in () if programs else (made, files):
        with suppress(InputError):
            if not (recipe := infer_from_sources(build.folder, sources, build.name)).build:
                return recipe.run
    return build.choose(programs, command)


def _advice(problem: str, output: str, entry: Entry, builder: Builder) -> list[str]:
    if entry.recipe.build.startswith("javac") and entry.recipe.evidence:
        projects = [name for name in entry.files if ".gradle" in os.path.basename(name)]
        return [f"{name} is {instead_of('.gradle')}" for name in projects[:1]]
    if not builder.is_confined:
        is_missing = (
            problem.endswith(("status 127", "status 9009")) or "not recognized as" in output
        )
        return ["Install the tool that was not found."] if is_missing else []
    if missing := re.search(r"([\w+.-]+): (?:command )?not found", output):
        if found := shutil.which(missing[1]):
            home = os.path.dirname(os.path.dirname(os.path.realpath(found)))
            return [f"The sandbox hides {found}; add --sandbox-read {home}"]
        return [f"Install {missing[1]}."]
    if entry.recipe.build == "mvn" and "resol" in output:
        return [
            "A sandboxed build has no network. Run `mvn -Dmaven.repo.local=.m2/repository compile` "
            "and hand in .m2 too, or hand in only a jar that `java -jar` runs. See docs/bots.md."
        ]
    if re.search(r"(?i)resolve|network|download|dial tcp|EAI_AGAIN|name resolution", output):
        return [
            "A sandboxed build has no network, so an entry must bring its dependencies: run "
            "`cargo vendor`, `go mod vendor` or `npm install` in it first, or copy their sources "
            "into it. See docs/bots.md."
        ]
    return []
