import os
import shlex

import pytest

from tests.replay.logs import path_of
from tests.support import COMMAND

pexpect = pytest.importorskip("pexpect")  # It is not installed on Windows.
pytestmark = pytest.mark.posix
RIGHT, LEFT, DOWN, UP, END = "\x1b[C", "\x1b[D", "\x1b[B", "\x1b[A", "\x1b[F"


def start(command, rows=24):
    environment = os.environ | {"TERM": "xterm", "LINES": "", "COLUMNS": ""}
    options = {"encoding": "utf-8", "timeout": 120, "dimensions": (rows, 80), "env": environment}
    child = pexpect.spawn("sh", ["-c", command], **options)
    child.delaybeforesend = None
    return child


def screen(child, keys=""):
    child.send(keys)
    child.expect("q quit")
    return child.before.rpartition("\x1b[2J")[2]


def test_the_keys_move_through_a_piped_game():
    replay = shlex.join([*COMMAND, "replay", "-", "--step", "--at", "1:2"])
    child = start(f"cat {shlex.quote(str(path_of('faults')))} | {replay}")
    assert "\n1:2: crash in seat 1 must play" in screen(child)
    for key, place in [
        (RIGHT, "1:2.2"),
        (DOWN, "1:3"),
        (UP, "1:2"),
        ("n", "2:0"),
        (LEFT, "1:end"),
        ("p", "1:0"),
        (LEFT, "1:0"),
        (END, "2:end"),
        (RIGHT, "2:end"),
        ("f", "1:2.2"),
    ]:
        shown = screen(child, key)
        assert f"\n{place}: " in shown, key
    assert "fault (exit)" in shown
    assert "out of \\x1b[31mcheese" in shown
    assert shown.count(" holds ") == 3
    shown = screen(child, "s")
    assert "as seat 0 saw it" in shown
    assert shown.count(" holds ") == 1
    # Keys that arrive together all count.
    screen(child, DOWN * 3)
    screen(child)
    assert "\n1:5: " in screen(child)
    child.send("q")
    child.expect(pexpect.EOF)
    assert child.wait() == 0


def test_long_trains_fit_a_low_terminal_and_ctrl_c_restores_it():
    replay = shlex.join([*COMMAND, "replay", str(path_of("hub")), "--step", "--at", "1:9"])
    child = start(f"trap : INT; {replay}; echo status $?; read line", rows=17)
    shown = screen(child)
    assert "... " in shown
    assert shown.count("\n") < 17
    child.sendintr()
    child.expect("status 130")
    import termios

    assert termios.tcgetattr(child.child_fd)[3] & termios.ICANON
    child.close()
