"""Commands and programs on either system. What is printed runs in a shell as it stands."""

import os
import sys

if sys.platform == "win32":
    from mexican_train.referee.system.windows import commands as _commands
else:
    from mexican_train.referee.system.posix import commands as _commands

NOT_EXECUTABLE = _commands.NOT_EXECUTABLE
OWN_INTERPRETERS = _commands.OWN_INTERPRETERS
SHELL = _commands.SHELL
SYSTEM_FOLDERS = _commands.SYSTEM_FOLDERS
TOOL_ADVICE = _commands.TOOL_ADVICE
VENV_PYTHONS = _commands.VENV_PYTHONS
arguments = _commands.arguments
as_listed = _commands.as_listed
can_name_a_file = _commands.can_name_a_file
completed = _commands.completed
find_program = _commands.find_program
in_folder = _commands.in_folder
in_shell = _commands.in_shell
is_executable = _commands.is_executable
is_readable = _commands.is_readable
is_real_folder = _commands.is_real_folder
is_running = _commands.is_running
local_interpreter = _commands.local_interpreter
own_command = _commands.own_command
program_name = _commands.program_name
quoted = _commands.quoted
remove_trees = _commands.remove_trees
split = _commands.split
user_id = _commands.user_id
venv_packages = _commands.venv_packages


def command_line(*words: object) -> str:
    """`mt-referee` with these arguments."""
    return " ".join(["mt-referee", *[quoted(str(word)) for word in words]])


def path_word(path: str) -> str:
    """A path that cannot be taken for an option."""
    return f"./{path}" if path.startswith("-") and path != "-" else path


def slashed(path: str) -> str:
    """As it is hashed and stored on every system."""
    return path.replace(os.sep, "/")


def relative(path: str, start: str = ".") -> str:
    """With slashes. There is no way from one drive to another, so then it is the full path."""
    try:
        return slashed(os.path.relpath(path, start))
    except ValueError:
        return slashed(os.path.abspath(path))


def has_folder(word: str) -> bool:
    """Whether it is spelled as a path, and not as a bare name."""
    return "/" in slashed(word)


def is_within(path: str, folder: str) -> bool:
    """Whether it is that folder or lies in it, going by their full paths alone."""
    path, folder = (os.path.normcase(os.path.join(each, "")) for each in (path, folder))
    return path.startswith(folder)
