"""Values the choices of a game, each from what its seat knew."""

from collections.abc import Iterable, Sequence
from math import hypot
from typing import NamedTuple

from mexican_train.engine.tiles import END, Move
from mexican_train.referee.replay.moments import Moment

_Z_95 = 1.96
# A smaller loss than this is not worth a reader's time, however sure it is.
_LEAST_MISTAKE = 1.0


class Mark(NamedTuple):
    """A choice, and what it cost beside `better`: `cost` points, give or take `error` at 95%."""

    round: int
    turn: int
    seat: int
    #: The position, as for `replay --at`.
    at: str
    played: Move
    better: Move
    cost: float
    error: float

    @property
    def is_mistake(self) -> bool:
        return self.cost >= max(_LEAST_MISTAKE, self.error)


def choices_among(moments: Iterable[Moment], seat: int | None) -> list[Moment]:
    """The moments at which a seat, or with None any seat, itself picked one of several moves."""
    return [
        moment
        for moment in moments
        if moment.events
        and not moment.is_fallback
        and seat in (None, moment.round.to_move)
        and len(moment.round.legal_moves()) > 1
    ]


def mark(choice: Moment, nodes: int) -> Mark:
    from mexican_train.bots.champion.appraisal import appraise

    round, played = choice.round, choice.events[0].move or END
    best, cost, error = appraise(round.view(round.to_move), played, nodes)
    return Mark(
        round.round, round.turn, round.to_move, choice.place, played, best, cost, _Z_95 * error
    )


def mistakes(marks: Iterable[Mark]) -> list[Mark]:
    """Those that clearly cost a point or more, the costliest first."""
    return sorted([each for each in marks if each.is_mistake], key=lambda each: -each.cost)


def total_cost(marks: Sequence[Mark]) -> tuple[float, float]:
    """The sum of the costs, and its error. Gains count too, or noise would add up to a loss."""
    return sum([each.cost for each in marks]), hypot(*[each.error for each in marks])
