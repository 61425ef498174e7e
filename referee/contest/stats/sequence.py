"""A bound on a mean that may be looked at after every value, and holds for values of any shape.

To test whether the mean is above a level, a gambler starts with a wealth of 1 and bets on each
value being above it. The stake is so small that the worst loss cannot take more than all. If the
mean is not above the level, the game is at best fair, and by Ville's inequality the wealth ever
reaches 1 / risk with a chance of at most `risk`. This is the method of Waudby-Smith and Ramdas,
"Estimating means of bounded random variables by betting". Gains need no limit.

The wealth is split once among bets of fixed sizes, where the paper mostly fits each bet to the
values so far. The bound then depends on the values and not on their order, and lowering a value
can only lower the bound.
"""

from collections import Counter
from collections.abc import Iterable

from mexican_train.referee.contest.stats.numerics import ArrayLike, NDArray, np

Floats = NDArray[np.float64]

#: The part of its wealth that each bet would lose to the worst loss.
_STAKES = 0.4 ** np.arange(8)
# The worst loss is many deviations of a real difference, so the boldest bet is nearly always the
# best, and starts with most of the wealth. The others serve noisy values and very long runs.
_SHARES = 0.8 * 0.2 ** np.arange(8)
_LOG_FORTUNE = 80
_HALVINGS = 40
_GROWTHS = 1 + np.geomspace(1e-4, 1e4, 200)


def log_returns(values: ArrayLike, level: ArrayLike, worst_loss: float) -> Floats:
    """The log of what each value multiplies each bet's wealth by. The last axis is the bets.

    A loss past the worst counts in full, and ruins the bets that were too bold for it.
    """
    excess = np.minimum(np.add(values, worst_loss), 0)
    within = np.subtract(values, excess)
    gains = (within - level) / (worst_loss + np.maximum(level, 0)) + excess / worst_loss
    with np.errstate(divide="ignore"):
        returns: Floats = np.log1p(np.maximum(np.multiply.outer(gains, _STAKES), -1))
    return returns


def has_won(summed_log_returns: Floats, risk: float) -> NDArray[np.bool_]:
    """Whether the bets together have made enough to show that the mean is above their level."""
    # The cap only prevents an overflow: a wealth that reaches it has won at any risk.
    wealth = np.exp(np.minimum(summed_log_returns, _LOG_FORTUNE)) @ _SHARES
    return np.asarray(wealth >= 1 / risk)


class LowerBound:
    """The chance that it is ever above the mean is at most `risk`, for independent values that
    are never below `-worst_loss`. If some are, that holds for the mean with those raised to it.

    `is_above` answers for the `levels`, at a cost that does not grow with the values.
    """

    def __init__(self, worst_loss: float, risk: float, levels: Iterable[float]) -> None:
        self._worst_loss = worst_loss
        self._risk = risk
        self._levels = list(levels)
        self._counts: Counter[float] = Counter()
        self._returns: dict[float, Floats] = {}
        self._sums = np.zeros((len(self._levels), len(_STAKES)))
        self._is_above = [False] * len(self._levels)

    def add(self, value: float) -> None:
        if value not in self._returns:
            self._returns[value] = log_returns(value, np.array(self._levels), self._worst_loss)
        self._counts[value] += 1
        self._sums += self._returns[value]
        self._is_above = has_won(self._sums, self._risk).tolist()

    def is_above(self, level: float) -> bool:
        return self._is_above[self._levels.index(level)]

    def value(self, least: float) -> float:
        """The highest level that the mean is shown to be above, or else `least`."""
        values = np.array(list(self._counts), float)
        counts = np.array(list(self._counts.values()), float)[:, np.newaxis]
        low, high = least, max(self._counts, default=least)
        for _ in range(_HALVINGS):
            level = (low + high) / 2
            sums = (counts * log_returns(values, level, self._worst_loss)).sum(axis=0)
            low, high = (level, high) if has_won(sums, self._risk) else (low, level)
        return low

    def growth_needed(self, level: float) -> float:
        """How many times as many values like these would put it above one of the `levels`."""
        sums = np.multiply.outer(_GROWTHS, self._sums[self._levels.index(level)])
        return float(_GROWTHS[has_won(sums, self._risk)].min(initial=np.inf))
