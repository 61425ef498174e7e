"""Turns pairs of games, taken in order, into a verdict on which of two bots finishes ahead."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import chain
from statistics import fmean
from typing import NamedTuple

from mexican_train.referee.results.jobs import JobResult
from mexican_train.referee.stats.ratings import ELO_PER_LOGIT
from mexican_train.referee.stats.sequence import LowerBound

#: A bot that always finishes ahead has no finite rating, so a gain goes no further than this.
MOST_GAIN = 1200.0
#: With a margin of 0, the stakes are sized for this many rating points.
_LEAST_EFFECT = 1.0


class CompareVerdict(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    SAME = "same"
    UNDECIDED = "undecided"


def meetings(
    games: Sequence[JobResult], bot: str, *, faults_of: str | None = None
) -> Iterator[tuple[str, float]]:
    """For each seat of a bot and each other bot's seat: who that is, and 1 if the bot finished
    ahead, or a half for a tie. A seat in which `faults_of` had a fault counts as the last."""
    for game in games:
        ranks = [
            (name, math.inf if faults and name == faults_of else rank)
            for name, rank, faults in zip(game.names, game.ranks, game.faults, strict=True)
        ]
        for own in [rank for name, rank in ranks if name == bot]:
            for name, other in ranks:
                if name != bot:
                    yield name, (own < other) + (own == other) / 2


def share_ahead(games: Sequence[JobResult], bot: str, *, faults_of: str | None = None) -> float:
    return fmean([ahead for _, ahead in meetings(games, bot, faults_of=faults_of)])


def lead(game: JobResult, seat: int) -> float:
    """The mean total of the other bots' seats, less that of this seat."""
    bot = game.names[seat]
    others = [total for name, total in zip(game.names, game.totals, strict=True) if name != bot]
    return sum(others) / len(others) - game.totals[seat]


class Figures(NamedTuple):
    """A bot's sums over the seats that it has had. A tied win is shared."""

    seats: int = 0
    total: float = 0
    lead: float = 0
    wins: float = 0

    def after(self, games: Sequence[JobResult], bot: str) -> "Figures":
        rows = [
            Figures(1, game.totals[seat], lead(game, seat), (rank == 1) / game.ranks.count(1))
            for game in games
            for seat, rank in enumerate(game.ranks)
            if game.names[seat] == bot
        ]
        return Figures._make(map(sum, zip(self, *rows, strict=True)))


