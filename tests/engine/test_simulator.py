"""Random play under `classic`, against the figures of an independent simulator."""

from math import sqrt
from statistics import fmean, stdev

import pytest

from mexican_train.bots.in_process import play_in_process
from mexican_train.bots.simple import random
from mexican_train.engine.board import COMPILED
from mexican_train.engine.rules import make_rules

# players: mean game total, per cent of rounds stalled, choices a game
SIMULATOR = {2: (351, 24.2, 488), 3: (346, 9.3, 544), 4: (340, 3.5, 645), 8: (362, 0.0, 549)}
ROUNDING = (0.5, 0.05, 0.5)


def measure(rules, seed):
    game = play_in_process([random] * rules.players, rules, f"simulator {seed}")
    stalled = fmean(result.end == "stalled" for result in game.results)
    return fmean(game.totals), 100 * stalled, sum(game.answered)


@pytest.mark.parametrize("players", SIMULATOR)
@pytest.mark.parametrize(
    "games", [100, pytest.param(2000 if COMPILED else 500, marks=pytest.mark.slow)]
)
def test_random_play_matches_the_simulator(players, games):
    rules = make_rules(players)
    samples = zip(*[measure(rules, seed) for seed in range(games)], strict=True)
    for sample, figure, rounding in zip(samples, SIMULATOR[players], ROUNDING, strict=True):
        allowed = 4 * stdev(sample) / sqrt(games) + rounding
        assert fmean(sample) == pytest.approx(figure, abs=allowed)
