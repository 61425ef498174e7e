"""An entrant has versions, and games whose deals may be known get fresh secrets."""

import csv
import json
import os
import re
import shutil
from pathlib import Path

import pytest

from mexican_train.referee.competitions.figures import standings
from mexican_train.referee.competitions.tournament import league
from mexican_train.referee.results.jobs import deal_seed
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.viewer.site import file_name
from tests.contest.bots import write_bot
from tests.contest.commands import call, call_json, refusal, sql
from tests.contest.test_season import REASON, TINY, games_of, hand_in, play

WEEK = ("cup", "--players", 2, "--no-sandbox", *TINY)
BUILT_IN = ("a=greedy", "b=random", "c=greedy")
CUP = ("--db", "cup.db", "--players", 2, "--games", 3, "--no-sandbox", *TINY)


@pytest.fixture
def season():
    for name in ("ann", "bob", "cy", "dee"):
        hand_in(name, on_game=f": {name}")
    return play(*WEEK, "--games", 4)


def week(*flags, **versions):
    for name, text in versions.items():
        hand_in(name, **({"on_start": "exit 1"} if text is None else {"on_game": f": {text}"}))
    return play(*WEEK, "--new-versions", "--skip-broken", *flags)


def entrant(summary, name):
    return next(each for each in summary["entrants"] if each["name"] == name)


def rule(*words):
    return call_json("contest", words[0], "cup.db", *words[1:], *REASON)


def is_dealt_from(seed, game, *flags):
    return deal_seed(seed, game) in call("results", "cup.db", "--game", game, *flags).stdout


def test_two_people_with_the_same_files_are_pointed_out(season):
    shutil.move("cup/ann.zip", "cup/amy.zip")
    summary = week("--retire", "ann")
    alike = {each["name"]: each["same_files_as"] for each in summary["entrants"]}
    assert alike == {"ann": ["amy"], "amy": ["ann"], "bob": [], "cy": [], "dee": []}
    assert games_of(summary)["ann"] == games_of(season)["ann"]
    assert "The same files: amy, ann." in call("results", "cup.db").stdout


@pytest.mark.parametrize("is_absent_meanwhile", [False, True])
def test_a_restored_file_plays_again_and_can_reach_the_final(season, is_absent_meanwhile):
    summary = week("--games", 10, ann=None)
    if is_absent_meanwhile:
        os.remove("cup/ann.zip")
        summary = week()
    assert entrant(summary, "ann")["state"] == "broken"
    hand_in("ann", on_game=": ann")
    summary = play(*WEEK)
    found = entrant(summary, "ann")
    assert (found["state"], found["versions"], summary["left_out"]) == ("playing", ["ann"], {})
    assert max(games_of(summary).values()) - games_of(summary)["ann"] <= 2
    assert "ann" in games_of(play(*WEEK, "--games", 1, "--top", 4, "--from", "cup.db"))


def test_going_back_to_an_earlier_version_goes_back_to_its_row(season):
    week(ann="second")
    summary = week(ann="ann")
    assert (entrant(summary, "ann")["current"], summary["retired"]) == ("ann", ["ann@2"])
    assert play(*WEEK)["changes"] == summary["changes"]


def test_a_newcomer_that_has_never_played_has_no_row_to_retire(season):
    week(eve=None)
    assert "has never played" in refusal("tournament", *WEEK, "--retire", "eve")


def test_a_ruling_is_on_the_person(season):
    week(ann="second")
    summary = rule("disqualify", "ann")
    assert summary["disqualified"] == ["ann", "ann@2"]
    assert entrant(summary, "ann")["state"] == "disqualified"
    assert set(games_of(week(ann="third"))) == {"bob", "cy", "dee"}
    assert "only 3 bots" in refusal("tournament", *WEEK, "--top", 4, "--from", "cup.db")
    summary = rule("reinstate", "ann@2")
    assert (summary["disqualified"], summary["retired"]) == ([], ["ann"])


def test_feedback_and_exports_tell_the_current_version_from_the_earlier(season):
    week(ann="second")
    for word, row, state in ("ann", "ann@2", "playing"), ("ann@1", "ann", "retired"):
        found = call_json("results", "cup.db", "--bot", word, "--choices", 0)
        assert (found["name"], found["state"], found["versions"]) == (row, state, ["ann", "ann@2"])
    call("results", "cup.db", "--csv", "t.csv", "--html", "t.html", "--choices", 0, "--pages", 0)
    with open("t.csv") as file:
        rows = {row["name"]: (row["entrant"], row["state"]) for row in csv.DictReader(file)}
    assert (rows["ann"], rows["ann@2"]) == (("ann", "retired"), ("ann", "playing"))
    assert "<h1><bdi>ann@2<" in Path("t-bots", file_name("ann")).read_text("utf-8")


@pytest.mark.parametrize("is_retired", [False, True])
def test_a_reinstated_entrant_catches_up(season, is_retired):
    if not is_retired:
        rule("disqualify", "ann")
    week("--games", 13, *["--retire", "ann"] * is_retired)
    rule("reinstate", "ann")
    games = games_of(play(*WEEK))
    assert max(games.values()) - min(games.values()) <= 1


def test_the_limits_are_on_those_who_play_and_on_the_rows_that_are_rated(season, monkeypatch):
    monkeypatch.setattr(league, "MAX_BOTS", 4)
    monkeypatch.setattr(standings, "MAX_BOTS", 5)
    week(ann="second")
    summary = week(ann="third")
    rated = {row["name"]: row["rating"] is not None for row in summary["standings"]}
    assert (len(rated), [name for name in rated if not rated[name]]) == (6, ["ann"])
    assert games_of(summary)["ann"] == games_of(season)["ann"]
    hand_in("eve")
    assert "up to 4 bots at a time" in refusal("tournament", *WEEK)


