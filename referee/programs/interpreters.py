"""Chooses what runs a file: the file itself, an interpreter, or a virtual environment's Python."""

import glob
import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.files import describe_os_error
from mexican_train.referee.programs.program import Program
from mexican_train.referee.programs.sources import starts_a_program
from mexican_train.referee.system.shell import (
    NOT_EXECUTABLE,
    VENV_PYTHONS,
    find_program,
    has_folder,
    is_executable,
    is_within,
    local_interpreter,
    own_command,
    program_name,
    venv_packages,
)
from mexican_train.referee.system.shortage import raise_if_shortage

#: A program's first word is the referee's own Python until `with_python` has chosen one.
INTERPRETERS = {
    ".py": [sys.executable],
    ".js": ["node"],
    ".mjs": ["node"],
    ".cjs": ["node"],
    ".ts": ["tsx"],
    ".mts": ["tsx"],
    ".java": ["java"],
    ".jar": ["java", "-jar"],
    ".lua": ["lua"],
    ".php": ["php"],
    ".pl": ["perl"],
    ".rb": ["ruby"],
    ".sh": ["sh"],
    ".tcl": ["tclsh"],
}
NEEDS_BUILDING = (".c", ".cc", ".cpp", ".rs", ".go")
_A_JAR = "hand in only a jar that `java -jar` runs, with its dependencies inside"
#: By suffix, what a file is that we neither build nor run, and what to hand in instead.
_UNSUPPORTED = {
    (".ipynb",): "a notebook; hand in the script that `jupyter nbconvert --to script` makes of it",
    (".gradle", ".kts"): f"for Gradle, which the referee does not run; {_A_JAR}",
    (".kt", ".scala", ".class"): f"for a JVM project that the referee cannot build; {_A_JAR}",
    (
        ".csproj",
        ".fsproj",
        ".sln",
        ".cs",
    ): "for .NET; hand in only the program that `dotnet publish "
    "-r linux-x64 --self-contained -p:PublishSingleFile=true` makes",
    (".exe",): "a program for Windows; hand in its source, or a program for Linux",
}
_NODE_WITH_TYPES = (22, 6)
_VENV_NAMES = (".venv", "venv", "env", ".env")


def which(program: str, directory: str, search_path: str | None = None) -> str | None:
    if "\0" in program:
        return None
    path = os.path.join(directory, program) if has_folder(program) else program
    found = find_program(path, search_path)
    return found and os.path.abspath(found)


def instead_of(name: str) -> str:
    return next((words for ends, words in _UNSUPPORTED.items() if name.lower().endswith(ends)), "")


def file_command(path: str, text: str) -> tuple[str, ...]:
    """The words that run the file at `path`, which the user calls `text`."""
    if words := own_command(path):
        return words
    suffix = os.path.splitext(path)[1].lower()
    try:
        with open(path, "rb") as file:
            first_line = file.readline(512).removeprefix(b"\xef\xbb\xbf")
    except OSError as error:
        raise_if_shortage(error)
        if is_executable(path):
            return (path,)
        raise InputError(f"cannot read {text}: {describe_os_error(error)}") from None
    interpreter = INTERPRETERS.get(suffix)
    if interpreter and first_line.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise InputError(f"{text} is in UTF-16, so it cannot run; save it as UTF-8")
    if first_line.startswith(b"#!") and (
        named := first_line[2:].decode(errors="surrogateescape").split()
    ):
        if os.path.basename(named[0]) == "env" and named[1:] and "=" not in named[1]:
            named = [word for word in named[1:] if word != "-S"] or named
        named[0] = local_interpreter(named[0])
        interpreter = [sys.executable, *named[1:]] if named[0] in ("python", "python3") else named
    elif suffix in (".ts", ".mts"):
        interpreter = _typescript_runner(path, text)
    # Python, Node and Perl read CRLF as LF. A shell does not.
    is_script = first_line.startswith(b"#!") and suffix not in INTERPRETERS
    if first_line.endswith(b"\r\n") and (suffix == ".sh" or is_script):
        raise InputError(
            f"the first line of {text} ends in CRLF (Windows line endings), so it cannot run; "
            "save it with LF, or run dos2unix on it"
        )
    if interpreter is not None:
        found = which(interpreter[0], os.path.dirname(path))
        if found is None:
            raise InputError(
                f"{text} needs the interpreter {interpreter[0]}, which was not found; "
                "install it, or give a command in quotes"
            )
        return (found, *interpreter[1:], path)
    if suffix in NEEDS_BUILDING:
        raise InputError(
            f"{text} is source code; build it and give the program, or give its folder"
        )
    if (remedy := instead_of(path)) and not starts_a_program(first_line):
        raise InputError(f"{text} is {remedy}")
    if not is_executable(path):
        raise InputError(f"{text} {NOT_EXECUTABLE}")
    return (path,)


