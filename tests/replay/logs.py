"""The stored transcripts, and the tools of a forger."""

import re
import sys
from hashlib import sha256
from pathlib import Path

from tests.support import ROOT, command_line

STORED = ROOT / "tests/transcripts"


def path_of(name):
    return STORED / f"v1-{name}.mtlog"


def stored(name):
    return path_of(name).read_text(encoding="utf-8")


def bot(*arguments):
    return command_line(sys.executable, Path(__file__).with_name("bot.py"), *arguments)


def cleaned(text):
    """The lines as spec/TRANSCRIPT.md defines them. This and the two hashes follow its words,
    and share no code with the product."""
    lines = re.split("\r\n|\r|\n", text.removeprefix("\ufeff"))
    lines = [line.strip() for line in lines if line.strip()]
    return [line if line.startswith(("~", "seed ")) else " ".join(line.split()) for line in lines]


def hash_of(lines):
    return sha256("".join(line + "\n" for line in lines).encode()).hexdigest()


def digest_of(text):
    lines = cleaned(text)[1:]
    return hash_of(line for line in lines if not line.startswith(("~", "digest ", "seal ")))


def seal_of(text):
    return hash_of(line for line in cleaned(text) if not line.startswith("seal "))


def resealed(text):
    text = re.sub("(?m)^digest .*", f"digest {digest_of(text)}", text)
    return re.sub("(?m)^seal .*", f"seal {seal_of(text)}", text)


def edited(text, pattern, replacement):
    """The text with its first match replaced, and the number of the line where that begins."""
    found = re.search(pattern, text, re.MULTILINE)
    changed = text[: found.start()] + found.expand(replacement) + text[found.end() :]
    assert changed != text
    return changed, text.count("\n", 0, found.start()) + 1
