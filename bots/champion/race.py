"""Races a few moves on the same sampled deals, and keeps the statistics."""

from mexican_train.bots.champion.budget import Budget
from mexican_train.bots.champion.endgame import Endgame
from mexican_train.bots.champion.goal import Goal
from mexican_train.bots.champion.playouts import Playouts
from mexican_train.bots.champion.sampler import Sampler
from mexican_train.bots.champion.sizes import MAX_MOVES
from mexican_train.engine.board import zeros
from mexican_train.engine.codes import NEEDS_LISTS
from mexican_train.engine.tiles import Move

# Worths are summed as whole parts of a point, so that no rounding depends on the machine.
_PARTS = 64
_MOST_SOLVER_NODES = 20_000


class Race:
    """Moves are named by their index. One that has been left out of a run must stay out."""

    def __init__(
        self, moves: list[Move], sampler: Sampler, playouts: Playouts, goal: Goal, budget: Budget
    ) -> None:
        if len(moves) > MAX_MOVES:
            raise ValueError(f"at most {MAX_MOVES} moves can be tried at once")
        if NEEDS_LISTS:
            self._worths, self._sums = zeros(MAX_MOVES), zeros(MAX_MOVES)
            self._squares = zeros(MAX_MOVES * MAX_MOVES)
        self.moves = moves
        self.deals = 0
        #: In how many orders of the yard a deal is played out. Hands take longer to guess.
        self.yards = 1
        #: Set this to solve deals instead of playing them out. One too large sets it back.
        self.endgame: Endgame | None = None
        self._sampler, self._playouts = sampler, playouts
        self._goal, self._budget = goal, budget

    def run(self, live: list[int], deals: int) -> None:
        """Try these moves on more deals, for as long as time allows."""
        for _ in range(deals):
            self._sampler.shuffle(self._budget)
            if self.endgame is None or not self._solve(live):
                self._play_out(live)
            if self._budget.is_late():
                return
            self.deals += 1
            for index in live:
                self._sums[index] += self._worths[index]
                for other in live:
                    gap = self._worths[index] - self._worths[other]
                    self._squares[index * MAX_MOVES + other] += gap * gap

    def mean(self, index: int) -> float:
        return float(self._sums[index]) / (_PARTS * self.deals)

    def scatter(self, index: int, other: int) -> float:
        """The summed squares, about their mean, of the differences between two moves."""
        total = self._sums[index] - self._sums[other]
        return _scatter(self._squares[index * MAX_MOVES + other], total, self.deals)

    def _play_out(self, live: list[int]) -> None:
        deal = self._sampler.deal
        yards = self.yards if deal.yard > 1 else 1
        for index in live:
            self._worths[index] = 0
        for _ in range(yards):
            self._sampler.shuffle_yard()
            for index in live:
                worth = self._playouts.after(deal, self.moves[index], self._goal, self._budget)
                self._worths[index] += int(worth * _PARTS / yards)

    def _solve(self, live: list[int]) -> bool:
        assert self.endgame is not None
        for index in live:
            worth = self.endgame.after(self._sampler.deal, self.moves[index], _MOST_SOLVER_NODES)
            if worth is None:
                self.endgame = None
                return False
            self._worths[index] = int(worth * _PARTS)
        return True


def _scatter(squares: int, total: int, count: int) -> float:
    """In Python's integers, which cannot overflow."""
    return (squares * count - total * total) / (count * _PARTS * _PARTS)
