"""Reads the words of a BOT: an entry, a file, a built-in, a program on PATH or a command."""

import os
import re
import sys
from collections.abc import Sequence
from itertools import pairwise

from mexican_train.bots.catalogue import SUMMARIES
from mexican_train.engine.errors import InputError
from mexican_train.referee.programs.interpreters import INTERPRETERS, file_command, which
from mexican_train.referee.programs.program import Program, ProgramKind, fingerprint_of
from mexican_train.referee.programs.sources import is_code
from mexican_train.referee.system.shell import (
    OWN_INTERPRETERS,
    SHELL,
    as_listed,
    completed,
    has_folder,
    is_within,
    program_name,
    quoted,
    slashed,
    split,
)

MANIFEST = "entry.toml"
ARCHIVE = re.compile(r"(?i)\.(zip|tgz|tar(\.(gz|bz2|xz))?)$")


def is_entry(path: str) -> bool:
    return os.path.isdir(path) or is_archive(path) or is_foreign_archive(path)


def is_archive(path: str) -> bool:
    return ARCHIVE.search(path) is not None and os.path.isfile(path)


def is_foreign_archive(path: str) -> bool:
    return path.lower().endswith((".rar", ".7z")) and os.path.isfile(path)


def entry_stem(path: str) -> str:
    return ARCHIVE.sub("", path) if is_archive(path) else path


# Programs that are no bot themselves, and run one that their arguments name.
PYTHON = re.compile(r"(python|pypy)[\d.]*t?|py")
_INTERPRETER = re.compile(
    r"(node|nodejs|tsx|ts-node|bun|deno|java|perl|ruby|lua|luajit|php|tclsh|[Rr]script|julia|mono"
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
    name = program_name(program)
    is_interpreter = PYTHON.fullmatch(name) or _INTERPRETER.fullmatch(name)
    return bool(is_interpreter) or name in (*OWN_INTERPRETERS, *_WRAPPERS, *_REMOTE, *_BUILD_TOOLS)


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
    is_wrapped = program_name(program.argv[0]) in _WRAPPERS
    wants_script = not paths
    for word in program.argv[1:]:
        path = path_of(word, program)
        if is_runner(word) and (is_wrapped or os.path.isabs(word)):
            is_wrapped = is_wrapped and program_name(word) in _WRAPPERS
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
    is_folder = has_folder(word) and os.path.isdir(path) and not is_within(directory, path)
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
        word = os.path.expanduser(value) if slashed(value).startswith("~/") else value
        found = [path for folder in (own, *folders) if (path := named_path(word, folder))]
        if program.working and named_path(word, own):  # A revision has its own version.
            newer = os.path.realpath(os.path.join(program.working, word))
            found[1:] = [path for path in found[1:] if os.path.realpath(path) != newer]
        if len(set(map(os.path.realpath, found))) > 1:
            ways = " or ".join(quoted(f"{name}={path}") for path in dict.fromkeys(found))
            raise InputError(
                f"{name}={value} could mean two files for {program.name}; write {ways}"
            )
        is_in_copy = program.kind == ProgramKind.ENTRY and not os.path.isabs(word)
        if found and not (is_in_copy and is_within(found[0], own)):
            given[value] = found[0]
    return program._replace(given=tuple(given.items()))


def missing_files(program: Program) -> list[str]:
    """A warning for each option whose value looks like the name of a file, and names none."""
    if not program.home or remote_runner(program):
        return []
    return [
        f"There is no file {value}, so {program.name} gets {name}={value} as it is."
        for name, value in (*program.options, *program.options_if_offered)
        if re.fullmatch(r"[\w./~-]+\.[a-z]\w{1,11}", slashed(os.path.splitdrive(value)[1]))
        if value not in dict(program.given)
        and not os.path.exists(os.path.join(program.home, value))
    ]


def runners_of(program: Program) -> list[str]:
    """The names of the runners with which a command begins."""
    names = [program_name(word) for word in program.argv]
    if program.kind != ProgramKind.COMMAND or not is_runner(names[0]):
        return []
    return [name for name in names if is_runner(name)] if names[0] in _WRAPPERS else names[:1]


def path_of(word: str, program: Program) -> str:
    return os.path.normpath(os.path.join(program.directory, word))


_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.ASCII | re.DOTALL)

_OPERATOR = re.compile(r"\|\|?|&&?|;|<|\d?>>?.*", re.DOTALL)

_IN_A_FOLDER = re.compile(r"[^:=]+/[^\W\d][^/]*")


class NoSuchBot(InputError):
    """The first word of a BOT names nothing."""


def builtin(name: str, directory: str) -> Program:
    # -P keeps a random.py in the caller's directory from hiding the standard one.
    argv = (sys.executable, "-P", "-m", "mexican_train.bots", name)
    description = f"built-in {name}"
    program = Program(name, name, ProgramKind.BUILTIN, argv, directory, description=description)
    return program._replace(fingerprint=fingerprint_of({}, description))


def locate(text: str, directory: str, *, in_entry: bool = False) -> Program:
    """A file, a built-in, a program on PATH or a command, tried in that order. It has no name
    or fingerprint yet. In an entry, a file of its own comes before any program on PATH."""
    path = os.path.abspath(os.path.join(directory, os.path.expanduser(text)))
    if not (text.lower() in SUMMARIES or is_runner(text)):
        path = _program_at(path, text, directory, in_entry)
    if os.path.isfile(path):
        argv = file_command(path := as_listed(path), text)
        return Program("", text, ProgramKind.FILE, argv, os.path.dirname(path), source=path)
    if (name := text.lower().removeprefix("builtin:")) in SUMMARIES:
        return builtin(name, directory)
    words = [text] if which(text, directory) else _split(text)
    env = {}
    if words[1:] and words[0] == "env" and not which("env", directory):  # As on Windows.
        del words[0]
    while words[1:] and (assigned := _ASSIGNMENT.fullmatch(words[0])):
        if os.path.isfile(os.path.join(directory, words[0])):
            break
        env[assigned[1]] = assigned[2]
        del words[0]
    if not words:
        raise InputError(f"a BOT cannot be empty; the built-ins are {', '.join(SUMMARIES)}")
    if not in_entry:
        _refuse_split_path(words, text, directory)
    argv = (*_start(words[0], directory, env.get("PATH"), in_entry), *words[1:])
    program = Program("", text, ProgramKind.COMMAND, argv, directory, env=tuple(env.items()))
    _refuse_slips(program)
    return program


