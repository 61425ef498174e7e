"""What a confined bot can and cannot reach. Every target here is one that the test set up."""

import ast
import os
import shlex
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from mexican_train.referee.replay.replay import Replay
from mexican_train.referee.sandbox.sandbox import Sandbox
from mexican_train.referee.sandbox.settings import SandboxSettings
from tests.misbehaving import BOT, wait_until
from tests.soak import strays
from tests.support import COMMAND, need, run, run_json

GAME = ["--rule", "rounds=1", "--movetime", "60000", "--seed", "hush-seed"]


@pytest.fixture(autouse=True)
def bubblewrap():
    need("bwrap")
    if subprocess.run(["bwrap", "--unshare-all", "--ro-bind", "/", "/", "true"]).returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("namespaces are not allowed here")


def prober(code, path="a/probe.py"):
    Path(path).parent.mkdir(exist_ok=True)
    shutil.copy(Path(__file__).with_name("probe.py"), path)
    return shlex.join([sys.executable, "-S", path, code])


def results(log="g.mtlog"):
    notes = Replay.of_file(log).run().notes
    return [ast.literal_eval(note.text) for note in notes if note.kind == "info"]


def probe(code, *more, other="greedy", sandbox=True, path="a/probe.py", log="g.mtlog", **options):
    flags = [*GAME, "--log", log, "--overwrite", *more, *["--sandbox"] * sandbox]
    assert run_json(prober(code, path), other, *flags, **options)["faults"] == []
    return results(log)[0]


def test_a_confined_game_is_the_same_game():
    games = [run_json("planner", "random", *GAME, *flag) for flag in ([], ["--sandbox"])]
    assert games[0]["digest"] == games[1]["digest"]


def test_there_is_no_network():
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(socket.AF_UNIX) as unix:
        os.makedirs("a/data")
        unix.bind("a/data/socket")
        unix.listen()
        code = f"result = [attempt(lambda: socket.socket().connect({tcp.getsockname()})), "
        code += "attempt(lambda: socket.socket(socket.AF_UNIX).connect('a/data/socket'))]"
        assert probe(code, sandbox=False) == [None, None]
        assert probe(code) == ["ConnectionRefusedError", "PermissionError"]


def test_its_own_folder_is_read_only_and_its_scratch_is_private():
    Path("a").mkdir()
    Path("a/weights").write_text("mine")
    os.chmod("a/weights", 0o600)
    code = """result = [attempt(read, 'a/weights'), attempt(write, 'a/weights'),
        attempt(write, 'a/new'), attempt(write, '/new'), attempt(write, '/dev/new'),
        attempt(read, '/tmp/mt-note'), attempt(write, '/tmp/mt-note'),
        attempt(write, '/tmp/mt-big', 'x' * (65 << 20))]"""
    probe(code, other=prober("result = attempt(read, '/tmp/mt-note')", "b/probe.py"))
    first, second = sorted(results(), key=lambda result: isinstance(result, str))
    assert first == ["mine", *["OSError"] * 4, "FileNotFoundError", "written", "OSError"]
    assert second == "FileNotFoundError"
    assert not os.path.exists("/tmp/mt-note")


@pytest.mark.parametrize("log", ["a/record", "a/logs/record", "record"])
def test_the_transcript_and_the_seed_file_are_hidden_even_in_its_folder(log):
    os.makedirs("a/logs")
    Path("a/seed").write_text("hush")
    os.symlink(os.path.abspath(log), "a/link")
    code = f"result = [attempt(read, path)[:5] for path in ({log!r}, 'a/seed', 'a/link')]"
    for flag, expected in ([], ["mtlog", "hush", "mtlog"]), (["--sandbox"], ["FileN"] * 3):
        flags = [*GAME[:4], "--seed-file", "a/seed", "--log", log, "--overwrite", *flag]
        run(prober(code), "greedy", *flags)
        assert results(log) == [expected]


def test_a_transcript_with_a_fresh_name_is_hidden_from_a_bot_in_the_callers_folder():
    code = "result = sorted(os.listdir())"
    played = run_json(prober(code, "probe.py"), "greedy", *GAME, "--sandbox")
    assert results(played["transcript"]) == [["probe.py"]]


def test_no_other_process_command_line_or_environment_is_visible():
    code = """
texts = [attempt(read, f'/proc/{p}/{f}') for p in os.listdir('/proc') if p.isdigit()
         for f in ('cmdline', 'environ')]
result = [any(word[::-1] in text for text in texts) for word in ('dees-hsuh', 'elbairav', 'stob.')]
"""
    environment = os.environ | {"HUSH": "variable"}
    assert probe(code, sandbox=False, env=environment) == [True] * 3
    assert probe(code, env=environment) == [False] * 3


def test_two_bots_from_one_folder_see_only_their_own_files():
    Path("a").mkdir()
    for name in ("ann.json", "ann_v2.py.bak", "ann_v2.json", "notes.txt"):
        Path("a", name).write_text("x")
    code = "result = sorted(os.listdir('a'))"
    probe(code, other=prober(code, "a/ann_v2.py"), path="a/ann.py")
    expected = [["ann.json", "ann.py"], ["ann_v2.json", "ann_v2.py", "ann_v2.py.bak"]]
    assert sorted(results()) == expected


