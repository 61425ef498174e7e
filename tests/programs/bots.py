"""Small bots and projects, and ways to see which one played."""

import re
from pathlib import Path

import pytest

from mexican_train.referee.programs.find import find_bots
from tests.support import run

SHORT = ("--rule", "rounds=1", "--movetime", "60000")
#: It takes its choice from strategy.py, and says what that is called.
PYTHON = """\
import sys
import strategy
for line in sys.stdin:
    words = line.split() or [""]
    if words[0] == "mti":
        print("id name", strategy.NAME)
        print("mtiok", flush=True)
    elif words[0] == "isready":
        print("readyok", flush=True)
    elif words[0] == "go":
        print("bestmove", strategy.choose(words[words.index("legal") + 1 :]), flush=True)
"""


def shell(says="", on_game=":", on_go=":"):
    return f"""#!/bin/sh
while read -r word rest; do
  case $word in
    mti) echo "id name {says}"; echo mtiok;;
    isready) echo readyok;;
    newgame) {on_game};;
    go) {on_go}; set -- ${{rest#* legal }}; echo "bestmove $1";;
  esac
done
"""


def python(says=""):
    """A whole bot in one file, which every system runs."""
    whole = PYTHON.replace("import strategy\n", "").replace("strategy.NAME", repr(says))
    return whole.replace("strategy.choose(", "min(")


def strategy(name):
    return f"NAME = {name}\ndef choose(moves):\n    return moves[0]\n"


def posix(*values):
    """A case whose bot or build is a script for sh."""
    return pytest.param(*values, marks=pytest.mark.posix)


def write(files, folder="."):
    for name, text in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        if path.read_bytes().startswith(b"#!"):
            path.chmod(0o755)
    return folder


def entrant(argument):
    return find_bots([argument])[0]


def played(bot, *options, **keywords):
    """What a bot called itself in a game without faults, and the referee's standard error."""
    done = run(
        "play", bot, "greedy", *SHORT, "--log", "g.mtlog", "--overwrite", *options, **keywords
    )
    text = Path("g.mtlog").read_text("utf-8")
    assert " fault " not in text
    return "".join(re.findall(r"~ id 0 name ?(.*)", text)), done.stderr
