"""`analyse` and `view --analyse`."""

import re
from pathlib import Path

import pytest

from mexican_train import Move, read_choices
from mexican_train.bots.champion.search import appraise
from mexican_train.referee.system.shell import split
from tests.contest.bots import write_bot
from tests.engine.tables import position
from tests.support import ROOT, run, run_json

QUICK = ("--nodes", 300)
SHORT = ("--rule", "set=9", "--rule", "hand=10", "--rule", "rounds=2", "--seed", "coach")


@pytest.fixture
def game():
    run("random", "planner", *SHORT, "--log", "g.mtlog")
    return "g.mtlog"


def test_every_choice_is_valued_and_the_costliest_come_first(game):
    report = run_json("analyse", game, *QUICK)
    made = [(choice.view.seat, str(choice.move)) for choice in read_choices(game)]
    assert [(each["seat"], each["played"]) for each in report["choices"]] == made
    costs = [each["cost"] for each in report["costliest"]]
    assert costs
    assert costs == sorted(costs, reverse=True)
    assert all(each["cost"] >= each["error"] for each in report["costliest"])
    careless, careful = report["seats"]
    assert careless["cost"] > careful["cost"]


def test_a_seat_is_valued_alike_with_or_without_the_others(game):
    whole = run_json("analyse", game, *QUICK)["choices"]
    alone = run_json("analyze", game, "--seat", 1, *QUICK)["choices"]
    assert alone == [each for each in whole if each["seat"] == 1]


def test_the_report_leads_to_the_position(game):
    worst = run_json("analyse", game, *QUICK)["costliest"][0]
    lines = run("analyse", game, *QUICK, "--top", 1).stdout.splitlines()
    assert lines[1].split()[:5] == [worst["at"], "0", "random", worst["played"], worst["better"]]
    hinted = split(lines[-1].partition("mt-referee ")[2])
    assert worst["better"] in run(*hinted).stdout


@pytest.mark.slow
def test_the_page_gets_the_same_mistakes(game):
    found = run_json("analyse", game, "--top", 99, *QUICK)["costliest"]
    run("view", game, "-o", "plain.html")
    run("view", game, "--analyse", *QUICK, "-o", "marked.html")
    for page, expected in (("plain.html", []), ("marked.html", found)):
        marks = re.findall(r'"better": ?"([^"]+)"', Path(page).read_text())
        assert sorted(marks) == sorted(each["better"] for each in expected)


def test_hidden_tiles_do_not_change_a_value():
    hand = "12-3 12-9 9-4 3-1 8-8"
    rounds = [position("classic", [hand, other]) for other in ("12-1 5-4 7-2", "6-6 0-0 11-3")]
    moves = [Move.parse(text) for text in ("12-3@m", "12-9@m", "12-9@0")]
    first, second = [[appraise(each.view(0), move, 500) for move in moves] for each in rounds]
    assert first == second
    assert any(value.cost for value in first)


def test_the_fallbacks_moves_are_not_held_against_a_seat():
    bot = write_bot("wrong", on_go="echo bestmove 9-9@7; continue")
    run(bot, "greedy", *SHORT, "--log", "f.mtlog")
    wrong, greedy = run_json("analyse", "f.mtlog", *QUICK)["seats"]
    assert (wrong["choices"], wrong["cost"]) == (0, 0)
    assert greedy["choices"] > 0


def test_a_cut_game_is_valued_as_far_as_it_goes(game):
    whole = run_json("analyse", game, *QUICK)["choices"]
    text = Path(game).read_text()
    Path("cut.mtlog").write_text(text[: text.index("round 2 engine")])
    report = run_json("analyse", "cut.mtlog", *QUICK, status=1)
    assert report["status"] == "unfinished"
    assert report["choices"] == [each for each in whole if each["round"] == 1]


def test_bad_input_is_named(game):
    assert "a seat from 0 to" in run("analyse", game, "--seat", 5, status=2).stderr
    assert "missing.mtlog" in run("analyse", "missing.mtlog", status=2).stderr
    run("analyse", ROOT / "LICENSE", status=2)
