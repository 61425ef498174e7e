"""Learns the weights of policy.py by watching `planner` for a few games."""

import numpy as np
from policy import WEIGHTS, features

from mexican_train import builtin, decode, encode, play

seen, chosen = [], []


def teacher(view, legal):
    move = builtin("planner")(view, legal)
    actions, rows = features(*encode(view, legal))
    seen.append(rows)
    chosen.extend(decode(view, action) == move for action in actions)
    return move


for seed in range(5):
    play([teacher] * 4, seed=seed)

rows = np.concatenate(seen)
choice = np.repeat(np.arange(len(seen)), [len(each) for each in seen])  # of each row
weights = np.zeros(rows.shape[1])
for _ in range(300):  # Gradient ascent on the likelihood of the teacher's moves.
    odds = np.exp(rows @ weights)
    chances = odds / np.bincount(choice, odds)[choice]
    weights += 2 * (np.array(chosen) - chances) @ rows / len(seen)
np.save(WEIGHTS, weights)
