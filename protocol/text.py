"""Makes any text safe for one line of a transcript or a terminal, reversibly."""

import re

_ESCAPE = re.compile(r"\\(\\|x[0-9a-f]{2}|u[0-9a-f]{4}|U00(?:0[0-9a-f]|10)[0-9a-f]{4})")


def printable(text: str) -> str:
    r"""Spell out control characters, line breaks and stray bytes, and leave the rest.

    >>> printable("red\x1b[31m")
    'red\\x1b[31m'
    """
    if text.isprintable():
        return text
    return "".join([char if char.isprintable() else _spelled(ord(char)) for char in text])


def readable(data: bytes) -> str:
    """A bot's bytes as printable text."""
    return printable(data.decode("utf-8", "backslashreplace").expandtabs(4))


def escape(text: str) -> str:
    """Like `printable`, but `unescape` gets the text back, even from a line that was trimmed."""
    line = printable(text.replace("\\", "\\\\"))
    if line.startswith(" "):
        line = "\\x20" + line[1:]
    if line.endswith(" "):
        line = line[:-1] + "\\x20"
    return line


def unescape(line: str) -> str:
    return _ESCAPE.sub(lambda found: "\\" if found[1] == "\\" else chr(int(found[1][1:], 16)), line)


def _spelled(code: int) -> str:
    if code < 0x100:
        return f"\\x{code:02x}"
    return f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"
