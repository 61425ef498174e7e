"""What each seat's play gives away, in a form cheap enough to follow through every playout.

These are hints for the network. What is certain of a hand is in clues.py.
"""

from mexican_train.bots.champion.rivals import Rival
from mexican_train.bots.champion.sizes import KEEPS_CHAIN, NEWEST
from mexican_train.engine import codes, fast
from mexican_train.engine.board import zeros
from mexican_train.engine.codes import END_CODE, MAX_SEATS, MEXICAN_SLOT, NEEDS_LISTS, NO_SLOT
from mexican_train.engine.round import Round


class Tells:
    """The arrays have an entry for each seat. Sets of numbers and of seats are bit masks."""

    def __init__(self, rivals: list[Rival]) -> None:
        self.keepers = sum([1 << each.seat for each in rivals if each.habit == KEEPS_CHAIN])
        if NEEDS_LISTS:
            #: NEWEST entries for each seat: the numbers that its tiles seem not to have, from the
            #: newest tile. The last entry also stands for all older tiles.
            self.barred = zeros(MAX_SEATS * NEWEST)
            #: The numbers on which it could have shed a spare tile, and did not.
            self.declined = zeros(MAX_SEATS)
            self.own_in_a_row, self.shed = zeros(MAX_SEATS), zeros(MAX_SEATS)
            #: How often it has passed, which mostly leaves it a tile that it has drawn.
            self.kept = zeros(MAX_SEATS)

    def copy_from(self, other: "Tells") -> None:
        self.keepers = other.keepers
        self.barred[:] = other.barred
        self.declined[:] = other.declined
        self.own_in_a_row[:] = other.own_in_a_row
        self.shed[:] = other.shed
        self.kept[:] = other.kept

    def note_play(self, round: Round, code: int) -> None:
        """For a move that is about to be made."""
        if code >= END_CODE:
            return
        seat, slot = round.to_move, codes.slot(code)
        self._strike_off(seat, fast.count_of(round, seat), code)
        if fast.is_opening(round):
            return
        if fast.double_count(round):
            if fast.owed_slot(round) == NO_SLOT:  # Covering for another may break its chain.
                self.declined[seat] = self.own_in_a_row[seat] = 0
        elif slot != seat:
            self.shed[seat] += 1
            self.own_in_a_row[seat] = 0
        elif not fast.is_marked(round, seat):
            self.own_in_a_row[seat] += 1
            self.declined[seat] |= self.open_ends(round, seat)
        if slot != seat and slot != MEXICAN_SLOT:
            self.declined[slot] = 0

    def note_stuck(self, round: Round, passes: bool) -> None:
        """For a draw or a pass that is about to be made."""
        if round.turn == 0:  # the hunt for the engine
            return
        seat = round.to_move
        if fast.double_count(round):
            numbers = 1 << fast.end_of(round, fast.double_slot(round, 0))
        else:
            numbers = 1 << fast.end_of(round, seat)
            numbers |= 0 if fast.is_opening(round) else self.open_ends(round, seat)
            self.own_in_a_row[seat] = 0
            # A chain that has run out leaves only spare tiles.
            if codes.has(self.keepers, seat) and not fast.is_marked(round, seat) and not passes:
                numbers |= self.declined[seat]
        self.declined[seat] |= numbers
        self.kept[seat] += passes
        first = seat * NEWEST
        for index in range(first, first + NEWEST):
            self.barred[index] |= numbers
        if not passes:
            for index in range(first + NEWEST - 1, first, -1):
                self.barred[index] = self.barred[index - 1]
            self.barred[first] = 0

    def open_ends(self, round: Round, seat: int) -> int:
        """The numbers at the ends of the Mexican train and of the other seats' marked trains."""
        numbers = 1 << fast.end_of(round, MEXICAN_SLOT)
        for other in range(round.players):
            if other != seat and fast.is_marked(round, other):
                numbers |= 1 << fast.end_of(round, other)
        return numbers

    def _strike_off(self, seat: int, count: int, code: int) -> None:
        """Forget the oldest tile that may be the one laid."""
        first, numbers = seat * NEWEST, 1 << codes.near(code) | 1 << codes.far(code)
        oldest = first + min(count, NEWEST) - 1
        while oldest > first and self.barred[oldest] & numbers:
            oldest -= 1
        for index in range(oldest, first + NEWEST - 1):
            self.barred[index] = self.barred[index + 1]
