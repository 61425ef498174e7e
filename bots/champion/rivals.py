"""The champion's model of another player."""

from mexican_train.bots.champion.plans import HandPlanner
from mexican_train.bots.champion.sizes import (
    KEEPS_CHAIN,
    PLAYS_ANYTHING,
    TILE_CODES,
    UNKNOWN,
)
from mexican_train.engine import codes, fast
from mexican_train.engine.board import zeros
from mexican_train.engine.codes import END_CODE, MAX_TILES, NEEDS_LISTS, NUMBERS
from mexican_train.engine.round import Round
from mexican_train.engine.tiles import MOVES, Move

# A chain keeper's moves, from the least liked. A tile's weight or place is added to some.
_NO_TILE, _FROM_CHAIN, _SPARE_ON_OWN, _NEXT, _SPARE, _NEXT_AND_UNMARK = -1, 0, 200, 400, 600, 900


def rivals_planner() -> HandPlanner:
    """Plans as most players do: the longest chain, and the heaviest of those."""
    return HandPlanner(10_000, 0)


class Rival:
    """One seat, which ranks its moves by one habit.

    KEEPS_CHAIN is the common advice: save a chain for your own train, and shed heavy spares first.
    It keeps its plan until it draws a tile that stays in its hand, or the chain is broken.
    """

    def __init__(self, plans: HandPlanner, seat: int, habit: int) -> None:
        self.plans, self.seat, self.habit = plans, seat, habit
        self.has_plan = False
        self._drawn = UNKNOWN
        self.laid = self.length = 0
        if NEEDS_LISTS:
            self.ends = zeros(MAX_TILES + 1)  # the chain, of which `laid` tiles are gone
            self.spare = zeros(NUMBERS)  # a hand's masks
            self._places = zeros(TILE_CODES)  # where in the chain each of its tiles comes

    def choose(self, round: Round) -> Move:
        """Its move in a round where it is on turn."""
        self.has_plan = False
        move = MOVES[self.choose_code(round)]
        self.has_plan = False  # It will not be told what follows.
        return move

    def choose_code(self, round: Round) -> int:
        end = fast.end_of(round, self.seat)
        if self.habit != KEEPS_CHAIN or self.needs_plan(end):
            self.plans.take_up(round, self.seat)
            if self.habit == PLAYS_ANYTHING:
                return round.legal_codes[(self.plans.key >> 20) % round.legal_count]
            if self.habit == KEEPS_CHAIN:
                self.plan(end)
        must_unmark = self.must_unmark(round)
        best, best_rank = 0, _NO_TILE - 1
        for index in range(round.legal_count):
            rank = self.rank(round.legal_codes[index], must_unmark)
            if rank > best_rank:
                best, best_rank = round.legal_codes[index], rank
        return best

    def must_unmark(self, round: Round) -> bool:
        """Whether it has a marker that only a tile on its own train takes off."""
        return fast.is_marked(round, self.seat) != 0 and not round.switches.unmark_any

    def needs_plan(self, end: int) -> bool:
        """Whether it has no plan for the hand that it holds now and this end of its train."""
        return not self.has_plan or self._drawn != UNKNOWN or self.ends[self.laid] != end

    def plan(self, end: int) -> None:
        """Plan the hand that `plans` holds."""
        plan = self.plans.from_end(end)
        self.ends[0] = end
        for index in range(plan.length):
            near, far = plan.ends[index], plan.ends[index + 1]
            self.ends[index + 1] = far
            self._places[codes.pack_tile(near, far)] = self._places[codes.pack_tile(far, near)] = (
                index
            )
        self.spare[:] = plan.spare
        self.laid, self.length, self.has_plan, self._drawn = 0, plan.length, True, UNKNOWN

    def rank(self, code: int, must_unmark: bool) -> int:
        """How well it likes a legal move. A chain keeper must have its plan."""
        if code >= END_CODE:
            return _NO_TILE
        if self.habit == KEEPS_CHAIN:
            if self._is_next(code):
                return _NEXT_AND_UNMARK if must_unmark else _NEXT
            if not codes.has(self.spare[codes.near(code)], codes.far(code)):
                # A late tile breaks off the least.
                return (
                    _FROM_CHAIN + self._places[codes.pack_tile(codes.near(code), codes.far(code))]
                )
        return self._rank_as_spare(code)

    def spare_rank(self, slot: int) -> int:
        """The rank of laying a tile that is not in the chain on this train, less its weight."""
        if self.habit != KEEPS_CHAIN:
            return 0
        return _SPARE_ON_OWN if slot == self.seat else _SPARE

    def highest_rank(self, code: int, must_unmark: bool) -> int:
        """The most that a play can rank, whatever else is in the hand."""
        if self.habit == KEEPS_CHAIN and codes.slot(code) == self.seat:
            return _NEXT_AND_UNMARK if must_unmark else _NEXT
        return self._rank_as_spare(code)

    def drew(self, tile: int) -> None:
        self.has_plan = self.has_plan and self._drawn == UNKNOWN
        self._drawn = tile

    def follow(self, code: int) -> None:
        """Keep up with a move of its own."""
        if not self.has_plan or code >= END_CODE:
            return
        near, far = codes.near(code), codes.far(code)
        if self._is_next(code):
            self.laid += 1
        elif codes.slot(code) == self.seat:
            self.has_plan = False
        elif self._drawn == codes.pack_tile(near, far) or self._drawn == codes.pack_tile(far, near):
            self._drawn = UNKNOWN
        elif codes.has(self.spare[near], far):
            self.spare[near] &= ~(1 << far)
            self.spare[far] &= ~(1 << near)
        else:
            self.has_plan = False

    def _rank_as_spare(self, code: int) -> int:
        weight = self.plans.weight(codes.near(code), codes.far(code))
        return self.spare_rank(codes.slot(code)) + weight

    def _is_next(self, code: int) -> bool:
        laid = self.laid
        if laid == self.length:
            return False
        return code == codes.pack_move(self.seat, self.ends[laid], self.ends[laid + 1])
