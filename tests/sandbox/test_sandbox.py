"""What a confined bot can and cannot reach. Every target here is one that the test set up."""

import gzip
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from mexican_train.referee.sandbox.sandbox import Sandbox
from mexican_train.referee.sandbox.settings import SandboxSettings
from mexican_train.referee.system.channel import run_to_end
from mexican_train.referee.system.confined import remedy_for_refusal
from tests.misbehaving import BOT, wait_until
from tests.sandbox import GAME, PROBE, probe, prober, results
from tests.soak import strays
from tests.support import COMMAND, ROOT, find_programs, need, run, run_json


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


@pytest.mark.parametrize("kind", ["SOCK_DGRAM", "SOCK_RAW", "SOCK_DGRAM | socket.SOCK_NONBLOCK"])
def test_a_pair_of_sockets_cannot_send_to_a_named_one(kind):
    os.mkdir("runtime")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind("runtime/socket")
        code = f"""result = [attempt(lambda: socket.socketpair(type=socket.{kind})[0].sendto(
            b'x', 'runtime/socket')), (pair := socket.socketpair())[0].send(b'to itself')]"""
        assert probe(code, sandbox=False) == [1, 9]
        assert probe(code, "--sandbox-read", "runtime") == ["PermissionError", 9]


def test_named_pipes_are_left_out_of_what_it_may_read():
    for folder in ("a/deep", "runtime/deep"):
        os.makedirs(folder)
        os.mkfifo(f"{folder}/pipe")
        Path(folder, "data").touch()
    code = "result = [os.listdir('a/deep'), os.listdir('runtime/deep')]"
    assert probe(code, "--sandbox-read", "runtime") == [["data"], ["data"]]


def test_earlier_transcripts_and_results_are_hidden_by_any_name_at_any_depth():
    os.makedirs("a/old/games")
    run("greedy", "greedy", *GAME, "--log", "a/old/games/first.mtlog")
    text = Path("a/old/games/first.mtlog").read_text()
    copies = {
        "first.mtlog.gz": gzip.compress(text.encode()),
        "old/packed": gzip.compress(text.encode()),
        "old/first.MTLOG.xz": b"not opened",
        "old/notepad.txt": text.replace("\n", "\r\n").encode("utf-16"),
        "old/games/remark": ("\n# my best game\n" + text).encode(),
        "old/cup": (ROOT / "tests/contest/samples/v1/cup.db").read_bytes(),
        "old/cup-wal": b"the newest games",
        "old/games/notes.md": b"A transcript begins with\nmtlog 1\n",
        "old/weights.gz": gzip.compress(b"1 2 3"),
        "old/broken.gz": b"\x1f\x8b and no more",
    }
    for name, content in copies.items():
        Path("a", name).write_bytes(content)
    code = "result = sorted(name for _, _, names in os.walk('a') for name in names)"
    assert probe(code) == ["broken.gz", "notes.md", "probe.py", "weights.gz"]


