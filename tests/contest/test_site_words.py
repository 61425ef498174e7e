"""What a site says agrees from page to page, and with the week before."""

import csv
import re
import shutil
from contextlib import chdir
from pathlib import Path

import pytest

from mexican_train.referee.competitions.figures.scoreboard import scoreboard
from mexican_train.referee.competitions.figures.standings import Standings
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.viewer.site import file_name
from tests.contest.bots import write_bot
from tests.contest.commands import QUICK, call, call_json
from tests.contest.sites import game_pages, listed_games, words
from tests.contest.test_true_site import COMPARE, FRONT, GAMES, HERE, TUNE, publish

OPTIONS = ("--players", 2, "--jobs", 1, "--skip-broken", "--new-versions", *QUICK)


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    """In its second week ann has a new version, cy has broken, and game 1 is played again."""
    folder = tmp_path_factory.mktemp("league")
    with chdir(folder):
        stay = [
            "top=planner",
            "bob=random",
            write_bot("cy"),
            "--games",
            60,
            "--rule",
            "set=9",
            *OPTIONS,
        ]
        call("tournament", "ann=random", *stay)
        call("contest", "rerun", "t.db", 1, "--reason", "overload")
        call("tournament", "ann=random", *stay)
        call("contest", "void", "t.db", 59, "--reason", "power cut")
        write_bot("cy", on_start="exit 1")
        call("tournament", "ann=greedy", *stay)
        call("results", "t.db", "--html", FRONT, "--choices", 10)
    return folder


def page_of(league, name):
    return words((league / "site/index-bots" / file_name(name)).read_text("utf-8"))


@pytest.mark.slow
def test_a_version_has_one_name(league):
    for page in (league / "site/index-bots").iterdir():
        assert not re.search(r"(?<!version of )\bann\b(?!@)", words(page.read_text("utf-8"))), (
            page.name
        )
    front = (league / FRONT).read_text("utf-8")
    statistics = words(front[front.index('id="statistics"') :])
    assert not re.search(r"(?<!version of )\bann\b(?!@)", statistics)
    assert "The current one is ann@2." in page_of(league, "ann@1")
    assert file_name("ann@1") in (league / "site/index-bots" / file_name("bob")).read_text("utf-8")
    rows = listed_games(league / FRONT)
    for id, page in game_pages(league / GAMES).items():
        assert ("Here ann is the version ann@1." in page) == ("ann@1" in rows[id])
    assert call_json("results", league / "t.db", "--bot", "ann@1", "--choices", 0)["name"] == "ann"


def test_an_entrants_neighbours_are_those_on_the_scoreboard(league):
    rows = call_json("results", league / "t.db")["standings"]
    order = [row["name"] for row in rows if row["name"] != "ann"]
    for at, name in enumerate(order):
        named = re.findall(r"lead (?:over|of) (\S+) is", page_of(league, name.partition("@")[0]))
        assert named == order[:at][-1:] + order[at + 1 :][:1]


def test_a_game_that_was_played_again_says_so(league):
    note = "played again by ruling 1: overload"
    assert [id for id, row in listed_games(league / FRONT).items() if note in row] == [1]
    assert [id for id, page in game_pages(league / GAMES).items() if note in page] == [1]


def test_a_broken_entrant_is_not_called_retired(league):
    front = words((league / FRONT).read_text("utf-8"))
    assert re.findall(r"(\S+) retires", front) == ["ann@1"]
    assert "Retired, with their games still counted: ann@1." in front
    assert "broken hand-in, with their games still counted: cy." in front
    assert "could play" not in page_of(league, "cy")


def test_the_leader_is_not_sent_to_the_leaders(league):
    leader = page_of(league, "top")
    assert "place 1 of" in leader
    assert re.search(r" (more|fewer) \d", leader)  # It has a clear difference.
    assert "leaders" not in leader.lower()
    assert "leaders" in page_of(league, "bob")


def test_a_cost_is_no_score_and_not_all_mistakes_are_known(league):
    assert any("points better." in page_of(league, it) for it in ("ann", "bob", "cy", "top"))
    assert "only some moves" in game_pages(league / GAMES)[1]


def test_rulings_have_plain_dates_and_lead_to_their_games(league):
    front = (league / FRONT).read_text("utf-8")
    assert not re.search(r"\dT\d\d:", words(front))
    assert re.search(r'Ruling 2: game 59 .*href="index-games/59.html"', front)
    assert 59 in game_pages(league / GAMES)


@pytest.mark.slow
def test_movement_is_from_the_places_that_were_shown_before_any_later_ruling():
    bots = ["a=planner", "b=greedy", "c=random", "d=random", "e=greedy", *OPTIONS]
    before = {}
    for week in 1, 2, 3:
        call("tournament", *bots, "--games", 10 * week)
        with ResultsFile("t.db") as results:
            lines = scoreboard(results, Standings.of_file(results)).lines
        placed = {it.entrant.name: it for it in lines if it.row}
        if before:
            assert all(it.rise == before[name] - it.row.place for name, it in placed.items())
        before = {name: it.row.place for name, it in placed.items()}
        call("contest", "disqualify", "t.db", next(iter(placed)), "--reason", "copied")
        for game in range(1, 4) if week == 1 else ():
            call("contest", "rerun", "t.db", game, "--reason", "overload", status=None)


def test_a_tunings_games_name_their_trials():
    shutil.copy(HERE / "planted.sh", ".")
    call(*TUNE)
    publish("--csv", "t.csv", "--pages", 5)
    with Path("t.csv").open(encoding="utf-8-sig") as file:
        trials = [row for row in csv.DictReader(file) for _ in range(int(row["games"]))]
    for row, trial in zip(listed_games(FRONT).values(), trials, strict=True):
        assert f"trial {trial['trial']}: " in row
        assert f"Style={trial['Style']}" in row
    assert "This game is of trial 2: " in game_pages(GAMES)[5]
    assert "no options" not in FRONT.read_text("utf-8")


def test_a_comparison_gives_its_rules_and_clock():
    call(*COMPARE)
    publish()
    assert re.search("Rules: .*ouble-6.* Clock: ", words(FRONT.read_text("utf-8")))
