"""Ratings for games of many players: the Plackett-Luce model, fitted by choix, on the Elo scale.

In that model a bot finishes ahead of another with a chance that depends only on their two
ratings, whoever else is at the table. So each game is broken into its pairs, which also gives
ties and forfeits a meaning. The pairs of one game are not independent; the intervals allow for it.
"""

import math
from array import array
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from mexican_train.referee.stats.numerics import NDArray

Z_95 = 1.96
#: The ranks of a seat that loses to all who finished, and of one that is left out of a game.
FORFEITED, ABSENT = 254, 255

ELO_PER_LOGIT = 400 / math.log(10)
# Each bot is given this much of a tie, spread over the others, so that no rating is infinite.
_PRIOR_TIES = 0.5
_GAMES_AT_ONCE = 1000


class Rating(NamedTuple):
    value: float
    #: Half the width of the 95% interval.
    margin: float


class Ratings:
    """Bots are numbered from 0. The order in which games are added makes no difference."""

    def __init__(self, bots: int, players: int) -> None:
        self._count = bots
        self._players = players
        self._bots = array("H")
        self._ranks = array("B")
        #: From `fit`: two estimates of the ratings' covariance, and each bot's row in them.
        self._covariances: list[NDArray[Any]] = []
        self._rows: dict[int, int] = {}

    def add(self, bots: Sequence[int], ranks: Sequence[int]) -> None:
        self._bots.extend(bots)
        self._ranks.extend(ranks)

    def fit(self) -> dict[int, Rating]:
        """The ratings of the bots that have met another. They average 0."""
        if not self._bots:
            return {}
        from mexican_train.referee.stats.numerics import load, np

        # How often each bot finished ahead of each other. A tie is half for both.
        wins = np.zeros((self._count, self._count))
        for first, second, won, _ in self._pairs():
            np.add.at(wins, (first, second), won)
        rated = np.flatnonzero((wins + wins.T).sum(axis=1))
        if len(rated) < 2:
            return {}
        among = np.ix_(rated, rated)
        prior = (1 - np.eye(len(rated))) * _PRIOR_TIES / 2 / (len(rated) - 1)
        wins = wins[among] + prior
        strengths = np.zeros(self._count)
        strengths[rated] = load("choix").ilsr_pairwise_dense(wins, max_iter=100_000, tol=1e-7)
        chance = 1 / (1 + np.exp(strengths[None, :] - strengths[:, None]))

        # The sandwich estimate, with the game as the unit. A handful of games can show too little
        # scatter, so it is never taken to be below what independent pairs would give.
        weights = (wins + wins.T) * (chance * chance.T)[among]
        information = np.diag(weights.sum(axis=1)) - weights
        centre = np.full_like(information, 1 / len(rated))
        plain = np.linalg.inv(information + centre) - centre
        scatter = np.zeros((self._count, self._count))
        for first, second, won, lost in self._pairs():
            surprise = (won - (won + lost) * chance[first, second]).sum(axis=2)
            np.add.at(scatter, (first, second), surprise[:, :, None] * surprise[:, None, :])
        sandwich = plain @ scatter[among] @ plain
        self._covariances = [sandwich, plain]
        self._rows = {int(bot): row for row, bot in enumerate(rated)}
        variances = np.maximum(np.diag(sandwich), np.diag(plain))
        margins = np.sqrt(variances) * few_games_factor(len(self._bots) / len(rated))
        return {
            int(bot): Rating(float(strengths[bot] * ELO_PER_LOGIT), float(margin * ELO_PER_LOGIT))
            for bot, margin in zip(rated, margins, strict=True)
        }

    def margin_between(self, first: int, second: int) -> float:
        """Half the width of the 95% interval for the difference of two ratings that `fit` gave."""
        a, b = self._rows[first], self._rows[second]
        variance = max([each[a, a] + each[b, b] - 2 * each[a, b] for each in self._covariances])
        factor = few_games_factor(len(self._bots) / len(self._rows))
        return math.sqrt(variance) * factor * ELO_PER_LOGIT

    def meetings(self) -> tuple[list[list[int]], list[list[int]]]:
        """How often each bot finished ahead of each other, and how often they tied."""
        from mexican_train.referee.stats.numerics import np

        ahead, tied = np.zeros((2, self._count, self._count), dtype=int)
        for first, second, won, _ in self._pairs():
            np.add.at(ahead, (first, second), won == 1)
            np.add.at(tied, (first, second), won == 1 / 2)
        return ahead.tolist(), tied.tolist()

    def _pairs(self) -> Iterator[tuple["NDArray[Any]", ...]]:
        """For some games at a time, by game and two seats: their bots, and the win of each."""
        from mexican_train.referee.stats.numerics import np

        all_bots = np.asarray(self._bots).reshape(-1, self._players)
        all_ranks = np.asarray(self._ranks).reshape(-1, self._players)
        for start in range(0, len(all_bots), _GAMES_AT_ONCE):
            bots = all_bots[start : start + _GAMES_AT_ONCE]
            ranks = all_ranks[start : start + _GAMES_AT_ONCE]
            own, other = ranks[:, :, None], ranks[:, None, :]
            counts = (own < FORFEITED) & (other != ABSENT) & ~np.eye(self._players, dtype=bool)
            won = ((own < other) + (own == other) / 2) * counts
            yield bots[:, :, None], bots[:, None, :], won, won.transpose(0, 2, 1)


def few_games_factor(games_each: float) -> float:
    """The 95% quantile, widened as Student's is for a scatter that is itself estimated."""
    return Z_95 * (1 + 3 / max(games_each, 1))
