"""`replay --bot` over many games, and the commands that read a results file."""

import json
import shutil
from pathlib import Path

import pytest

from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.workbench.suite import read_suite
from tests.replay.logs import bot
from tests.support import ROOT, run, run_json

TINY = ("--rule", "set=6", "--rule", "hand=8", "--rule", "rounds=1", "--movetime", 60000)


@pytest.fixture
def cup():
    """The games of the file, by number. In them `house` is the built-in `greedy`."""
    shutil.copy(ROOT / "tests/contest/samples/v1/cup.db", "cup.db")
    with ResultsFile("cup.db") as results:
        games = {game.id: game for game in results.games()}
        for number in games:
            Path(f"{number}.mtlog").write_bytes(results.transcript(number))
    return games


def test_a_bot_is_found_by_name_in_each_log(cup):
    logs = ("1.mtlog", "3.mtlog", "2.mtlog")
    report = run_json("replay", *logs, "--seat", "house", "--bot", "greedy", status=2)
    assert [each.get("seat") for each in report["logs"]] == [0, 2, None]
    assert "2.mtlog: nobody is called 'house'" in report["logs"][2]["error"]
    assert (report["games"], report["differing"]) == (2, 0)
    assert report["same"] == cup[1].questions[0] + cup[3].questions[2]


def test_a_results_file_gives_the_games_that_the_bot_played(cup):
    played = [game for game in cup.values() if "dee" in game.names]
    report = run_json("replay", "cup.db", "--seat", "dee", "--bot", "random", status=1)
    found = [(each["game"], each["seat"]) for each in report["logs"]]
    assert found == [(game.id, game.names.index("dee")) for game in played]
    assert max(len(each["bot"]["differences"]) for each in report["logs"]) == 1


@pytest.mark.slow
def test_every_difference_is_listed(cup):
    choices = [
        json.loads(line) for line in run("export", "1.mtlog", "--seat", 0).stdout.splitlines()
    ]
    expected = [(each["choice"], each["legal"][-1]) for each in choices]
    expected = [pair for pair in expected if pair[0] != pair[1]]
    report = run_json("replay", "1.mtlog", "--seat", 0, "--bot", bot(), "--all", status=1)["bot"]
    assert len(expected) > 1
    assert [(each["recorded"], each["now"]) for each in report["differences"]] == expected
    text = run("replay", "1.mtlog", "--seat", 0, "--bot", bot("exit:3"), "--all", status=1).stdout
    assert "now a fault (exit)" in text
    assert text.endswith("no more was compared.\n")


@pytest.mark.slow
def test_an_option_replaces_the_recorded_one_and_is_checked():
    run(f"ann={bot()}", "greedy", *TINY, "--seed", 1, "--option", "ann:Depth=2", "--log", "g")
    again = ("replay", "g", "--seat", "ann", "--bot", bot("tee:heard"), "--option")
    run(*again, "ann:depth=3")
    assert {line for line in Path("heard").read_text().splitlines() if "setoption" in line} == {
        "setoption name depth value 3"
    }
    assert "has no option Width; it offers Depth" in run(*again, "Width=3", status=2).stderr


def test_replay_verifies_every_game(cup):
    report = run_json("replay", "cup.db")
    assert [(each["game"], each["digest"]) for each in report["logs"]] == [
        (game.id, game.digest) for game in cup.values()
    ]
    assert "--game N" in run("replay", "cup.db", "--at", "1:1", status=2).stderr


def test_export_reads_a_results_file(cup):
    logs = [f"{number}.mtlog" for number, game in cup.items() if "dee" in game.names]
    lines = run("export", *logs).stdout.splitlines()
    own = [line for line in lines if json.loads(line)["player"] == "dee"]
    assert run("export", "cup.db", "--seat", "dee").stdout.splitlines() == own != []


def test_view_names_the_page_after_the_game(cup):
    run("view", "cup.db", "--game", 4)
    assert cup[4].digest in Path("cup-4.html").read_text()


def test_the_costliest_moves_of_a_run_become_a_suite(cup):
    quick = ("--seat", "bob", "--nodes", 100, "--top", 2)
    report = run_json("analyse", "cup.db", "--games", 1, *quick, "--save", "s")
    [game] = report["covered"]["games"]
    alone = run_json("analyse", "cup.db", "--game", game, *quick)["costliest"]
    assert report["costliest"] == [{"game": game, "name": "bob", **each} for each in alone] != []
    cases = read_suite("s", Path("s").read_text())
    assert [(case.name, case.expectation()) for case in cases] == [
        (f"cup.db, game {game} at {each['at']}", [f"avoid {each['played']}"]) for each in alone
    ]


def test_the_report_says_what_it_covered_and_leads_to_the_position(cup):
    lines = run("analyse", "cup.db", "--games", 1, "--seat", "bob", "--nodes", 100).stdout.split(
        "\n"
    )
    games = sum("bob" in game.names for game in cup.values()) - 1  # Game 2 is void.
    assert f"This covers {cup[1].questions[2]} choices in 1 of {games} games." in lines
    assert "bob in seat 2 must play" in run(*lines[-2].split("mt-referee ")[1].split()).stdout
