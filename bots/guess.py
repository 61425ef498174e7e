"""Guesses the tiles that a view hides, for a search."""

from operator import index
from random import Random

from mexican_train.engine import codes, fast
from mexican_train.engine.round import Round
from mexican_train.engine.view import View


def guess_round(view: View, random: Random) -> Round:
    """The round behind a view, with `view.unseen` dealt as `random.shuffle` orders it."""
    round = Round()
    if type(random) is Random:
        order = _unseen_codes(view)
        _shuffle(order, random)
        round.assume_codes(view, order)
    else:
        hidden = list(view.unseen)
        random.shuffle(hidden)
        round.assume(view, hidden)
    return round


def any_round(view: View) -> Round:
    """A round behind a view, for a caller that reads no hidden tile or deals them again."""
    round = Round()
    round.assume_codes(view, _unseen_codes(view))
    return round


def draw_seeds(random: Random, count: int) -> list[int]:
    """A bot's seed for each seat."""
    return [index(random.getrandbits(31)) & 0x7FFFFFFF for _ in range(count)]


def _unseen_codes(view: View) -> list[int]:
    order = []
    top = view.rules.set
    for high in range(top, -1, -1):
        mask = codes.up_to(high) & ~(fast.held(view, high) | fast.on_table(view, high))
        while mask:
            low = codes.highest(mask)
            mask ^= 1 << low
            order.append(codes.pack_tile(high, low))
    return order


def _shuffle(order: list[int], random: Random) -> None:
    """Draws the same bits to the same effect as `Random.shuffle`, which is written in Python."""
    draw_bits = random.getrandbits
    for last in range(len(order) - 1, 0, -1):
        bits = codes.highest(last + 1) + 1
        other = draw_bits(bits)
        while other > last:
            other = draw_bits(bits)
        order[last], order[other] = order[other], order[last]
