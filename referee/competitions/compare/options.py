"""The options of a comparison."""

import math
from dataclasses import dataclass

from mexican_train.engine.errors import InputError
from mexican_train.referee.competitions.run.options import EventOptions
from mexican_train.referee.results.records import DEFAULT_GAMES, DEFAULT_MARGIN

_USUAL_PLAYERS = 4


@dataclass(frozen=True, kw_only=True)
class PairedOptions(EventOptions):
    """Those of any event that ends in a verdict on two bots."""

    games: int = DEFAULT_GAMES
    opponents: tuple[str, ...] = ()
    players: int | None = None
    margin: float = DEFAULT_MARGIN
    confidence: float = 0.95
    no_stop: bool = False

    @property
    def seats(self) -> int:
        return self.players or max(_USUAL_PLAYERS, len(self.opponents) + 1)

    def __post_init__(self) -> None:
        margin, confidence = self.margin, self.confidence
        if not 0 <= margin < math.inf:
            raise InputError(f"--margin takes rating points, 0 or more, not {margin:g}")
        if not 0.5 <= confidence < 1:
            raise InputError(
                f"--confidence is from 0.5 to below 1, such as 0.99, not {confidence:g}"
            )


@dataclass(frozen=True, kw_only=True)
class CompareOptions(PairedOptions):
    new: str
    old: str
