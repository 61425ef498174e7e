"""A search goes by generations. In each, every trial plays the same deals in the same seats."""

import itertools
from collections.abc import Iterator, Sequence
from hashlib import sha256
from statistics import fmean
from typing import NamedTuple

from mexican_train.referee.competitions.compare.paired_test import lead, share_ahead
from mexican_train.referee.competitions.tune.parameters import start_of, values_at
from mexican_train.referee.results.jobs import JobResult
from mexican_train.referee.results.records import TRIALS, Generation, Parameter, Values
from mexican_train.referee.stats.numerics import load, np

_FIRST_STEP = 0.3
# Points may lie a little past a range and stand for its end, or an end would never be tried.
_BOUNDS = (-0.1, 1.1)
_PLACES = 6
_FIRST_DEALS = 4
LEAST_GAMES = TRIALS * _FIRST_DEALS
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


class Search:
    """CMA-ES, with the learning-rate adaptation that is made for noisy results.

    It depends only on its seed and on what it has been told, and not on what it was asked.
    """

    def __init__(self, parameters: Sequence[Parameter], seed: str) -> None:
        self._parameters = parameters
        self._seed = seed
        start = np.array([each for parameter in parameters for each in start_of(parameter)], float)
        bounds = np.array([_BOUNDS] * len(start))
        self._optimiser = load("cmaes").CMA(
            start, _FIRST_STEP, bounds, population_size=TRIALS, lr_adapt=True
        )

    def best(self) -> Values:
        """The centre of the search. The trial with the best score would mostly be the luckiest."""
        return values_at(self._parameters, self._optimiser.mean.tolist())

    def ask(self) -> Generation:
        text = f"generation {self._optimiser.generation} of {self._seed}"
        digest = sha256(text.encode("utf-8", "surrogateescape")).digest()
        self._optimiser.reseed_rng(int.from_bytes(digest[:4]))
        points = [self._optimiser.ask().round(_PLACES).tolist() for _ in range(TRIALS)]
        trials = [values_at(self._parameters, point) for point in points]
        return Generation(self.best(), points, trials)

    def tell(self, generation: Generation, scores: Sequence[float]) -> None:
        self._optimiser.tell(list(zip(map(np.array, generation.points), scores, strict=True)))
