"""The champion's model of the other players."""

from mexican_train.bots.champion.plans import Plans
from mexican_train.engine.board import COMPILED, zeros
from mexican_train.engine.codes import END_CODE, MAX_TILES, NUMBERS
from mexican_train.engine.round import Round
from mexican_train.engine.tiles import MOVES, Move

_NEEDS_LISTS = not COMPILED


class Rival:
    """Follows the common advice: save a chain for your own train, and shed heavy spares first.

    It keeps its plan until it draws, or the chain is broken.
    """

    def __init__(self, plans: Plans) -> None:
        self._plans = plans
        self._has_plan = False
        self._laid = self._length = 0
        if _NEEDS_LISTS:
            self._ends = zeros(MAX_TILES + 1)
            self._spare = zeros(NUMBERS)

    def choose(self, round: Round) -> Move:
        """Its move for the seat on turn."""
        self._has_plan = False
        return MOVES[self._choose(round)]

    def _choose(self, round: Round) -> int:
        seat = round._mover
        if not self._has_plan or self._ends[self._laid] != round._ends[seat]:
            plan = self._plans.of(round, seat)
            self._ends[:] = plan._ends
            self._spare[:] = plan._spare
            self._laid, self._length, self._has_plan = 0, plan._length, True
        best, best_rank = 0, -2
        for index in range(round._legal_count):
            code = round._legal[index]
            slot, near, far = code >> 10, code >> 5 & 31, code & 31
            if code == END_CODE:
                rank = -1
            elif self._is_next(seat, code):
                rank = 900 if round._marked >> seat & 1 else 400
            elif self._spare[near] >> far & 1:
                rank = (200 if slot == seat else 600) + self._plans._weight(near, far)
            else:
                rank = self._place_of(near, far)  # a late tile breaks off the least
            if rank > best_rank:
                best, best_rank = code, rank
        return best

    def _follow(self, seat: int, code: int) -> None:
        """Keep up with a move of its own."""
        if self._has_plan and self._is_next(seat, code):
            self._laid += 1
        elif code >> 10 == seat or not self._spare[code >> 5 & 31] >> (code & 31) & 1:
            self._has_plan = False

    def _is_next(self, seat: int, code: int) -> bool:
        laid = self._laid
        if laid == self._length:
            return False
        return code == seat << 10 | self._ends[laid] << 5 | self._ends[laid + 1]

    def _place_of(self, near: int, far: int) -> int:
        for index in range(self._laid, self._length):
            first, second = self._ends[index], self._ends[index + 1]
            if (first == near and second == far) or (first == far and second == near):
                return index
        return self._length
