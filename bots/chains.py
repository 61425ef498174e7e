"""Finds the longest chain that a hand can lay from a number."""

from collections.abc import Iterable

from mexican_train.engine import codes, fast
from mexican_train.engine.board import zeros
from mexican_train.engine.codes import MAX_SEATS, MAX_TILES, NEEDS_LISTS, NUMBERS
from mexican_train.engine.tiles import Move, Tile
from mexican_train.engine.view import View

# The search is exponential in very large hands; past this many steps it keeps its best so far.
_MAX_STEPS = 20_000


class Chain:
    """The chain with the most tiles, and among those the most pips. Once found, it never changes.

    Its tile number `place`, from 0, runs from `ends[place]` to `ends[place + 1]`.
    """

    #: How many tiles it has.
    length: int
    #: Whether the train that it is for carries a marker.
    is_marked: bool
    #: How many steps its search took.
    steps: int

    _pips: int

    def __init__(self) -> None:
        """An empty chain, for `find_for` or `find_in` to fill."""
        if NEEDS_LISTS:
            self.held = zeros(NUMBERS)  # the whole hand
            self.ends = zeros(MAX_TILES + 1)
            self._path = zeros(MAX_TILES + 1)
            self.length = self._pips = self.steps = 0

    def find_for(self, view: View, earlier: "Chain") -> None:
        """Any `earlier` chain gives the same result, but this seat's last one may save time."""
        for value in range(NUMBERS):
            self.held[value] = fast.held(view, value)
        self.is_marked = fast.is_marked(view, view.seat) != 0
        start = fast.end_of(view, view.seat)
        if not self._take_over(earlier, start):
            self._search(start)

    def find_in(self, hand: Iterable[Tile], start: int) -> list[int]:
        for high, low in hand:
            self.held[high] |= 1 << low
            self.held[low] |= 1 << high
        self._search(start)
        return [self.ends[place + 1] for place in range(self.length)]

    def place_of(self, move: Move) -> int:
        """Where in the chain a move's tile comes, or `length` if it is not in the chain."""
        for place in range(self.length):
            near, far = self.ends[place], self.ends[place + 1]
            if (near == move.near and far == move.far) or (near == move.far and far == move.near):
                return place
        return self.length

    def _search(self, start: int) -> None:
        self.ends[0] = self._path[0] = start
        self._extend(start, 0, 0)

    def _extend(self, end: int, length: int, pips: int) -> None:
        self.steps += 1
        if length > self.length or (length == self.length and pips > self._pips):
            self.length, self._pips = length, pips
            self.ends[:] = self._path
        mask = self.held[end]
        if codes.has(mask, end):
            # Laying a double at the first chance never shortens a chain.
            mask = 1 << end
        while mask and self.steps < _MAX_STEPS:
            far = codes.highest(mask)
            mask ^= 1 << far
            self.held[end] &= ~(1 << far)
            self.held[far] &= ~(1 << end)
            self._path[length + 1] = far
            self._extend(far, length + 1, pips + end + far)
            self.held[end] |= 1 << far
            self.held[far] |= 1 << end

    def _take_over(self, earlier: "Chain", start: int) -> bool:
        """Become what is left of an earlier chain, if a search would find just that.

        It would if the earlier search was complete, the hand has gained no tile, and the tiles that
        the chain has lost are those that lead up to `start`.
        """
        gained = 0
        for value in range(NUMBERS):
            gained |= self.held[value] & ~earlier.held[value]
        if gained or earlier.steps >= _MAX_STEPS:
            return False
        laid = 0
        while laid < earlier.length and not self._holds(earlier, laid):
            laid += 1
        if earlier.ends[laid] != start:
            return False
        for place in range(laid, earlier.length):
            if not self._holds(earlier, place):
                return False
            self.ends[place - laid + 1] = earlier.ends[place + 1]
        self.ends[0] = start
        self.length = earlier.length - laid
        return True

    def _holds(self, chain: "Chain", place: int) -> int:
        return codes.has(self.held[chain.ends[place]], chain.ends[place + 1])


# Each seat's last chain. Most moves leave a chain the best one, which spares a search.
_latest = [Chain()] * MAX_SEATS


def chain_of(view: View) -> Chain:
    """The chain that a view's hand can lay on its own train."""
    chain = Chain()
    chain.find_for(view, _latest[view.seat])
    _latest[view.seat] = chain
    return chain


def longest_chain(hand: Iterable[Tile], start: int) -> list[int]:
    """The far end of each tile of the chain that a hand can lay from a number."""
    chain = Chain()
    return chain.find_in(hand, start)
