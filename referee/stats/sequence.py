"""Lower bounds on the mean of independent values from -1 to 1, whatever their shape.

A gambler bets a part of their wealth on each value, and so multiplies it by 1 + stake * value. If
the mean is at most some level, they can expect to multiply it by no more than 1 + stake * level.
By Ville's inequality, the chance that their wealth ever passes 1 / risk times that expectation is
at most `risk`, so the bound may be looked at after every value. The stakes decide only how soon it
tightens. See Waudby-Smith and Ramdas, "Estimating means of bounded random variables by betting".
"""

import math
from collections import Counter

#: It is below 1, so that one value of -1 does not ruin the gambler.
_BOLDEST = 0.97
#: Stands for the squares of the values before there are any.
_FIRST_SQUARE = 0.2
_DRAWS = 100_000


class LowerBound:
    """`effect` is the smallest mean, of either sign, that the stakes are sized to show."""

    def __init__(self, risk: float, effect: float) -> None:
        self._risk, self._effect = risk, effect
        self._counts: Counter[float] = Counter()
        self._count = 0
        self._sum = self._stakes = self._log_wealth = 0.0
        self._squares = _FIRST_SQUARE

    def add(self, value: float) -> None:
        stake = self._next_stake()
        self._log_wealth += math.log1p(stake * value)
        self._stakes += stake
        self._counts[value] += 1
        self._count += 1
        self._sum += value
        self._squares += value * value

    def _next_stake(self) -> float:
        """Kelly's, for the part of the mean so far that stands out from its noise."""
        count = self._count + 1
        mean, square = self._sum / count, self._squares / count
        error = math.sqrt(max(square - mean * mean, 0) / count)
        return min(_BOLDEST, max(self._effect, abs(mean) - error) / square)

    def running(self, growth: float = 1) -> float:
        """The bound now, or what it would be after `growth` times as many values like these."""
        if not self._count:
            return -1.0
        # Equal stakes would raise the expectation most, so their mean can stand for all of them.
        rate = (self._log_wealth + math.log(self._risk) / growth) / self._count
        return max(-1.0, math.expm1(rate) * self._count / self._stakes)

    def final(self) -> float:
        """A tighter bound, for a number of values that was fixed beforehand.

        It is a quantile of their mean under random weights, with one more value that is the worst
        possible: Learned-Miller and Thomas, "A new confidence interval for the mean of a bounded
        random variable".
        """
        from mexican_train.referee.stats.numerics import np

        chance = np.random.default_rng(0)
        weighted, weights = np.zeros((2, _DRAWS))
        for value, count in sorted((self._counts + Counter([-1.0])).items()):
            weight = chance.standard_gamma(count, _DRAWS)
            weighted += value * weight
            weights += weight
        return float(np.quantile(weighted / weights, self._risk))