def _program_at(path: str, word: str, directory: str, in_entry: bool) -> str:
    """On Windows `bot` may mean bot.exe here, but never in place of a program on PATH."""
    if (whole := completed(path)) == path or has_folder(word) or in_entry:
        return whole
    return path if which(word, directory) else whole


def _split(text: str) -> list[str]:
    try:
        return split(text)
    except ValueError as error:
        raise InputError(f"cannot read the command {text!r}: {str(error).lower()}") from None


def _start(word: str, directory: str, search_path: str | None, in_entry: bool) -> tuple[str, ...]:
    path = os.path.abspath(os.path.join(directory, os.path.expanduser(word)))
    path = _program_at(path, word, directory, in_entry and not is_runner(word))
    found = None if has_folder(word) else which(word, directory, search_path)
    if not os.path.isfile(path) or (found and not in_entry and not is_code(path)):
        if found is None and in_entry and PYTHON.fullmatch(program_name(word)):
            return (sys.executable,)
        if found is None:
            raise _not_found(word, directory)
        return (found,)
    if found and not in_entry and not os.path.samefile(found, path):
        raise InputError(f"{word} could be the file here or {found}; write ./{word} or {found}")
    return file_command(as_listed(path), word)


def _refuse_split_path(words: list[str], text: str, directory: str) -> None:
    """A mistyped path with a space must not pass for a shorter path and an argument."""
    for at, (first, second) in enumerate(pairwise(words)):
        path, rest = (os.path.join(directory, os.path.expanduser(each)) for each in (first, second))
        if f"{first} {second}" not in text or second.startswith(("-", "~", "/", os.sep)):
            continue
        folder = os.path.dirname(path)
        if os.path.exists(rest) or not (os.path.isdir(folder) and os.access(folder, os.R_OK)):
            continue
        stem = os.path.basename(path) + " "
        begun = stem + slashed(second).split("/")[0]
        spaced = sorted(name for name in os.listdir(folder) if name.startswith(stem))
        near = [name for name in spaced if f"{name} ".startswith(f"{begun} ")]
        is_bot = at == 0 and os.path.isfile(path) and not is_runner(first)
        if is_bot and spaced and not near:
            import difflib

            near = difflib.get_close_matches(begun, spaced, n=1, cutoff=0.8)
        is_path = _IN_A_FOLDER.fullmatch(slashed(second)) and not os.path.isdir(
            os.path.dirname(rest)
        )
        if near or (is_bot and (is_path or is_code(rest) or ARCHIVE.search(second))):
            there = os.path.join(os.path.dirname(first), near[0]) if near else ""
            starts = (os.path.join(directory, " ".join(words[:n])) for n in range(1, len(words)))
            is_inside = there and slashed(text).startswith(slashed(there) + "/")
            if is_inside and not any(map(os.path.isfile, starts)):
                raise _not_found(text, directory)
            guess = f" There is {_shown(there)}." if near else ""
            raise NoSuchBot(
                f"no bot {_shown(text)}: it looks like a path with a space, but is no file or "
                f"folder.{guess}\nIn a command, put quotes around such a path, or around {second} "
                "if that is an argument."
            )


def _refuse_slips(program: Program) -> None:
    first = program.argv[0]
    if len(program.argv) == 1 and is_runner(first) and (name := program_name(first)) != "make":
        raise InputError(f'{name} is no bot by itself; put a whole command in quotes: "{name} ..."')
    if remote_runner(program) is None:
        for word in program.argv[1:]:
            if _OPERATOR.fullmatch(word) and word in re.sub(
                r"'[^']*'|\"[^\"]*\"|\\.", "", program.text
            ):
                raise InputError(
                    f"a BOT is run without a shell, so `{word}` would only be an argument; "
                    f"write: {SHELL} {quoted(program.text)}"
                )


def _shown(path: str) -> str:
    return repr(path).replace("\\\\", "\\")


def _not_found(word: str, directory: str) -> InputError:
    import difflib

    if word.lower() in SUMMARIES:
        return NoSuchBot(f"{word} is a built-in, and takes no arguments; set them with --option")
    path = os.path.join(directory, word)
    if word and os.path.isdir(path):
        return NoSuchBot(f"{word} is a folder, and takes no arguments; put them in its entry.toml")
    folder, missing = os.path.dirname(word), word
    while folder != missing and not os.path.isdir(os.path.join(directory, folder)):
        folder, missing = os.path.dirname(folder), folder
    try:
        files = [os.path.join(folder, name) for name in os.listdir(os.path.join(directory, folder))]
    except (OSError, ValueError):
        files = []
    near = difflib.get_close_matches(missing[:200], [*SUMMARIES, *files[:5000]], n=3)
    guess = f" Did you mean {' or '.join(near)}?" if near else ""
    return NoSuchBot(
        f"no bot {_shown(word)}: it is not a file, a folder, a built-in or a program on PATH."
        f"{guess}\nThe built-ins are {', '.join(SUMMARIES)}."
    )
