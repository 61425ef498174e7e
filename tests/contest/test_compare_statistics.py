"""The test behind `compare`, on made-up games and in seeded simulations."""

import math
import random
from statistics import fmean

import pytest

from benchmarks import compare_rates as simulated
from mexican_train.referee.competitions.compare.comparison import (
    MOST_GAIN,
    PairedTest,
    share_ahead,
)
from mexican_train.referee.results.jobs import JobResult
from mexican_train.referee.stats.ratings import Ratings
from mexican_train.referee.stats.sequence import LowerBound


def game(names, totals, faulted=""):
    ranks = tuple(1 + sum(other < total for other in totals) for total in totals)
    faults = tuple(int(name in faulted) for name in names)
    return JobResult(0, tuple(names), tuple(totals), ranks, faults, (), (), (), "")


def pair(value, faulted=""):
    """At a table of two, where `n` is NEW and `o` is OLD."""
    first, second = {1: (0, 0), 0.5: (0, 1), 0: (0, 2), -0.5: (2, 1), -1: (2, 2)}[value]
    return game("no", (first, 1), faulted), game("on", (1, second), faulted)


def compared(pairs, margin=10, is_face_to_face=True):
    """The test at its first verdict, or when the pairs run out."""
    test = PairedTest(("n", "o"), is_face_to_face, margin, 0.95)
    for games in pairs:
        test.add(games)
        if test.verdict() != "undecided":
            break
    return test


def test_a_seat_meets_only_the_seats_of_other_bots():
    assert share_ahead([game("nnoo", (1, 3, 2, 3))], "n") == (1 + 1 + 0 + 0.5) / 4
    assert share_ahead([game("nno", (1, 2, 3), faulted="n")], "n", faults_of="n") == 0


@pytest.mark.parametrize("tables", [("nnoo", "oonn"), ("non", "ono"), ("nxyz", "oxyz")])
def test_the_gain_is_the_difference_that_the_standings_would_show(tables):
    chance, means = random.Random(1), {"n": 0, "o": 0.4, "x": 2.5, "y": -2, "z": 0}
    test = PairedTest(("n", "o"), "x" not in tables[0], 10, 0.95)
    ratings = Ratings(5, len(tables[0]))
    for _ in range(1000):
        games = [
            game(names, [means[n] + math.log(chance.expovariate(1)) for n in names])
            for names in tables
        ]
        test.add(games)
        for each in games:
            ratings.add(list(map("noxyz".index, each.names)), each.ranks)
    fitted, (low, high) = ratings.fit(), test.interval()
    assert test.gain() == pytest.approx(fitted[0].value - fitted[1].value, abs=8)
    assert 0 < low < test.gain() < high
    test.conclude()
    assert low < test.interval()[0] < test.gain() < test.interval()[1] < high


def test_narrow_wins_count_for_more_than_a_better_total():
    wins = game("no", (99, 100)), game("on", (100, 99))
    rout = game("no", (900, 0)), game("on", (0, 900))
    test = compared([wins, wins, rout] * 100)
    assert test.verdict() == "better"
    assert test.new.total > test.old.total


@pytest.mark.slow
@pytest.mark.parametrize("level", [-0.9, -0.03, 0, 0.4])
def test_no_run_of_values_can_be_expected_to_pass_its_own_mean(level):
    """Every outcome of 12 values is tried. Any shape is a mixture of shapes of two values."""
    chance = random.Random(level)
    low, high = chance.uniform(-1, level), chance.uniform(level, 1)
    for values in ((low, high), (-1, high), (-1, 1)):
        odds = (values[1] - level) / (values[1] - values[0])
        wrong = 0
        for outcome in range(1 << 12):
            bound, passed = LowerBound(0.25, 0.5), False
            for place in range(12):
                bound.add(values[outcome >> place & 1])
                passed = passed or bound.running() > level
            wrong += passed * odds ** (12 - outcome.bit_count()) * (1 - odds) ** outcome.bit_count()
        assert wrong <= 0.25


@pytest.mark.slow
@pytest.mark.parametrize("shape", simulated.SHAPES)
def test_each_end_is_wrong_no_more_often_than_stated(shape):
    pool = simulated.SHAPES[shape]
    # These allow two standard errors of the simulation.
    assert max(simulated.misses(pool, 400, 1500)) <= 0.025 + 0.016
    assert max(simulated.final_misses(pool, 150, 200)) <= 0.025 + 0.026


def test_a_rare_disaster_fools_a_normal_test_and_not_this_one():
    runs = [simulated.draws([0.05] * 20 + [-1], run, 1000) for run in range(100)]
    assert fmean(simulated.normal_sprt(run)[0] == "passes" for run in runs) > 0.4
    assert fmean(simulated.compared(run)[0] == "better" for run in runs) <= 0.05


def test_the_simulation_stops_where_compare_does():
    seen = set()
    for pool in ([0] * 40 + [0.5, -0.5], [0, 0.5], [-1, -0.5, 1], [1, -1]):
        values = simulated.draws(pool, 0, 1000)
        end = compared(map(pair, values))
        assert (end.verdict(), 2 * end.pairs) == simulated.compared(values)
        seen.add(end.verdict())
    assert len(seen) == 4


def test_identical_bots_take_nearly_as_few_games_as_any_valid_test():
    # Until then, a bot that loses one pair in 35 outright may well have shown nothing but ties.
    fewest = math.log(0.025) / math.log(1 - simulated.MARGIN)
    end = compared([pair(0)] * 1000)
    assert (end.verdict(), end.pairs) == ("same", 134)
    assert fewest < end.pairs < 1.07 * fewest
    assert end.interval() == pytest.approx((-10, 10), 0.01)


@pytest.mark.parametrize("early", [[1] * 5, [0] * 100, [0] * 40 + [0.5] * 5])
def test_a_few_early_pairs_decide_nothing(early):
    assert compared(map(pair, early)).verdict() == "undecided"


def test_too_few_pairs_allow_any_gain():
    assert compared([]).interval() == compared([pair(0)]).interval() == (-MOST_GAIN, MOST_GAIN)
    assert not compared([pair(0)]).is_bounded()


def test_opponents_that_both_bots_always_beat_show_nothing():
    test = compared([(game("nx", (0, 9)), game("ox", (5, 9)))] * 3000, is_face_to_face=False)
    assert (test.verdict(), test.gain(), test.is_bounded()) == ("undecided", 0, False)


@pytest.mark.parametrize(
    ("value", "faulted", "verdict"),
    [
        *[(1, "n", "undecided"), (0, "n", "undecided"), (-1, "n", "worse")],
        *[(-1, "o", "undecided"), (0, "o", "undecided"), (1, "o", "better")],
    ],
)
def test_a_fault_never_speaks_for_the_bot_that_made_it(value, faulted, verdict):
    assert compared([pair(value, faulted)] * 400).verdict() == verdict


def test_one_fault_delays_a_verdict_but_does_not_withhold_it():
    end = compared([pair(0, "n"), *[pair(0)] * 1000])
    assert (end.verdict(), end.faulted_pairs) == ("same", 1)
    assert end.pairs > compared([pair(0)] * 1000).pairs


@pytest.mark.parametrize("values", [(0,), (0, 0.5, 0, 0), (-0.5, 0, 0.5, 0, -0.5, 0)])
def test_the_end_is_foreseen(values):
    pairs = [pair(value) for value in values] * 1000
    end = compared(pairs).pairs
    assert compared(pairs[: end - 1]).pairs_to_verdict() == pytest.approx(end, rel=0.1)
    assert compared(pairs[: end // 2]).pairs_to_verdict() == pytest.approx(end, rel=0.4)
