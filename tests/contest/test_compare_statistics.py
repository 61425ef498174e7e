"""The test behind `compare`, in seeded simulations on real paired differences."""

import random
from statistics import fmean

import numpy as np
import pytest

from benchmarks.compare_rates import LOPSIDED, Runs
from mexican_train.bots.in_process import play_in_process
from mexican_train.bots.planner import planner
from mexican_train.bots.simple import greedy
from mexican_train.engine.rules import make_rules
from mexican_train.engine.scores import total_range
from mexican_train.referee.contest.stats.paired_test import (
    GameScore,
    PairedTest,
    default_margin,
    default_worst_loss,
)
from mexican_train.referee.contest.stats.sequence import log_returns

RULES = make_rules(4)


def compared(differences, margin=5, new_faults=0, old_faults=0, worst_loss=None):
    """The comparison at its first verdict, or when the differences run out."""
    comparison = PairedTest(RULES, margin, 0.95, worst_loss)
    for difference in differences:
        comparison.add(GameScore(300, 0, new_faults), GameScore(300 + difference, 0, old_faults))
        if comparison.verdict() != "undecided":
            break
    return comparison


@pytest.fixture(scope="module")
def real():
    """Differences for a small change to planner: mostly zero, with a long tail on one side."""

    def changed(view, legal):
        return greedy(view, legal) if view.counts[view.seat] == 2 else planner(view, legal)

    def total(bot, pair):
        return play_in_process([bot, greedy, greedy, greedy], RULES, str(pair)).totals[0]

    differences = [total(planner, pair) - total(changed, pair) for pair in range(120)]
    assert 0.3 < differences.count(0) / len(differences) < 0.9
    return differences


@pytest.mark.parametrize("level", [-2000, -5, 0, 3, 400])
def test_no_bet_gains_on_values_of_any_shape_whose_mean_is_its_level(level):
    """This is all that the guarantee needs. Any shape is a mixture of shapes of two values."""
    chance = random.Random(level)
    for _ in range(300):
        low, high = chance.uniform(min(-970, level - 970), level), chance.uniform(level, 5000)
        low = max(low, -970) if level > -970 else max(low, level - 1)
        share = (high - level) / (high - low)
        returns = np.exp(log_returns(np.array([low, high]), level, 970))
        assert max(share * returns[0] + (1 - share) * returns[1]) <= 1 + 1e-9


@pytest.mark.parametrize("case", LOPSIDED)
@pytest.mark.slow
def test_lopsided_bots_get_wrong_verdicts_no_more_often_than_stated(case):
    pool = LOPSIDED[case]
    assert pool.mean() == pytest.approx(0, abs=1e-9)
    # With no margin a run never stops at `same`, and has every chance to go wrong.
    for sign in (1, -1):
        verdicts, _ = Runs(sign * pool, 300, 2000).ends(margin=0)
        assert np.mean(verdicts != "undecided") <= 0.05