def test_a_bot_in_a_subfolder_is_hidden_from_the_one_above_and_back():
    code = "result = sorted(name for _, _, names in os.walk('a') for name in names)"
    os.makedirs("a/deep/b")
    Path("a/deep/data").write_text("x")
    probe(code, other=prober(code, "a/deep/b/inner.py"))
    assert sorted(results()) == [["data", "probe.py"], ["inner.py"]]


def test_a_runtime_outside_usr_can_be_shown():
    Path("runtime").mkdir()
    Path("runtime/library").write_text("here")
    code = "result = attempt(read, 'runtime/library')"
    assert probe(code) == "FileNotFoundError"
    assert probe(code, "--sandbox-read", "runtime") == "here"


def test_processes_and_threads_are_limited():
    code = """
result = 0
for _ in range(60):
    child = attempt(os.fork)
    if child == 0:
        time.sleep(600)
    result += isinstance(child, int)
"""
    assert 5 <= probe(code, "--sandbox-processes", 10) < 10


def test_memory_is_limited_for_one_process_and_for_all_together():
    limit = ["--sandbox-memory", 100]
    assert probe("result = attempt(bytearray, 200 << 20)", *limit) == "MemoryError"
    code = "os.fork(); os.fork(); held = b'x' * (50 << 20); time.sleep(600)"
    (fault,) = run_json(prober(code), "greedy", *GAME, "--sandbox", *limit)["faults"]
    assert fault["kind"] == "exit"
    assert "more than the sandbox's 100 MiB" in fault["reason"]


def test_a_bot_has_one_core_and_cannot_leave_its_process_group():
    code = """
if os.fork() == 0:
    os._exit(attempt(os.setsid) == attempt(os.setpgid, 0, 0) == 'PermissionError')
result = [len(os.sched_getaffinity(0)), attempt(os.sched_setaffinity, 0, range(64)), os.wait()[1]]
"""
    assert probe(code) == [1, "PermissionError", 256]


def test_a_bot_and_its_children_do_not_run_off_turn():
    ticker = """
if os.fork() == 0:
    last = time.monotonic()
    while True:
        time.sleep(0.005)
        now = time.monotonic()
        if now - last > 1.5:
            os.write(2, b'was paused\\n')
        last = now
time.sleep(0.1)
"""
    thinker = shlex.join([sys.executable, "-S", "b/bot.py", "late", "3", "seconds=2"])
    os.mkdir("b")
    shutil.copy(BOT, "b/bot.py")
    Path("a").mkdir()
    source = Path(__file__).with_name("probe.py").read_text()
    Path("a/slow.py").write_text(
        source.replace('print("bestmove"', 'time.sleep(0.05); print("bestmove"')
    )
    slow = shlex.join([sys.executable, "-S", "a/slow.py", ticker])
    run(slow, thinker, *GAME, "--sandbox", "--log", "g.mtlog")
    assert "~ stderr 0 was paused" in Path("g.mtlog").read_text()


def test_a_crash_is_named_by_its_signal():
    crasher = prober("os.kill(os.getpid(), 11)")
    (fault,) = run_json(crasher, "greedy", *GAME, "--sandbox")["faults"]
    assert "killed by SIGSEGV" in fault["reason"]


def test_nothing_survives_the_referees_sigkill_and_resume_stays_confined():
    mark = os.urandom(8).hex()
    code = f"""# {mark}
if not os.path.exists('a/go-on'):
    os.fork()
    time.sleep(600)
result = attempt(read, 'g.mtlog')
"""
    command = [*COMMAND, prober(code), "greedy", *GAME, "--sandbox", "--log", "g.mtlog"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as referee:
        wait_until(lambda: os.path.exists("g.mtlog") and "asked 0" in Path("g.mtlog").read_text())
        # The referee, bubblewrap twice, the bot and its child all carry the mark.
        wait_until(lambda: len(strays(mark)) >= 5)
        referee.kill()
    wait_until(lambda: not strays(mark))
    Path("a/go-on").touch()
    run("resume", "g.mtlog")
    assert results() == ["FileNotFoundError"]


def test_without_a_working_bubblewrap_nothing_is_run(tmp_path):
    game = [prober(f"write({str(tmp_path / 'ran')!r})"), "greedy", *GAME, "--sandbox"]
    os.mkdir("bin")
    environment = os.environ | {"PATH": str(tmp_path / "bin")}
    assert "apt install bubblewrap" in run(*game, env=environment, status=2).stderr
    Path("bin/bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1\n")
    os.chmod("bin/bwrap", 0o755)
    refusal = run(*game, env=environment, status=2).stderr
    assert "the sandbox cannot start: bwrap: No permissions" in refusal
    assert sorted(os.listdir()) == ["a", "bin"]


def test_a_build_writes_only_in_its_own_folder():
    os.mkdir("entry")
    Path("outside").write_text("secret")
    sandbox = Sandbox(SandboxSettings(), [])
    problem, output = sandbox.build(["sh", "-c", "echo made >bot; cat ../outside"], "entry", 60)
    assert (problem, Path("entry/bot").read_text()) == ("exited with status 1", "made\n")
    assert "No such file" in output
    assert os.stat("entry/bot").st_uid == os.getuid()
    assert sandbox.build(["sleep", "600"], "entry", 0.2)[0] == "did not finish in 0.2 s"
