"""Each seat's style, learnt from the game's earlier rounds, and the likely shape of its hand."""

import json
from collections.abc import Sequence
from functools import cache
from math import exp, fsum, log
from operator import mul
from pathlib import Path
from typing import Any, NamedTuple

from mexican_train.bots.champion.budget import Budget
from mexican_train.bots.champion.clues import Clues
from mexican_train.bots.champion.history import count_slips
from mexican_train.bots.champion.plans import HandPlanner
from mexican_train.bots.champion.rivals import Rival
from mexican_train.bots.champion.sizes import (
    KEEPS_CHAIN,
    LAYS_HEAVIEST,
    NUMBER_KINDS,
    PLAYS_ANYTHING,
    SPARE_KINDS,
)
from mexican_train.engine.board import last_round
from mexican_train.engine.codes import MAX_TILES
from mexican_train.engine.past import PastRound
from mexican_train.engine.view import View


@cache
def load(name: str) -> Any:
    return json.loads(Path(__file__).with_name(f"{name}.json").read_bytes())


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


#: From this many spare tiles on, the chance of one more follows the same weights.
MANY_SPARES = 5


class HandOdds(NamedTuple):
    """What a `Guesser` goes by. With the defaults, every hand is as likely as any other."""

    #: Entry n is the chance that the hand has a chain and at most n tiles besides.
    most_spares: Sequence[float] = (0.0,) * MAX_TILES
    #: By `spare_kind`, how likely a tile is as a spare.
    spare_kinds: Sequence[float] = (1.0,) * SPARE_KINDS
    #: By `number_kind`, how likely a number is inside the chain, at its tail, and on a spare.
    links: Sequence[float] = (1.0,) * NUMBER_KINDS
    tails: Sequence[float] = (1.0,) * NUMBER_KINDS
    spare_numbers: Sequence[float] = (1.0,) * NUMBER_KINDS
    #: The chance that a chain takes in a double that it could.
    chain_double: float = 0.0
    #: As in `Style`.
    slip: float = 1.0
    tries: int = 1


def hand_odds(view: View, clues: Clues, style: Style) -> HandOdds:
    # Checking a large hand takes long and shows little, so two more tiles halve the tries.
    tries = max(style.tries >> max(len(clues.places) - 3, 0) // 2, 1)
    if style.habit != KEEPS_CHAIN:
        kinds = [style.slip if kind >= SPARE_KINDS // 3 else 1.0 for kind in range(SPARE_KINDS)]
        return HandOdds(spare_kinds=kinds, slip=style.slip, tries=tries)
    habits = load("habits")[style.name]
    none, *stops = [
        1 / (1 + exp(-max(fsum(map(mul, habits["shapes"][row], inputs)), -30)))
        for row, inputs in signs(view, clues)
    ]
    most_spares, more = [], 1.0
    for stop in [*stops, 1.0]:
        more *= 1 - stop
        most_spares.append((1 - none) * (1 - more))
    return HandOdds(most_spares, slip=style.slip, tries=tries, **habits["odds"])


def signs(view: View, clues: Clues) -> list[tuple[int, list[float]]]:
    """The row of weights and the inputs for each of these chances: that the hand has no chain, and
    then that it has no more spare tiles than 0, 1, 2 and so on, each given that it has no fewer."""
    seat, count, numbers = clues.plays.rival.seat, len(clues.places), view.rules.set + 1
    unseen_tiles = view.unseen
    unseen = len(unseen_tiles)
    own_end = 1 << view.ends[seat]
    may_fit = sum([not barred & own_end for barred in clues.barred])
    first_links = sum([view.ends[seat] in tile for tile in unseen_tiles])
    shared: list[float] = [
        1,
        count / numbers,
        1 / max(count, 1),
        min(view.rules.hand / numbers, 2),
        min(clues.shed, 8) / 4,
        min(clues.own, 8) / 4,
        clues.own_in_a_row > 0,
        min(clues.own_in_a_row, 6) / 3,
        clues.shed + clues.own + clues.passes == 0,
        min(clues.covers, 2),
        min(clues.passes, 3),
        clues.passes > 0,
        seat in view.markers,
        may_fit / max(count, 1),
        clues.was_blocked,
        clues.has_opened,
        log((unseen + 1) / numbers),
        sum([clues.number_kind(value) >= 4 for value in range(numbers)]) / numbers,
        clues.number_kind(view.ends[seat]) >= 4,
        log(first_links + 0.3),
    ]
    # How much room each tile has to be a spare, with the newest, which has the most, first.
    rooms = [
        [log((free + earlier / 4 + 0.5) / (unseen + 1)), earlier / (unseen + 1)]
        for free, earlier in reversed(clues.spare_counts(view))
    ]
    whole = [fsum([room[0] for room in rooms]) / 4, rooms[-1][1] if rooms else 0]
    stops = [
        (1 + min(spares, MANY_SPARES), shared + room) for spares, room in enumerate(rooms[:-1])
    ]
    return [(0, shared + whole), *stops]
