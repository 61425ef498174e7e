"""Values the choices of a game, each from what its seat knew."""

from collections.abc import Iterable, Sequence
from math import hypot
from typing import Any, NamedTuple

from mexican_train.engine.events import move_of
from mexican_train.engine.tiles import Move
from mexican_train.referee.replay.position import position_at
from mexican_train.referee.replay.verdict import Verdict
from mexican_train.referee.transcripts.moments import Moment, find_moment
from mexican_train.referee.workbench.suite import Case

_Z_95 = 1.96
# A smaller loss than this is not worth a reader's time, however sure it is.
_LEAST_MISTAKE = 1.0
#: The points that a move must have cost, even at the low end of its error, to earn each grade.
GRADES = {"blunder": 15, "mistake": 5}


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

    @property
    def grade(self) -> str:
        sure = self.cost - self.error
        return next((name for name, least in GRADES.items() if sure >= least), "inaccuracy")

    def as_json(self) -> dict[str, Any]:
        moves = {"played": str(self.played), "better": str(self.better)}
        return self._asdict() | moves | {"cost": round(self.cost, 2), "error": round(self.error, 2)}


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


def mark(choice: Moment, nodes: int | None) -> Mark:
    return mark_move(choice, move_of(choice.events[0]), nodes)


def mark_move(choice: Moment, played: Move, nodes: int | None) -> Mark:
    """The mark that a legal move would get."""
    from mexican_train.bots.champion.player import DEFAULT_NODES
    from mexican_train.bots.champion.search import appraise

    round = choice.round
    best, cost, error = appraise(round.view(round.to_move), played, nodes or DEFAULT_NODES)
    return Mark(
        round.round, round.turn, round.to_move, choice.place, played, best, cost, _Z_95 * error
    )


def mistakes(marks: Iterable[Mark]) -> list[Mark]:
    """Those that clearly cost a point or more, the costliest first."""
    return sorted([each for each in marks if each.is_mistake], key=lambda each: -each.cost)


def case_of(verdict: Verdict, mistake: Mark) -> Case:
    """A mistake as a case for a suite. The better move need not be the best, so it is a remark."""
    position = position_at(verdict, find_moment(verdict.moments, mistake.at))
    cost = f"{mistake.cost:.1f} +- {mistake.error:.1f}"
    comment = f"The coach prefers {mistake.better}, by {cost} points."
    return Case(f"{verdict.name} at {mistake.at}", position, (), (mistake.played,), comment)


def seat_summary(seat: int, name: str, marks: Sequence[Mark]) -> dict[str, Any]:
    """A seat's choices in all. Its gains count too, or noise would add up to a loss."""
    own = [each for each in marks if each.seat == seat]
    return {
        "seat": seat,
        "name": name,
        "choices": len(own),
        "agreed": sum([each.played is each.better for each in own]),
        "mistakes": len(mistakes(own)),
        "cost": round(sum([each.cost for each in own]), 2),
        "error": round(hypot(*[each.error for each in own]), 2),
    }
