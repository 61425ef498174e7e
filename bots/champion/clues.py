"""What a seat's play has shown about its hand. Sets of numbers are bit masks."""

from collections.abc import Sequence

from mexican_train.bots.champion.rivals import Rival
from mexican_train.bots.champion.sizes import (
    HEAVIEST,
    KEEPS_CHAIN,
    NOT_PASSED,
    NUMBER_KINDS,
    PASSED_EARLIER,
    PASSED_LATELY,
    PLAYS_ANYTHING,
    TILE_CODES,
    UNKNOWN,
)
from mexican_train.engine import codes, fast
from mexican_train.engine.board import zeros
from mexican_train.engine.codes import END_CODE, MAX_TILES, NEEDS_LISTS, SLOTS
from mexican_train.engine.round import Round
from mexican_train.engine.tiles import Tile
from mexican_train.engine.view import View


class Plays:
    """A *place* holds one tile that the seat has had. Places are in the order of dealing and
    drawing, and those whose tiles have not been laid are for a guess to fill."""

    def __init__(self, rival: Rival) -> None:
        self.rival = rival
        self.count = self.places = 0
        #: How many of the plays were choices, with the hand that `slips` last went through.
        self.choices = 0
        if NEEDS_LISTS:
            self.tiles = zeros(MAX_TILES)  # by place
            self.held_since = zeros(MAX_TILES)  # by place, the first play at which it was held
            self._moves, self._own_ends = zeros(MAX_TILES), zeros(MAX_TILES)
            self._must_unmark, self._first_open = zeros(MAX_TILES), zeros(MAX_TILES + 1)
            self._open = zeros(MAX_TILES * SLOTS)  # for each play, a move on each open train

    def add_place(self) -> None:
        self.tiles[self.places], self.held_since[self.places] = UNKNOWN, self.count
        self.places += 1

    def add(self, round: Round, code: int, place: int) -> None:
        """Note a play that is about to be made in a round of JOKER hands."""
        play, seat = self.count, self.rival.seat
        self.tiles[place] = codes.pack_tile(codes.near(code), codes.far(code))
        self._moves[play], self._own_ends[play] = code, fast.end_of(round, seat)
        self._must_unmark[play] = self.rival.must_unmark(round)
        last = self._first_open[play]
        for index in range(round.legal_count):
            if round.legal_codes[index] < END_CODE:
                self._open[last] = round.legal_codes[index]
                last += 1
        self._first_open[play + 1] = last
        self.count += 1

    def slips(self, round: Round, most: int) -> int:
        """How many plays went against the habit, with every place filled. It stops past `most`."""
        rival, plans = self.rival, self.rival.plans
        plans.empty_hand(round)
        rival.has_plan = False
        place = slips = self.choices = 0
        for play in range(self.count):
            while place < self.places and self.held_since[place] <= play:
                plans.add(codes.near(self.tiles[place]), codes.far(self.tiles[place]))
                rival.drew(self.tiles[place])
                place += 1
            if self._is_choice(play):
                self.choices += 1
                if rival.habit == KEEPS_CHAIN and rival.needs_plan(self._own_ends[play]):
                    rival.plan(self._own_ends[play])
                slips += self._is_slip(play)
                if slips > most:
                    break
            rival.follow(self._moves[play])
            plans.remove(codes.near(self._moves[play]), codes.far(self._moves[play]))
        return slips

    def _is_choice(self, play: int) -> bool:
        moves = 0
        for index in range(self._first_open[play], self._first_open[play + 1]):
            moves += codes.size(self.rival.plans.held[codes.near(self._open[index])])
        return moves > 1

    def _is_slip(self, play: int) -> bool:
        rival, must_unmark = self.rival, self._must_unmark[play] != 0
        made = rival.rank(self._moves[play], must_unmark)
        for index in range(self._first_open[play], self._first_open[play + 1]):
            slot, near = codes.slot(self._open[index]), codes.near(self._open[index])
            mask = rival.plans.held[near]
            while mask:
                far = codes.highest(mask)
                mask ^= 1 << far
                if rival.rank(codes.pack_move(slot, near, far), must_unmark) > made:
                    return True
        return False