@pytest.mark.parametrize("loss", [50, 214, 585, 970])
def test_a_rare_large_loss_is_seldom_taken_for_the_same(loss):
    pool = [-loss] + [0] * (loss // 5 - 1)
    verdicts, _ = Runs(pool, 400, 2000).ends(margin=5)
    assert np.mean(verdicts == "same") <= 0.05


def test_the_simulation_would_show_a_worst_loss_that_is_too_low():
    verdicts, _ = Runs(LOPSIDED["15 ± 30, and -585 once in 40"], 300, 500, 65).ends(margin=0)
    assert np.mean(verdicts == "better") > 0.2


def test_the_simulation_stops_where_compare_does(real):
    seen = set()
    for pool in (real, [0, 1], [60, -20], [-1200, 300, -400], [100, -100]):
        runs = Runs(pool, 2, 1500)
        for draws, verdict, games in zip(runs.draws, *runs.ends(margin=5), strict=True):
            end = compared(pool[index] for index in draws)
            assert (end.verdict(), 2 * end.pairs) == (verdict, games)
            seen.add(verdict)
    assert len(seen) == 4


@pytest.mark.parametrize("zeros", [0, 1200])
def test_the_interval_covers_at_every_moment(real, zeros):
    assert Runs(real + [0] * zeros, 200, 2000, worst_loss=150).ever_miss() <= 0.05


def test_a_real_loss_is_found(real):
    assert fmean(real) < -1
    assert set(Runs(real, 30, 10_000).ends(margin=0)[0]) == {"worse"}


def test_identical_bots_take_nearly_as_few_games_as_any_valid_test():
    # Until then, a bot that loses 970 in one pair of 194 may well have shown nothing but zeros.
    fewest = np.log(0.025) / np.log(1 - 5 / 970)
    end = compared([0] * 2000)
    assert (end.verdict(), end.pairs) == ("same", 757)
    assert fewest < end.pairs < 1.07 * fewest
    assert end.interval() == pytest.approx((-5, 5), 0.01)


@pytest.mark.parametrize("changes", [{}, {"rounds": 1}, {"set": 6}, {"set": 18}, {"blank": 1000}])
def test_the_default_worst_loss_follows_from_the_rules(changes):
    rules = make_rules(4, changes=changes)
    least, most = total_range(rules)
    assert max(rules.blank, 50 * default_margin(rules)) < default_worst_loss(rules) < most - least


def test_a_loss_past_the_worst_counts_in_full():
    at, past = (compared([loss, *[40] * 3000], worst_loss=100) for loss in (-100, -2000))
    assert (at.pairs_past_worst_loss, past.pairs_past_worst_loss) == (0, 1)
    assert past.largest_difference == 2000
    assert past.verdict() == "better"
    assert past.pairs > at.pairs
    assert 0 < past.interval()[0] < past.differences.mean
    low, high = compared([-200] * 30, worst_loss=10).interval()
    assert low < -200 < high < 0


@pytest.mark.parametrize("early", [[900] * 5, [30] * 10, [1] * 20, [0] * 40, [0] * 40 + [1] * 10])
def test_a_few_early_pairs_decide_nothing(early):
    assert compared(early).verdict() == "undecided"


def test_the_verdict_agrees_with_the_interval():
    chance, seen = random.Random(5), set()
    for _ in range(60):
        mean, deviation = chance.choice([-150, -8, 0, 8, 150]), chance.choice([5, 40, 120])
        end = compared((round(chance.gauss(mean, deviation)) for _ in range(300)), worst_loss=200)
        low, high = end.interval()
        within = "same" if low > -5 and high < 5 else "undecided"
        assert end.verdict() == ("better" if low > 0 else "worse" if high < 0 else within)
        assert low < end.differences.mean < high
        seen.add(end.verdict())
    assert len(seen) == 4


def test_too_few_pairs_allow_any_difference():
    assert compared([]).interval() == compared([10]).interval() == (-13 * 1092, 13 * 1092)
    assert not compared([10]).is_bounded()


def test_faults_only_widen_the_interval():
    chance = random.Random(6)
    for _ in range(20):
        clean, faulty = (PairedTest(RULES, 5, 0.95, 200) for _ in range(2))
        mean = chance.choice([-100, 0, 100])
        for _ in range(100):
            new, old = GameScore(300), GameScore(300 + round(chance.gauss(mean, 80)))
            clean.add(new, old)
            faulty.add(*[each._replace(faults=chance.random() < 0.1) for each in (new, old)])
        (low, high), (wide_low, wide_high) = clean.interval(), faulty.interval()
        assert wide_low <= low < high <= wide_high


def test_a_fault_never_speaks_for_the_bot_that_made_it():
    gains, losses, zeros = [90, 110] * 200, [-90, -110] * 200, [0] * 1000
    assert compared(gains, new_faults=1).verdict() == "undecided"
    assert compared(zeros, new_faults=1).verdict() == "undecided"
    assert compared(losses, new_faults=1).verdict() == "worse"
    assert compared(losses, old_faults=1).verdict() == "undecided"
    assert compared(zeros, old_faults=1).verdict() == "undecided"
    assert compared(gains, old_faults=1).verdict() == "better"


def test_one_fault_delays_a_verdict_but_does_not_withhold_it():
    comparison = PairedTest(RULES, 5, 0.95)
    comparison.add(GameScore(300, 0, 1), GameScore(300))
    while comparison.verdict() == "undecided" and comparison.pairs < 3000:
        comparison.add(GameScore(300), GameScore(300))
    assert comparison.verdict() == "same"
    assert comparison.pairs > compared([0] * 3000).pairs
