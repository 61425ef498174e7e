"""Guesses one hidden hand: it makes up likely ones until one explains how the seat has played."""

from math import ceil

from mexican_train.bots.champion.budget import Budget
from mexican_train.bots.champion.clues import Clues
from mexican_train.bots.champion.dice import Dice
from mexican_train.bots.champion.habits import HandOdds
from mexican_train.bots.champion.sizes import CERTAIN, SPARE_KINDS, UNKNOWN
from mexican_train.engine import codes, fast
from mexican_train.engine.board import zeros
from mexican_train.engine.codes import MAX_TILES, NEEDS_LISTS, NUMBERS
from mexican_train.engine.round import Round

# Tiles are picked blindly this many times before all of them are weighed.
_BLIND_PICKS = 6
# The odds of a number are whole numbers up to this, the square root of CERTAIN.
_EVEN = 64
# Making up a hand costs about as much time as this many actions of a playout, and going through
# the seat's plays one more for each.
_NODES_A_HAND = 4


class Guesser:
    """Players save a chain for their own train, so late in a round a hand is nothing like a random
    one. A hand is made up as a chain of a likely length, and then likely spare tiles.

    The arrays have an entry for each tile of the hand, oldest first.
    """

    def __init__(self, clues: Clues, odds: HandOdds, dice: Dice) -> None:
        if NEEDS_LISTS:
            self.tiles, self.barred = zeros(MAX_TILES), zeros(MAX_TILES)
            self._trial, self._places = zeros(MAX_TILES), zeros(MAX_TILES)
            self._pool, self._sums = zeros(MAX_TILES), zeros(MAX_TILES)
            self._length_chances = zeros(MAX_TILES)
            self._spare_chances = zeros(SPARE_KINDS)
            self._link_odds, self._tail_odds = zeros(NUMBERS), zeros(NUMBERS)
            self._spare_odds, self._fars = zeros(NUMBERS), zeros(NUMBERS)
            self.free, self._left = zeros(NUMBERS), zeros(NUMBERS)
        self._clues, self._dice = clues, dice
        self.count = len(clues.places)
        for index in range(self.count):
            self.barred[index], self._places[index] = clues.barred[index], clues.places[index]
            self._length_chances[index] = int(odds.most_spares[index] * CERTAIN)
        for kind in range(SPARE_KINDS):
            self._spare_chances[kind] = int(odds.spare_kinds[kind] * CERTAIN)
        for value in range(NUMBERS):
            kind = clues.number_kind(value)
            self._link_odds[value] = ceil(odds.links[kind] * _EVEN)
            self._tail_odds[value] = ceil(odds.tails[kind] * _EVEN)
            self._spare_odds[value] = ceil(odds.spare_numbers[kind] * _EVEN)
        self._double_chance = int(odds.chain_double * CERTAIN)
        self._slip_chance = int(odds.slip * CERTAIN)
        self._tries = odds.tries
        self._fewest_slips = clues.plays.count
        self._pool_size = self._tail = self._chain_numbers = 0

    def guess(self, deal: Round, budget: Budget) -> None:
        """Fill `tiles` from the hand's masks in `free`, leaving UNKNOWN where nothing fits."""
        self._pool_size = list_tiles(self.free, deal.switches.top, self._pool)
        plays = self._clues.plays
        best = plays.count + 2
        for _ in range(self._tries):
            slips = plays.count + 1
            if self._make_up(deal):
                for index in range(self.count):
                    plays.tiles[self._places[index]] = self._trial[index]
                slips = plays.slips(deal, best - 1) if self._tries > 1 else 0
            # Some slips may be real, and then every hand has them.
            self._fewest_slips = min(self._fewest_slips, slips)
            is_taken = slips < best and self._forgives(slips - self._fewest_slips)
            if slips < best:
                best = slips
                for index in range(self.count):
                    self.tiles[index] = self._trial[index]
            if budget.charge(_NODES_A_HAND + plays.count) or is_taken:
                return

    def _forgives(self, slips: int) -> bool:
        while slips and self._dice.below(CERTAIN) < self._slip_chance:
            slips -= 1
        return slips == 0

    def _make_up(self, deal: Round) -> bool:
        """Fill `_trial`, and say whether there was a tile for every entry."""
        luck = self._dice.below(CERTAIN)
        length = self.count
        while length and luck >= self._length_chances[self.count - length]:
            length -= 1
        self._walk(fast.end_of(deal, self._clues.plays.rival.seat), length)
        is_whole = True
        for index in range(self.count):
            if self._trial[index] == UNKNOWN:
                tile = self._pick_spare(index)
                if tile == UNKNOWN:
                    is_whole = False
                else:
                    self._take(index, codes.near(tile), codes.far(tile))
        return is_whole

    def _walk(self, end: int, length: int) -> None:
        """Begin a hand with a chain from the seat's own end, through tiles that it may hold."""
        self._left[:] = self.free
        for index in range(self.count):
            self._trial[index] = UNKNOWN
        numbers = 0
        newest = self.count - 1  # the newest open entry is barred from the least
        for laid in range(length):
            while self._trial[newest] != UNKNOWN:
                newest -= 1
            choices = self._left[end] & ~self.barred[newest]
            if choices == 0 or codes.has(self.barred[newest], end):
                break
            far = self._pick_link(choices, end, laid == length - 1)
            index = 0
            while self._trial[index] != UNKNOWN or self.barred[index] & (1 << end | 1 << far):
                index += 1
            self._take(index, end, far)
            numbers |= 1 << end | 1 << far
            end = far
        self._tail, self._chain_numbers = end, numbers

    def _pick_link(self, choices: int, end: int, is_last: bool) -> int:
        if codes.has(choices, end):
            choices ^= 1 << end
            if choices == 0 or self._dice.below(CERTAIN) < self._double_chance:
                return end
        count = total = 0
        while choices:
            far = codes.highest(choices)
            choices ^= 1 << far
            # More chains run through a number that has more tiles left.
            onward = 1 + 4 * (codes.size(self._left[far]) - 1)
            total += self._tail_odds[far] if is_last else self._link_odds[far] * onward
            self._fars[count], self._sums[count] = far, total
            count += 1
        return self._fars[self._pick_by_sums(count)]

    def _pick_spare(self, entry: int) -> int:
        for _ in range(_BLIND_PICKS):
            tile = self._pool[self._dice.below(self._pool_size)]
            if self._dice.below(CERTAIN) < self._chance_of(tile, entry):
                return tile
        total = 0
        for index in range(self._pool_size):
            total += self._chance_of(self._pool[index], entry)
            self._sums[index] = total
        return self._pool[self._pick_by_sums(self._pool_size)] if total else UNKNOWN

    def _pick_by_sums(self, count: int) -> int:
        """An index below `count`, given the running sums of their odds."""
        luck = self._dice.below(self._sums[count - 1])
        index = 0
        while luck >= self._sums[index]:
            index += 1
        return index

    def _chance_of(self, tile: int, entry: int) -> int:
        if not codes.has(self._left[codes.near(tile)], codes.far(tile)):
            return 0
        if not fits(tile, self.barred[entry]):
            return 0
        passed = self._clues.passed_over(tile, self._places[entry])
        chance = self._spare_chances[spare_kind(tile, self._tail, self._chain_numbers, passed)]
        odds = self._spare_odds[codes.near(tile)] * self._spare_odds[codes.far(tile)]
        return 1 + chance * odds // CERTAIN

    def _take(self, entry: int, near: int, far: int) -> None:
        self._trial[entry] = codes.pack_tile(near, far)
        self._left[near] &= ~(1 << far)
        self._left[far] &= ~(1 << near)


def list_tiles(masks: list[int], top: int, tiles: list[int]) -> int:
    """Put the codes of the tiles in a hand's masks into `tiles`, and return how many there are."""
    count = 0
    for high in range(top + 1):
        mask = masks[high] & codes.up_to(high)
        while mask:
            low = codes.highest(mask)
            mask ^= 1 << low
            tiles[count] = codes.pack_tile(high, low)
            count += 1
    return count


def spare_kind(tile: int, tail: int, chain_numbers: int, passed: int) -> int:
    """Sorts a tile by what makes it a likely spare beside a chain that ends in `tail`."""
    high, low = codes.near(tile), codes.far(tile)
    shared = codes.has(chain_numbers, high) + codes.has(chain_numbers, low)
    return 12 * passed + 4 * shared + 2 * (high == low) + ((high == tail) | (low == tail))


def fits(tile: int, barred: int) -> bool:
    return not (barred >> codes.near(tile) | barred >> codes.far(tile)) & 1