class Clues:
    """Certainties and hints about one hand. The lists have an entry for each tile, oldest first."""

    def __init__(self, rival: Rival, count: int) -> None:
        self.plays = Plays(rival)
        #: The numbers that the tile cannot have: they were open when its holder drew or passed.
        self.barred: list[int] = []
        #: The tile's place in `plays`.
        self.places: list[int] = []
        self.shed = self.own = self.own_in_a_row = self.covers = self.passes = 0
        self.was_blocked = self.has_opened = False
        # The play since which its chain has not changed, and the numbers on its tiles since then.
        self._settled_since = self._kept = self._shed_once = self._shed_twice = (
            self._shed_doubles
        ) = 0
        self._shed_earlier = 0
        if NEEDS_LISTS:
            self._last_passed = zeros(TILE_CODES)  # a count of plays
        for _ in range(count):
            self.drew()

    def drew(self) -> None:
        self.barred.append(0)
        self.places.append(self.plays.places)
        self.plays.add_place()

    def had_none_of(self, numbers: int) -> None:
        self.barred = [barred | numbers for barred in self.barred]

    def unsettle(self) -> None:
        """Its chain may have changed, so a tile that it held back may be spare now."""
        if self.plays.rival.habit == KEEPS_CHAIN:
            self._settled_since = self.plays.count
            self._shed_earlier |= self._shed_once
            self._kept = self._shed_once = self._shed_twice = self._shed_doubles = 0

    def laid(self, round: Round, code: int) -> bool:
        """Note a play that is about to be made. Returns False if no tile could have been it."""
        place = self._strike_off(codes.near(code), codes.far(code), codes.slot(code))
        if place < 0:
            return False
        rival = self.plays.rival
        self.plays.add(round, code, place)
        numbers = 1 << codes.near(code) | 1 << codes.far(code)
        if codes.slot(code) == rival.seat:
            self._kept |= 1 << codes.near(code)
        else:
            self._shed_twice |= self._shed_once & numbers
            self._shed_once |= numbers
            self._shed_doubles |= numbers if codes.size(numbers) == 1 else 0
        if rival.habit != PLAYS_ANYTHING:
            self._pass_over(round, rival.highest_rank(code, rival.must_unmark(round)))
        return True

    def passed_over(self, tile: int, place: int) -> int:
        """Whether the seat would have laid a tile by now, had it been a spare in that place."""
        last = self._last_passed[tile]
        if last <= self.plays.held_since[place]:
            return NOT_PASSED
        return PASSED_LATELY if last > self._settled_since else PASSED_EARLIER

    def number_kind(self, value: int) -> int:
        """Sorts a number by the tiles laid with it. A chain through it might have used those."""
        if codes.has(self._shed_doubles, value):
            return NUMBER_KINDS - 1
        lately = codes.has(self._shed_once, value) + codes.has(self._shed_twice, value)
        return 4 * lately + 2 * codes.has(self._shed_earlier, value) + codes.has(self._kept, value)

    def spare_counts(self, view: View) -> list[tuple[int, int]]:
        """For each tile, how many unseen ones fit it that are NOT_PASSED, and PASSED_EARLIER."""
        counts = []
        top = view.rules.set
        for barred, place in zip(self.barred, self.places, strict=True):
            free = earlier = 0
            for high in range(top + 1):
                seen = fast.held(view, high) | fast.on_table(view, high)
                mask = 0 if codes.has(barred, high) else codes.up_to(high) & ~(seen | barred)
                while mask:
                    low = codes.highest(mask)
                    mask ^= 1 << low
                    passed = self.passed_over(codes.pack_tile(high, low), place)
                    free += passed == NOT_PASSED
                    earlier += passed == PASSED_EARLIER
            counts.append((free, earlier))
        return counts

    def slips_with(self, round: Round, hand: Sequence[Tile]) -> int:
        """How many plays went against the habit, given the hand that is left. -1 if it is not."""
        if len(hand) != len(self.places):
            return -1
        # The tiles that were passed over last are the likeliest to have been drawn.
        order = []
        for high, low in hand:
            if high > round.switches.top or codes.has(fast.on_table(round, high), low):
                return -1
            tile = codes.pack_tile(high, low)
            order.append((self._oldest_fit(high, low), self._last_passed[tile], tile))
        for place, (_, _, tile) in zip(self.places, sorted(order), strict=True):
            self.plays.tiles[place] = tile
        return self.plays.slips(round, self.plays.count)

    def _pass_over(self, round: Round, made: int) -> None:
        """Note every tile that, as a spare, would have ranked above the play just made."""
        rival = self.plays.rival
        for index in range(round.legal_count):
            code = round.legal_codes[index]
            least = made - rival.spare_rank(codes.slot(code))
            if code < END_CODE and least <= HEAVIEST:
                near = codes.near(code)
                for far in range(round.switches.top + 1):
                    tile = codes.pack_tile(near, far)
                    if rival.plans.weights[tile] > least:
                        self._last_passed[tile] = self.plays.count
                        self._last_passed[codes.pack_tile(far, near)] = self.plays.count

    def _strike_off(self, near: int, far: int, slot: int) -> int:
        """Take a tile from the lists, and give its likeliest place or -1.

        An older tile is barred from all that a newer one is. So whichever tile was really laid,
        striking off the oldest bar that fits claims nothing false of the rest.
        """
        oldest = likeliest = self._oldest_fit(near, far)
        if oldest == len(self.barred):
            return -1
        del self.barred[oldest]
        if slot != self.plays.rival.seat:
            for index in range(len(self.places) - 1, oldest - 1, -1):
                if self.passed_over(codes.pack_tile(near, far), self.places[index]) == NOT_PASSED:
                    likeliest = index
        return self.places.pop(likeliest)

    def _oldest_fit(self, near: int, far: int) -> int:
        for index in range(len(self.barred)):
            if not self.barred[index] & (1 << near | 1 << far):
                return index
        return len(self.barred)
