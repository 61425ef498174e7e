"""Splits a hand into the best chain for its own train and the spare tiles."""

from random import Random

from mexican_train.bots.champion.sizes import HEAVIEST, TILE_CODES, TRIED_CHAINS
from mexican_train.engine import codes, fast
from mexican_train.engine.board import zeros
from mexican_train.engine.codes import MAX_TILES, NEEDS_LISTS, NUMBERS
from mexican_train.engine.round import Round

_REMEMBERED = 512
# The search is exponential. A very large hand has many long chains, so it needs fewer steps.
_STEPS, _LARGE_HAND, _LARGE_HAND_STEPS = 800, 24, 200


class HandPlan:
    """A chain, and what is left of the hand without it. Sets of numbers are bit masks."""

    def __init__(self) -> None:
        self.key = -1
        #: Whether the search for it was complete.
        self.is_best = False
        self.length = self.pips = self.doubles = self.numbers = 0
        self.spare_count = self.spare_pips = self.spare_doubles = self.spare_numbers = 0
        if NEEDS_LISTS:
            self.ends = zeros(MAX_TILES + 1)  # the train's end now, then after each tile
            self.spare = zeros(NUMBERS)  # a hand's masks

    def chain_ends(self) -> list[int]:
        """The train's end now, and after each tile of the chain."""
        return [self.ends[index] for index in range(self.length + 1)]


