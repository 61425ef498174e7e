"""What a contest's site and commands tell those who want to check it."""

import re
import shlex
from pathlib import Path

import pytest

from mexican_train.engine.rules import make_rules, preset_names
from mexican_train.referee.common.rules_file import choose_rules, name_of_rules
from tests.contest.bots import write_entry
from tests.contest.commands import call, call_json, sql
from tests.contest.sites import words

CUP = ("cup", "greedy", "--games", 2, "--jobs", 1, "--movetime", 60000, "--no-sandbox")
TERMS = (*CUP, "--rules", "mexicantrain-com", "--rule", "rounds=1", "--skip-broken")
BARE = ("--choices", 0, "--pages", 0)
VERIFY = ("contest", "verify", "cup.db", "cup-commitment.json", "--entry")


@pytest.fixture
def played():
    write_entry("cup/ann", "ann")
    write_entry("cup/bob", "bob")
    write_entry("cup/dave", "dave", on_start="exit 1")
    terms = (*TERMS, "--db", Path("cup.db").resolve())
    call("contest", "commit", *terms)
    return call("tournament", *terms, "--html", "site", *BARE).stdout


def front():
    return Path("site/index.html").read_text("utf-8")


@pytest.mark.slow
def test_the_site_agrees_with_the_terminal_and_its_command_verifies(played):
    command = words(re.search(r'<code id="verify">(.*?)</code>', front())[1])
    assert "cup.db" not in front()
    command = command.replace("RESULTS", "cup.db").replace("ENTRY", "cup/ann")
    verified = call(*shlex.split(command)[1:]).stdout
    for text in played, verified, words(front()):
        assert "Round robin of 3 bots at" in text
        assert re.search("Rules:? [^.]*mexicantrain-com[^.]*, with rounds=1[.]", text)


@pytest.mark.slow
def test_a_ruling_ends_with_the_command_that_renews_the_site(played):
    said = call("contest", "disqualify", "cup.db", "ann", "--reason", "copied").stderr
    assert "ann is disqualified" not in front()
    call(*shlex.split(said.splitlines()[-1])[1:], *BARE)
    assert "ann is disqualified" in front()


@pytest.mark.slow
def test_an_entry_that_was_left_out_casts_no_doubt_on_the_results(played):
    said = call(*VERIFY, "cup/dave", status=1).stdout
    assert "Verified: all 2 games" in said
    assert "does not verify" not in said
    [problem] = call_json(*VERIFY, "cup/dave", status=1)["problems"]
    assert "left out: dave did not start" in problem
    assert problem in said

    write_entry("other", "dave", on_start="exit 2")
    assert "left out" not in call(*VERIFY, "other", status=1).stdout
    sql("cup.db", "UPDATE games SET totals = '[1, 2, 999]' WHERE id = 2")
    said = call(*VERIFY, "cup/dave", status=1).stdout
    assert "does not verify" in said
    assert "Verified" not in said


@pytest.mark.parametrize("preset", preset_names())
def test_the_name_of_the_rules_gives_those_rules(preset):
    assert preset in re.split("[ ,()]", name_of_rules(make_rules(4, preset)))
    for players, changes in (4, {"blank": 7, "rounds": 2}), (16, {"set": 18, "hand": 5}):
        rules = make_rules(players, preset, changes)
        name = name_of_rules(rules)
        base = re.match(r"([\w-]+)[ ,]", name)
        named = choose_rules(base and base[1], re.findall(r"\w+=\S+", name))
        assert named.for_players(players) == rules
