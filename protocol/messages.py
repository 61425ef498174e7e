"""The messages of MTI, as specified in spec/PROTOCOL.md.

Three of them are the engine's own types: `Rules` is the `rules` line, `View` is `position`, and
`Event` is `played` and its like.
"""

import math
import re
from enum import Enum
from typing import NamedTuple, Self

from mexican_train.engine.errors import BotError
from mexican_train.engine.events import Event
from mexican_train.engine.rules import Rules
from mexican_train.engine.tiles import Move, Tile
from mexican_train.engine.view import Clock, View

PROTOCOL_VERSION = 1
OPTION_TYPES = ("spin", "float", "check", "combo", "string")

_MAX_OPTION_VALUE = 4096
_DECIMAL = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"
# Control characters, line breaks, and the stand-ins for bytes that are not UTF-8.
_NOT_TEXT = r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]"


class ProtocolError(BotError, ValueError):
    """A line of a known kind that cannot be read. `id` is its question's, if that was legible."""

    def __init__(self, message: str, id: int | None = None) -> None:
        super().__init__(message)
        self.id = id


class Signal(Enum):
    """The messages of one word."""

    ISREADY = "isready"
    STOP = "stop"
    QUIT = "quit"
    MTIOK = "mtiok"
    READYOK = "readyok"


class Hello(NamedTuple):
    version: int = PROTOCOL_VERSION


class SetOption(NamedTuple):
    name: str
    value: str


def check_option(option: SetOption) -> SetOption:
    """The option, or ValueError if a `setoption` line cannot carry it unchanged."""
    name, value = option
    if not re.fullmatch(r"[!-~]{1,1000}", name):
        raise ValueError("an option's name is one ASCII word")
    if len(value) > _MAX_OPTION_VALUE:
        raise ValueError(f"an option's value has up to {_MAX_OPTION_VALUE} characters")
    if re.search(_NOT_TEXT, value):
        raise ValueError("an option's value is one line of UTF-8, with no control characters")
    if value != value.strip():
        raise ValueError("an option's value cannot begin or end with a space")
    return option


def read_decimal(text: str) -> float | None:
    """A finite number, spelled in a way that every language reads."""
    if len(text) < 100 and re.fullmatch(_DECIMAL, text) and math.isfinite(float(text)):
        return float(text)
    return None


class NewGame(NamedTuple):
    seat: int
    players: int
    rounds: int
    seed: int
    commit: str


class NewRound(NamedTuple):
    number: int
    engine: int


class Hand(NamedTuple):
    tiles: tuple[Tile, ...]


class Go(NamedTuple):
    id: int
    clock: Clock | None
    legal: list[Move]


class FaultNotice(NamedTuple):
    kind: str
    id: int
    reason: str


class RoundOver(NamedTuple):
    number: int
    end: str
    winners: tuple[int, ...]
    scores: tuple[int, ...]
    totals: tuple[int, ...]
    hands: tuple[tuple[Tile, ...], ...]


class GameOver(NamedTuple):
    totals: tuple[int, ...]
    ranks: tuple[int, ...]
    digest: str


class Id(NamedTuple):
    key: str
    text: str


class _OptionFields(NamedTuple):
    name: str
    type: str
    default: str
    min: float | None = None
    max: float | None = None
    choices: tuple[str, ...] = ()


class Option(_OptionFields):
    """A setting that a bot offers. `type` is `spin`, `float`, `check`, `combo` or `string`.

    `serve` passes `Option("Depth", "spin", "3", 1, 9)` to the bot as `depth=3`, unless `--option`
    changes it. Any other type raises ValueError.
    """

    __slots__ = ()

    def __new__(
        cls,
        name: str,
        type: str,
        default: str,
        min: float | None = None,
        max: float | None = None,
        choices: tuple[str, ...] = (),
    ) -> Self:
        if type not in OPTION_TYPES:
            known = ", ".join(OPTION_TYPES)
            raise ValueError(f"option {name} has the type {type!r}; the types are {known}")
        return super().__new__(cls, name, type, default, min, max, choices)

    def read(self, value: str) -> int | float | bool | str:
        """The value in the option's type, or ValueError with what the option takes."""
        if self.type in ("spin", "float"):
            digits = value.removeprefix("-")
            whole = int(value) if re.fullmatch("[0-9]{1,19}", digits) else None
            number = whole if self.type == "spin" else read_decimal(value)
            if number is not None:
                too_low = self.min is not None and number < self.min
                if not too_low and (self.max is None or number <= self.max):
                    return number
            wanted = "a whole number" if self.type == "spin" else "a number"
            wanted += "" if self.min is None else f" from {self.min}"
            wanted += "" if self.max is None else f" up to {self.max}"
        elif self.type == "check":
            if value.lower() in ("true", "false"):
                return value.lower() == "true"
            wanted = "true or false"
        elif self.type == "combo" and self.choices:
            for choice in self.choices:
                if choice.lower() == value.lower():
                    return choice
            wanted = "one of " + ", ".join(self.choices)
        elif value or self.type == "string":
            return value
        else:
            wanted = "a value"
        raise ValueError(f"option {self.name} takes {wanted}, not {value!r}")


class Info(NamedTuple):
    text: str


class BestMove(NamedTuple):
    move: Move
    id: int | None = None
    last: bool = False


#: From the referee to a bot.
Command = (
    Hello
    | SetOption
    | NewGame
    | Rules
    | NewRound
    | Hand
    | Event
    | View
    | Go
    | FaultNotice
    | RoundOver
    | GameOver
    | Signal
)

#: From a bot to the referee.
Reply = Id | Option | Info | BestMove | Signal
