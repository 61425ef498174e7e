"""A search goes by generations. In each, every trial plays the same deals in the same seats."""

import itertools
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from mexican_train.referee.competitions.compare.paired_test import lead, share_ahead
from mexican_train.referee.results.jobs import JobResult
from mexican_train.referee.results.records import TRIALS

_FIRST_DEALS = 4
#: On a few deals many trials finish alike. This is only enough for the lead to order those.
_TIE_BREAK_WEIGHT = 1e-7


class Schedule(NamedTuple):
    """Which games make up a generation. Generations, games and deals count from 1."""

    number: int
    first_game: int
    deals: range

    @property
    def games(self) -> range:
        """Those of the first trial, then those of the second, and so on."""
        return range(self.first_game, self.first_game + TRIALS * len(self.deals))

    def trial_and_deal(self, game: int) -> tuple[int, int]:
        trial, index = divmod(game - self.first_game, len(self.deals))
        return trial, self.deals[index]


def schedules(most_games: int) -> Iterator[Schedule]:
    """The whole generations that fit. Each has a deal more than the last, since the differences
    that are left grow smaller. None depends on `most_games`, so a search can be taken further."""
    game = deal = 1
    for number in itertools.count(1):
        schedule = Schedule(number, game, range(deal, deal + _FIRST_DEALS + number - 1))
        if schedule.games[-1] > most_games:
            return
        yield schedule
        game, deal = schedule.games.stop, schedule.deals.stop


def least_games() -> int:
    return TRIALS * _FIRST_DEALS


def scores(schedule: Schedule, games: Sequence[JobResult], bot: str) -> list[float]:
    """For each trial, how many of 100 opponents finished ahead of it.

    A game with a fault counts as a last place, so that no value profits by the fallback.
    """
    ordered, deals = sorted(games), len(schedule.deals)
    trials = [ordered[start : start + deals] for start in range(0, len(ordered), deals)]
    return [
        100 * (1 - share_ahead(trial, bot, faults_of=bot))
        - _TIE_BREAK_WEIGHT * fmean([lead(game, game.names.index(bot)) for game in trial])
        for trial in trials
    ]
