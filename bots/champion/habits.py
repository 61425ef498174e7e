"""The likely shape of a hidden hand, from its holder's style and play."""

from collections.abc import Sequence
from math import exp, fsum, log
from operator import mul
from typing import NamedTuple

from mexican_train.bots.champion.clues import Clues
from mexican_train.bots.champion.sizes import KEEPS_CHAIN, NUMBER_KINDS, SPARE_KINDS
from mexican_train.bots.champion.styles import Style
from mexican_train.bots.champion.weights import load
from mexican_train.engine.codes import MAX_TILES
from mexican_train.engine.view import View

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
