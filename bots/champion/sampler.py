"""Imagines the hidden tiles: deals that fit what the table has shown, likelier ones more often."""

from math import ceil

from mexican_train.bots.champion.budget import Budget
from mexican_train.bots.champion.clues import Clues
from mexican_train.bots.champion.habits import HandOdds
from mexican_train.bots.champion.sizes import CERTAIN, SPARE_KINDS, UNKNOWN
from mexican_train.bots.deals import Dice
from mexican_train.bots.guess import any_round
from mexican_train.engine import codes, fast
from mexican_train.engine.board import zeros
from mexican_train.engine.codes import MAX_TILES, NEEDS_LISTS, NUMBERS
from mexican_train.engine.round import Round
from mexican_train.engine.view import View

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


class Sampler:
    """Has each other hand guessed in turn, from the tiles that are left. The rest are the yard.

    The arrays by `entry` run through all the hidden hands.
    """

    def __init__(
        self, view: View, clues: list[Clues], odds: dict[int, HandOdds], seed: int
    ) -> None:
        """`odds` has an entry for each seat but the view's own."""
        if NEEDS_LISTS:
            self._tiles, self._barred = zeros(MAX_TILES), zeros(MAX_TILES)
            self._owners, self._visited = zeros(MAX_TILES), zeros(MAX_TILES)
            self._pool = zeros(MAX_TILES)
            self._unseen, self._left = zeros(NUMBERS), zeros(NUMBERS)
        self._dice = Dice(seed)
        #: The deal that `shuffle` fills.
        self.deal = any_round(view)
        every = codes.up_to(self.deal.switches.top)
        for value in range(self.deal.switches.top + 1):
            self._unseen[value] = every & ~(fast.held(view, value) | fast.on_table(view, value))
        self._seats = list(odds)
        self._guessers = [Guesser(clues[seat], odds[seat], self._dice) for seat in self._seats]
        self._entries = self._pool_size = 0

    def shuffle(self, budget: Budget) -> None:
        """Give `deal` fresh hands, and a yard in no particular order."""
        self._guess_hands(budget)
        self._pool_size = list_tiles(self._left, self.deal.switches.top, self._pool)
        for entry in range(self._entries):
            if self._tiles[entry] == UNKNOWN:
                for other in range(self._entries):
                    self._visited[other] = 0
                if not self._find_tile(entry):
                    # True clues always leave a way, so these came from events that never happened.
                    self._tiles[entry] = self._take(0)
        for seat in self._seats:
            self.deal.empty_hand(seat)
        for entry in range(self._entries):
            self.deal.give(self._owners[entry], self._tiles[entry])
        for index in range(self.deal.yard):
            self.deal.yard_codes[index] = self._pool[index]

    def shuffle_yard(self) -> None:
        deal = self.deal
        for last in range(deal.yard - 1, 0, -1):
            other = self._dice.below(last + 1)
            tile = deal.yard_codes[last]
            deal.yard_codes[last] = deal.yard_codes[other]
            deal.yard_codes[other] = tile

    def _guess_hands(self, budget: Budget) -> None:
        self._left[:] = self._unseen
        self._entries = 0
        count = len(self._seats)
        offset = self._dice.below(count)  # The first to be guessed has the most to choose from.
        for turn in range(count):
            guesser = self._guessers[(turn + offset) % count]
            seat = self._seats[(turn + offset) % count]
            guesser.free[:] = self._left
            guesser.guess(self.deal, budget)
            for index in range(guesser.count):
                entry, tile = self._entries, guesser.tiles[index]
                self._tiles[entry], self._owners[entry] = tile, seat
                self._barred[entry] = guesser.barred[index]
                self._entries += 1
                if tile != UNKNOWN:
                    self._left[codes.near(tile)] &= ~(1 << codes.far(tile))
                    self._left[codes.far(tile)] &= ~(1 << codes.near(tile))

    def _find_tile(self, entry: int) -> bool:
        """Fill an entry from the pool, or else from another entry that can be filled again."""
        self._visited[entry] = 1
        barred = self._barred[entry]
        chosen, fitting = 0, 0
        for index in range(self._pool_size):
            if fits(self._pool[index], barred):
                fitting += 1
                if self._dice.below(fitting) == 0:
                    chosen = index
        if fitting:
            self._tiles[entry] = self._take(chosen)
            return True
        offset = self._dice.below(self._entries)
        for index in range(self._entries):
            other = (index + offset) % self._entries
            tile = self._tiles[other]
            if tile == UNKNOWN or self._visited[other] or not fits(tile, barred):
                continue
            if self._find_tile(other):
                self._tiles[entry] = tile
                return True
        return False

    def _take(self, index: int) -> int:
        tile = self._pool[index]
        self._pool_size -= 1
        self._pool[index] = self._pool[self._pool_size]
        return tile
