"""Flat Monte Carlo, as a yardstick: uniform deals, chain-keeping playouts, no inference.

It runs on the champion's compiled playouts, so a node costs it no more than it costs the champion.
"""

from mexican_train import serve
from mexican_train.bots.champion.budget import Budget
from mexican_train.bots.champion.clues import Clues
from mexican_train.bots.champion.goal import Goal
from mexican_train.bots.champion.habits import STRICT, HandOdds
from mexican_train.bots.champion.player import thinking_time
from mexican_train.bots.champion.race import Playouts, Race
from mexican_train.bots.champion.sampler import Sampler
from mexican_train.bots.champion.search import CACHE, rivals_of
from mexican_train.bots.champion.tells import Tells


def flat(view, legal):
    """Tries every move on the same deals for as long as the champion may think."""
    budget = Budget(seconds=thinking_time(view) / 1000)
    moves = sorted(legal, key=lambda move: -move.pips)[:16]
    every = list(range(len(moves)))
    rivals = rivals_of([STRICT] * view.players)
    nothing_known = [Clues(rival, count) for rival, count in zip(rivals, view.counts, strict=True)]
    odds = {seat: HandOdds() for seat in range(view.players) if seat != view.seat}
    sampler = Sampler(view, nothing_known, odds, view.seed)
    playouts = Playouts(CACHE.policy, rivals, 0, Tells(rivals))
    race = Race(moves, sampler, playouts, Goal(view, view.seat), budget)
    while budget.used() < 1:
        race.run(every, 10)
    return moves[max(every, key=race.mean)] if race.deals else moves[0]


if __name__ == "__main__":
    serve(flat)
