import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from mexican_train.engine.errors import InputError
from mexican_train.referee.results.results_file import ResultsFile
from tests.contest.bots import diary, is_alive, wait_until, write_bot
from tests.contest.commands import QUICK, call, call_json, figures, refusal, sql, unnamed_files
from tests.contest.test_open_files import others_may_read
from tests.support import COMMAND, need_sandbox, run, run_json

# The bot stops at its next game for as long as the file `hold` exists.
HOLD = "while [ -e hold ] && [ $games -gt 2 ]; do sleep 0.02; done"


@pytest.fixture
def bots():
    return [write_bot("a", on_game=HOLD), write_bot("b"), write_bot("c")]


@pytest.fixture
def start():
    processes = []

    def start(*arguments):
        command = [*COMMAND, "tournament", *map(str, arguments)]
        processes.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.communicate()


def stored(path="t.db"):
    try:
        with ResultsFile(path) as results:
            return results.count()
    except InputError:
        return 0


def test_a_tournament_from_start_to_replay():
    summary = run_json(
        "tournament",
        "planner",
        "random",
        "--games",
        6,
        "--rule",
        "rounds=4",
        "--seed",
        1,
        "--movetime",
        60000,
    )
    assert summary["games"] == 6
    best, worst = summary["standings"]
    assert (best["name"], best["games"], worst["name"]) == ("planner", 6, "random")
    assert best["interval"][0] < best["rating"] < best["interval"][1]
    listed = call_json("results", summary["db"], "--list")["list"]
    totals = [p["total"] for game in listed for p in game["players"] if p["name"] == "planner"]
    assert best["mean_total"] == round(sum(totals) / 6, 2)
    text = run("results", summary["db"], "--game", 5).stdout
    replayed = run_json("replay", "-", input=text)
    assert replayed["verified"]
    assert (replayed["players"], replayed["digest"]) == (listed[4]["players"], listed[4]["digest"])
    assert (os.listdir(), os.path.isfile(summary["db"])) == ([], True)


@pytest.mark.slow
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_killed_run_resumes_to_the_standings_of_an_unbroken_one(bots, start, jobs):
    arguments = [*bots, "--games", 24, "--rule", "rounds=1", "--movetime", 60000, "--jobs", jobs]
    Path("hold").touch()
    for _ in range(2):
        before = stored()
        process = start(*arguments, "--db", "t.db")
        wait_until(lambda: stored() > before)  # noqa: B023
        assert not others_may_read("t.db")
        assert "in use by another run" in refusal("tournament", *arguments, "--db", "t.db")
        process.kill()
        process.communicate()
        wait_until(lambda: not any(is_alive(pid) for pid, _ in diary()))
    partial = call_json("results", "t.db")
    assert (partial["seed"], partial["games"] + partial["due"]) == (None, 24)
    assert partial["due"] > 0
    Path("hold").unlink()
    resumed = call_json("tournament", *arguments, "--db", "t.db")
    unbroken = call_json("tournament", *arguments[:-1], 3 - jobs, "--seed", resumed["seed"])
    assert resumed["games"] == 24
    assert figures(resumed) == figures(unbroken)
    assert call_json("contest", "verify", "t.db")["verified"]


@pytest.mark.slow
def test_every_counted_game_has_its_transcript_however_often_the_run_is_killed(bots, start):
    arguments = [*bots, "--games", 600, *QUICK]
    kills = 0
    while (before := stored()) < 500 and kills < 25:
        process = start(*arguments, "--jobs", 1 + kills % 2)
        wait_until(lambda: stored() > before)
        process.kill()
        process.communicate()
        kills += 1
    resumed = call_json("tournament", *arguments)
    assert kills > 1
    assert call_json("contest", "verify", "t.db")["games"] == 600
    assert figures(resumed) == figures(call_json("tournament", *arguments, "--db", "whole.db"))


