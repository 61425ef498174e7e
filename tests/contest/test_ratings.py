import math
import random
from itertools import pairwise
from statistics import fmean

import pytest

from mexican_train.referee.results.plan import Block
from mexican_train.referee.stats.ratings import FORFEITED, Ratings

ELO = 400 / math.log(10)


def play(strengths, players, games, fixed, rng):
    """Games under the Plackett-Luce model: the bots race, at speeds of e to their strengths."""
    bots = tuple(range(len(strengths)))
    ratings = Ratings(len(bots), players)
    for lineup in Block(bots[:fixed], bots[fixed:], players, games).lineups():
        order = sorted(lineup, key=lambda bot: rng.expovariate(math.exp(strengths[bot])))
        ratings.add(order, range(1, players + 1))
    return ratings


@pytest.mark.slow
@pytest.mark.parametrize(
    ("strengths", "players", "games", "fixed"),
    [
        pytest.param([0] * 4, 4, 100, 0, id="equal"),
        pytest.param([0] * 4, 4, 8, 0, id="few-games"),
        pytest.param([0] * 8, 8, 80, 0, id="large-table"),
        pytest.param([0, 3], 2, 100, 0, id="mismatch"),
        pytest.param([0, 0.1, 5, 5.1], 4, 400, 0, id="two-classes"),
        pytest.param([1, 0, 0, 0.5, 2, 1], 4, 200, 1, id="gauntlet"),
        pytest.param([n / 10 for n in range(30)], 4, 300, 0, id="thirty-bots"),
    ],
)
def test_the_intervals_cover(strengths, players, games, fixed):
    rng = random.Random(1)
    centre = sum(strengths) / len(strengths)
    hits, leads, wrong = [], [], []
    for _ in range(500):
        ratings = play(strengths, players, games, fixed, rng)
        fitted = ratings.fit()
        for bot, rating in fitted.items():
            hits.append(abs(rating.value - (strengths[bot] - centre) * ELO) <= rating.margin)
        for a, b in pairwise(fitted):
            error = fitted[a].value - fitted[b].value - (strengths[a] - strengths[b]) * ELO
            leads.append(abs(error) <= ratings.margin_between(a, b))
        # The standings choose their neighbours after seeing the games.
        for b, a in pairwise(sorted(fitted, key=fitted.get)):
            is_apart = fitted[a].value - fitted[b].value > ratings.margin_between(a, b)
            wrong.append(is_apart and strengths[a] <= strengths[b])
    print(f"ratings {fmean(hits):.3f}, leads {fmean(leads):.3f}, wrongly apart {fmean(wrong):.4f}")
    for coverage in (fmean(hits), fmean(leads)):
        assert 0.93 <= coverage <= (0.995 if games < 10 else 0.98)
    assert fmean(wrong) <= 0.025


def test_two_bots_get_the_elo_difference_and_the_binomial_interval():
    ratings = Ratings(2, 2)
    for game in range(10_000):
        ratings.add([0, 1], [1, 2] if game < 6400 else [2, 1])
    fitted = ratings.fit()
    assert fitted[0].value - fitted[1].value == pytest.approx(100, abs=0.1)
    assert 2 * fitted[0].margin == pytest.approx(1.96 * ELO / math.sqrt(2304), rel=0.01)


def test_the_pairs_of_one_game_are_not_taken_as_independent():
    # Among k equal bots, a bot's wins in one game vary (k + 1) / 3 times as much as if they were.
    rating = play([0] * 8, 8, 2000, 0, random.Random(2)).fit()[0]
    independent = 1.96 * ELO * math.sqrt(4 / (2000 * 8) * 7 / 8)
    assert rating.margin == pytest.approx(independent * math.sqrt(3), rel=0.05)


def test_the_order_of_the_games_makes_no_difference():
    rng = random.Random(3)
    games = [(rng.sample(range(5), 3), rng.choices([1, 2, FORFEITED], k=3)) for _ in range(200)]
    fits = []
    for order in (games, games[::-1]):
        ratings = Ratings(5, 3)
        for game in order:
            ratings.add(*game)
        fits.append([number for rating in ratings.fit().values() for number in rating])
    assert fits[0] == pytest.approx(fits[1])


def test_bots_that_no_games_connect_have_wide_intervals():
    ratings = Ratings(4, 2)
    for game in range(1000):
        ratings.add([0, 1] if game % 2 else [2, 3], [1, 2] if game % 4 < 2 else [2, 1])
    assert min(rating.margin for rating in ratings.fit().values()) > 300
