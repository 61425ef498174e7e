"""The optimiser: CMA-ES, with the learning-rate adaptation that is made for noisy results."""

from collections.abc import Sequence
from hashlib import sha256

from mexican_train.referee.competitions.tune.parameters import start_of, values_at
from mexican_train.referee.results.records import TRIALS, Generation, Parameter, Values
from mexican_train.referee.stats.numerics import load_cma, np

_FIRST_STEP = 0.3
# Points may lie a little past a range and stand for its end, or an end would never be tried.
_BOUNDS = (-0.1, 1.1)
_PLACES = 6


class Search:
    """It depends only on its seed and on what it has been told, and not on what it was asked."""

    def __init__(self, parameters: Sequence[Parameter], seed: str) -> None:
        self._parameters = parameters
        self._seed = seed
        start = np.array([each for parameter in parameters for each in start_of(parameter)], float)
        bounds = np.array([_BOUNDS] * len(start))
        self._optimiser = load_cma()(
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
