"""On Windows no bot outlives the referee, and what Ctrl-C stops can be finished."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from mexican_train.referee.system.channel import Channel, run_to_end
from mexican_train.referee.system.child import CannotRun, Child
from tests.contest.commands import sql
from tests.misbehaving import (
    HONEST,
    PYTHON,
    assert_all_gone,
    bot,
    is_wine,
    press,
    read_pids,
    wait_until,
)
from tests.support import COMMAND, run, run_json

pytestmark = [pytest.mark.windows, pytest.mark.wine]

GAME = ["--seed", "s", "--rule", "rounds=1", "--movetime", "60000"]
#: What is sent to the console, or None to kill the launcher, and the exit status.
STOPS = {"ctrl-c": (0, 130), "ctrl-break": (1, 130), "kill": (None, 1)}


def stuck_bot():
    """While hold.log exists, it leaves a detached child and hangs."""
    Path("hold.log").touch()
    pids, hold = (Path(name).absolute() for name in ("pids.log", "hold.log"))
    return bot("daemon-then-hang", 2, f"pids={pids}", f"while={hold}")


def stop(how, processes, *arguments):
    event, status = STOPS[how]
    if how == "ctrl-break" and is_wine():
        pytest.skip("Wine does not deliver Ctrl-Break")
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    flags = subprocess.CREATE_NO_WINDOW
    with subprocess.Popen([*COMMAND, *arguments], creationflags=flags, **pipes) as referee:
        try:
            wait_until(lambda: len(read_pids("pids.log")) >= processes, 120)
            referee.kill() if event is None else press(referee.pid, event)
            errors = referee.communicate(timeout=60)[1]
        finally:
            referee.kill()
    assert (referee.returncode, b"Traceback" in errors) == (status, False), errors
    assert_all_gone("pids.log", processes)
    Path("hold.log").unlink()


@pytest.mark.parametrize("how", STOPS)
@pytest.mark.slow
def test_a_stopped_game_leaves_no_bot_and_resumes(how):
    stop(how, 2, stuck_bot(), "random", *GAME, "--log", "g.mtlog")
    resumed = run_json("resume", "g.mtlog")
    assert resumed["faults"] == []
    assert resumed["digest"] == run_json(HONEST, "random", *GAME, "--no-log")["digest"]


@pytest.mark.parametrize("how", ["ctrl-c", "kill"])
@pytest.mark.slow
def test_a_stopped_event_leaves_no_bot_of_any_worker_and_resumes(how):
    event = ["tournament", stuck_bot(), "random", *GAME, "--games=4", "--jobs=2", "--db=t.db"]
    stop(how, 4, *event)
    run(*event)
    assert [json.loads(row[0]) for row in sql("t.db", "SELECT faults FROM games")] == [[0, 0]] * 4


def python(code):
    return Child([PYTHON, "-I", "-S", "-c", code], ".")


@pytest.mark.parametrize(
    ("code", "ending"),
    [(-1, "status -1"), (0xC00000FD, "stack overflow (0xC00000FD)"), (0xC0001234, "0xC0001234")],
)
def test_an_exit_code_is_told_as_people_know_it(code, ending):
    child = python(f"import ctypes; ctypes.windll.kernel32.ExitProcess({code})")
    assert run_to_end(child, 60)[0].endswith(ending)


def test_a_missing_program_or_folder_is_the_bots_trouble():
    Path("junk.exe").write_text("junk")
    for program, folder in (("absent.exe", "."), (PYTHON, "absent"), ("./junk.exe", ".")):
        with pytest.raises(CannotRun):
            Child([program], folder)


def test_a_write_of_no_bytes_is_not_the_end_and_one_look_finds_every_line():
    child = python(
        "import _winapi, sys\n"
        "sys.stdin.readline()\n"
        "for data in (b'one\\r\\n', b'', b'two\\n'):\n"
        "    _winapi.WriteFile(_winapi.GetStdHandle(_winapi.STD_OUTPUT_HANDLE), data)\n"
        "open('done', 'w').close(); sys.stdin.read()"
    )
    try:
        channel = Channel(child, print, None)
        channel.wait(0)
        channel.send(b"go\n")
        wait_until(Path("done").exists)
        channel.wait(0)
        assert list(iter(channel.next_line, None)) == [b"one\r", b"two"]
        assert not channel.output_closed
    finally:
        child.kill()


def test_more_than_a_pipe_holds_arrives_whole_once_the_bot_reads():
    data = bytes(range(256)) * 2000
    child = python(
        "import os, sys, time\n"
        "while not os.path.exists('go'): time.sleep(0.01)\n"
        "open('heard', 'wb').write(sys.stdin.buffer.read())"
    )
    try:
        channel = Channel(child, print, None)
        channel.send(data[:10])
        assert channel.has_unread_input()
        channel.send(data[10:])
        assert channel.unsent
        Path("go").touch()
        while channel.unsent:
            channel.wait(10)
        wait_until(lambda: not channel.has_unread_input())
        channel.close_input()
        wait_until(child.ending)
    finally:
        child.kill()
    assert Path("heard").read_bytes() == data


def test_a_bot_gets_no_handle_but_its_own_pipes_and_we_keep_none():
    import ctypes

    count = "sum(ctypes.windll.kernel32.GetFileType(h) == 3 for h in range(4, 20000, 4))"
    before = eval(count, {"ctypes": ctypes})
    other = Child([sys.executable, "-c", "input()"], ".")
    try:
        assert run_to_end(python(f"import ctypes; print({count})"), 60) == (None, "3")
    finally:
        other.kill()
    assert eval(count, {"ctypes": ctypes}) <= before


def test_the_sandbox_is_refused_with_the_way_forward():
    assert (
        "--no-sandbox"
        in subprocess.run(
            [*COMMAND, HONEST, "greedy", "--sandbox"], capture_output=True, text=True
        ).stderr
    )
    assert list(Path().iterdir()) == []
