"""How often the intervals of `compare` are wrong, for made-up differences of awkward shapes.

A shape is a pool of pairs' values, from -1 (OLD finished ahead everywhere) to 1 (NEW did). Runs
draw from the pool, so the truth is its mean. Every wrong verdict needs an interval that leaves the
truth out. Everything is seeded.
"""

import argparse
import math
import random
from statistics import fmean

from mexican_train.referee.results.records import DEFAULT_MARGIN
from mexican_train.referee.stats.ratings import ELO_PER_LOGIT
from mexican_train.referee.stats.sequence import LowerBound

MOST_PAIRS = 5000
#: The default margin, as a mean value.
MARGIN = math.tanh(DEFAULT_MARGIN / ELO_PER_LOGIT / 2)
SHAPES = {
    "level, and seldom different": [0] * 18 + [-0.25, 0.25],
    "level, at a table of two": [-1, 0, 0, 0, 1],
    "level: a steady gain, and a disaster in 1 pair of 41": [0] * 36 + [0.25] * 4 + [-1],
    "level: a small gain always, and a disaster in 1 pair of 21": [0.05] * 20 + [-1],
    "just past the margin: a disaster in 1 pair of 34": [0] * 33 + [-1],
    "far behind": [-1] * 8 + [-0.5, 0],
}


def rating(value):
    return 2 * ELO_PER_LOGIT * math.atanh(value)


def draws(pool, run, pairs=MOST_PAIRS):
    return random.Random(run).choices(pool, k=pairs)


def intervals(values):
    """The bounds of `compare` with its default options, after each value."""
    low, high = LowerBound(0.025, MARGIN), LowerBound(0.025, MARGIN)
    for value in values:
        low.add(value)
        high.add(-value)
        yield low, high


def compared(values):
    """The verdict, and the games that it took."""
    for pairs, (above, below) in enumerate(intervals(values), 1):
        low, high = above.running(), -below.running()
        if low > 0 or high < 0 or max(-low, high) < MARGIN:
            return "better" if low > 0 else "worse" if high < 0 else "same", 2 * pairs
    return "undecided", 2 * len(values)


def normal_sprt(values):
    """The usual test of no gain against a gain of the margin, with 5% for each error. It takes the
    values to be normal, and says only whether NEW passes."""
    total, squares = sum(values[:9]), sum(value * value for value in values[:9])
    for pairs, value in enumerate(values[9:], 10):
        total, squares = total + value, squares + value * value
        spread = max(squares - total * total / pairs, 1e-9) / (pairs - 1)
        ratio = MARGIN * (total - pairs * MARGIN / 2) / spread
        if abs(ratio) > math.log(19):
            return "passes" if ratio > 0 else "fails", 2 * pairs
    return "undecided", 2 * len(values)


def misses(pool, runs, pairs=MOST_PAIRS):
    """The shares of runs whose interval ever lies above the truth, and ever below it."""
    truth, above, below = fmean(pool), 0, 0
    for run in range(runs):
        ends = [
            (low.running(), -high.running()) for low, high in intervals(draws(pool, run, pairs))
        ]
        above += max(low for low, _ in ends) > truth
        below += min(high for _, high in ends) < truth
    return above / runs, below / runs


def final_misses(pool, runs, pairs):
    """The same for the interval of `--no-stop`."""
    truth = fmean(pool)
    ends = [list(intervals(draws(pool, run, pairs)))[-1] for run in range(runs)]
    return (
        fmean(low.final() > truth for low, _ in ends),
        fmean(-high.final() < truth for _, high in ends),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="simulated runs for each figure")
    runs = parser.parse_args().runs
    print("| shape | gain | ever too high | ever too low | `--no-stop` too high | too low ", end="")
    print("| a normal SPRT passes |\n" + "|---" * 7 + "|")
    for name, pool in SHAPES.items():
        passes = fmean(normal_sprt(draws(pool, run))[0] == "passes" for run in range(runs))
        rates = [*misses(pool, runs), *final_misses(pool, runs, 500), passes]
        cells = [name, f"{rating(fmean(pool)):+z.0f}", *[f"{rate:.1%}" for rate in rates]]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
