"""A bot that scores each legal action by six weighted features. Run train.py first."""

from pathlib import Path

import numpy as np

from mexican_train import decode, encode, serve

WEIGHTS = Path(__file__).with_name("policy.npy")
TILES = np.array([(high, low) for high in range(12, -1, -1) for low in range(high, -1, -1)])
T, N = len(TILES), 13  # for the classic rules
HAS_NUMBER = (TILES[:, :, None] == np.arange(N)).any(axis=1)


def features(observation, mask):
    """The legal actions, and a row of features for each."""
    actions, trains = np.flatnonzero(mask), len(mask) // T
    train, tile = np.divmod(actions, T)
    hand, _, ends, _, markers = np.split(observation, np.cumsum([T, trains * T, trains * N, N]))
    high, low = TILES[tile].T
    far = high + low - ends.reshape(trains, N).argmax(axis=1)[train]
    held = hand @ HAS_NUMBER  # how many of our tiles have each number
    own, links = train == 0, np.minimum(held[high], held[low])
    rows = [(high + low) / 12, high == low, own, own * markers[0], own * (held[far] > 1)]
    return actions, np.column_stack([*rows, ~own * (links > 1)])


def make_bot(weights):
    def policy(view, legal):
        actions, rows = features(*encode(view, legal))
        return decode(view, actions[np.argmax(rows @ weights)])

    return policy


if __name__ == "__main__":
    serve(make_bot(np.load(WEIGHTS)))
