"""`mt-referee compare`, with real bots."""

import json
import math
import shutil
import subprocess
from collections import Counter
from pathlib import Path
from statistics import fmean

import pytest

from mexican_train.referee.results.results_file import ResultsFile
from tests.contest.bots import diary, is_alive, wait_until, write_bot
from tests.support import COMMAND, need, run, run_json

SHORT = ["--rule", "rounds=1", "--seed", "s", "--movetime", "60000", "--startup-time", "60000"]
QUICK = [*SHORT, "--players", "2"]
HASTY = [*QUICK, "--confidence", "0.5"]
#: Bots that play alike are then the same after 30 games.
ALIKE = ["--margin", "80"]
LAST_MOVE = 'rest="x legal ${rest##* }"'
ILLEGAL_FIRST_ANSWER = 'case $rest in "id 1 "*) rest="x legal 0-0@9";; esac'


def stored(path):
    with ResultsFile(path) as results:
        return list(results.games())


def compare(*arguments):
    """The JSON, without the name of the results file."""
    return {key: value for key, value in run_json("compare", *arguments).items() if key != "db"}


def test_a_stronger_bot_is_better_and_the_figures_are_those_of_its_games():
    weak = write_bot("weak")
    answer = compare("planner", weak, *HASTY, "--db", "a.db", "--jobs", "1")
    games = stored("a.db")
    assert (answer["verdict"], answer["reason"]) == ("better", None)
    assert answer["games"] == len(games) == 10_000 - answer["games_saved"]
    means = {}
    for role, name in ("new", "planner"), ("old", "weak"):
        seats = [(game, game.names.index(name)) for game in games]
        means[role] = fmean(game.totals[seat] for game, seat in seats)
        wins = fmean((game.ranks[seat] == 1) / game.ranks.count(1) for game, seat in seats)
        assert answer[role] == {
            "name": name,
            "faults": 0,
            "forfeits": 0,
            "mean_total": pytest.approx(means[role]),
            "win_rate": pytest.approx(wins),
            "options": {},
            "clock": {"ms": 60000, "increment": None},
        }
    assert answer["difference"] == answer["lead"] == pytest.approx(means["old"] - means["new"])
    assert answer["gain"] == pytest.approx(400 * math.log10((1 - wins) / wins))
    assert 0 < answer["interval"][0] < answer["gain"] < answer["interval"][1]

    mirror = compare(weak, "planner", *HASTY, "--jobs", "1")
    assert (mirror["verdict"], mirror["games"]) == ("worse", answer["games"])
    assert mirror["interval"] == pytest.approx([-end for end in reversed(answer["interval"])])


@pytest.mark.parametrize(
    "players", [2, pytest.param(3, marks=pytest.mark.slow), pytest.param(4, marks=pytest.mark.slow)]
)
def test_a_bot_that_uses_its_seed_is_the_same_as_itself(players):
    answer = compare("random", "random", *SHORT, "--players", players, *ALIKE, "--jobs", "1")
    assert (answer["verdict"], answer["games"], answer["gain"]) == ("same", 30, 0)
    assert -answer["margin"] < answer["interval"][0] < 0 < answer["interval"][1] < answer["margin"]


@pytest.mark.slow
@pytest.mark.parametrize(("players", "seatings"), [(4, 6), (3, 3)])
def test_the_bots_share_the_table_and_swap_seats_in_processes_new_to_the_deal(players, seatings):
    bots = [write_bot("new"), write_bot("old"), "--players", players]
    answer = compare(*bots, *SHORT, "--games", 60, "--db", "a.db", "--jobs", "1")
    games = stored("a.db")
    assert len({game.names for game in games[::2]}) == seatings
    for first, second in zip(games[::2], games[1::2], strict=True):
        assert first.names.count("new") == (players + 1) // 2
        assert all(a != b for a, b in zip(first.names, second.names, strict=True))
    seen = diary()
    assert len(seen) == len(set(seen)) == 60 * players
    assert len({pid for pid, _ in seen}) == 2 * players
    assert answer["play"]["new"]["games"] == 30 * players
    assert answer["play"]["new"]["pips_left"] == pytest.approx(answer["new"]["mean_total"])


@pytest.mark.slow
def test_a_bot_with_two_seats_is_found_in_both():
    compare("planner", "greedy", *SHORT, "--games", 2, "--db", "a.db")
    rerun = run_json("replay", "a.db", "--seat", "planner", "--bot", "planner")
    assert sorted(each["seat"] for each in rerun["logs"]) == [0, 1, 2, 3]
    lines = run("export", "a.db", "--seat", "planner").stdout.splitlines()
    assert {json.loads(line)["player"] for line in lines} == {"planner"}
    valued = run_json("analyse", "a.db", "--game", 1, "--seat", "planner", "--nodes", 1)
    assert [each["name"] for each in valued["seats"]] == ["planner"] * 2


