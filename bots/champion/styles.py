"""Learns each seat's style from the game's earlier rounds, whose ends showed every hand."""

from typing import NamedTuple

from mexican_train.bots.champion.budget import Budget
from mexican_train.bots.champion.history import count_slips
from mexican_train.bots.champion.plans import HandPlanner
from mexican_train.bots.champion.rivals import Rival
from mexican_train.bots.champion.sizes import KEEPS_CHAIN, LAYS_HEAVIEST, PLAYS_ANYTHING
from mexican_train.engine.board import last_round
from mexican_train.engine.past import PastRound
from mexican_train.engine.view import View


class Style(NamedTuple):
    """A habit, and how closely a player keeps to it. habits.json has its hands by this name."""

    name: str
    habit: int
    #: What a hand's odds are multiplied by for each of the seat's plays that it makes a slip.
    slip: float
    #: The most small hands to make up in search of one that explains the seat's play.
    tries: int


STRICT = Style("strict", KEEPS_CHAIN, 0.01, 16)
LOOSE = Style("loose", KEEPS_CHAIN, 0.3, 4)
HEAVY = Style("heavy", LAYS_HEAVIEST, 0.02, 4)
RANDOM = Style("random", PLAYS_ANYTHING, 1.0, 1)

# The highest share of slips for each style. Nobody sees when a tile was drawn, so even a player
# that never slips seems to, at about one choice in twenty.
_MOST_IF_STRICT, _MOST_IF_LOOSE, _MOST_IF_HEAVY = 0.16, 0.43, 0.25
# Slips and choices that a seat is credited with before it is seen. They make it a loose keeper.
_KEEPER_AT_FIRST, _HEAVY_AT_FIRST = (1, 5), (2, 5)

#: A seat's slips, and the choices that they are out of.
_Count = tuple[int, int]


class StyleLearner:
    """It counts each round once, and its memory changes no result."""

    def __init__(self, plans: HandPlanner) -> None:
        self._plans = plans
        self._counted: dict[tuple[PastRound, int, int], list[_Count]] = {}

    def styles(self, view: View, budget: Budget) -> list[Style]:
        """By seat. A round that there is no time to count is left for a later choice."""
        keeping = self._slip_rates(view, KEEPS_CHAIN, _KEEPER_AT_FIRST, budget)
        heaviest = self._slip_rates(view, LAYS_HEAVIEST, _HEAVY_AT_FIRST, budget)
        return list(map(_style, keeping, heaviest))

    def _slip_rates(self, view: View, habit: int, at_first: _Count, budget: Budget) -> list[float]:
        rounds = [[at_first] * view.players]
        past = last_round(view)
        while past is not None and len(rounds) < view.round:
            key = past, view.seat, habit
            if key not in self._counted and budget.used() < 0.5:
                if len(self._counted) == 2000:  # enough for every seat of a few games at once
                    self._counted.clear()
                rivals = [Rival(self._plans, seat, habit) for seat in range(view.players)]
                self._counted[key] = count_slips(view, past, rivals)
            rounds.append(self._counted.get(key, [(0, 0)] * view.players))
            past = past.earlier
        totals = [map(sum, zip(*counts, strict=True)) for counts in zip(*rounds, strict=True)]
        return [slips / choices for slips, choices in totals]


def _style(keeping: float, heaviest: float) -> Style:
    if heaviest < min(keeping, _MOST_IF_HEAVY):
        return HEAVY
    if keeping < _MOST_IF_LOOSE:
        return STRICT if keeping < _MOST_IF_STRICT else LOOSE
    return RANDOM
