"""One seat's plays in a round, kept so that they can be gone through again with a guessed hand."""

from mexican_train.bots.champion.rivals import Rival
from mexican_train.bots.champion.sizes import KEEPS_CHAIN, UNKNOWN
from mexican_train.engine import codes, fast
from mexican_train.engine.board import zeros
from mexican_train.engine.codes import END_CODE, MAX_TILES, NEEDS_LISTS, SLOTS
from mexican_train.engine.round import Round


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