@pytest.mark.slow
def test_no_stop_plays_on_from_a_verdict_and_narrows_the_interval():
    arguments = ["planner", "greedy", *SHORT, "--db", "a.db", "--jobs", "1"]
    early = compare(*arguments)
    for games in (2, early["games"]):
        refused = run("compare", *arguments, "--no-stop", "--games", games, status=2)
        assert "more --games" in refused.stderr
    full = compare(*arguments, "--no-stop", "--games", 400)
    assert early["games"] < full["games"] == len(stored("a.db")) == 400
    assert (full["verdict"], full["games_saved"]) == ("better", 0)
    assert early["interval"][0] < full["interval"][0] < full["interval"][1] < early["interval"][1]
    assert run_json("results", "a.db")["interval"] == full["interval"]
    assert compare(*arguments, "--no-stop", "--games", 400) == compare(*arguments) == full


@pytest.mark.slow
def test_the_report_shows_what_differs_between_the_bots():
    bots = [f"a={write_bot('a')}", "b=a.sh", *QUICK, "--games", 2]
    assert " has " not in run("compare", *bots, "--option", "a:X=1", "--option", "b:X=1").stdout
    text = run("compare", *bots, "--option", "a:Book=", "--time", "b:60+1").stdout
    assert "a has 60000 ms a move, Book=\nb has 60 s a game, plus 1 s a move, its default" in text


@pytest.mark.slow
def test_one_bot_is_compared_with_its_last_commit():
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", "-C", "mybot"]
    Path("mybot").mkdir()
    write_bot("mybot/bot")
    assert "git" in run("compare", "mybot", status=2).stderr
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "first"]):
        subprocess.run([need("git"), *git[1:], *words], check=True)
    assert "same files" in run("compare", "mybot", *QUICK, "--games", 2).stderr
    write_bot("mybot/bot", on_go=LAST_MOVE)
    answer = compare("mybot", *QUICK, "--games", 20, "--jobs", "1")
    assert (answer["new"]["name"], answer["old"]["name"]) == ("mybot", "mybot@HEAD")
    assert answer["difference"] != 0


@pytest.mark.slow
def test_each_deal_is_played_twice_and_never_twice_by_one_process():
    new, old, left, right = map(write_bot, ("new", "old", "left", "right"))
    opponents = ["--opponent", left, "--opponent", right, "--players", "3"]
    compare(new, old, *opponents, *SHORT, "--games", "25", "--db", "a.db", "--jobs", "1")
    games = stored("a.db")
    tables = Counter(game.names for game in games[::2])
    assert (len(games), len(tables), set(tables.values())) == (24, 6, {2})
    for first, second in zip(games[::2], games[1::2], strict=True):
        assert tuple(name.replace("new", "old") for name in first.names) == second.names
    seen = diary()
    assert len(seen) == len(set(seen)) == 72
    assert set(Counter(deal for _, deal in seen).values()) == {6}
    assert len({pid for pid, _ in seen}) == 6


@pytest.mark.slow
def test_the_answer_depends_neither_on_jobs_nor_on_being_killed():
    # The twelfth game of a process waits at a gate, so the kill always comes in mid-run.
    gate = "[ $games = 12 ] && while [ -e gate.log ]; do touch waiting.log; sleep 0.05; done"
    bots = [write_bot("new", on_go=LAST_MOVE), write_bot("old", on_game=gate)]
    arguments = [*bots, *QUICK, "--margin", "60", "--confidence", "0.8"]
    unbroken = compare(*arguments, "--jobs", "1")
    assert unbroken["verdict"] != "undecided"
    assert compare(*arguments, "--jobs", "3") == unbroken

    Path("gate.log").touch()
    arguments += ["--jobs", "2", "--db", "a.db"]
    with subprocess.Popen([*COMMAND, "compare", *arguments]) as process:
        try:
            wait_until(Path("waiting.log").exists)
        finally:
            process.kill()
    wait_until(lambda: not any(is_alive(pid) for pid, _ in diary()))
    Path("gate.log").unlink()
    assert 0 < len(stored("a.db")) < unbroken["games"]
    assert compare(*arguments) == unbroken
    played = len(diary())
    assert compare(*arguments) == unbroken
    assert len(diary()) == played


@pytest.mark.slow
def test_an_undecided_run_goes_on_with_more_games_but_not_with_other_settings():
    arguments = [write_bot("a"), write_bot("b"), *QUICK, "--db", "a.db", "--jobs", "1"]
    text = run("compare", *arguments, "--games", "10").stdout
    assert "undecided (the limit of 10 games was reached)" in text
    assert "--db a.db and more --games" in text
    assert compare(*arguments, "--games", "4")["games"] == 10
    text = run("compare", *arguments, *ALIKE).stdout
    assert "Verdict: same (a is within 80 rating points of b)" in text
    assert len(diary()) == 2 * 30
    assert "confidence was 0.95" in run("compare", *arguments, "--confidence=0.9", status=2).stderr
    write_bot("a", on_go=LAST_MOVE)
    assert "the files of a have changed" in run("compare", *arguments, status=2).stderr


