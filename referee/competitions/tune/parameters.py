"""The options that a tuning searches, and how a point of the search stands for their values."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress

from mexican_train.engine.errors import InputError
from mexican_train.protocol.messages import Option, SetOption
from mexican_train.referee.programs.program import Program
from mexican_train.referee.results.records import Parameter, Value, Values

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
