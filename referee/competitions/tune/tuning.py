"""A tuning as its results file has it, whether or not it is finished."""

import os
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from mexican_train.engine.errors import NotVerified
from mexican_train.referee.competitions.compare.comparison import CompareVerdict, Comparison
from mexican_train.referee.competitions.tune.search import coordinate_of, schedules, scores, spelled
from mexican_train.referee.results.records import (
    TRIALS,
    TUNED,
    Parameter,
    TuneSettings,
    Value,
    Values,
)
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.stats.numerics import np

_BANDS = 7
# With fewer trials to spare than this, the fit follows the noise and understates its errors.
_LEAST_FREEDOM = 15


class Trial(NamedTuple):
    generation: int
    values: Values
    games: int
    #: How many of 100 opponents finished ahead of it.
    score: float


class Band(NamedTuple):
    """A choice, or a stretch of a range."""

    #: The lowest and the highest value that was tried in it.
    low: Value
    high: Value
    games: int
    #: How much higher the score is than in the reference band. None if the trials cannot tell.
    cost: float | None
    #: The cost's standard error. None while there are too few trials for one.
    error: float | None
    #: Whether it has the best value. If that band was not tried, it is the most played.
    is_reference: bool
    #: Those of its trials.
    scores: Sequence[float] = ()

    @property
    def label(self) -> str:
        low, high = spelled(self.low), spelled(self.high)
        return low if low == high else f"{low} to {high}"


def effects(
    parameters: Sequence[Parameter], trials: Sequence[Trial], best: Values
) -> dict[str, list[Band]]:
    """Fits a trial's score as the luck of its generation's deals plus a cost for each option.

    Plain means would credit an option with what the others had gained by the time it settled.
    """
    if not trials:
        return {}
    tried: dict[tuple[str, int], list[int]] = {}
    references = set()
    for parameter in parameters:
        name, games = parameter.name, Counter[int]()
        for row, trial in enumerate(trials):
            band = _band_of(parameter, trial.values[name])
            tried.setdefault((name, band), []).append(row)
            games[band] += trial.games
        band = _band_of(parameter, best[name])
        references.add((name, band if band in games else games.most_common(1)[0][0]))
    others = [key for key in tried if key not in references]
    fitted = dict(zip(others, _fit(trials, [tried[key] for key in others]), strict=True))
    found: dict[str, list[Band]] = {parameter.name: [] for parameter in parameters}
    for key, rows in sorted(tried.items()):
        values = sorted(trials[row].values[key[0]] for row in rows)
        cost, error = fitted.get(key, (0.0, 0.0))
        played = sum(trials[row].games for row in rows)
        own = [round(trials[row].score, 2) for row in rows]
        found[key[0]] += [Band(values[0], values[-1], played, cost, error, key in references, own)]
    return found


def is_fitted(effects: Mapping[str, Sequence[Band]]) -> bool:
    """Whether each option that was varied has a cost with an error, which a short search lacks."""
    varied = [bands for bands in effects.values() if bands[1:]]
    return all(sum(band.error is not None for band in bands) > 1 for bands in varied)


def _band_of(parameter: Parameter, value: Value) -> int:
    if parameter.choices:
        return parameter.choices.index(value)
    return min(int(coordinate_of(parameter, value) * _BANDS), _BANDS - 1)


def _fit(
    trials: Sequence[Trial], bands: Sequence[list[int]]
) -> list[tuple[float | None, float | None]]:
    """Weighted least squares. `bands` has the rows of the trials in each."""
    if not bands:
        return []
    table = np.zeros((len(trials), len(bands) + 1))
    for column, rows in enumerate(bands):
        table[rows, column] = 1
    table[:, -1] = [trial.score for trial in trials]
    numbers = np.array([trial.generation for trial in trials])
    for number in np.unique(numbers):
        table[numbers == number] -= table[numbers == number].mean(axis=0)
    table *= np.sqrt([[trial.games] for trial in trials])
    design, scores = table[:, :-1], table[:, -1]
    inverse = np.linalg.pinv(design, rcond=1e-9)
    costs, known = inverse @ scores, (inverse * design.T).sum(axis=1)
    freedom = len(trials) - len(np.unique(numbers)) - round(known.sum())
    variance = ((scores - design @ costs) ** 2).sum() / max(freedom, 1)
    errors = np.sqrt(variance * (inverse**2).sum(axis=1)).round(3).tolist()
    if freedom < _LEAST_FREEDOM:
        errors = [None] * len(bands)
    # A band that only ever came together with another has no cost of its own.
    return [
        (round(float(cost), 3) + 0.0, error) if share > 1 - 1e-6 else (None, None)
        for cost, error, share in zip(costs, errors, known, strict=True)
    ]