class PairedTest:
    """A pair's value is how much more often NEW finished ahead than OLD did, from -1 to 1.

    Nobody knows what a bot would have played where the fallback moved for it. So each end of the
    interval has a bound of its own, in which a seat with a fault finishes last if it is of the bot
    that this end could speak for.
    """

    def __init__(
        self, bots: tuple[str, str], is_face_to_face: bool, margin: float, confidence: float
    ) -> None:
        self.bots, self.margin, self.confidence = bots, margin, confidence
        #: At one table, what NEW gains OLD loses, so a difference shows a change twice over.
        self._scale = 0.5 if is_face_to_face else 1.0
        self.is_face_to_face = is_face_to_face
        self.pairs = 0
        #: Pairs in which NEW or OLD faulted, and those in which their totals were not the same.
        self.faulted_pairs = self.unequal_pairs = 0
        self.new = self.old = Figures()
        #: NEW's and OLD's `share_ahead`, summed over the pairs.
        self._shares = [0.0, 0.0]
        #: By opponent, how often NEW or OLD finished ahead of it, summed over the pairs.
        self._opponents: dict[str, float] = defaultdict(float)
        #: The squares of the pairs' values, and of what single games would have given for them.
        self._squares = self._single_squares = 0.0
        effect = math.tanh(max(margin, _LEAST_EFFECT) / self._scale / ELO_PER_LOGIT / 4)
        self._bounds = [LowerBound((1 - confidence) / 2, effect) for _ in bots]
        self._final: tuple[float, float] | None = None

    def add(self, games: Sequence[JobResult]) -> None:
        """The two games of a pair, the first of which has NEW."""
        new, old = self.bots
        shares = [share_ahead(games, bot) for bot in self.bots]
        self._shares = [sum(each) for each in zip(self._shares, shares, strict=True)]
        for name, ahead in chain(meetings(games, new), meetings(games, old)):
            if name not in self.bots:
                self._opponents[name] += ahead / 2
        self._squares += (shares[0] - shares[1]) ** 2
        self._single_squares += (2 * share_ahead(games[:1], new) - 1) ** 2
        for bound, bot, rival in zip(self._bounds, self.bots, (old, new), strict=True):
            bound.add(
                share_ahead(games, bot, faults_of=bot) - share_ahead(games, rival, faults_of=bot)
            )
        self.new, self.old = self.new.after(games, new), self.old.after(games, old)
        self.pairs += 1
        self.unequal_pairs += games[0].totals != games[1].totals
        self.faulted_pairs += any(
            faults and name in self.bots
            for game in games
            for name, faults in zip(game.names, game.faults, strict=True)
        )

    def conclude(self) -> None:
        """Take the narrower interval of a number of pairs that was fixed beforehand."""
        self._final = self._bounds[0].final(), -self._bounds[1].final()

    def gain(self) -> float:
        """NEW's rating less OLD's."""
        return self._rating((self._shares[0] - self._shares[1]) / max(self.pairs, 1))

    def lead_gain(self) -> float:
        return self._scale * (self.new.lead - self.old.lead) / self.new.seats

    def interval(self, growth: float = 1) -> tuple[float, float]:
        """For the gain: now, or after `growth` times as many pairs like these."""
        new, old = self._bounds
        low, high = self._final or (new.running(growth), -old.running(growth))
        return self._rating(low), self._rating(high)

    def is_bounded(self) -> bool:
        return min(map(abs, self.interval())) < MOST_GAIN

    def verdict(self, growth: float = 1) -> CompareVerdict:
        low, high = self.interval(growth)
        if low > 0:
            return CompareVerdict.BETTER
        if high < 0:
            return CompareVerdict.WORSE
        is_same = max(-low, high) < min(self.margin, MOST_GAIN)
        return CompareVerdict.SAME if is_same else CompareVerdict.UNDECIDED

    def pairs_to_verdict(self) -> float:
        """How many pairs in all a verdict would take if they went on like these. It may be inf."""
        growths = (1.05**step for step in range(200))
        enough = (each for each in growths if self.verdict(each) != CompareVerdict.UNDECIDED)
        return next(enough, math.inf) * max(self.pairs, 1)

    def pairing_gain(self) -> float | None:
        """How many times as many games the same precision would take with a new deal for each."""
        new, old = self._shares
        paired = self._squares - (new - old) ** 2 / max(self.pairs, 1)
        single = self._single_squares - (2 * new - self.pairs) ** 2 / max(self.pairs, 1)
        return max(single, 0) / (8 * self._scale**2 * paired) if paired > 1e-9 else None

    def evenness(self) -> float:
        """1 for opponents that the two bots beat half of the time, and 0 if always or never."""
        shares = [ahead / self.pairs for ahead in self._opponents.values()]
        return fmean([4 * share * (1 - share) for share in shares or [0.5]])

    def _rating(self, value: float) -> float:
        """The rating points for a mean value. Lopsided meetings show less of the same gain."""
        # With chances p and q of finishing ahead, this is tanh((logit p - logit q) / 2).
        tangent = 2 * value / (self.evenness() + value * value) if value else 0.0
        if abs(tangent) >= 1 or value * value >= self.evenness():
            return math.copysign(MOST_GAIN, value) if value else 0.0
        gain = self._scale * ELO_PER_LOGIT * 2 * math.atanh(tangent)
        return max(-MOST_GAIN, min(gain, MOST_GAIN))
