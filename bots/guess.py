"""Guesses the tiles that a view hides, for a search."""

from operator import index
from random import Random

from mexican_train.bots import deals as dealing
from mexican_train.bots.deals import Deals, Dice
from mexican_train.engine.round import Round
from mexican_train.engine.tiles import Tile, tile_code
from mexican_train.engine.view import View

#: How long a shuffle is. benchmarks/README.md says how even that makes it.
THOROUGHNESS = 8

# The deals of the view that was sampled last, by its id, since a search samples one many times.
# A thread takes them out while it shuffles them.
_latest: dict[int, Deals] = {}


def guess_round(view: View, random: Random, held: list[tuple[int, Tile]]) -> Round:
    """A round that fits all that a view has seen, in which these seats hold these unseen tiles."""
    deals = None if held else _latest.pop(id(view), None)
    if deals is None:
        deals = Deals(view)
    for seat, tile in held:
        if not deals.hold(seat, tile_code(tile)):
            others = " with the other tiles chosen" if held[0] != (seat, tile) else ""
            raise ValueError(f"seat {seat} cannot hold {tile}{others}: the events rule that out")
    round = Round()
    round.assume_codes(view, deals.shuffled(Dice(index(random.getrandbits(48))), THOROUGHNESS))
    if not held:
        _latest.clear()
        _latest[id(view)] = deals
    return round


def any_round(view: View) -> Round:
    """A round behind a view, for a caller that reads no hidden tile or deals them again."""
    round = Round()
    round.assume_codes(view, dealing.unseen_codes(view))
    return round


def draw_seeds(random: Random, count: int) -> list[int]:
    """A bot's seed for each seat."""
    return [index(random.getrandbits(31)) & 0x7FFFFFFF for _ in range(count)]
