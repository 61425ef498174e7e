"""The Windows console, and output that goes elsewhere."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from mexican_train.referee.system.streams import was_redirected_to
from tests.misbehaving import HONEST
from tests.support import COMMAND, ROOT, run, run_json

pytestmark = [pytest.mark.windows, pytest.mark.wine]

SHORT = ("--rule", "set=6", "--rule", "rounds=1", "--seed", "s", "--log", "g.mtlog")
GOOD = ROOT / "tests/transcripts/v1-classic.mtlog"
MOVE = r"Your move .*>$"
CTRL_C = 0
END_KEY = 0x23


def in_console(steps, *arguments):
    """The exit status, and what is on the screen."""
    driver = [sys.executable, Path(__file__).with_name("console.py"), json.dumps(steps)]
    done = subprocess.run(
        [*driver, *COMMAND, *arguments],
        input=b"",
        capture_output=True,
        creationflags=subprocess.CREATE_NO_WINDOW,
    )
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return json.loads(done.stdout)


@pytest.mark.parametrize(("leave", "status"), [("quit\r", 0), (CTRL_C, 130)])
def test_a_person_plays_and_leaves_a_game_that_resumes(leave, status):
    steps = [(MOVE, "1\r"), (rf"(?s)> 1\n.*{MOVE}", leave)]
    ended, screen = in_console(steps, "Zo\xeb=human", "greedy", *SHORT)
    assert (ended, "mt-referee resume g.mtlog" in screen) == (status, True), screen
    assert "~ asked 0 id 1 " in Path("g.mtlog").read_text("utf-8")
    run("resume", "g.mtlog", input="1\r\n" * 50)
    assert run_json("replay", "g.mtlog")["verified"]


def test_the_stepper_obeys_keys_that_have_no_character():
    steps = [("Legal moves", [END_KEY]), (r"(?i)round 13", "q")]
    assert in_console(steps, "replay", GOOD, "--step")[0] == 0


def test_enter_ends_the_wait_for_a_debugger():
    arguments = (HONEST, "greedy", *SHORT, "--wait-for-debugger", "0")
    assert in_console([("Waiting for a debugger", "\r")], *arguments)[0] == 0


def test_redirected_output_is_plain_utf8():
    done = run("\u672c\xe9=greedy", "random", *SHORT, text=False)
    assert "\u672c\xe9".encode() in done.stdout
    assert not re.search(b"[\r\x1b]", done.stdout)


def test_nul_is_no_terminal():
    with open(os.devnull, "w") as null:
        done = subprocess.run(
            [*COMMAND, "replay", GOOD, "--step"], stdout=null, stderr=subprocess.PIPE, timeout=60
        )
    assert done.returncode == 2


def test_a_file_that_gets_our_output_is_noted_and_one_that_a_trainer_has_begun_is_not():
    Path("empty.txt").touch()
    with open("direct.txt", "w") as direct:
        # Wine's Python cannot start with a file for a stream, so it gets one afterwards.
        code = "import os; os.dup2(os.open('direct.txt', os.O_WRONLY), 1); import sys, runpy\n"
        code += "sys.argv[1:] = ['rules']; runpy.run_module('mexican_train', run_name='__main__')"
        direct.write("earlier output\n")
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
    with open("weights.bin", "w"):
        run("rules")
    assert {name for name in os.listdir() if was_redirected_to(name)} == {"direct.txt"}