def _typescript_runner(path: str, text: str) -> list[str]:
    import subprocess

    if node := find_program("node"):
        version = subprocess.run([node, "--version"], capture_output=True, text=True).stdout
        if tuple(map(int, re.findall(r"\d+", version)[:2])) >= _NODE_WITH_TYPES:
            return ["node", "--experimental-strip-types", "--no-warnings"]
    for runner in (["tsx"], ["bun", "run"], ["deno", "run", "--allow-read"]):
        if find_program(runner[0]):
            return runner
    if tsx_folder(path):
        return ["node", "--no-warnings"]
    raise InputError(
        f"{text} is TypeScript, which needs Node 22.6 or later, tsx, bun or deno; "
        "install one, as with `npm install --global tsx`"
    )


def tsx_folder(script: str = "/") -> str:
    """The package of the tsx on PATH, or else of that in a script's project, or nothing."""
    tsx = find_program("tsx") or "/"
    # npm makes a link to it, or on Windows a batch file beside its packages.
    places = [os.path.realpath(tsx).removesuffix("/dist/cli.mjs")]
    places += [f"{os.path.dirname(tsx)}/node_modules/tsx"] * tsx.endswith(".cmd")
    places += [f"{folder}/node_modules/tsx" for folder in Path(script).parents]
    return next((each for each in places if os.path.isfile(f"{each}/dist/loader.mjs")), "")


def with_tsx(program: Program, script: str) -> Program:
    """Node alone refuses enums, and imports that have no suffix, so it loads any tsx."""
    is_ours = program_name(program.argv[0]) == "node" and "--no-warnings" in program.argv
    if not (is_ours and script.endswith((".ts", ".mts")) and (tsx := tsx_folder(script))):
        return program
    env = dict(program.env)
    env["NODE_OPTIONS"] = f"--import={tsx_loader(tsx)} {env.get('NODE_OPTIONS', '')}"
    return program._replace(env=tuple(env.items()))


def tsx_loader(folder: str) -> str:
    return Path(folder, "dist/loader.mjs").as_uri()


def own_venv(folders: Iterable[str]) -> str:
    """The first virtual environment in any of these folders that has a Python, or nothing."""
    paths = (os.path.join(folder, name) for folder in folders for name in _VENV_NAMES)
    return next((path for path in paths if is_venv(path) and _python_of(path)), "")


def is_venv(path: str) -> bool:
    return os.path.isfile(os.path.join(path, "pyvenv.cfg"))


def project_folders(script: str, caller: str) -> Iterator[str]:
    """A script's folder, and those above it that belong to the same project."""
    folder = os.path.dirname(script)
    while True:
        yield folder
        is_inner = os.path.basename(folder) == "src" or os.path.exists(f"{folder}/__init__.py")
        above = os.path.dirname(folder)
        if above == folder or not (is_inner or is_within(above, caller)):
            return
        folder = above


def with_python(program: Program, venv: str, imports_library: bool) -> Program:
    """Move a program from our Python to that of its own `venv`, or else of the active one."""
    is_conda = os.environ.get("CONDA_DEFAULT_ENV", "base") != "base"
    venv = venv or os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX", "") * is_conda
    if not venv or not _python_of(venv) or os.path.samefile(venv, sys.prefix):
        return program
    venv = os.path.abspath(venv)
    packages, is_suited = venv_packages(venv)
    if not imports_library or any(glob.glob("mt_referee-*", root_dir=each) for each in packages):
        return program._replace(argv=(_python_of(venv), *program.argv[1:]), venv=venv)
    # Only our Python has the library. It can borrow packages that are for the same version.
    if not is_suited:
        return program
    env = dict(program.env)
    path = filter(None, [env.get("PYTHONPATH", os.environ.get("PYTHONPATH")), packages[0]])
    env["PYTHONPATH"] = os.pathsep.join(path)
    return program._replace(env=tuple(env.items()), venv=venv)


def _python_of(venv: str) -> str:
    return next(filter(is_executable, [os.path.join(venv, each) for each in VENV_PYTHONS]), "")