class HandPlanner:
    """Finds plans and remembers them: a search meets the same hands again and again.

    A plan that is handed out is good until the next one is asked for.
    """

    def __init__(self, tile_worth: int, double_worth: int) -> None:
        """A chain is worth its points, and this many more for each tile and for each double."""
        if NEEDS_LISTS:
            self.held = zeros(NUMBERS)
            self.weights = zeros(TILE_CODES)  # each tile's points
            self._salts = zeros(NUMBERS + 2)
            self._tried, self._tried_in = zeros(TRIED_CHAINS), zeros(TRIED_CHAINS)
            self._path = zeros(MAX_TILES + 1)
        source = Random(0)
        for value in range(NUMBERS + 2):
            self._salts[value] = source.getrandbits(38)
        self._tile_worth, self._double_worth = tile_worth, double_worth
        self._known: list[HandPlan | None] = [None] * _REMEMBERED
        self._found = HandPlan()
        self._blank = self._half = -1
        self.key = self._top = self._count = self._steps = self._best = self._searches = 0

    def of(self, round: Round, seat: int) -> HandPlan:
        """Take up a seat's hand, and plan it for the seat's own train."""
        self.take_up(round, seat)
        return self.from_end(fast.end_of(round, seat))

    def take_up(self, round: Round, seat: int) -> None:
        self.empty_hand(round)
        self._count = fast.count_of(round, seat)
        key = self.key
        for value in range(self._top + 1):
            self.held[value] = round.held(seat, value)
            key += self.held[value] * self._salts[value]
        self.key = key

    def empty_hand(self, round: Round) -> None:
        """Hold no tile, under the rules of this round."""
        blank = min(round.switches.blank, HEAVIEST)
        half = min(round.switches.blank_half, HEAVIEST // 2)
        if blank != self._blank or half != self._half:
            for near in range(NUMBERS):
                for far in range(NUMBERS):
                    weight = near + far if near and far else near + far + half
                    self.weights[codes.pack_tile(near, far)] = weight
            self.weights[0] = blank
            self._blank, self._half = blank, half
        self._top = round.switches.top
        self._count = 0
        self.key = (half << 6 | blank) * self._salts[NUMBERS]
        for value in range(NUMBERS):
            self.held[value] = 0

    def add(self, near: int, far: int) -> None:
        self.held[near] |= 1 << far
        self.held[far] |= 1 << near
        self.key += self._key_of(near, far)
        self._count += 1

    def remove(self, near: int, far: int) -> None:
        self.held[near] &= ~(1 << far)
        self.held[far] &= ~(1 << near)
        self.key -= self._key_of(near, far)
        self._count -= 1

    def from_end(self, start: int) -> HandPlan:
        key = self.key + start * self._salts[NUMBERS + 1]
        plan = self._plan_at(key)
        if plan.key != key:
            self._search(plan, start)
            self._sum_up(plan, key)
        return plan

    def without(self, near: int, far: int, before: int, start: int) -> HandPlan:
        """The plan for the hand less one tile, when the own train's end moves from `before`."""
        key = self.key - self._key_of(near, far) + start * self._salts[NUMBERS + 1]
        plan = self._plan_at(key)
        if plan.key == key:
            return plan
        whole = self.from_end(before)
        is_next = whole.length > 0 and near == before and far == start == whole.ends[1]
        is_spare = start == before and codes.has(whole.spare[near], far) != 0
        self.remove(near, far)
        if whole.is_best and (is_next or is_spare):
            # A search would find what is left of the same chain.
            plan.key, plan.is_best, plan.length = -1, True, whole.length - is_next
            for index in range(plan.length + 1):
                plan.ends[index] = whole.ends[index + is_next]
        else:
            self._search(plan, start)
        self._sum_up(plan, key)
        self.add(near, far)
        return plan

    def weight(self, near: int, far: int) -> int:
        return self.weights[codes.pack_tile(near, far)]

    def _key_of(self, near: int, far: int) -> int:
        key = self._salts[near] << far
        return key if near == far else key + (self._salts[far] << near)

    def _plan_at(self, key: int) -> HandPlan:
        """Where the plan with this key is kept. It may hold another."""
        slot = (key >> 20 ^ key >> 31) & (_REMEMBERED - 1)
        plan = self._known[slot]
        if plan is None:
            plan = HandPlan()
            self._known[slot] = plan
        return plan

    def _search(self, plan: HandPlan, start: int) -> None:
        self._found = plan
        plan.key = -1  # an interrupt must not leave half a plan under a good key
        plan.length = self._best = 0
        plan.ends[0] = start
        self._steps = _STEPS if self._count <= _LARGE_HAND else _LARGE_HAND_STEPS
        self._searches += 1
        self._extend(start, 0, 0, 0)
        plan.is_best = self._steps > 0

    def _extend(self, end: int, length: int, worth: int, laid: int) -> None:
        """`laid` is the key of the chain's tiles so far, doubles apart."""
        self._steps -= 1
        here = self.held[end]
        # A double costs a chain nothing, so it goes in at once.
        doubled = here >> end & 1
        self._path[length] = end
        length += doubled
        worth += doubled * (self._tile_worth + self._double_worth + self.weight(end, end))
        exits = mask = here & ~(1 << end)
        if worth > self._best and (mask == 0 or self._steps <= 0):
            self._best = worth
            self._found.length = length
            for index in range(length):
                self._found.ends[index + 1] = self._path[index]
        while mask and self._steps > 0:
            far = codes.highest(mask)
            mask ^= 1 << far
            key = laid + self._key_of(end, far)
            slot = key >> 24 & TRIED_CHAINS - 1
            if self._tried[slot] == key and self._tried_in[slot] == self._searches:
                continue  # The same tiles have been laid in another order.
            self._tried[slot], self._tried_in[slot] = key, self._searches
            self._path[length] = far
            self.held[end] = exits ^ 1 << far
            self.held[far] ^= 1 << end
            self._extend(far, length + 1, worth + self._tile_worth + self.weight(end, far), key)
            self.held[far] ^= 1 << end
        self.held[end] = here

    def _sum_up(self, plan: HandPlan, key: int) -> None:
        plan.pips = plan.doubles = plan.numbers = 0
        plan.spare_pips = plan.spare_doubles = plan.spare_numbers = 0
        plan.spare_count = self._count - plan.length
        plan.spare[:] = self.held
        for index in range(plan.length):
            near, far = plan.ends[index], plan.ends[index + 1]
            plan.spare[near] &= ~(1 << far)
            plan.spare[far] &= ~(1 << near)
            plan.pips += self.weight(near, far)
            plan.doubles += near == far
            plan.numbers |= 1 << near | 1 << far
        if plan.spare_count:
            for value in range(self._top + 1):
                plan.spare_numbers |= plan.spare[value]
                doubled = plan.spare[value] >> value & 1
                plan.spare_doubles += doubled
                plan.spare_pips += value * (codes.size(plan.spare[value]) + doubled)
            plan.spare_pips += self._blank * (plan.spare[0] & 1)
            plan.spare_pips += self._half * codes.size(plan.spare[0] >> 1)
            plan.numbers |= plan.spare_numbers
        plan.key = key
