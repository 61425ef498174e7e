"""When the referee runs short of something, no bot is blamed and no game is lost."""

import errno
import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from mexican_train.engine.errors import RefereeError
from mexican_train.referee.sandbox.sandbox import Sandbox
from mexican_train.referee.sandbox.settings import SandboxSettings
from mexican_train.referee.system import cgroups
from mexican_train.referee.system.channel import run_to_end
from mexican_train.referee.system.child import CannotRun, Child
from mexican_train.referee.system.shortage import Shortage
from mexican_train.referee.transcripts.replay import Replay
from tests.contest.bots import write_bot
from tests.contest.commands import QUICK, sql
from tests.misbehaving import HONEST, bot, play, wait_until
from tests.support import COMMAND, find_programs, need, need_sandbox, run

GAME = QUICK[:-2]


def open_files(limit):
    import resource

    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit))}


def games():
    return sql("t.db", "SELECT id, digest, faults, forfeits FROM games ORDER BY id")


def assert_faultless(count):
    assert len(games()) == count
    assert not any(any(json.loads(game[2])) or json.loads(game[3]) for game in games())


@pytest.mark.parametrize("more", [[], ["--sandbox"]])
@pytest.mark.slow
@pytest.mark.posix
def test_eight_bots_play_on_with_28_open_files(more):
    if more:
        need_sandbox()
    eight = [write_bot("same")] * 8
    players = ["--players", 3] if more else []
    run("tournament", *eight, "--games", 8, "--jobs", 1, *QUICK, *players, *more, **open_files(28))
    assert_faultless(len(games()))
    assert len(games()) >= 8


@pytest.mark.slow
@pytest.mark.posix
def test_with_no_room_for_one_table_the_event_stops_and_then_resumes():
    event = ["tournament", *[write_bot("same")] * 8, "--players", 8, "--games", 8, *QUICK]
    for jobs in (1, 2):
        stopped = run(*event, "--jobs", jobs, status=2, **open_files(28))
        assert "run out of open files, which is no bot's fault" in stopped.stderr
        assert "The same command resumes" in stopped.stderr
        assert games() == []
    run(*event)
    assert_faultless(8)


@pytest.mark.slow
@pytest.mark.posix
def test_tables_that_do_not_fit_are_given_up():
    event = ["tournament", *[write_bot("same")] * 2, "--games", 12, "--jobs", 12, *QUICK]
    assert "Going on as with --jobs" in run(*event, **open_files(24)).stderr
    assert_faultless(12)


