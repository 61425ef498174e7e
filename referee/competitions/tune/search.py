"""The options that a tuning searches, and the search, where a generation shares its deals."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from statistics import fmean
from typing import NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.protocol.messages import Option, SetOption
from mexican_train.referee.competitions.compare.comparison import lead, share_ahead
from mexican_train.referee.programs.program import Program
from mexican_train.referee.results.jobs import JobResult
from mexican_train.referee.results.records import TRIALS, Generation, Parameter, Value, Values
from mexican_train.referee.stats.numerics import load, np

#: The optimiser's work grows with the cube of this.
MAX_COORDINATES = 200
_NUMBERS = ("spin", "float")
_TYPES = (*_NUMBERS, "check", "combo")


def start_of(parameter: Parameter) -> list[float]:
    """A number has one coordinate, which runs from 0 to 1 over its range. Any other option has
    one for each choice, and the highest decides."""
    if parameter.choices:
        return [0.6 if choice == parameter.default else 0.4 for choice in parameter.choices]
    return [coordinate_of(parameter, parameter.default)]


def coordinate_of(parameter: Parameter, number: Value) -> float:
    """Every whole number has a stretch of the same length."""
    half = 0.5 if parameter.type == "spin" else 0
    share = (float(number) - parameter.low + half) / (parameter.high - parameter.low + 2 * half)
    return min(max(share, 0), 1)


def value_at(parameter: Parameter, coordinates: Sequence[float]) -> Value:
    if parameter.choices:
        return parameter.choices[coordinates.index(max(coordinates))]
    low, span = parameter.low, parameter.high - parameter.low
    if parameter.type == "spin":
        value = low + math.floor(coordinates[0] * (span + 1))
    else:
        # No number of games tells values apart that differ by a thousandth of the range.
        value = round(low + coordinates[0] * span, 3 - math.floor(math.log10(span)))
    return min(max(value, low), parameter.high)


def values_at(parameters: Sequence[Parameter], point: Sequence[float]) -> Values:
    values, first = {}, 0
    for parameter in parameters:
        values[parameter.name] = value_at(parameter, point[first : first + parameter.width])
        first += parameter.width
    return values


def spelled(value: Value) -> str:
    """As `setoption` takes it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def with_values(program: Program, values: Values) -> Program:
    tuned = {name.lower() for name in values}
    kept = [option for option in program.options if option.name.lower() not in tuned]
    added = [SetOption(name, spelled(value)) for name, value in values.items()]
    return program._replace(options=(*kept, *added))


def read_ranges(arguments: Sequence[str]) -> dict[str, list[str]]:
    """For each `--param`, by its name in lower case: LOW and HIGH, or nothing."""
    ranges: dict[str, list[str]] = {}
    problems = []
    for argument in arguments:
        name, equals, text = argument.partition("=")
        name = name.strip().lower()
        ends = [end.strip() for end in text.split("..")] if equals else []
        if not name or len(ends) not in (0, 2) or not all(ends) or "..." in text:
            problems.append(
                f"--param takes NAME or NAME=LOW..HIGH, such as Depth=1..6, not {argument[:100]!r}"
            )
        elif ranges.setdefault(name, ends) != ends:
            problems.append(f"--param gives {name} twice; give it one range")
    if problems:
        raise InputError("\n".join(problems))
    return ranges


def choose_parameters(
    bot: str, offered: Sequence[Option], ranges: Mapping[str, Sequence[str]]
) -> list[Parameter]:
    """In the order in which the bot lists them. One error names every `--param` that is unfit."""
    names = ", ".join(option.name for option in offered if option.type in _TYPES)
    if not names:
        raise InputError(
            f"{bot} lists no option that can be tuned; have it write a line such as "
            "`option name Depth type spin default 3 min 1 max 9` before `mtiok`"
        )
    if not ranges:
        raise InputError(f"give --param NAME for each option to search; {bot} offers {names}")
    known = {option.name.lower() for option in offered}
    problems = [f"{bot} has no option {n}; it offers {names}" for n in ranges if n not in known]
    parameters = []
    for option in offered:
        if option.name.lower() in ranges:
            try:
                parameters.append(_parameter(option, ranges[option.name.lower()]))
            except ValueError as error:
                problems.append(f"{bot}: {error}")
    if (size := sum(each.width for each in parameters)) > MAX_COORDINATES:
        problems.append(f"a tuning takes up to {MAX_COORDINATES} numbers and choices, not {size}")
    if problems:
        raise InputError("\n".join(problems))
    return parameters


def _parameter(option: Option, ends: Sequence[str]) -> Parameter:
    name = option.name
    if option.type not in _TYPES:
        raise ValueError(f"option {name} is a {option.type}; only {', '.join(_TYPES)} are tuned")
    default: Value = option.default
    if option.type not in _NUMBERS:
        choices = (False, True) if option.type == "check" else tuple(dict.fromkeys(option.choices))
        if ends:
            raise ValueError(f"option {name} is a {option.type} and has no range; give its name")
        if len(choices) < 2:
            raise ValueError(f"option {name} lists no two choices, so there is nothing to search")
        with suppress(ValueError):
            default = option.read(option.default)
        return Parameter(name, option.type, default, choices=choices)
    low, high = map(option.read, ends) if ends else (option.min, option.max)
    if not (isinstance(low, int | float) and isinstance(high, int | float)):
        raise ValueError(f"option {name} lacks a min or a max; give --param {name}=LOW..HIGH")
    if not low < high:
        raise ValueError(f"option {name} needs a range that rises, not {low}..{high}")
    if option.type == "float":
        low, high = float(low), float(high)
    if math.isinf(high - low):
        raise ValueError(f"the range of option {name} is too wide; give --param {name}=LOW..HIGH")
    try:
        default = option._replace(min=None, max=None).read(option.default)
    except ValueError as error:
        raise ValueError(f"{error}, which is its default") from None
    return Parameter(name, option.type, default, low, high)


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