def trials_in_words(results: ResultsFile, last: int) -> dict[int, str]:
    """For each game up to the `last`, its trial's number and values."""
    words = {}
    for schedule in schedules(last):
        for game in schedule.games:
            at, _ = schedule.trial_and_deal(game)
            values = results.facts.generations[schedule.number].trials[at]
            options = ", ".join(f"{name}={spelled(value)}" for name, value in values.items())
            words[game] = f"trial {(schedule.number - 1) * TRIALS + at + 1}: {options}"
    return words


class Tuning:
    def __init__(self, results: ResultsFile) -> None:
        self.db = results.path
        #: A secret until the end.
        self.seed = results.seed if results.is_concluded else None
        self.parameters = results.facts.parameters
        self.defaults: Values = {each.name: each.default for each in self.parameters}
        self.best = self.defaults
        #: Those of the generations that have been played in full.
        self.trials: list[Trial] = []
        #: By name, in those generations: the games with a fault, and the first of them.
        self.faulted_games: Counter[str] = Counter()
        self.first_faults: dict[str, int] = {}
        #: The comparison's file, once the search is over, and what is in it, if that is there.
        self.compare_db: str | None = None
        self.comparison: Comparison | None = None
        bot, found = results.settings_of(TuneSettings).bots[TUNED], results.facts.found
        #: Its name, and the options that the user gave it.
        self.bot, self.given = bot.name, bot.options
        self._read_trials(results, found.games if found else sys.maxsize)
        if found:
            self.best = {name: found.best[name] for name in self.defaults}
            self.compare_db = os.path.join(
                os.path.dirname(self.db), os.path.basename(found.compare)
            )
        self.effects = effects(self.parameters, self.trials, self.best)
        if self.compare_db and os.path.isfile(self.compare_db) and os.path.getsize(self.compare_db):
            with ResultsFile(self.compare_db) as compared:
                if found and compared.seed == found.seed:
                    if results.signed_by not in (None, compared.signed_by):
                        raise NotVerified(f"{compared.path} lacks the signature of {self.db}")
                    self.comparison = Comparison.of_file(compared)

    @property
    def games(self) -> int:
        return sum(trial.games for trial in self.trials)

    @property
    def generations(self) -> int:
        return self.trials[-1].generation if self.trials else 0

    @property
    def has_gained(self) -> bool:
        return self.comparison is not None and self.comparison.verdict == CompareVerdict.BETTER

    def as_json(self) -> dict[str, Any]:
        return {
            "bot": self.bot,
            "best": self.best,
            "defaults": self.defaults,
            "compare": self.comparison and self.comparison.as_json(),
            "games": self.games,
            "generations": self.generations,
            "games_with_faults": self.faulted_games[self.bot],
            "effects": {
                name: [band._asdict() for band in bands] for name, bands in self.effects.items()
            },
            "seed": self.seed,
            "db": self.db,
        }

    def as_table(self) -> list[list[Any]]:
        """Headings, and a row for each trial."""
        rows: list[list[Any]] = [["generation", "trial", "games", "score", *self.defaults]]
        for number, trial in enumerate(self.trials, 1):
            values = [trial.values[name] for name in self.defaults]
            rows.append([trial.generation, number, trial.games, round(trial.score, 2), *values])
        return rows

    def _read_trials(self, results: ResultsFile, most_games: int) -> None:
        stored = results.counting_games()
        for schedule in schedules(most_games):
            if (generation := results.facts.generations.get(schedule.number)) is None:
                return
            self.best = {name: generation.centre[name] for name in self.defaults}
            games = [game for _, game in zip(schedule.games, stored, strict=False)]
            if [game.id for game in games] != list(schedule.games):
                return
            means = scores(schedule, games, self.bot)
            for values, score in zip(generation.trials, means, strict=True):
                self.trials.append(Trial(schedule.number, values, len(schedule.deals), score))
            for game in games:
                for name in (name for name, n in zip(game.names, game.faults, strict=True) if n):
                    self.faulted_games[name] += 1
                    self.first_faults.setdefault(name, game.id)
