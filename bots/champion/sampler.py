"""Imagines the hidden tiles: deals that fit what the table has shown, likelier ones more often."""

from mexican_train.bots.champion import guesser as guessers
from mexican_train.bots.champion.budget import Budget
from mexican_train.bots.champion.clues import Clues
from mexican_train.bots.champion.dice import Dice
from mexican_train.bots.champion.guesser import Guesser
from mexican_train.bots.champion.habits import HandOdds
from mexican_train.bots.champion.sizes import UNKNOWN
from mexican_train.bots.guess import any_round
from mexican_train.engine import codes, fast
from mexican_train.engine.board import zeros
from mexican_train.engine.codes import MAX_TILES, NEEDS_LISTS, NUMBERS
from mexican_train.engine.view import View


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
        self._pool_size = guessers.list_tiles(self._left, self.deal.switches.top, self._pool)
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
            if guessers.fits(self._pool[index], barred):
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
            if tile == UNKNOWN or self._visited[other] or not guessers.fits(tile, barred):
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