@pytest.mark.slow
def test_pages_and_saved_output_do_not_give_away_the_deals_of_a_game_that_goes_on():
    os.mkdir("a")
    run("greedy", "greedy", *GAME, "--log", "whole.mtlog")
    lines = Path("whole.mtlog").read_text().splitlines(keepends=True)
    Path("cut.mtlog").write_text("".join(lines[: len(lines) // 2]))
    subprocess.run([*COMMAND, "view", "cut.mtlog", "-o", "a/page.html"], capture_output=True)
    saved = {
        "verdict.txt": "replay cut.mtlog",
        "verdict.json": "replay cut.mtlog --json",
        "book.jsonl": "export whole.mtlog",
        "rules.json": "rules --json",
    }
    for name, words in saved.items():
        with open(f"a/{name}", "w") as file:
            subprocess.run([*COMMAND, *words.split()], stdout=file)
    with_seed = {path.name for path in Path("a").iterdir() if GAME[-1] in path.read_text()}
    assert with_seed == {"page.html", "verdict.txt", "verdict.json"}
    assert probe("result = sorted(os.listdir('a'))") == ["book.jsonl", "probe.py", "rules.json"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    [
        "play greedy random",
        "compare greedy random --games 2 --jobs 1",
        "tune mybot --param double --games 48 --compare-games 2 --players 2 --jobs 1",
    ],
)
def test_every_command_points_out_a_short_seed_once(line):
    run("new-bot", "shell", "mybot")
    words = [*line.split(), *GAME, "--rule", "set=6", "--rule", "hand=2", "--sandbox"]
    done = subprocess.run([*COMMAND, *words], capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stderr
    assert done.stderr.count("can guess") == 1


@pytest.mark.slow
def test_a_long_seed_or_an_unconfined_game_gets_no_warning():
    for flags in (GAME, [*GAME[:4], "--sandbox"]):
        assert "can guess" not in run("greedy", "random", *flags).stderr


def test_a_transcript_is_hidden_among_the_files_named_after_a_bot():
    os.makedirs("a/ann_data")
    for name in ("ann.mtlog.gz", "ann_data/g.mtlog", "ann_data/weights"):
        Path("a", name).touch()
    code = "result = sorted(name for _, _, names in os.walk('a') for name in names)"
    probe(code, other=prober(code, "a/bob.py"), path="a/ann.py")
    assert sorted(results()) == [["ann.py", "weights"], ["bob.py"]]


def test_a_file_that_has_become_a_transcript_is_hidden_from_the_next_process():
    os.makedirs("a/deep")
    Path("a/deep/file").write_text("data\n")
    Path("a/bot.sh").write_text("cat deep/*\n")
    [program] = find_programs(["a/bot.sh"])
    sandbox = Sandbox(SandboxSettings(), [program])
    assert run_to_end(sandbox.launch(program), 60) == (None, "data")
    Path("a/deep/file").write_text("mtlog 1\n")
    assert "No such file" in run_to_end(sandbox.launch(program), 60)[1]


def test_the_spare_copies_of_the_results_file_are_hidden_even_while_empty():
    os.mkdir("a")
    for name in ("bot.sh", "t.db", "t.db-spare", "t.db-spare-next"):
        Path("a", name).write_text("ls\n" if name == "bot.sh" else "")
    [program] = find_programs(["a/bot.sh"])
    sandbox = Sandbox(SandboxSettings(), [program], ["a/t.db"])
    assert run_to_end(sandbox.launch(program), 60) == (None, "bot.sh")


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


@pytest.mark.parametrize(
    "log",
    [
        "a/record",
        pytest.param("a/logs/record", marks=pytest.mark.slow),
        pytest.param("record", marks=pytest.mark.slow),
    ],
)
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
    # No process outside this test has these words. The probe is told them backwards.
    words = seed, variable, argument = "unlisted-seed", "unlisted-variable", "unlisted-argument"
    code = f"""
texts = [attempt(read, f'/proc/{{p}}/{{f}}') for p in os.listdir('/proc') if p.isdigit()
         for f in ('cmdline', 'environ')]
result = [any(word[::-1] in text for text in texts) for word in {[word[::-1] for word in words]}]
"""
    other = prober(f"result = [{argument!r}]", "b/probe.py")
    for is_confined in (False, True):
        environment = os.environ | {"HUSH": variable}
        probe(code, "--seed", seed, other=other, sandbox=is_confined, env=environment)
        assert [each for each in results() if each != [argument]] == [[not is_confined] * 3]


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


@pytest.mark.slow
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


@pytest.mark.slow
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
    group = os.getpgrp()
    os.setpgid(0, 0)
    os._exit(attempt(os.setsid) == 'PermissionError' and os.getpgrp() == group != os.getpid())
os.sched_setaffinity(0, range(64))
result = [len(os.sched_getaffinity(0)), os.wait()[1]]
"""
    assert probe(code) == [1, 256]


@pytest.mark.slow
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
    source = PROBE.read_text()
    Path("a/slow.py").write_text(
        source.replace('print("bestmove"', 'time.sleep(0.05); print("bestmove"')
    )
    slow = shlex.join([sys.executable, "-S", "a/slow.py", ticker])
    run(slow, thinker, *GAME, "--sandbox", "--log", "g.mtlog")
    assert "~ stderr 0 was paused" in Path("g.mtlog").read_text()


@pytest.mark.slow
def test_a_bot_cannot_wake_itself_off_its_turn():
    os.mkdir("a")
    subprocess.run(
        [need("cc"), "-pthread", "-o", "a/bot", PROBE.with_name("off_turn.c")], check=True
    )
    thinker = prober("time.sleep(2)", "b/probe.py")
    run("a/bot", "greedy", *GAME, "--log", "free.mtlog")
    assert results("free.mtlog")[0] == 8
    run("a/bot", thinker, *GAME, "--sandbox", "--log", "g.mtlog")
    working, *milliseconds = [result for result in results() if result is not None]
    assert working == 0
    # This is processor time, so a busy machine cannot stretch it much.
    assert max(milliseconds) < 200


def test_a_bot_that_was_woken_somehow_is_paused_again():
    [program] = find_programs(["sleep 600"])
    child = Sandbox(SandboxSettings(), [program]).launch(program)
    try:
        child.pause()
        os.killpg(child.pid, signal.SIGCONT)
        wait_until(lambda: ") T " in Path(f"/proc/{child.pid}/stat").read_text())
    finally:
        child.kill()


@pytest.mark.slow
def test_a_crash_is_named_by_its_signal():
    crasher = prober("os.kill(os.getpid(), 11)")
    (fault,) = run_json(crasher, "greedy", *GAME, "--sandbox")["faults"]
    assert "killed by SIGSEGV" in fault["reason"]


@pytest.mark.slow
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


def test_an_old_bubblewrap_is_named_with_the_way_to_a_newer_one(tmp_path):
    os.mkdir("bin")
    Path("bin/bwrap").write_text(
        '#!/bin/sh\n[ "$1" = --version ] && echo bubblewrap 0.6.1 && exit\n'
        "echo 'bwrap: Unknown option --size' >&2; exit 1\n"
    )
    os.chmod("bin/bwrap", 0o755)
    environment = os.environ | {"PATH": str(tmp_path / "bin")}
    refusal = run("greedy", "greedy", "--sandbox", env=environment, status=2).stderr
    assert "This is bubblewrap 0.6.1, and the sandbox needs 0.7" in refusal
    assert "conda install -c conda-forge bubblewrap" in refusal


@pytest.mark.parametrize(
    ("setting", "value", "remedy"),
    [
        ("kernel/apparmor_restrict_unprivileged_userns", 1, "sudo apparmor_parser -r"),
        ("kernel/apparmor_restrict_unprivileged_userns", 0, "most containers"),
        ("kernel/unprivileged_userns_clone", 0, "sysctl -w kernel.unprivileged_userns_clone=1"),
        ("user/max_user_namespaces", 0, "sysctl -w user.max_user_namespaces="),
    ],
)
def test_each_policy_against_namespaces_has_its_remedy(setting, value, remedy, monkeypatch):
    Path("proc/sys", setting).parent.mkdir(parents=True)
    Path("proc/sys", setting).write_text(f"{value}\n")
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    assert remedy in remedy_for_refusal(".")


def test_a_build_writes_only_in_its_own_folder():
    os.mkdir("entry")
    Path("outside").write_text("secret")
    sandbox = Sandbox(SandboxSettings(), [])
    problem, output = sandbox.build(["sh", "-c", "echo made >bot; cat ../outside"], "entry", 60)
    assert (problem, Path("entry/bot").read_text()) == ("exited with status 1", "made\n")
    assert "No such file" in output
    assert os.stat("entry/bot").st_uid == os.getuid()
    assert sandbox.build(["sleep", "600"], "entry", 0.2)[0] == "did not finish in 0.2 s"
