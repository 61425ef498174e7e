"""Fits bots/champion/network.json by policy iteration. Needs numpy and the compiled package.

    python benchmarks/champion/fit_network.py bots/champion/network.json

Each generation plays rounds with the current network, plays several moves of each choice out on
the true deal, and moves the network towards the differences between them. Most opponents play
by the champion's model of a sensible player, and some by the network itself.
"""

import argparse
import json
import time
from pathlib import Path
from random import Random

import numpy as np
from learner import BATCH, Learner
from tables import random_round

from mexican_train.bots.champion import sizes as shape
from mexican_train.bots.champion.budget import Budget
from mexican_train.bots.champion.goal import Goal
from mexican_train.bots.champion.habits import STRICT
from mexican_train.bots.champion.inputs import COUNT as INPUTS
from mexican_train.bots.champion.network import Network
from mexican_train.bots.champion.policy import Policy
from mexican_train.bots.champion.race import Playouts
from mexican_train.bots.champion.search import rivals_of
from mexican_train.engine.codes import MAX_SEATS

MOVES = 4  # tried at each choice
SELF_PLAY = 0.1  # the share of opponents that play by the network


def gather(network, choices, random, is_trained):
    """Inputs by choice and move, each move's outcome, which places are filled, and the lead."""
    policy = Policy(network)
    rivals, budget = rivals_of([STRICT] * MAX_SEATS), Budget()
    inputs, outcomes, sizes, leads = bytearray(), [], [], []
    while len(sizes) < choices:
        round = random_round(random)
        goal = Goal(round.view(0), random.randrange(round.players))
        experts = sum(
            1 << seat
            for seat in range(round.players)
            if is_trained and (seat == goal.seat or random.random() < SELF_PLAY)
        )
        playouts = Playouts(policy, rivals, experts)
        while round.advance():
            rival = rivals[round.to_move]
            if experts >> round.to_move & 1 or round.to_move == goal.seat:
                values = policy.values(round, budget)
                moves = sorted(values, key=values.get, reverse=True)
            move = moves[0] if experts >> round.to_move & 1 else rival.choose(round)
            if round.to_move == goal.seat:
                tried = moves[:MOVES]
                if len(moves) > MOVES:
                    tried[-1] = random.choice(moves[MOVES - 1 :])
                for each in tried:
                    inputs += policy.inputs(round, each)
                    outcomes.append(playouts.after(round, each, goal, budget))
                sizes.append(len(tried))
                if random.random() < 0.03:
                    move = random.choice(tried)
            round.play(move)
        leads.append(goal.worth(round))
    filled = np.arange(MOVES) < np.array(sizes)[:, None]
    x = np.zeros((len(sizes), MOVES, INPUTS), np.uint8)
    x[filled] = np.frombuffer(inputs, np.uint8).reshape(-1, INPUTS)
    y = np.zeros(filled.shape, np.float32)
    y[filled] = outcomes
    return (x, y, filled), np.mean(leads)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("output", type=Path)
    parser.add_argument("--generations", type=int, default=30)
    parser.add_argument("--choices", type=int, default=250_000, help="in each generation")
    options = parser.parse_args()
    random = Random("fit network")
    stored = {"hidden": [[0] * shape.UNITS] * INPUTS, "output": [0] * shape.UNITS}
    data, learner = [], None
    for generation in range(options.generations):
        sample, lead = gather(Network(**stored), options.choices, random, generation > 0)
        # Early generations describe a weaker player, so the oldest third is dropped.
        data = [*data, sample][-(2 * generation // 3 + 1) :]
        learner = learner or Learner(sample, np.random.default_rng(0), is_relative=True)
        rate = 0.006 / (1 + generation / 6)
        learner.train(data, options.choices * 14 // BATCH, rate)
        stored = learner.stored()
        options.output.write_text(json.dumps(stored, separators=(",", ":")) + "\n")
        print(f"{generation}: lead {lead:.2f} a round, {time.process_time():.0f} s", flush=True)


if __name__ == "__main__":
    main()