@pytest.mark.slow
def test_an_interrupted_run_without_a_db_is_found_again_and_a_finished_one_is_left(bots, start):
    arguments = [*bots, "--games", 9, "--rule", "rounds=1", "--movetime", 60000, "--jobs", 2]
    Path("hold").touch()
    process = start(*arguments)
    wait_until(lambda: any(stored(str(path)) for path in unnamed_files()))
    process.send_signal(signal.SIGINT)
    assert b"The same command resumes" in process.communicate()[1]
    assert process.returncode == 130
    assert not any(is_alive(pid) for pid, _ in diary())
    Path("hold").unlink()
    (path,) = unnamed_files("*.db*")
    assert call_json("tournament", *arguments)["db"] == str(path)
    assert call_json("tournament", *arguments)["db"] == f"{path.with_suffix('')}-2.db"


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (["--games", 2], "games was 3 and is now 2"),
        pytest.param(
            ["--rule", "blank=50"],
            "the rule blank was 0 and is now 50: give --rule blank=0",
            marks=pytest.mark.slow,
        ),
        pytest.param(["--movetime", 5], "give --movetime 60000", marks=pytest.mark.slow),
        pytest.param(["--seed", "t"], "the seed differs", marks=pytest.mark.slow),
        pytest.param(
            ["--gauntlet"], "format was round-robin and is now gauntlet", marks=pytest.mark.slow
        ),
        pytest.param(["--players", 2], "players was 3 and is now 2", marks=pytest.mark.slow),
        pytest.param(["--on-fault", "forfeit"], "give --on-fault strikes", marks=pytest.mark.slow),
        pytest.param(
            ["--option", "a:Depth=2"], "leave out --option a:Depth=2", marks=pytest.mark.slow
        ),
    ],
)
def test_other_settings_are_refused_by_name(bots, change, named):
    arguments = ["tournament", *bots, "--games", 3, "--jobs", 1, *QUICK]
    call(*arguments)
    assert named in refusal(*arguments, *change)
    assert stored() == 3


def test_an_edited_bot_and_another_order_are_refused(bots):
    call("tournament", *bots, "--games", 3, "--jobs", 1, *QUICK)
    assert "the order of the bots was" in refusal("tournament", *bots[::-1], "--games", 3, *QUICK)
    write_bot("b", on_go="true")
    assert "the files of b have changed" in refusal("tournament", *bots, "--games", 3, *QUICK)


def test_a_bot_that_does_not_start_stops_the_command_and_leaves_no_file(bots):
    broken = write_bot("broken", on_start="exit 4")
    assert "broken did not start" in run("tournament", *bots, broken, *QUICK, status=2).stderr
    assert (diary(), list(Path().glob("t.db*"))) == ([], [])


def test_a_bot_that_breaks_for_good_stops_neither_the_event_nor_its_resumption(bots):
    fragile = write_bot("fragile", "[ -e dead ] && exit", "[ $games = 3 ] && touch dead && exit")
    arguments = ["tournament", bots[1], fragile, "--games", 6, "--jobs", 1, *QUICK]
    summary = call_json(*arguments)
    assert [(row["games"], row["forfeits"]) for row in summary["standings"]] == [(6, 0), (6, 4)]
    call("contest", "rerun", "t.db", 1, "--reason", "a test")
    assert "The first fault of fragile was in game 1" in call(*arguments).stdout
    assert call_json("contest", "verify", "t.db")["standings"][1]["forfeits"] == 5


@pytest.mark.slow
def test_a_bot_that_hangs_in_the_last_game_does_not_stop_the_event(bots):
    sleepy = write_bot("sleepy", on_go="[ $games = 2 ] && sleep 600")
    arguments = [*QUICK, "--games", 2, "--jobs", 1, "--movetime", 1500, "--on-fault", "forfeit"]
    summary = call_json("tournament", bots[1], sleepy, *arguments)
    assert {row["name"]: row["forfeits"] for row in summary["standings"]} == {"b": 0, "sleepy": 1}


@pytest.mark.slow
def test_an_aborted_game_stops_the_event_and_leaves_its_transcript(bots):
    wrong = write_bot("wrong", on_go="echo bestmove nonsense")
    done = run("tournament", bots[1], wrong, *QUICK, "--on-fault", "abort", "--jobs", 2, status=3)
    run("replay", re.search(r"transcript is (\S+)\.$", done.stderr)[1], status=3)
    assert stored() == 0


