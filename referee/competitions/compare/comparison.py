"""A comparison's games, judged pair by pair."""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from mexican_train.referee.competitions.compare.paired_test import (
    CompareVerdict,
    Figures,
    PairedTest,
)
from mexican_train.referee.competitions.figures.play_style import PlayStyle, play_styles
from mexican_train.referee.results.jobs import JobResult
from mexican_train.referee.results.records import (
    BotSettings,
    CompareSettings,
    Settings,
    StoppingRule,
)
from mexican_train.referee.results.results_file import ResultsFile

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
