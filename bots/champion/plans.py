"""Splits a hand into the best chain for its own train and the spare tiles."""

from random import Random

from mexican_train.engine.board import COMPILED, zeros
from mexican_train.engine.codes import HIGHEST_BIT, MAX_TILES, NUMBERS
from mexican_train.engine.round import Round

_NEEDS_LISTS = not COMPILED
_SLOTS = 2048
# What a place in the chain is worth, in pips. A double is the hardest tile to lay elsewhere.
_TILE_WORTH = 24
_DOUBLE_WORTH = 6
# The search is exponential. A very large hand has many long chains, so it needs fewer steps.
_STEPS, _LARGE_HAND, _LARGE_HAND_STEPS = 1500, 24, 200
_HEAVIEST_BLANK = 50


class Plan:
    """A chain, and what is left of the hand without it. Sets of numbers are bit masks."""

    def __init__(self) -> None:
        self._key = -1
        self._length = self._pips = self._doubles = self._numbers = 0
        self._spare_count = self._spare_pips = self._spare_doubles = self._spare_numbers = 0
        if _NEEDS_LISTS:
            self._ends = zeros(MAX_TILES + 1)  # the train's end now, then after each tile
            self._spare = zeros(NUMBERS)  # a hand's masks

    def ends(self) -> list[int]:
        """The train's end now, and after each tile of the chain."""
        return [self._ends[index] for index in range(self._length + 1)]


class Plans:
    """Finds plans and remembers them: a search meets the same hands again and again.

    A plan that is handed out is good until the next one is asked for.
    """

    def __init__(self) -> None:
        if _NEEDS_LISTS:
            self._held = zeros(NUMBERS)
            self._salts = zeros(NUMBERS + 2)
            self._path = zeros(MAX_TILES + 1)
            self._highest_bit = zeros(1024)
            self._bit_count = zeros(1024)
        source = Random(0)
        for value in range(NUMBERS + 2):
            self._salts[value] = source.getrandbits(38)
        for value in range(1024):
            self._highest_bit[value] = HIGHEST_BIT[value]
            self._bit_count[value] = self._bit_count[value >> 1] + (value & 1)
        self._known: list[Plan | None] = [None] * _SLOTS
        self._found = Plan()
        self._key = self._top = self._blank = self._count = self._steps = self._best = 0

    def of(self, round: Round, seat: int) -> Plan:
        """Take up a seat's hand, and plan it for the seat's own train."""
        self._take_up(round, seat)
        return self._from(round._ends[seat])

    def _take_up(self, round: Round, seat: int) -> None:
        self._top = round._top
        self._blank = min(round._blank, _HEAVIEST_BLANK)
        self._count = round._counts[seat]
        key = self._blank * self._salts[NUMBERS]
        base = seat * NUMBERS
        for value in range(self._top + 1):
            self._held[value] = round._held[base + value]
            key += self._held[value] * self._salts[value]
        self._key = key

    def _without(self, near: int, far: int, start: int) -> Plan:
        """The plan for the hand that was taken up, less one tile."""
        key = self._key
        self._key -= self._salts[near] << far
        if near != far:
            self._key -= self._salts[far] << near
        self._flip(near, far)
        self._count -= 1
        plan = self._from(start)
        self._count += 1
        self._flip(near, far)
        self._key = key
        return plan

    def _from(self, start: int) -> Plan:
        key = self._key + start * self._salts[NUMBERS + 1]
        slot = (key >> 20 ^ key >> 31) & (_SLOTS - 1)
        plan = self._known[slot]
        if plan is None:
            plan = Plan()
            self._known[slot] = plan
        if plan._key != key:
            self._found = plan
            plan._key = -1  # an interrupt must not leave half a plan under a good key
            plan._length = self._best = 0
            plan._ends[0] = start
            self._steps = _STEPS if self._count <= _LARGE_HAND else _LARGE_HAND_STEPS
            self._extend(start, 0, 0)
            self._sum_up(plan)
            plan._key = key
        return plan

    def _extend(self, end: int, length: int, worth: int) -> None:
        self._steps -= 1
        mask = self._held[end]
        if mask >> end & 1:
            mask = 1 << end  # a double costs a chain nothing, so it goes in at once
        if (mask == 0 or self._steps <= 0) and worth > self._best:
            self._best = worth
            self._found._length = length
            for index in range(length):
                self._found._ends[index + 1] = self._path[index]
        while mask and self._steps > 0:
            far = self._highest(mask)
            mask ^= 1 << far
            gain = _TILE_WORTH + self._weight(end, far) + (_DOUBLE_WORTH if far == end else 0)
            self._path[length] = far
            self._flip(end, far)
            self._extend(far, length + 1, worth + gain)
            self._flip(end, far)

    def _sum_up(self, plan: Plan) -> None:
        plan._pips = plan._doubles = plan._numbers = 0
        plan._spare_pips = plan._spare_doubles = plan._spare_numbers = 0
        plan._spare_count = self._count - plan._length
        plan._spare[:] = self._held
        for index in range(plan._length):
            near, far = plan._ends[index], plan._ends[index + 1]
            plan._spare[near] &= ~(1 << far)
            plan._spare[far] &= ~(1 << near)
            plan._pips += self._weight(near, far)
            plan._doubles += near == far
            plan._numbers |= 1 << near | 1 << far
        if plan._spare_count:
            for value in range(self._top + 1):
                plan._spare_numbers |= plan._spare[value]
                doubled = plan._spare[value] >> value & 1
                plan._spare_doubles += doubled
                plan._spare_pips += value * (self._size(plan._spare[value]) + doubled)
            plan._spare_pips += self._blank * (plan._spare[0] & 1)
            plan._numbers |= plan._spare_numbers

    def _flip(self, near: int, far: int) -> None:
        """Take a tile out of the hand, or put it back."""
        other = self._held[far] ^ 1 << near
        self._held[near] ^= 1 << far
        self._held[far] = other

    def _weight(self, near: int, far: int) -> int:
        return near + far if near + far else self._blank

    def _highest(self, mask: int) -> int:
        return 10 + self._highest_bit[mask >> 10] if mask >> 10 else self._highest_bit[mask]

    def _size(self, mask: int) -> int:
        return self._bit_count[mask >> 10] + self._bit_count[mask & 1023]
