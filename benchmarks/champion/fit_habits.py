"""Fits bots/champion/habits.json: what a chain keeper's play says of the shape of its hand.

    python benchmarks/champion/fit_habits.py bots/champion/habits.json

The champion throws away most of the hands that it makes up, so weights that describe real hands
would not give real-looking ones. Each pass fits the same model to the real hands and to the guesses
that were kept, and moves the weights by the difference.
"""

import argparse
import json
from itertools import pairwise
from pathlib import Path
from random import Random

import numpy as np
from tables import random_round

from mexican_train.bots.champion.budget import Budget
from mexican_train.bots.champion.habits import LOOSE, MANY_SPARES, STRICT, hand_odds, load, signs
from mexican_train.bots.champion.history import read_clues
from mexican_train.bots.champion.sampler import Sampler, spare_kind
from mexican_train.bots.champion.search import CACHE, rivals_of
from mexican_train.bots.champion.sizes import NUMBER_KINDS, SPARE_KINDS
from mexican_train.engine.tiles import TILES, tile_code

STEP = 0.8  # the share of a difference that a pass makes up
NUMBER_ODDS = ("links", "tails", "spare_numbers")


class Tally:
    def __init__(self):
        #: For each row of weights: the signs, and whether the hand stopped there.
        self.stops = [([], []) for _ in range(MANY_SPARES + 2)]
        self.seen, self.expected = np.full(SPARE_KINDS, 0.1), np.ones(SPARE_KINDS)
        self.doubles = self.double_chances = 0
        self.numbers = {key: np.full(NUMBER_KINDS, 5.0) for key in NUMBER_ODDS}

    def add(self, round, view, clues):
        seat = clues.plays.rival.seat
        ends = CACHE.rivals_plans.of(round, seat).chain_ends()
        links = list(pairwise(ends))
        chain = {TILES[near << 5 | far] for near, far in links}
        spares = set(round.hand(seat)) - chain
        stop = len(spares) + 1 if chain else 0
        for stage, (row, inputs) in enumerate(signs(view, clues)[: stop + 1]):
            self.stops[row][0].append(inputs)
            self.stops[row][1].append(stage == stop)

        halves = [value for tile in spares for value in tile]
        for key, values in zip(NUMBER_ODDS, (ends[1:-1], ends[1:][-1:], halves), strict=True):
            for value in values:
                self.numbers[key][clues.number_kind(value)] += 1

        left = set(view.unseen)
        for near, far in links:
            if (near, near) in left:
                self.double_chances += 1
                self.doubles += near == far
            left.remove(TILES[near << 5 | far])
        # Only while a hand holds no drawn tile is it known which clues a spare tile has.
        if spares and clues.places[-1] < view.rules.hand:
            numbers = sum(1 << value for value in set(ends)) if chain else 0
            pool = [tile for tile in left if not clues.barred[0] & (1 << tile.high | 1 << tile.low)]
            codes = [tile_code(tile) for tile in pool]
            kinds = [
                spare_kind(code, ends[-1], numbers, clues.passed_over(code, 0)) for code in codes
            ]
            self.expected += np.bincount(kinds, minlength=SPARE_KINDS) * len(spares) / len(pool)
            self.seen += np.bincount(kinds, [tile in spares for tile in pool], SPARE_KINDS)

    def fitted(self):
        """The model's weights, and the logarithms of its odds."""
        return {
            "shapes": np.array([logistic(*rows) for rows in self.stops]),
            "spare_kinds": np.log(self.seen / self.expected),
            "chain_double": np.log(self.doubles / (self.double_chances - self.doubles)),
        } | {key: np.log(counts / counts.sum()) for key, counts in self.numbers.items()}


def logistic(inputs, outcomes):
    """Ridge logistic regression by Newton's method."""
    x, y = np.array(inputs, float), np.array(outcomes, float)
    weights = np.zeros(x.shape[1])
    for _ in range(12):
        chance = 1 / (1 + np.exp(-x @ weights))
        curve = (x.T * (chance * (1 - chance))) @ x + np.eye(len(weights))
        weights += np.linalg.solve(curve, x.T @ (y - chance) - weights)
    return weights


def stored(model):
    odds = {}
    for key in ("spare_kinds", *NUMBER_ODDS):
        # A chance cannot pass 1. The plainest kind is put a little below that.
        chances = np.clip(0.8 * np.exp(model[key] - model[key][0]), 0.001, 1)
        odds[key] = np.round(chances, 3).tolist()
    odds["chain_double"] = round(1 / (1 + np.exp(-model["chain_double"])), 3)
    return {"shapes": np.round(model["shapes"], 3).tolist(), "odds": odds}


def move_of(style, round, rivals, random):
    """A loose chain keeper is the champion's network, with some noise."""
    if style is STRICT:
        return rivals[round.to_move].choose(round)
    _, tells = read_clues(round.view(round.to_move), rivals)
    values = CACHE.policy.values(round, tells, Budget())
    return max(values, key=lambda move: values[move] + random.gauss(0, 1.5))


def positions(style, rounds):
    """Yields the same rounds each time, at some of their choices, with the clues to the hands."""
    random = Random("fit habits")
    for _ in range(rounds):
        round = random_round(random)
        rivals = rivals_of([style] * round.players)
        while round.advance():
            if random.random() < 0.1:
                view = round.view(round.to_move)
                yield round, view, read_clues(view, rivals)[0]
            round.play(move_of(style, round, rivals, random))


def fit_to(style, rounds, seed=None):
    """The model of the real hands or, with a seed, of the champion's guesses at them."""
    tally = Tally()
    for number, (round, view, clues) in enumerate(positions(style, rounds)):
        others = [seat for seat in range(view.players) if seat != view.seat]
        if seed is not None:
            odds = {seat: hand_odds(view, clues[seat], style) for seat in others}
            sampler = Sampler(view, clues, odds, seed << 32 | number)
            for _ in range(3):  # It takes a few guesses to learn which slips are real.
                sampler.shuffle(Budget())
            round = sampler.deal
        for seat in others:
            if clues[seat].places:
                tally.add(round, view, clues[seat])
    return tally.fitted()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("output", type=Path)
    parser.add_argument("--rounds", type=int, default=4000)
    parser.add_argument("--passes", type=int, default=3)
    options = parser.parse_args()
    habits = load("habits")  # The champion sees each change to this.
    habits.clear()
    for style in (STRICT, LOOSE):
        real = fit_to(style, options.rounds)
        model = real | {key: np.zeros(NUMBER_KINDS) for key in NUMBER_ODDS}
        habits[style.name] = stored(model)
        for seed in range(options.passes):
            guessed = fit_to(style, options.rounds, seed)
            model = {key: model[key] + STEP * (real[key] - guessed[key]) for key in model}
            habits[style.name] = stored(model)
    options.output.write_text(json.dumps(habits, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
