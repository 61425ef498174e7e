"""What each option's values cost, estimated from the trials of a search."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from mexican_train.referee.competitions.tune.parameters import coordinate_of, spelled
from mexican_train.referee.results.records import Parameter, Value, Values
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
        found[key[0]].append(Band(values[0], values[-1], played, cost, error, key in references))
    return found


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
