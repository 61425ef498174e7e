"""A comparison's games, judged pair by pair."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import chain, takewhile
from statistics import fmean
from typing import Any, NamedTuple

from mexican_train.referee.competitions.figures.play_style import PlayStyle, play_styles
from mexican_train.referee.results.jobs import JobResult
from mexican_train.referee.results.records import (
    BotSettings,
    CompareSettings,
    Settings,
    StoppingRule,
)
from mexican_train.referee.results.results_file import ResultsFile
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


# Counting how the bots played holds up the verdict by a few milliseconds a pair.
COUNTED_PAIRS = 200


def opponent_roles(players: int) -> list[str]:
    return [f"opponent {seat}" for seat in range(1, players)]


class Comparison:
    """The games of a results file, judged as its last run asked.

    A pair waits for all before it, so the order in which games end changes nothing.
    """

    def __init__(self, results: ResultsFile) -> None:
        self.seed, self.db = results.seed, results.path
        #: The pairs judged. The test lacks the last if that has a forfeit.
        self.pairs = 0
        self.faults: Counter[str] = Counter()
        #: The first game in which each bot faulted.
        self.first_faults: dict[str, int] = {}
        #: The name and the game of each forfeit.
        self.forfeits: list[tuple[str, int]] = []
        self._waiting: dict[int, JobResult] = {}
        settings, rule = results.settings_of(CompareSettings), results.facts.test or StoppingRule()
        roles = [
            "NEW",
            "OLD",
            *filter(settings.bots.__contains__, opponent_roles(settings.players)),
        ]
        new, old, *_ = bots = [settings.bots[role] for role in roles]
        #: The bots' names.
        self.new, self.old, *self.opponents = [bot.name for bot in bots]
        #: NEW's and OLD's options and clocks.
        self.setups = [_setup(new, settings), _setup(old, settings)]
        #: Whether they have the same files, options and clock.
        self.is_one_bot = new.named("") == old.named("")
        self.stops_early = not rule.no_stop
        self.most_pairs = max(rule.games, results.count()) // 2
        self.test = PairedTest(
            (self.new, self.old), not self.opponents, rule.rating_margin, settings.confidence
        )
        for result in takewhile(lambda _: not self.is_over, results.counting_games()):
            self.take(result)
        #: What an earlier release concluded, where today's test does not.
        said = results.facts.earlier_verdict
        self.earlier_verdict = None if said == self.verdict else said
        #: By name, if `of_file` made this.
        self.styles = {self.new: PlayStyle(), self.old: PlayStyle()}

    @classmethod
    def of_file(cls, results: ResultsFile) -> "Comparison":
        """With counts of how the bots played, from whole pairs so that both had the same deals."""
        self = cls(results)
        last = 2 * min(self.test.pairs, COUNTED_PAIRS)
        games = list(takewhile(lambda game: game.id <= last, results.games()))
        self.styles |= play_styles(results, games, self.styles, most=self.test.new.seats)
        return self

    @property
    def verdict(self) -> CompareVerdict:
        is_early = not self.stops_early and self.pairs < self.most_pairs
        return CompareVerdict.UNDECIDED if self.forfeits or is_early else self.test.verdict()

    @property
    def is_decided(self) -> bool:
        return self.verdict != CompareVerdict.UNDECIDED

    @property
    def is_over(self) -> bool:
        return self.is_decided or bool(self.forfeits) or self.pairs == self.most_pairs

    def take(self, result: JobResult) -> None:
        self._waiting[result.id] = result._replace(transcript=b"")
        while not self.is_over:
            ids = 2 * self.pairs + 1, 2 * self.pairs + 2
            if not all(id in self._waiting for id in ids):
                return
            self._judge([self._waiting.pop(id) for id in ids])

    def reason(self) -> str | None:
        """Why there is no verdict."""
        if self.forfeits:
            name, game = self.forfeits[0]
            return f"{name} forfeited game {game}"
        if self.is_decided:
            return None
        if not self.is_over:
            return "it is unfinished"
        reason = f"the limit of {2 * self.pairs} games was reached"
        if faulted := self.test.faulted_pairs:
            reason += f", with faults in {faulted} of {self.pairs} pairs"
        return reason

    def summary(self) -> dict[str, Any]:
        test = self.test
        new, old = _means(test.new), _means(test.old)
        changes = dict.fromkeys(["gain", "lead", "difference"])
        if test.pairs:
            difference = (test.old.total - test.new.total) / test.new.seats
            changes = {"gain": test.gain(), "lead": test.lead_gain(), "difference": difference}
        return {
            "verdict": self.verdict,
            "reason": self.reason(),
            "games": 2 * self.pairs,
            **changes,
            "interval": list(test.interval()),
            "confidence": test.confidence,
            "margin": test.margin,
            "games_saved": 2 * (self.most_pairs - self.pairs) if self.is_decided else 0,
            "pairing_gain": test.pairing_gain(),
            "new": self._conduct(self.new) | new | self.setups[0],
            "old": self._conduct(self.old) | old | self.setups[1],
            "opponents": [self._conduct(name) for name in self.opponents],
        }

    def as_json(self) -> dict[str, Any]:
        """The seed is a secret while there are games to play."""
        play = {"new": self.styles[self.new].as_dict(), "old": self.styles[self.old].as_dict()}
        return self.summary() | {
            "pairs": self.pairs,
            "finished": self.is_over,
            "play": play,
            "seed": self.seed if self.is_over else None,
            "db": self.db,
        }

    def as_table(self) -> list[list[Any]]:
        """Headings, and a row each for NEW and OLD. The verdict is in NEW's."""
        summary, (low, high) = self.summary(), self.test.interval()
        judged = {key: summary[key] for key in ("verdict", "difference", "lead", "gain")}
        judged |= {"gain_low": low, "gain_high": high}
        rows = []
        for role, name, sums in ("new", self.new, self.test.new), ("old", self.old, self.test.old):
            style = self.styles[name].as_dict()
            row = {
                "role": role,
                "name": name,
                **(judged if role == "new" else dict.fromkeys(judged)),
            }
            row |= {"games": sums.seats, **self._conduct(name), **_means(sums)}
            rows.append(row | {"play_games": style.pop("games")} | style)
        return [list(rows[0]), *[list(row.values()) for row in rows]]

    def _judge(self, games: Sequence[JobResult]) -> None:
        for game in games:
            self.forfeits += [(game.names[seat], game.id) for seat in game.forfeits]
            for name, faults in zip(game.names, game.faults, strict=True):
                if faults:
                    self.faults[name] += faults
                    self.first_faults.setdefault(name, game.id)
        if not self.forfeits:
            self.test.add(games)
        self.pairs += 1
        if not self.stops_early and self.pairs == self.most_pairs:
            self.test.conclude()

    def _conduct(self, name: str) -> dict[str, Any]:
        forfeits = sum(each == name for each, _ in self.forfeits)
        return {"name": name, "faults": self.faults[name], "forfeits": forfeits}


def _setup(bot: BotSettings, settings: Settings) -> dict[str, Any]:
    """The `clock` is None for a bot that has none."""
    clock = None if bot.untimed else (bot.clock or settings.clock).as_dict()
    return {"options": bot.options_if_offered | bot.options, "clock": clock}


def _means(bot: Figures) -> dict[str, float | None]:
    sums = {"mean_total": bot.total, "win_rate": bot.wins}
    return {key: each / bot.seats if bot.seats else None for key, each in sums.items()}
