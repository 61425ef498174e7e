"""Values a move that was made against the one that the champion would have made."""

from math import sqrt
from typing import NamedTuple

from mexican_train.bots.champion.budget import Budget
from mexican_train.bots.champion.search import is_certain, search, start_race
from mexican_train.engine.tiles import Move
from mexican_train.engine.view import View

# Fewer deals than this say too little of their own scatter.
_BATCH = 30
_SEARCH_SEED, _MEASURE_SEED = 1, 2


class Appraisal(NamedTuple):
    """`cost` is the points of lead that were given up, and is below 0 if the move did better."""

    best: Move
    cost: float
    standard_error: float


def appraise(view: View, played: Move, nodes: int) -> Appraisal:
    """The result depends on the view alone, so on nothing that the seat could not see."""
    best = search(view, Budget(nodes), _SEARCH_SEED).estimates[0].move
    if best is played:
        return Appraisal(best, 0.0, 0.0)
    # The search's own figure flatters the move that it picked, so measure on fresh deals, and
    # play each to its end.
    budget = Budget(nodes)
    race = start_race(view, [best, played], budget, _MEASURE_SEED)
    race.run([0, 1], 2)
    while not is_certain(view) and (race.deals < _BATCH or budget.used() < 1):
        race.run([0, 1], _BATCH)
    variance = race.scatter(0, 1) / (race.deals - 1)
    return Appraisal(best, race.mean(0) - race.mean(1), sqrt(variance / race.deals))
