"""Quick bots for tests of many games. Each notes its process and its deals in a diary."""

import re
import subprocess
import time
from pathlib import Path

import pytest

from mexican_train.referee.system.shell import is_running
from tests.support import WINDOWS

_SCRIPT = """\
games=0
while read -r word rest; do
  case $word in
    mti) {on_start}
      echo mtiok;;
    isready) echo readyok;;
    newgame) games=$((games + 1)); echo "$$ ${{rest##* }}" 2>/dev/null >> diary
      {on_game};;
    go) {on_go}
      set -- ${{rest#* legal }}; echo "bestmove $1";;
    quit) exit;;
  esac
done
"""

# Windows has no shell for that, so there the same bot is in Python, under the same name.
_PYTHON_SCRIPT = """\
#!/usr/bin/env python3
import os, sys, time
games = 0
for line in sys.stdin:
    word, _, rest = line.strip().partition(" ")
    if word == "mti":
        {on_start}
        print("mtiok", flush=True)
    elif word == "isready":
        print("readyok", flush=True)
    elif word == "newgame":
        games += 1
        # Appending is not atomic on Windows, so each process has its own diary.
        with open(f"diary.{{os.getpid()}}.log", "a") as diary:
            print(os.getpid(), rest.split()[-1], time.time(), file=diary)
        {on_game}
    elif word == "go":
        {on_go}
        print("bestmove", rest.partition(" legal ")[2].split()[0], flush=True)
    elif word == "quit":
        break
"""
_PLAIN = """\
while read -r word rest; do
  case $word in
    mti) echo mtiok;;
    isready) echo readyok;;
    go) set -- ${rest#* legal }; echo "bestmove $1";;
    quit) exit;;
  esac
done
"""
_PLAIN_PYTHON = """\
import sys
for word, *rest in map(str.split, sys.stdin):
    if word == "go":
        print("bestmove " + rest[rest.index("legal") + 1], flush=True)
    elif word in ("mti", "isready"):
        print(word.removeprefix("is") + "ok", flush=True)
    elif word == "quit":
        break
"""
_IN_PYTHON = {
    r"while \[ -e hold \] && \[ \$games -gt (\d+) \]; do sleep 0.02; done": (
        r"while os.path.exists('hold') and games > \1: time.sleep(0.02)"
    ),
    r"\[ \$games = (\d+) \] && sleep (\d+)": r"time.sleep(\2 * (games == \1))",
    r"(:.*|true)": r"pass  # \1",
    r"exit ?(\d*)": r"sys.exit(\1)",
    r"echo ([\w ]+) >&2; exit ?(\d*)": r"print('\1', file=sys.stderr); sys.exit(\2)",
    r"echo (bestmove \w+)": r"print('\1', flush=True)",
    r"echo (bestmove \w+) && continue": r"print('\1', flush=True); continue",
    r"sleep ([\d.]+)": r"time.sleep(\1)",
    r"touch (\w+)": r"open('\1', 'a').close()",
    r'rest="x legal \$\{rest##\* \}"': r"rest = 'x legal ' + rest.split()[-1]",
}


def _in_python(command):
    for pattern, python in _IN_PYTHON.items():
        if found := re.fullmatch(pattern, command):
            return found.expand(python)
    pytest.skip("its bot is steered by a POSIX shell")


def plain_script(mark=""):
    """The text of a bot.sh that plays its first legal move and writes no file."""
    first, rest = ("/usr/bin/env python3", _PLAIN_PYTHON) if WINDOWS else ("/bin/sh", _PLAIN)
    return f"#!{first}\n# {mark}\n{rest}"


def write_bot(name, on_start=":", on_game=":", on_go=":"):
    """Write a bot that plays its first legal move, after running these shell commands."""
    path = Path(f"{name}.sh")
    hooks = {"on_start": on_start, "on_game": on_game, "on_go": on_go}
    if WINDOWS:
        hooks = {when: _in_python(command) for when, command in hooks.items()}
    path.write_bytes((_PYTHON_SCRIPT if WINDOWS else _SCRIPT).format(**hooks).encode())
    return path.as_posix()


def diary():
    """A process id and the deal's commitment, for each `newgame` that a bot has had."""
    lines = Path("diary").read_text("utf-8").splitlines() if Path("diary").exists() else []
    own = [
        line for each in Path().glob("diary.*.log") for line in each.read_text("utf-8").splitlines()
    ]
    lines += sorted(own, key=lambda line: float(line.split()[2]))
    return [(int(line.split()[0]), line.split()[1]) for line in lines]


def is_alive(pid):
    if WINDOWS:
        return is_running(pid)
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return state.strip()[:1] not in (b"", b"Z")


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def write_entry(folder, name, build="cp source.sh bot.sh", **commands):
    """Write an entry whose bot exists only once it has been built."""
    Path(folder).mkdir(parents=True)
    write_bot(f"{folder}/source", **commands)
    build = build.replace("cp ", "copy ") if WINDOWS else build
    Path(folder, "entry.toml").write_text(
        f'name = "{name}"\nbuild = "{build}"\nrun = "bot.sh"\n', "utf-8", newline="\n"
    )
    return folder
