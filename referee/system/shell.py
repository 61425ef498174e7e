"""Spells the commands that are printed for the user, so that a shell runs them as they stand."""

import os
import shlex


def command_line(*words: object) -> str:
    """`mt-referee` with these arguments."""
    return " ".join(["mt-referee", *[quoted(str(word)) for word in words]])


def quoted(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    # A terminal is sent only printable text, and the shell must get the same bytes back from it.
    return "$'" + "".join([f"\\{byte:03o}" for byte in os.fsencode(word)]) + "'"


def path_word(path: str) -> str:
    """A path that cannot be taken for an option."""
    return f"./{path}" if path.startswith("-") and path != "-" else path
