"""Commands and programs on either system. What is printed runs in a shell as it stands."""

# ruff: noqa: F403, F405
import os
import sys

if sys.platform == "win32":
    from mexican_train.referee.system.windows.commands import *
else:
    from mexican_train.referee.system.posix.commands import *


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
