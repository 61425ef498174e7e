"""Solves a deal whose yard is empty and whose hands are small."""

from math import inf

from mexican_train.bots.champion.budget import Budget
from mexican_train.bots.champion.goal import Goal
from mexican_train.engine import fast
from mexican_train.engine.round import Round
from mexican_train.engine.tiles import Move

# A branch costs about as much time as this many actions of a playout.
_NODES_A_BRANCH = 4


class Endgame:
    """Searches every line to the end, each seat taking what is best for its own goal."""

    def __init__(self, goals: list[Goal], budget: Budget) -> None:
        self._goals = goals
        self._budget = budget
        self._rounds: list[Round] = []
        self._last_node = 0

    def after(self, deal: Round, move: Move, most_nodes: int) -> float | None:
        """The worth of a move to the seat on turn, or None if that takes too long to find."""
        self._last_node = self._budget.nodes + most_nodes
        worths = self._solve(deal, fast.code_of(move), 0, -inf, inf)
        return None if worths is None else worths[deal.to_move]

    def _solve(
        self, before: Round, code: int, depth: int, floor: float, ceiling: float
    ) -> list[float] | None:
        """Between two players, a line is cut once its worth to seat 0 is outside the bounds."""
        self._budget.nodes += _NODES_A_BRANCH
        if self._budget.nodes > self._last_node or self._budget.is_late():
            return None
        if depth == len(self._rounds):
            self._rounds.append(Round())
        round = self._rounds[depth]
        round.copy_from(before)
        round.play_code(code, True)
        if not round.advance():
            return [goal.worth(round) for goal in self._goals]
        best = None
        for index in range(round.legal_count):
            worths = self._solve(round, round.legal_codes[index], depth + 1, floor, ceiling)
            if worths is None:
                return None
            if best is None or worths[round.to_move] > best[round.to_move]:
                best = worths
                if round.players == 2:
                    if round.to_move == 0:
                        floor = max(floor, worths[0])
                    else:
                        ceiling = min(ceiling, worths[0])
                    if floor >= ceiling:
                        break
        return best
