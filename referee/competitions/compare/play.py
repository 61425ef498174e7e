"""A comparison plays pairs of games until there is a verdict."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from time import monotonic
from typing import Self

from mexican_train.engine.errors import InputError
from mexican_train.referee.competitions.compare.comparison import Comparison
from mexican_train.referee.competitions.compare.setup import (
    PairedCompetition,
    PairedOptions,
    among_copies,
    find_roles,
    role_settings,
    seated,
)
from mexican_train.referee.programs.roster import FoundBot
from mexican_train.referee.results.jobs import Job, JobResult, deal_seed
from mexican_train.referee.results.records import CompareSettings, StoppingRule

# Working out the interval can take longer than a short game.
_REMARK_SECONDS = 0.5


@dataclass(frozen=True, kw_only=True)
class CompareOptions(PairedOptions):
    new: str
    old: str


class CompareCompetition(PairedCompetition):
    def __init__(
        self,
        options: PairedOptions,
        roles: Mapping[str, FoundBot],
        games: int,
        seed: str | None,
        path: str | None,
    ) -> None:
        # A resume judges every pair afresh, so the length and the margin may change.
        settings = options.as_settings(
            CompareSettings, options.seats, bots=role_settings(roles), confidence=options.confidence
        )
        super().__init__(options, roles, settings, seed, path)
        self._games = games
        self._status, self._status_due = ("", 0.0), 0.0

    @classmethod
    def of(cls, options: CompareOptions) -> Self:
        roles = find_roles({"NEW": options.new, "OLD": options.old}, options)
        return cls(options, roles, options.games, options.given_seed(), options.db)

    def default_path(self, roles: Mapping[str, FoundBot]) -> tuple[str, list[str]]:
        # A run that an earlier release began has copies of OLD for opponents, and goes on so.
        found = super().default_path(among_copies(roles, self.options.seats))
        return found if os.path.exists(found[0]) else super().default_path(roles)

    def prepare(self) -> None:
        if self.results.kind and "opponent 1" in self.results.settings.bots:
            self.roles = among_copies(self.roles, self.options.seats)
        super().prepare()

    def begin(self) -> tuple[int, int]:
        self.record()
        self.results.set_fact("test", self._stopping_rule())
        self.comparison = Comparison(self.results)
        return self.results.count(), 2 * self.comparison.most_pairs

    def batches(self) -> Iterator[Iterable[Job]]:
        yield self._jobs(range(self.comparison.pairs, self.comparison.most_pairs))

    def take(self, result: JobResult) -> tuple[str, float]:
        """The remark has to fit beside the progress bar in 80 columns."""
        comparison = self.comparison
        comparison.take(result)
        if not comparison.is_over and monotonic() >= self._status_due:
            test, faults = comparison.test, comparison.faults.total()
            parts = ["{:+.0f} to {:+.0f}".format(*test.interval())] if test.is_bounded() else []
            pairs = test.pairs_to_verdict() if comparison.stops_early else comparison.most_pairs
            self._status = ", ".join([*parts, f"faults {faults}"] if faults else parts), 2 * pairs
            self._status_due = monotonic() + _REMARK_SECONDS
        return self._status

    def is_over(self) -> bool:
        return self.comparison.is_over

    def conclude(self) -> None:
        self.results.conclude(self.comparison.summary())

    def _stopping_rule(self) -> StoppingRule:
        """The interval of a fixed length is not for a length that the games themselves chose."""
        last, played = self.results.facts.test or StoppingRule(), self.results.count()
        games, no_stop = self._games, self.options.no_stop
        is_as_planned = games // 2 == last.games // 2 == played // 2
        if last.no_stop and not no_stop and (stored := Comparison(self.results)).is_decided:
            games, no_stop = 2 * stored.most_pairs, True  # Its narrower interval stands.
        elif no_stop and games <= played and not is_as_planned:
            raise InputError(f"{self.results.path} has {played} games; give --no-stop more --games")
        return StoppingRule(games, self.options.margin, no_stop)

    def _jobs(self, pairs: range) -> Iterator[Job]:
        """Pairs count from 0, and have the games 2 * pair + 1 and the next.

        With no opponents, NEW and OLD share the table, and the second game swaps their seats.
        Otherwise NEW has one seat in the first game, and OLD has it in the second.
        """
        new, old, *opponents = self.programs
        terms, seed = self.results.settings.terms(), self.results.seed
        for pair in pairs:
            sides = sides_of(terms.rules.players, seed, pair)
            for id, bots in enumerate(((new, old), (old, new)), 2 * pair + 1):
                if opponents:
                    table = seated(bots[0], opponents, pair)
                else:
                    table = tuple([bots[side] for side in sides])
                yield Job.of(terms, id, table, seed, pair + 1)


def sides_of(players: int, seed: str, pair: int) -> list[int]:
    """A 0 for half of the seats and a 1 for the rest, by lot, since who follows whom can matter."""
    lots = [deal_seed(f"seat {seat} of {seed}", pair + 1) for seat in range(players)]
    return [sorted(lots).index(lot) % 2 for lot in lots]