def claims(*flags):
    found = call_json("contest", "verify", "cup.db", "cup-commitment.json", *flags)
    doubted = {each["claim"] for each in found["not_proved"]}
    return found["uncovered_games"], doubted & {"deals_unpicked", "entry"}


def test_games_after_the_seed_was_published_have_fresh_secrets_and_are_not_vouched_for():
    value = ("--beacon-value", 42)
    call("contest", "commit", *BUILT_IN, *CUP, "--beacon", "a lottery")
    play(*BUILT_IN, *CUP, *value)
    assert claims(*value) == ([], set())
    first = call("results", "cup.db", "--game", 2).stdout
    shown = json.dumps([rule("rerun", 2), rule("add", "d=greedy", "--games", 2)])
    play(*BUILT_IN, "d=greedy", *CUP)
    with ResultsFile("cup.db") as results:
        again, late = (each.seed for each in results.rulings)
    assert again not in shown
    assert late not in shown
    assert [is_dealt_from(again, 2), is_dealt_from(late, 4), is_dealt_from(late, 5)] == [True] * 3
    assert call("results", "cup.db", "--game", 2, "--before-ruling", 1).stdout == first
    assert claims(*value) == ([2, 4, 5], {"deals_unpicked", "entry"})
    assert sql("cup.db", "PRAGMA user_version") == [(3,)]


def test_a_late_entry_before_play_is_dealt_from_the_committed_seed():
    call("contest", "commit", *BUILT_IN, *CUP)
    rule("add", "d=greedy", "--games", 1)
    assert is_dealt_from(play(*BUILT_IN, "d=greedy", *CUP)["seed"], 4)


@pytest.mark.parametrize("rulings", [("void", "rerun", 1), ("disqualify", "reinstate", "a")])
def test_a_game_that_was_never_played_is_not_dealt_from_a_published_seed(rulings):
    out, back, what = rulings
    call("contest", "commit", *BUILT_IN, *CUP)
    rule(out, what)
    seed = play(*BUILT_IN, *CUP)["seed"]
    rule(back, what)
    play(*BUILT_IN, *CUP)
    assert not is_dealt_from(seed, 1)
    assert 1 in claims()[0]


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("programs", {"a": {"files": 1}}),
        ("entries", {"a": {"author": "", "check": {"passed": 1}}}),
        ("league", [{"date": "", "after_rulings": 0, "retired": ["nobody"]}]),
        ("folders", [1]),
        ("beacon_value", "42"),
    ],
)
def test_a_damaged_fact_is_refused_by_every_command(key, value):
    bots = (write_bot("a"), "greedy", "random")
    play(*bots, *CUP)
    sql("cup.db", "REPLACE INTO facts VALUES (?, ?)", key, json.dumps(value))
    for command in (
        ("results", "cup.db", "--game", 1),
        ("contest", "verify", "cup.db"),
        ("contest", "void", "cup.db", 1, *REASON),
        ("tournament", *bots, *CUP),
    ):
        assert "cup.db is damaged" in refusal(*command)


class TestEveryCommandAgrees:
    TERMS = ("--players", 2, "--rule", "rounds=1", "--movetime", 60000, "--jobs", 1, "--db", "t.db")

    def test_a_seed_that_was_shown_before_any_game_deals_none(self):
        bots = ("a=greedy", "b=random", "c=planner", *self.TERMS, "--games", 6, "--no-sandbox")
        call("contest", "commit", *bots)
        for name in "ab":
            summary = call_json("contest", "disqualify", "t.db", name, "--reason", "r")
        shown = {deal_seed(summary["seed"], game) for game in range(1, 100)}
        for name in "ab":
            call("contest", "reinstate", "t.db", name, "--reason", "r")
        call("contest", "add", "t.db", "d=greedy", "--reason", "r")
        assert "It is unfinished" in call("contest", "verify", "t.db", status=1).stdout
        games = call_json("tournament", "d=greedy", *bots)["games"]
        dealt = {call_json("replay", "t.db", "--game", n)["seed"] for n in range(1, games + 1)}
        assert len(dealt) == games
        assert not dealt & shown

    def test_a_name_is_its_current_version_and_a_void_game_is_told(self):
        call("tournament", "a=greedy", "b=random", *self.TERMS, "--games", 2)
        call("tournament", "a=planner", "b=random", *self.TERMS, "--new-versions")
        for word, version in ("a", "a@2"), ("a@1", "a"):
            lines = call("export", "t.db", "--seat", word).stdout.splitlines()
            assert {json.loads(line)["player"] for line in lines} == {version}
        assert call_json("replay", "t.db", "--seat", "a", "--bot", "planner")["differing"] == 0
        call("contest", "void", "t.db", 1, "--reason", "r")
        listed = call_json("results", "t.db", "--list")["list"]
        assert [each["game"] for each in listed if not each["counts"]] == [1]
        review = call_json("analyse", "t.db", "--seat", "a@1", "--nodes", 1, "--games", "all")
        assert review["covered"]["games"] == [2]
        assert "still counted: a@1." in call("results", "t.db").stdout
        ruled = call("contest", "disqualify", "t.db", "b", "--reason", "r").stdout
        shown = call("results", "t.db").stdout
        assert set(re.findall(r"(?m)^\d+ +(\S+) ", shown)) == {"a@1", "a@2"}
        assert not re.search(r"(?m)^a |over a ", ruled + shown)

    def test_two_hand_ins_with_one_name_are_refused(self):
        for name in ("a b", "a_b", "c"):
            Path("class", name).mkdir(parents=True)
            write_bot(f"class/{name}/bot")
        assert "rename one" in refusal("tournament", "class", "--no-sandbox")
