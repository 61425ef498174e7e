"""Reads the words of a BOT: an entry, a file, a built-in, a program on PATH or a command."""

import os
import re
import shlex
import sys
from itertools import pairwise

from mexican_train.bots.catalogue import SUMMARIES
from mexican_train.engine.errors import InputError
from mexican_train.referee.programs.arguments import PYTHON, is_runner, remote_runner
from mexican_train.referee.programs.entry_paths import ARCHIVE
from mexican_train.referee.programs.fingerprint import fingerprint_of
from mexican_train.referee.programs.interpreters import file_command, which
from mexican_train.referee.programs.program import Program, ProgramKind
from mexican_train.referee.programs.sources import is_code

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
    if os.path.isfile(path):
        argv = file_command(path, text)
        return Program("", text, ProgramKind.FILE, argv, os.path.dirname(path), source=path)
    if (name := text.lower().removeprefix("builtin:")) in SUMMARIES:
        return builtin(name, directory)
    words = [text] if which(text, directory) else _split(text)
    env = {}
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


def _split(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise InputError(f"cannot read the command {text!r}: {str(error).lower()}") from None


def _start(word: str, directory: str, search_path: str | None, in_entry: bool) -> tuple[str, ...]:
    path = os.path.abspath(os.path.join(directory, os.path.expanduser(word)))
    found = None if os.sep in word else which(word, directory, search_path)
    if not os.path.isfile(path) or (found and not in_entry and not is_code(path)):
        if found is None and in_entry and PYTHON.fullmatch(word):
            return (sys.executable,)
        if found is None:
            raise _not_found(word, directory)
        return (found,)
    if found and not in_entry and not os.path.samefile(found, path):
        raise InputError(f"{word} could be the file here or {found}; write ./{word} or {found}")
    return file_command(path, word)


def _refuse_split_path(words: list[str], text: str, directory: str) -> None:
    """A mistyped path with a space must not pass for a shorter path and an argument."""
    for at, (first, second) in enumerate(pairwise(words)):
        path, rest = (os.path.join(directory, os.path.expanduser(each)) for each in (first, second))
        if f"{first} {second}" not in text or second.startswith(("-", "~", os.sep)):
            continue
        folder = os.path.dirname(path)
        if os.path.exists(rest) or not (os.path.isdir(folder) and os.access(folder, os.R_OK)):
            continue
        stem = os.path.basename(path) + " "
        begun = stem + second.split(os.sep)[0]
        spaced = sorted(name for name in os.listdir(folder) if name.startswith(stem))
        near = [name for name in spaced if f"{name} ".startswith(f"{begun} ")]
        is_bot = at == 0 and os.path.isfile(path) and not is_runner(first)
        if is_bot and spaced and not near:
            import difflib

            near = difflib.get_close_matches(begun, spaced, n=1, cutoff=0.8)
        is_path = _IN_A_FOLDER.fullmatch(second) and not os.path.isdir(os.path.dirname(rest))
        if near or (is_bot and (is_path or is_code(rest) or ARCHIVE.search(second))):
            guess = f" There is {os.path.join(os.path.dirname(first), near[0])!r}." if near else ""
            raise NoSuchBot(
                f"no bot {text!r}: it looks like a path with a space, but is no file or folder."
                f"{guess}\nIn a command, put quotes around such a path, or around {second} if that "
                "is an argument."
            )


def _refuse_slips(program: Program) -> None:
    first = program.argv[0]
    if len(program.argv) == 1 and is_runner(first) and os.path.basename(first) != "make":
        name = os.path.basename(first)
        raise InputError(f'{name} is no bot by itself; put a whole command in quotes: "{name} ..."')
    if remote_runner(program) is None:
        for word in program.argv[1:]:
            if _OPERATOR.fullmatch(word) and word in re.sub(
                r"'[^']*'|\"[^\"]*\"|\\.", "", program.text
            ):
                raise InputError(
                    f"a BOT is run without a shell, so `{word}` would only be an argument; "
                    f"write: sh -c {shlex.quote(program.text)}"
                )


def _not_found(word: str, directory: str) -> InputError:
    import difflib

    if word.lower() in SUMMARIES:
        return NoSuchBot(f"{word} is a built-in, and takes no arguments; set them with --option")
    path = os.path.join(directory, word)
    if word and os.path.isdir(path):
        return NoSuchBot(f"{word} is a folder, and takes no arguments; put them in its entry.toml")
    folder = os.path.dirname(word)
    try:
        files = [os.path.join(folder, name) for name in os.listdir(os.path.dirname(path))]
    except (OSError, ValueError):
        files = []
    near = difflib.get_close_matches(word[:200], [*SUMMARIES, *files[:5000]], n=3)
    guess = f" Did you mean {' or '.join(near)}?" if near else ""
    return NoSuchBot(
        f"no bot {word!r}: it is not a file, a folder, a built-in or a program on PATH.{guess}\n"
        f"The built-ins are {', '.join(SUMMARIES)}."
    )
