"""Whatever runs a bot again from the record of a confined game confines it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support import COMMAND, need, run, run_json

# It says what it can see and do, and leaves a mark if it is free.
SPY = """\
import contextlib, os, resource, sys
with contextlib.suppress(OSError):
    open({mark!r}, "w").close()
memory = resource.getrlimit(resource.RLIMIT_DATA)[0] >> 20
for words in map(str.split, sys.stdin):
    if words[0] == "go":
        print("info string", memory, *sorted(os.listdir()))
        print("bestmove", words[words.index("legal") + 1], "id", words[2], flush=True)
    elif words[0] in ("mti", "isready"):
        print("mtiok" if words[0] == "mti" else "readyok", flush=True)
"""
SHORT = ["--rule", "rounds=1", "--seed", "again", "--movetime", 60_000]
BOX = ["--sandbox", "--sandbox-memory", 300]


@pytest.fixture
def mark(tmp_path):
    Path("spy").mkdir()
    Path("spy/spy.py").write_text(SPY.format(mark=str(tmp_path / "mark")))
    return tmp_path / "mark"


def cut_short(path):
    lines = Path(path).read_text().splitlines(keepends=True)
    Path(path).write_text("".join(lines[: len(lines) // 2]))


@pytest.mark.parametrize(
    "again",
    [
        "replay g.mtlog --seat 0 --bot spy/spy.py",
        pytest.param("replay g.mtlog --at 1:1 --bot spy/spy.py", marks=pytest.mark.slow),
        pytest.param("replay free.mtlog g.mtlog --seat 0 --bot spy/spy.py", marks=pytest.mark.slow),
        pytest.param("play --from g.mtlog --no-log spy/spy.py greedy", marks=pytest.mark.slow),
        pytest.param("resume g.mtlog", marks=pytest.mark.slow),
    ],
)
def test_a_transcript_confines_unless_the_user_says_otherwise(mark, again):
    run("spy/spy.py", "greedy", *SHORT, "--log", "free.mtlog")
    mark.unlink()
    run("spy/spy.py", "greedy", *SHORT, *BOX, "--log", "whole.mtlog")
    cut_short("whole.mtlog")
    for flags in ([], ["--no-sandbox"]):
        shutil.copy("whole.mtlog", "g.mtlog")
        run(*again.split(), *flags)
        assert mark.exists() == bool(flags)
    assert (" unconfined\n" in Path("g.mtlog").read_text()) == again.startswith("resume")
    run("replay", "g.mtlog", status=0 if again.startswith("resume") else 1)


@pytest.mark.slow
def test_a_results_file_and_its_games_confine_with_its_limits_and_hide_the_rivals(mark):
    shutil.copy("spy/spy.py", "spy/rival.py")
    Path("spy/key").touch()
    run("tournament", "spy/spy.py", "spy/rival.py", *SHORT, *BOX, "--games", 2, "--db", "t.db")
    Path("1.mtlog").write_text(run("results", "t.db", "--game", 1).stdout)
    for log in (["t.db"], ["t.db", "--game", 2], ["1.mtlog"]):
        run("replay", *log, "--seat", "spy", "--bot", "spy/spy.py")
    assert not mark.exists()
    seat = re.search(r"~ (?:bot|player|seat) (\d) spy\b", Path("1.mtlog").read_text())[1]
    place = run_json("analyse", "1.mtlog", "--seat", seat, "--nodes", 1)["choices"][0]["at"]
    for flags, memory in (([], 300), (["--sandbox-memory", 400], 400)):
        reply = run_json(
            "replay", "t.db", "--game", 1, "--at", place, "--bot", "spy/spy.py", *flags
        )
        assert reply["bot"]["output"][0]["text"] == f"string {memory} spy.py"


def test_an_event_of_the_first_release_confines_though_its_games_do_not_say_so(mark):
    shutil.copy(Path(__file__).parent / "samples/confined.db", "t.db")
    run("replay", "t.db", "--game", 1, "--seat", "spy", "--bot", "spy/spy.py")
    assert not mark.exists()


def test_a_build_is_confined_too(mark):
    Path("spy/entry.toml").write_text(f'build = "touch {mark}; true"\nrun = "python3 spy.py"\n')
    run("spy/spy.py", "greedy", *SHORT, *BOX, "--log", "g.mtlog")
    run("replay", "g.mtlog", "--seat", 0, "--bot", "./spy")
    assert not mark.exists()


def test_a_strangers_record_cannot_loosen_the_sandbox(mark):
    run("spy/spy.py", "greedy", *SHORT, *BOX, "--sandbox-read", ".", "--log", "g.mtlog")
    cut_short("g.mtlog")
    Path("g.mtlog").write_text(Path("g.mtlog").read_text().replace("memory 300", "memory 9999"))
    run("play", "--from", "g.mtlog", "spy/spy.py", "greedy", "--sandbox", "--log", "h.mtlog")
    text = Path("h.mtlog").read_text()
    assert "sandbox memory 2048 " in text
    assert "sandbox-read" not in text


def test_a_rerun_is_refused_where_the_sandbox_cannot_start(mark):
    run("spy/spy.py", "greedy", *SHORT, *BOX, "--log", "g.mtlog")
    again = ["replay", "g.mtlog", "--seat", 0, "--bot", "spy/spy.py"]
    refusal = run(*again, env=os.environ | {"PATH": "/absent"}, status=2).stderr
    assert "apt install bubblewrap" in refusal
    assert "--no-sandbox" in refusal
    assert not mark.exists()


def limits_under(*limits):
    Path("bot.sh").write_text("cat /proc/self/limits >&2; exit 1\n")
    command = [need("prlimit"), *limits, *COMMAND, "--sandbox", "--no-log", "--debug"]
    done = subprocess.run([*command, "bot.sh", "greedy"], capture_output=True, text=True)
    return set(re.findall(r"Max .*\w", done.stderr)), done.stderr


@pytest.mark.slow
def test_a_bot_inherits_none_of_the_organisers_limits():
    usual, _ = limits_under()
    assert any(re.match(r"Max stack size +8388608 +8388608", line) for line in usual)
    for stack in ("1048576:", "67108864:"):
        others = ["--as=8000000000:", "--cpu=500:", "--fsize=9000000:", "--memlock=0:"]
        assert limits_under(f"--stack={stack}", *others)[0] == usual


def test_a_lower_hard_limit_is_refused_or_said():
    limits, said = limits_under("--stack=1048576")
    assert not limits
    assert "your hard limit is 1024 KiB" in said
    assert "hard limit on cpu is 500" in limits_under("--cpu=500")[1]
