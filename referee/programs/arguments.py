"""What the words of a command are: tools that only run a bot, and the bot's own code."""

import os
import re
import shlex
from collections.abc import Sequence

from mexican_train.engine.errors import InputError
from mexican_train.referee.programs.interpreters import INTERPRETERS, which
from mexican_train.referee.programs.program import Program, ProgramKind
from mexican_train.referee.programs.sources import is_code

# Programs that are no bot themselves, and run one that their arguments name.
PYTHON = re.compile(r"(python|pypy)[\d.]*t?|py")
_INTERPRETER = re.compile(
    r"(node|nodejs|tsx|ts-node|bun|deno|java|perl|ruby|lua|luajit|php|tclsh|Rscript|julia|mono"
    r"|elixir|[gm]?awk|sh|bash|dash|zsh)[\d.]*"
)
_WRAPPERS = ("env", "nice", "taskset", "timeout", "stdbuf", "time", "valgrind", "strace", "perf")
_REMOTE = ("ssh", "docker", "podman", "kubectl", "apptainer", "singularity", "srun", "nc", "socat")
#: These run the project that they are in.
_BUILD_TOOLS = (
    *("cargo", "go", "make", "npm", "npx", "yarn", "pnpm", "uv", "poetry", "pipenv"),
    *("dotnet", "mvn", "gradle", "cabal", "stack", "zig", "swift"),
)


def is_runner(program: str) -> bool:
    name = os.path.basename(program)
    is_interpreter = PYTHON.fullmatch(name) or _INTERPRETER.fullmatch(name)
    return bool(is_interpreter) or name in (*_WRAPPERS, *_REMOTE, *_BUILD_TOOLS)


def remote_runner(program: Program) -> str | None:
    """The tool, such as ssh, by which a command runs a bot that is out of our sight."""
    return next((word for word in runners_of(program) if word in _REMOTE), None)


def main_path(program: Program) -> str:
    """The file that a program is best known by, or a file's place in its project."""
    named = named_code(program)
    scripts = [path for path in named if os.path.splitext(path)[1].lower() in INTERPRETERS]
    return [*scripts, *named, os.path.join(project_of(program) or program.directory, "-")][0]


def project_of(program: Program) -> str | None:
    """The folder whose code a command such as `cargo run` builds and runs."""
    if not any(word in _BUILD_TOOLS for word in runners_of(program)):
        return None
    for word in program.argv[1:]:
        path = path_of(word.rpartition("=")[2], program)
        if word.endswith(("Cargo.toml", "proj")) and os.path.isfile(path):
            return os.path.dirname(path)
        if os.path.isdir(path) and "go" not in runners_of(program):
            return path
    return None if named_code(program) else program.directory


def named_code(program: Program) -> list[str]:
    """The files of code that a program's own words name."""
    if program.kind == ProgramKind.FILE:
        return [program.source]
    if program.kind == ProgramKind.BUILTIN or remote_runner(program):
        return []
    paths = [] if is_runner(program.argv[0]) else [program.argv[0]]
    is_wrapped = os.path.basename(program.argv[0]) in _WRAPPERS
    wants_script = not paths
    for word in program.argv[1:]:
        path = path_of(word, program)
        if is_runner(word) and (is_wrapped or os.path.isabs(word)):
            is_wrapped = is_wrapped and os.path.basename(word) in _WRAPPERS
        elif os.path.isfile(path) and (is_code(path) or (wants_script and "." not in word[-6:])):
            paths.append(path)
            is_wrapped = wants_script = False
        elif is_wrapped and (found := which(word, program.directory)):
            paths.append(found)
            is_wrapped = wants_script = False
    return paths


def handed_paths(program: Program) -> list[str]:
    """The files and folders that a command's own arguments and variables name."""
    if program.kind != ProgramKind.COMMAND or remote_runner(program):
        return []
    words = [*program.argv[1:], *[word.rpartition("=")[2] for word in program.argv[1:]]]
    words += [value for _, value in program.env]
    paths = [named_path(word, program.directory) for word in words if not is_runner(word)]
    return [path for path in dict.fromkeys(paths) if path]


def named_path(word: str, directory: str) -> str | None:
    """The file that a word names, or the folder, if it has a slash and is not above us."""
    path = os.path.normpath(os.path.join(directory, word))
    is_above = os.path.join(directory, "").startswith(os.path.join(path, ""))
    is_folder = "/" in word and os.path.isdir(path) and not is_above
    return path if is_folder or os.path.isfile(path) else None


def with_option_files(program: Program, folders: Sequence[str]) -> Program:
    """Find the files that a bot's options name. `folders` are where those may have been typed."""
    if program.kind == ProgramKind.BUILTIN or remote_runner(program):
        return program
    # An entry runs in a copy of its folder.
    own = program.home if program.kind == ProgramKind.ENTRY else program.directory
    given = {}
    for name, value in (*program.options, *program.options_if_offered):
        if re.fullmatch(r"[-+.\d]+|true|false", value):
            continue
        word = os.path.expanduser(value) if value.startswith("~/") else value
        found = [path for folder in (own, *folders) if (path := named_path(word, folder))]
        if program.working and named_path(word, own):  # A revision has its own version.
            newer = os.path.realpath(os.path.join(program.working, word))
            found[1:] = [path for path in found[1:] if os.path.realpath(path) != newer]
        if len(set(map(os.path.realpath, found))) > 1:
            ways = " or ".join(shlex.quote(f"{name}={path}") for path in dict.fromkeys(found))
            raise InputError(
                f"{name}={value} could mean two files for {program.name}; write {ways}"
            )
        is_in_copy = program.kind == ProgramKind.ENTRY and not os.path.isabs(word)
        if found and not (is_in_copy and found[0].startswith(os.path.join(own, ""))):
            given[value] = found[0]
    return program._replace(given=tuple(given.items()))


def missing_files(program: Program) -> list[str]:
    """A warning for each option whose value looks like the name of a file, and names none."""
    if not program.home or remote_runner(program):
        return []
    return [
        f"There is no file {value}, so {program.name} gets {name}={value} as it is."
        for name, value in (*program.options, *program.options_if_offered)
        if re.fullmatch(r"[\w./~-]+\.[a-z]\w{1,11}", value) and value not in dict(program.given)
        if not os.path.exists(os.path.join(program.home, value))
    ]


def runners_of(program: Program) -> list[str]:
    """The names of the runners with which a command begins."""
    names = [os.path.basename(word) for word in program.argv]
    if program.kind != ProgramKind.COMMAND or not is_runner(names[0]):
        return []
    return [name for name in names if is_runner(name)] if names[0] in _WRAPPERS else names[:1]


def path_of(word: str, program: Program) -> str:
    return os.path.normpath(os.path.join(program.directory, word))
