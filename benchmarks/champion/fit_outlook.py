"""Fits bots/champion/outlook.json: the score that each seat can expect, given every hand.

    python benchmarks/champion/fit_outlook.py bots/champion/outlook.json

One seat plays by the champion's network, and the others by its model of a chain keeper. The first
pass fits the rounds' scores. Later ones fit a blend of those and of the outlook on the following
turns, which is less noisy.
"""

import argparse
import json
from pathlib import Path
from random import Random

import numpy as np
from learner import BATCH, Learner
from tables import random_round

from mexican_train.bots.champion.habits import STRICT
from mexican_train.bots.champion.inputs import COUNT as INPUTS
from mexican_train.bots.champion.race import is_quiet
from mexican_train.bots.champion.search import CACHE, rivals_of
from mexican_train.engine.codes import MAX_SEATS

CARRY = 0.6  # the weight in a blend of all that comes after the next turn
PASSES = 8


def gather(rounds, random):
    """By position and seat: the inputs, the final score, and the row of the next turn or -1."""
    outlook, rivals = CACHE.outlook, rivals_of([STRICT] * MAX_SEATS)
    inputs, scores, following = bytearray(), [], []
    for _ in range(rounds):
        round, positions, turn = random_round(random), 0, 0
        champion, players = random.randrange(round.players), round.players
        while not round.is_over:
            seat = round.to_move
            if seat == champion and round.turn > turn and is_quiet(round):
                for rival in rivals[:players]:
                    rival.has_plan = False
                outlook.look_at(round, rivals)
                for rival in rivals[:players]:
                    inputs += outlook.inputs_for(round, rival)
                positions += 1
            turn = round.turn
            if not round.step():
                round.play((CACHE.policy if seat == champion else rivals[seat]).choose(round))
        if positions:
            following += [*range(len(scores) + players, len(scores) + positions * players)]
            following += [-1] * players
            scores += [round.score(seat) for seat in range(players)] * positions
    x = np.frombuffer(inputs, np.uint8).reshape(-1, 1, INPUTS)
    return x, np.array(scores, np.float32), np.array(following)


def blended(learner, x, scores, following):
    hidden, output = learner.raw(learner.average[0]), learner.average[1]
    parts = np.array_split(x[:, 0], len(x) // 4096)
    values = np.concatenate(
        [np.maximum(part.astype(np.float32) @ hidden, 0) @ output for part in parts]
    )
    targets = scores
    for _ in range(10):
        later = ((1 - CARRY) * values + CARRY * targets)[following]
        targets = np.where(following < 0, scores, later)
    print(f"mean squared error {np.mean((values - scores) ** 2):.1f}", flush=True)
    return targets


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("output", type=Path)
    parser.add_argument("--rounds", type=int, default=200_000)
    options = parser.parse_args()
    x, scores, following = gather(options.rounds, Random("fit outlook"))
    filled = np.ones((len(x), 1), bool)
    learner = Learner((x[:200_000], None, filled[:200_000]), np.random.default_rng(0), False)
    targets = scores
    for done in range(PASSES):
        learner.train([(x, targets[:, None], filled)], len(x) // BATCH, 0.008 / (1 + done))
        targets = blended(learner, x, scores, following)
    options.output.write_text(json.dumps(learner.stored(), separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