@pytest.mark.slow
@pytest.mark.posix
def test_a_terminal_shows_progress_with_the_time_left(bots):
    import pexpect

    slow = write_bot("slow", on_game="sleep 0.25")
    arguments = [*COMMAND[1:], "tournament", bots[1], slow, "--games", "3", "--jobs", "1", *QUICK]
    env = os.environ | {"TERM": "xterm"}
    with pexpect.spawn(COMMAND[0], arguments, timeout=120, env=env) as terminal:
        terminal.expect(r"\[#+-+\] 1/3 games, about [0-9a-z ]+ left")
        terminal.expect("Rating")
        terminal.expect(pexpect.EOF)


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="pinning needs Linux")
def test_pinned_tables_each_have_one_core():
    note = "grep Cpus_allowed_list /proc/$$/status >> cores"
    pair = [write_bot(name, on_game=note) for name in "ab"]
    jobs = min(2, len(os.sched_getaffinity(0)))
    run("tournament", *pair, "--games", 4, "--jobs", jobs, "--pin", *QUICK)
    cores = {line.split()[1] for line in Path("cores").read_text("utf-8").splitlines()}
    assert cores == set(map(str, sorted(os.sched_getaffinity(0))[:jobs]))


def test_in_the_sandbox_no_scratch_directory_sees_a_deal_twice_and_the_results_are_hidden():
    need_sandbox()
    report = 'echo "$games $(wc -l < /tmp/deals) $(ls t.db* cup.toml 2>/dev/null | wc -l)" >&2'
    write_bot("spy", on_game=f"echo $rest >> /tmp/deals; {report}")
    Path("cup.toml").write_text(
        'bots = ["spy.sh", "spy.sh"]\nsandbox = true\n', "utf-8", newline="\n"
    )
    call("tournament", "cup.toml", "--games", 4, "--jobs", 2, *QUICK)
    texts = "".join(call("results", "t.db", "--game", game).stdout for game in range(1, 5))
    seen = re.findall(r"~ stderr \d (\d+) (\d+) (\d+)", texts)
    assert len(seen) == 8
    assert all(games == deals and secrets == "0" for games, deals, secrets in seen)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["tournament"], "at least 2 bots"),
        (["tournament", "greedy", "random", "--players", 3], "tables of 3 need 3 bots"),
        (["tournament", "greedy", "random", "--db", "notes.txt"], "not a results file"),
        (["tournament", "greedy", "random", "--db", "other.db"], "not a results file"),
        (["tournament", "greedy", "random", "--db", "no/such.db"], "cannot open no/such.db"),
        (["tournament", "greedy", "random", "--db", "."], "is not a file"),
        (["tournament", "greedy", "random", "--csv", "notes.txt"], "is not a CSV of standings"),
        (["tournament", "greedy", "random", "--html", "no/no/r.html"], "a folder that exists"),
        (["tournament", "greedy", "random", "--db", "x", "--csv", "./x"], "a name of its own"),
        (["tournament", *["greedy"] * 501], "up to 500 bots"),
        (["results", "absent.db"], "cannot open absent.db"),
        (["results", "notes.txt"], "not a results file"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_touched(arguments, words):
    Path("notes.txt").write_text("my notes\n" * 100, "utf-8", newline="\n")
    sql("other.db", "CREATE TABLE mine (x)")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert words in refusal(*arguments)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_later_schema_and_a_damaged_file_are_refused(bots):
    call("tournament", *bots, "--games", 3, "--jobs", 1, *QUICK)
    assert "has no game 4" in refusal("results", "t.db", "--game", 4)
    Path("cut.db").write_bytes(Path("t.db").read_bytes()[:20_000])
    assert "is damaged" in refusal("results", "cut.db")
    sql("t.db", "UPDATE games SET totals = ?", json.dumps(["x"]))
    assert "is damaged" in refusal("results", "t.db")
    sql("t.db", "PRAGMA user_version = 99")
    assert "schema version 99" in refusal("results", "t.db")
