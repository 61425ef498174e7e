"""The commands and the kinds of bot that a bot's author uses on Windows."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.contest.commands import call, call_json
from tests.programs.bots import SHORT, entrant, played, python, write
from tests.support import need, run_json

pytestmark = [pytest.mark.windows, pytest.mark.wine]
BOT = r"my bots\first"
EVENT = (*SHORT, "--players", 2, "--seed", "s", "--jobs", 1)


@pytest.mark.slow
def test_a_new_bot_passes_the_check():
    call("new-bot", "python", BOT)
    checks = run_json("check", BOT, "--movetime", 60000)["checks"]
    assert {check["failure"] for check in checks} == {None}


@pytest.mark.slow
def test_a_bot_and_its_copy_are_compared():
    call("new-bot", "python", BOT)
    shutil.copytree(BOT, "old")
    found = call_json("compare", BOT, r".\old", "--games", 4, *EVENT, status=None)
    assert (found["games"], found["gain"], found["new"]["faults"]) == (4, 0, 0)


@pytest.mark.slow
def test_a_bot_is_tuned():
    call("new-bot", "python", BOT)
    search = ("--param", "double=3..4", "--games", 48, "--compare-games", 2)
    found = call_json("tune", BOT, *search, *EVENT, status=None)
    assert (found["games"], found["games_with_faults"]) == (48, 0)
    assert found["best"]["double"] in (3, 4)


@pytest.mark.slow
def test_a_compiled_bot_plays_as_its_python_twin_does():
    call("new-bot", "python", BOT)
    if built := os.environ.get("C_STARTER_EXE"):  # Wine has no compiler, so .ci/wine builds it.
        shutil.copy(built, "my bots/bot.exe")
    else:
        call("new-bot", "c", "c")
        subprocess.run([need("gcc"), "-o", "my bots/bot.exe", "c/bot.c"], check=True)
    terms = ("greedy", *SHORT, "--seed", "s", "--no-log")
    games = [call_json("play", f"a={bot}", *terms) for bot in (r"my bots\bot.exe", BOT)]
    assert (games[0]["faults"], games[0]["digest"]) == ([], games[1]["digest"])


def test_a_ps1_file_is_given_to_the_newest_powershell_whatever_the_policy(monkeypatch):
    write({"my bots/bot.ps1": "", "bin/pwsh.exe": "MZ"})
    rest = ["-NoLogo", "-NoProfile", "-ExecutionPolicy", "Bypass", "-File"]
    rest.append(os.path.abspath("my bots/bot.ps1"))
    monkeypatch.setenv("PATH", "")
    program, *words = entrant(r"my bots\bot.ps1").program.argv
    assert (os.path.basename(program), words) == ("powershell.exe", rest)
    monkeypatch.setenv("PATH", os.path.abspath("bin"))
    found = entrant(r'"my bots\bot" -Depth 2').program.argv
    assert list(found) == [os.path.abspath("bin/pwsh.exe"), *rest, "-Depth", "2"]


def test_py_gets_its_version_and_the_script_whose_change_is_seen(monkeypatch):
    # This stands in for the launcher, which not every Python for Windows comes with.
    write({"bin/py.cmd": f'@if "%1"=="-3" "{sys.executable}" %2\r\n'})
    monkeypatch.setenv("PATH", os.path.abspath("bin"), prepend=os.pathsep)
    write({"my bots/bot.py": python("ann")})
    bot = r"py -3 'my bots\bot.py'"
    assert played(bot)[0] == "ann"
    before = entrant(bot).fingerprint
    write({"my bots/bot.py": python("bob")})
    assert entrant(bot).fingerprint != before
