"""However the referee is stopped, no bot survives and the game can be finished."""

import os
import shlex
import signal
import stat
import subprocess
from pathlib import Path

import pytest

from mexican_train.referee.transcripts.replay import Replay
from tests.misbehaving import HONEST, assert_all_gone, bot, read_pids, wait_until
from tests.support import COMMAND, run, run_json

GAME = ["--seed", "s", "--rule", "rounds=3", "--movetime", "60000"]


def stuck_game(*more):
    """A game that waits for a bot which, behind a wrapper script, has left a daemon."""
    # Under other names, a change to these files would make it another bot.
    pids = Path("pids.log").absolute()
    Path("misdeed.log").write_text("daemon-then-hang")
    command = bot("MISDEED", 20, f"pids={pids}").replace("MISDEED", '"$(cat misdeed.log)"')
    Path("wrapper.sh").write_text(f"{command}\necho done >&2\n")
    referee = subprocess.Popen(
        [*COMMAND, "wrapper.sh", "random", *GAME, "--log", "g.mtlog", *more],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(lambda: len(read_pids(pids)) == 2)
    Path("misdeed.log").write_text("none")
    return referee


def unbroken_digest():
    return run_json(HONEST, "random", *GAME, "--no-log")["digest"]


@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("SIGINT", 130),
        pytest.param("SIGTERM", 143, marks=pytest.mark.slow),
        pytest.param("SIGHUP", 129, marks=pytest.mark.slow),
        pytest.param("SIGKILL", -9, marks=pytest.mark.slow),
    ],
)
@pytest.mark.posix
def test_a_signal_leaves_no_bot_and_a_game_that_resumes(name, status):
    number, referee = getattr(signal, name), stuck_game()
    os.killpg(referee.pid, number)
    errors = referee.communicate()[1]
    assert referee.returncode == status
    assert ("mt-referee resume g.mtlog" in errors) == (number != signal.SIGKILL)
    assert_all_gone("pids.log", 2)
    assert run_json("replay", "g.mtlog", status=1)["status"] == "unfinished"

    os.mkdir("elsewhere")
    assert run_json("resume", "../g.mtlog", cwd="elsewhere")["digest"] == unbroken_digest()
    assert run_json("replay", "g.mtlog")["verified"]


@pytest.mark.posix
def test_a_running_game_is_private_and_cannot_be_resumed_or_overwritten():
    referee = stuck_game()
    try:
        assert stat.S_IMODE(os.stat("g.mtlog").st_mode) == 0o600
        assert "still running" in run("resume", "g.mtlog", status=2).stderr
        again = run("greedy", "greedy", "--log", "g.mtlog", "--overwrite", status=2)
        assert "still running" in again.stderr
    finally:
        referee.terminate()
        referee.communicate()
    run("resume", "g.mtlog", preexec_fn=lambda: os.umask(0o022))
    assert stat.S_IMODE(os.stat("g.mtlog").st_mode) == 0o644


@pytest.mark.slow
@pytest.mark.posix
def test_a_full_disk_stops_the_game_and_loses_nothing():
    import resource

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    full = run(HONEST, "random", *GAME, "--log", "g.mtlog", status=2, preexec_fn=small_disk)
    assert "cannot write the transcript g.mtlog" in full.stderr
    assert "mt-referee resume g.mtlog" in full.stderr
    assert os.path.getsize("g.mtlog") == 5000
    assert run_json("resume", "g.mtlog")["digest"] == unbroken_digest()
    run("replay", "g.mtlog")


@pytest.mark.slow
def test_a_game_resumes_from_a_cut_at_every_kind_of_line():
    rules = ["--rules", "hub", "--rule", "announce=player", "--rule", "rounds=2", "--seed", "s"]
    whole = run_json(
        bot("illegal", "1,2,3"), bot("exit", 3), *rules, "--time", "99+1", "--log", "w"
    )
    lines = Path("w").read_bytes().splitlines(keepends=True)
    cuts = {}
    for index in range([line[:4] for line in lines].index(b"seed") + 1, len(lines)):
        words = lines[index].split()
        cuts.setdefault(words[words[0] == b"~" or b":" in words[0]], index)
    assert {b"commit", b"yard", b"forfeit", b"reason", b"roundover", b"digest", b"seal"} <= {*cuts}
    for kind in (
        b"commit",
        b"yard",
        b"fault",
        b"reason",
        b"forfeit",
        b"roundover",
        b"digest",
        b"seal",
    ):
        index = cuts[kind]
        Path("cut").write_bytes(b"".join(lines[:index]) + lines[index][:6])
        assert run_json("resume", "cut")["digest"] == whole["digest"], kind
        assert Replay.of_file("cut").run().status == "verified", kind


def test_a_transcript_that_went_through_windows_resumes():
    whole = run_json("greedy", "random", *GAME, "--log", "w")
    text = Path("w").read_text()[:6000].replace("\n", " \r\n")
    Path("cut").write_bytes(text.encode("utf-16"))
    assert run_json("resume", "cut")["digest"] == whole["digest"]
    run("replay", "cut")


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["edited", "another user"])
def test_resume_runs_no_command_that_this_user_did_not_give(tmp_path, monkeypatch, origin):
    whole = run_json(HONEST, "random", *GAME, "--log", "w")
    text = Path("w").read_text()[:6000]
    if origin == "edited":
        text = text.replace(f"~ bot 0 {HONEST}", f"~ bot 0 touch {shlex.quote(str(tmp_path))}/ran")
    else:
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "other"))
    Path("cut").write_bytes(text.encode())
    assert "Give the bots yourself" in run("resume", "cut", status=2).stderr
    assert not Path("ran").exists()
    assert Path("cut").read_text() == text
    assert run_json("resume", "cut", HONEST, "random")["digest"] == whole["digest"]


def test_resume_refuses_what_it_cannot_finish():
    run("greedy", "random", *GAME, "--log", "w")
    assert "is a finished game" in run("resume", "w", status=2).stderr
    Path("forged").write_text(Path("w").read_text()[:6000].replace("seed s", "seed t"))
    assert "does not verify" in run("resume", "forged", status=2).stderr
    assert "there is no file" in run("resume", "absent", status=2).stderr


@pytest.mark.slow
def test_resume_says_how_a_results_file_goes_on():
    run("tournament", "greedy", "random", "--games", 2, "--rule", "rounds=1", "--db", "t.db")
    assert "repeat the command that made it" in run("resume", "t.db", status=2).stderr
