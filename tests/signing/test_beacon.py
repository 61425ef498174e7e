"""Deals that follow from the committed seed and a later public value."""

import json
import re
from hashlib import sha256
from pathlib import Path

import pytest

from mexican_train.engine.errors import InputError
from mexican_train.referee.results.beacon import normal_value
from tests.contest.commands import QUICK, call, call_json, refusal, sql
from tests.support import ROOT

CUP = ("greedy", "random", "--games", 2, "--jobs", 1, *QUICK)
BEACON = "the six numbers of Saturday's draw, lowest first"
VERIFY = ("contest", "verify", "t.db", "t-commitment.json")
VECTORS = [
    dict(re.findall(r"^(game \d+|\w+) (.*)$", case, re.MULTILINE))
    for case in (ROOT / "spec/vectors/beacons.txt").read_text("utf-8").split("\n\n")
]


def hashed(text):
    return sha256(text.encode()).hexdigest()


def seed_of(game):
    return re.search("^seed (.*)", call("results", "t.db", "--game", game).stdout, re.M)[1]


def set_fact(key, value):
    sql("t.db", "REPLACE INTO facts VALUES (?, ?)", key, json.dumps(value))


def claims(verdict, kind):
    return [each["claim"] for each in verdict[kind]]


@pytest.fixture
def committed():
    return call_json("contest", "commit", *CUP, "--beacon", f" {BEACON}\n")


@pytest.fixture
def played(committed):
    return call_json("tournament", *CUP, "--beacon-value", "03, 11, 19, 27, 34 + 42.")


@pytest.mark.parametrize("case", VECTORS, ids=lambda case: case["case"])
def test_the_vectors_follow_from_the_specification(case):
    assert normal_value(case["typed"]) == normal_value(case["value"]) == case["value"]
    assert hashed(f"mti beacon {case['value']} with {case['seed']}") == case["mixed"]
    for game in (1, 2, 400):
        assert hashed(f"mti deal {game} of {case['mixed']}")[:32] == case[f"game {game}"]


def test_the_games_are_dealt_as_the_vectors_say(played):
    assert [seed_of(1), seed_of(2)] == [VECTORS[0]["game 1"], VECTORS[0]["game 2"]]
    assert played["beacon"] == {"source": BEACON, "value": "3 11 19 27 34 42"}


@pytest.mark.parametrize("text", ["", " -, ", "c\u0430fe", "\u0664\u0662", "e\u0301", "1" * 2001])
def test_a_value_that_is_empty_or_could_be_a_look_alike_is_refused(text):
    with pytest.raises(InputError, match="--beacon-value"):
        normal_value(text)


def test_play_waits_for_the_value(committed):
    document = json.loads(Path("t-commitment.json").read_text("utf-8"))
    assert (document["mt_referee_commitment"], document["beacon"]) == (2, BEACON)
    assert BEACON in refusal("tournament", *CUP)
    assert sql("t.db", "SELECT * FROM games") == []
    assert "no value has been given" in call_json(*VERIFY, status=1)["problems"][0]


def test_a_commitment_without_a_beacon_is_still_format_1():
    call("contest", "commit", *CUP)
    document = json.loads(Path("t-commitment.json").read_text("utf-8"))
    assert list(document) == ["mt_referee_commitment", "schedule_sha256", "seed_sha256", "settings"]
    assert (document["mt_referee_commitment"], sql("t.db", "PRAGMA user_version")) == (1, [(1,)])
    assert "not committed to a beacon" in refusal("contest", "commit", *CUP, "--beacon", "late")
    assert "not committed to a beacon" in refusal("tournament", *CUP, "--beacon-value", "1")


def test_a_beacon_needs_a_commitment_that_comes_before_its_value():
    assert "not committed to a beacon" in refusal("tournament", *CUP, "--beacon", BEACON)
    both = ("--beacon", BEACON, "--beacon-value", "1")
    assert "proves nothing" in refusal("contest", "commit", *CUP, *both)
    assert "--beacon takes" in refusal("contest", "commit", *CUP, "--beacon", " ")
    assert not Path("t.db").exists()


@pytest.mark.slow
def test_neither_the_beacon_nor_its_value_can_be_changed(committed, played):
    assert "another beacon" in refusal("contest", "commit", *CUP, "--beacon", "Sunday's")
    assert call_json("contest", "commit", *CUP)["commitment"] == committed["commitment"]
    call("contest", "rerun", "t.db", 2, "--reason", "why not")
    assert "cannot be changed" in refusal("tournament", *CUP, "--beacon-value", "3 11 19 27 34 43")
    call("tournament", *CUP)
    call("tournament", *CUP, "--beacon-value", "3-11-19-27-34-42")
    assert seed_of(1) == VECTORS[0]["game 1"]


def test_a_tournament_file_may_hold_the_beacon_and_later_its_value():
    text = 'bots = ["greedy", "random"]\ngames = 1\njobs = 1\nrule = "rounds=1"\nbeacon = "B"\n'
    Path("t.toml").write_text(text + "movetime = 60000\n", "utf-8", newline="\n")
    call("contest", "commit", "t.toml")
    Path("t.toml").write_text(text + "movetime = 60000\nbeacon_value = 42\n", "utf-8", newline="\n")
    assert call_json("tournament", "t.toml")["beacon"] == {"source": "B", "value": "42"}


def test_verify_shows_the_beacon_and_proves_it_only_against_the_readers_value(played):
    assert f"Beacon:   {BEACON}\nValue:    3 11 19 27 34 42\n" in call(*VERIFY).stdout
    assert "deals_unpicked" in claims(call_json(*VERIFY), "not_proved")
    value = ("--beacon-value", "3 11 19 27 34 042")
    assert "deals_unpicked" in claims(call_json(*VERIFY, *value), "proved")
    assert "deals_unpicked" in claims(call_json(*VERIFY[:3], *value), "not_proved")
    [problem] = call_json(*VERIFY, "--beacon-value", "1 2 3", status=1)["problems"]
    assert problem.endswith("and not from 1 2 3")


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda: set_fact("beacon_value", "1 2 3"), "its deals are not those"),
        pytest.param(
            lambda: set_fact("beacon", "Sunday's"),
            "the commitment, the beacon differs",
            marks=pytest.mark.slow,
        ),
        pytest.param(
            lambda: sql("t.db", "DELETE FROM facts WHERE key LIKE 'beacon%'"),
            "beacon differs",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_verify_catches_another_beacon(played, spoil, words):
    spoil()
    assert words in call(*VERIFY, status=1).stdout


def test_verify_refuses_a_value_in_another_spelling(played):
    set_fact("beacon_value", "03 11 19 27 34 42")
    assert "its beacon cannot be read" in refusal(*VERIFY)


def test_one_commitment_does_not_fit_two_seeds():
    call("contest", "commit", *CUP, "--seed", "a s")
    [(salt,)] = sql("t.db", "SELECT value FROM facts WHERE key = 'salt'")
    set_fact("salt", json.loads(salt) + " a")
    set_fact("seed", "s")
    call("tournament", *CUP)
    [problem] = call_json(*VERIFY, status=1)["problems"]
    assert "does not fix the seed" in problem
