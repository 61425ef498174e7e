"""`rules --vectors`."""

import subprocess
import sys
from collections import Counter
from itertools import islice
from random import Random

import pytest

from mexican_train.engine.game import Game
from mexican_train.engine.round import Round
from mexican_train.engine.rules import make_rules
from mexican_train.referee.workbench import vectors
from tests.engine.tables import choose_rules
from tests.naive import referee
from tests.spec.reader import Vector, cases_in
from tests.support import ROOT, run

SMALL = ("--rule", "set=6", "--rule", "hand=5")


def test_they_are_for_the_table_and_rules_given_and_agree_with_the_naive_referee():
    house = ("--rules", ROOT / "rules/warp12.toml", "--players", 3, *SMALL)
    cases = cases_in(run("rules", "--vectors", 130, *house).stdout)
    assert [case["case"] for case in cases] == [[str(number)] for number in range(1, 131)]
    assert len({(*case["hands"], *case["position"], *case["play"]) for case in cases}) == 130
    for case in cases:
        vector = Vector(case)
        assert (case["players"], vector.rules["set"]) == (["3"], 6)
        assert vector.rules["mexican"] != "open"
        vector.check(vars(referee))


@pytest.mark.parametrize(
    "seeds", [range(12), pytest.param(range(12, 200), marks=pytest.mark.slow)], ids=len
)
def test_any_rules_agree_with_the_naive_referee(seeds, monkeypatch):
    monkeypatch.setattr(vectors, "_BATCH", 200)
    monkeypatch.setattr(vectors, "_SIFT", 5)
    for seed in seeds:
        rules = choose_rules(Random(seed))
        if rules.hand > 1:
            for lines in islice(vectors.rare_positions(rules, str(seed)), 40):
                Vector(*cases_in("\n".join(lines))).check(vars(referee))


@pytest.mark.slow
def test_a_seed_fixes_them_and_fewer_are_the_first_of_more():
    few = run("rules", "--vectors", 3, *SMALL).stdout
    assert run("rules", "--vectors", 9, "--seed", "vectors", *SMALL).stdout.startswith(few + "\n")
    assert run("rules", "--vectors", 3, "--seed", "2", *SMALL).stdout != few


def test_rare_situations_are_far_commoner_than_in_play():
    rules = make_rules(4)
    cases = islice(vectors.rare_positions(rules, "rare"), 100)
    given = Counter(topic for case in cases for topic in case[0].split()[1].split(","))
    game = Game(rules, "rare", record=True)
    steps = [step for _ in range(13) for step in vectors.play_round(game, Round.legal_moves)]
    met = Counter(topic for step in steps for topic in vectors.topics(step))
    for topic in ("double-cannot-be-covered", "end-stalled", "end-out"):
        assert given[topic] / 100 > 3 * met[topic] / len(steps), topic


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--vectors 0", "--vectors"),
        ("--vectors 1000001", "--vectors"),
        ("--vectors 1 --json", "not both"),
        ("--seed 1", "--seed goes with --vectors"),
        ("--vectors 1 --players 17", "16"),
        ("--vectors 1 --players 14 --rule set=6 --rule hand=2 --rule blank=x", "blank"),
        (
            "--vectors 1 --players 16 --rule set=6 --rule hand=1 --rule engine=highest --seed 4",
            "before anyone moves",
        ),
    ],
)
def test_what_cannot_be_done_is_refused(arguments, cause):
    result = run("rules", *arguments.split(), status=2)
    assert cause in result.stderr
    assert not result.stdout


def test_it_stops_when_its_reader_leaves():
    command = [sys.executable, "-m", "mexican_train", "rules", "--vectors", "1000000", *SMALL]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"case 1\n"
        process.stdout.close()
        assert process.wait(60) == 0