def test_a_comparison_of_an_earlier_release_goes_on_in_its_own_seats():
    shutil.copytree(Path(__file__).parent / "samples" / "v1-wal", ".", dirs_exist_ok=True)
    before = stored("compared.db")
    arguments = ["ann.sh", "bob.sh", "--players=2", "--rule=rounds=1", "--movetime=60000"]
    arguments += ["--db", "compared.db", "--jobs", "1"]
    answer = compare(*arguments, "--games", "10")
    assert (answer["difference"], len(diary())) == (-8.2, 0)
    shares = [
        fmean(game.ranks[pair % 2] == 1 for pair, game in enumerate(before[at::2])) for at in (0, 1)
    ]
    new, old = [400 * math.log10(share / (1 - share)) for share in shares]
    assert answer["gain"] == pytest.approx(new - old)
    compare(*arguments, "--games", "12")
    assert stored("compared.db")[:10] == before
    assert [game.names for game in stored("compared.db")[10:]] == [
        each.names for each in before[2:4]
    ]


@pytest.mark.parametrize(
    "role",
    [
        "new",
        pytest.param("old", marks=pytest.mark.slow),
        pytest.param("opponent", marks=pytest.mark.slow),
    ],
)
def test_a_forfeit_withholds_the_verdict(role):
    crash = "[ $games = 3 ] && exit 1"
    bots = {each: write_bot(each) for each in ("new", "old", "opponent")}
    write_bot(role, on_go=crash)
    arguments = [bots["new"], bots["old"], "--opponent", bots["opponent"], *QUICK, "--jobs", "1"]
    answer = compare(*arguments, "--on-fault", "forfeit")
    game = 6 if role == "old" else 5
    assert (answer["verdict"], answer["reason"]) == ("undecided", f"{role} forfeited game {game}")
    assert (answer["games"], answer["games_saved"], answer["difference"]) == (6, 0, 0)
    culprit = answer["opponents"][0] if role == "opponent" else answer[role]
    assert culprit["faults"] == culprit["forfeits"] > 0


@pytest.mark.slow
def test_a_bot_that_always_crashes_gets_no_figures():
    arguments = [write_bot("crash", on_go="exit 1"), write_bot("old"), *QUICK, "--rule", "rounds=3"]
    answer = compare(*arguments)
    assert (answer["verdict"], answer["difference"]) == ("undecided", None)
    assert (answer["new"]["mean_total"], answer["new"]["faults"]) == (None, 6)
    text = run("compare", *arguments, "--db", "a.db").stdout
    assert "undecided (crash forfeited game 1)" in text
    seat = stored("a.db")[0].names.index("crash")
    assert f"To repeat it: mt-referee replay a.db --game 1 --seat {seat} --bot " in text
    transcript = run("results", "a.db", "--game", 1).stdout
    assert "exited with status 1" in run("replay", "-", "--faults", input=transcript).stdout


@pytest.mark.slow
def test_a_bot_that_leans_on_the_fallback_is_not_called_the_same():
    bots = [write_bot("new", on_go=ILLEGAL_FIRST_ANSWER), write_bot("old")]
    answer = compare(*bots, *QUICK, "--margin", "200", "--games", "100", "--jobs", "1")
    assert -200 < answer["gain"] < answer["interval"][1] < 200
    assert (answer["verdict"], answer["new"]["faults"]) == ("undecided", 100)
    assert "with faults in 50 of 50 pairs" in answer["reason"]


@pytest.mark.slow
@pytest.mark.posix
def test_a_terminal_shows_progress():
    import pexpect

    bots = [write_bot("a", on_game="sleep 0.1"), write_bot("b")]
    child = pexpect.spawn(COMMAND[0], [*COMMAND[1:], "compare", *bots, *QUICK, "--margin", "0"])
    try:
        child.expect(r"\d+/10000 games, up to [^,]* left, -\d+ to \+\d", timeout=120)
        child.sendintr()
        child.expect("The same command resumes", timeout=120)
    finally:
        child.close(force=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--margin", "nan"], "--margin takes rating points"),
        (["--margin", "-1"], "--margin takes rating points"),
        (["--confidence", "95"], "such as 0.99, not 95"),
        (["--games", "1"], "--games"),
        (["--players", "2", "--opponent", "greedy", "--opponent", "random"], "give --players 3"),
        (["--opponent", "gredy"], "Did you mean greedy?"),
    ],
)
def test_bad_input_is_refused_and_leaves_no_file(arguments, message):
    assert message in run("compare", "greedy", "random", *arguments, status=2).stderr
    assert not list(Path().glob("*.db*"))