@pytest.mark.slow
@pytest.mark.parametrize(("limit", "jobs"), [(5, 1), (9, 1), (12, 3)])
@pytest.mark.linux
def test_a_limit_on_processes_makes_no_fault(limit, jobs):
    if os.geteuid() != 0:
        pytest.skip("only root can be a user with no other processes")
    # The referee can start these bots, but each needs one more process for every move.
    event = ["tournament", *[write_bot("same", on_go="/bin/true")] * 4, "--games", 8, *QUICK]
    user = [need("setpriv"), f"--reuid={0x6000_0000 + os.getpid()}", "--inh-caps=+dac_override"]
    user += ["--ambient-caps=+dac_override", "prlimit", f"--nproc={limit}"]
    command = [*user, *COMMAND, *map(str, event), f"--jobs={jobs}"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    assert done.returncode == (2 if limit == 5 else 0), done.stderr
    assert ("run out of processes" in done.stderr) == (limit == 5 or jobs > 1)
    if done.returncode:
        run(*event)
    assert_faultless(8)
    alone = [*user[:-1], "--nproc=1", *COMMAND, "results", "t.db"]
    assert subprocess.run(alone, capture_output=True).returncode == 0


@pytest.mark.parametrize("number", [errno.EMFILE, errno.EAGAIN, errno.ENOMEM, errno.EIO])
@pytest.mark.posix
def test_only_trouble_with_the_program_itself_is_the_bots(number, monkeypatch):
    with pytest.raises(CannotRun):
        Child(["./absent"], ".")

    def fail(argv, **_):
        raise OSError(number, os.strerror(number), argv[0])

    monkeypatch.setattr(subprocess, "Popen", fail)
    with pytest.raises(RefereeError):
        Child(["true"], ".")


@pytest.mark.linux
def test_a_bot_or_build_that_dies_while_processes_are_scarce_is_not_blamed(monkeypatch):
    crasher = bot("exit", 2)
    assert play([crasher, HONEST]).match.faults
    monkeypatch.setattr(cgroups, "spare_tasks", lambda: 3)
    assert not play([HONEST, HONEST]).match.faults
    for dying in (crasher, "false"):
        with pytest.raises(Shortage, match="processes"):
            play([dying, HONEST], strict=False)
    with pytest.raises(Shortage, match="processes"):
        run_to_end(Child(["false"], "."), 60)


def test_a_confined_bot_that_the_kernel_kills_for_memory_is_not_blamed(monkeypatch):
    need_sandbox()
    [program] = find_programs(["sleep 600"])
    child = Sandbox(SandboxSettings(), [program]).launch(program)
    try:
        os.killpg(child.pid, signal.SIGKILL)
        wait_until(child.ending)
        child.rule_out_shortage()
        monkeypatch.setattr(
            "mexican_train.referee.system.posix.confined.memory_kills", lambda: 1 << 60
        )
        with pytest.raises(Shortage, match="memory"):
            child.rule_out_shortage()
    finally:
        child.kill()


@pytest.mark.parametrize("cause", ["Can't fork: Resource temporarily unavailable", "No mount"])
@pytest.mark.slow
def test_a_sandbox_that_fails_in_mid_event_is_no_fault(cause, tmp_path):
    need_sandbox()
    os.mkdir("bin")
    Path("bin/bwrap").write_text(
        f'#!/bin/sh\ngrep -qs MTRF {tmp_path}/t.db && echo "bwrap: {cause}" >&2 && exit 1\n'
        f'exec {shutil.which("bwrap")} "$@"\n'
    )
    os.chmod("bin/bwrap", 0o755)
    event = ["tournament", *[write_bot("same")] * 2, "--games", 2, "--jobs", 1, "--sandbox", *QUICK]
    path = f"{tmp_path / 'bin'}:{os.environ['PATH']}"
    stopped = run(*event, env=os.environ | {"PATH": path}, status=2).stderr
    assert ("run out of processes" if "fork" in cause else "cannot start: bwrap: No") in stopped
    assert games() == []
    run(*event)
    assert_faultless(2)


def test_a_bot_cannot_pass_its_exit_off_as_the_sandboxs():
    need_sandbox()
    Path("liar.sh").write_text("echo 'bwrap: Resource temporarily unavailable' >&2; exit 1\n")
    assert "liar did not start" in run("liar.sh", "greedy", "--sandbox", status=2).stderr


# A failure at every place


def entries():
    for name in ("ann", "bob"):
        os.makedirs(f"entries/{name}")
        shutil.move(write_bot(name), f"entries/{name}/source.sh")
        manifest = f'name = "{name}"\nbuild = "cp source.sh bot.sh"\nrun = "bot.sh"\n'
        Path(f"entries/{name}/entry.toml").write_text(manifest)
    return ["entries/ann", "entries/bob"]


def contest_file():
    bots = json.dumps(entries())
    Path("cup.toml").write_text(f"bots = {bots}\nmovetime = 60000\n[rules]\nrounds = 1\n")
    return "cup.toml"


def recorded(cut):
    run(write_bot("a"), write_bot("b"), *GAME, "--log", "g.mtlog")
    if cut:
        lines = Path("g.mtlog").read_text().splitlines(keepends=True)
        Path("g.mtlog").write_text("".join(lines[: len(lines) // 2]))
    return "g.mtlog"


def restarting():
    """A bot with one real fault, after which it has to be started again."""
    return [bot("exit", 2), write_bot("b")]


def pair():
    return [write_bot("a"), write_bot("b")]


EVENT = ["--games", 4, *QUICK]
COMMANDS = {
    "play": lambda: [*restarting(), *GAME, "--log", "g.mtlog"],
    "play --sandbox": lambda: [*pair(), *GAME, "--log", "g.mtlog", "--sandbox"],
    "resume": lambda: ["resume", recorded(cut=True)],
    "check": lambda: ["check", write_bot("a"), "--movetime", 60000],
    "replay --bot": lambda: ["replay", recorded(cut=False), "--seat", 0, "--bot", "a.sh"],
    "compare": lambda: ["compare", *pair(), *EVENT, "--players", 2, "--jobs", 1],
    "workers": lambda: ["compare", *pair(), *EVENT, "--players", 2, "--jobs", 2],
    "contest check": lambda: ["contest", "check", contest_file()],
    "builds": lambda: ["tournament", *entries(), *EVENT, "--jobs", 1],
}
#: The commands of a group share most places, and a lasting failure at each is tried only once.
GROUPS = [
    ["play", "resume", "check", "replay --bot"],
    ["play --sandbox"],
    ["compare", "workers", "contest check", "builds"],
]


def outcome():
    """What was played, and who was blamed."""
    if os.path.exists("t.db") and os.path.getsize("t.db"):
        return games()
    if os.path.exists("g.mtlog"):
        match = Replay.of_file("g.mtlog").run().match
        return match.digest, [(fault.seat, fault.id, fault.kind) for fault in match.faults]
    return None


@pytest.mark.slow
@pytest.mark.parametrize("names", GROUPS, ids=lambda names: names[0])
@pytest.mark.posix
def test_a_failure_at_any_place_changes_nothing_or_stops_resumably(names, tmp_path, monkeypatch):
    if "--sandbox" in names[0]:
        need_sandbox()
    tried = set()
    for number, name in enumerate(names):
        (tmp_path / str(number)).mkdir()
        tried |= fail_at_each_place(name, tried, tmp_path / str(number), monkeypatch)


def fail_at_each_place(name, tried, tmp_path, monkeypatch):
    work, log = tmp_path / "work", tmp_path / "visits"
    work.mkdir()
    monkeypatch.chdir(work)
    monkeypatch.setenv("XDG_STATE_HOME", str(work / "state"))
    words = list(map(str, COMMANDS[name]()))
    shutil.copytree(work, tmp_path / "start")

    def attempt(cue):
        shutil.rmtree(work)
        shutil.copytree(tmp_path / "start", work)
        os.chdir(work)
        log.unlink(missing_ok=True)
        path = [str(Path(__file__).with_name("scarce")), os.environ.get("PYTHONPATH", "")]
        scarce = {"PYTHONPATH": ":".join(filter(None, path)), "SCARCE_LOG": log, "SCARCE_AT": cue}
        return subprocess.run(
            [*COMMAND, *words], env=os.environ | scarce, capture_output=True, text=True
        )

    clean = attempt("")
    assert clean.returncode in (0, 1, 4), clean.stderr
    expected = outcome()
    last_visits = dict(line.split() for line in log.read_text().splitlines())
    assert any("posix.processes" in place for place in last_visits)
    # Each command meets a failure at its first and at its last start of a process.
    starts = [place for place in last_visits if place.endswith("subprocess.Popen")]
    cues = {f"{place} {visit}" for place in starts for visit in (1, last_visits[place])}
    cues |= {f"{place} 1 on" for place in last_visits} - tried
    problems = []
    for cue in sorted(cues):
        done = attempt(cue)
        said = done.stdout + done.stderr
        is_ours = re.search("run out of|too many open|unable to open", done.stderr)
        if done.returncode != (2 if is_ours and done.returncode == 2 else clean.returncode):
            problems.append((cue, done.returncode, said))
        elif re.search("Traceback|did not (start|build)|cannot be run", done.stderr):
            problems.append((cue, said))
        elif outcome() != expected and (done.returncode != 2 or outcome() is not None):
            if done.returncode == 2:
                again = ["resume", "g.mtlog"] if name.startswith("play") else words
                run(*again, status=clean.returncode)
            if outcome() != expected:
                problems.append((cue, outcome(), said))
    assert not problems, "\n".join(map(str, [name, *problems]))
    return cues
