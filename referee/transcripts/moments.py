"""A game as a list of positions, and the `R:T` that names one."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.engine.events import SILENT_MOVES, Event
from mexican_train.engine.round import Round
from mexican_train.protocol.transcript import Fault
from mexican_train.referee.transcripts.notes import Asked, Note
from mexican_train.referee.transcripts.replay import Replay

_PLACE = re.compile(r"([0-9]{1,4})(?::(?:(end)|([0-9]{1,6})(?:\.([0-9]{1,4}))?))?")


class Moment(NamedTuple):
    """A position, and the one action that was taken in it: a play, a draw or a pass."""

    round: Round
    #: Which action of its turn this is, from 1. A choice to pass has the number of the draw or
    #: the pass that it leads to, so seats that are not told of it count as the mover does.
    action: int
    #: Empty at the end of a round, and where the game stops.
    events: tuple[Event, ...] = ()
    #: The question, and the milliseconds that it allowed.
    asked: tuple[Asked, int] | None = None
    fault: Fault | None = None
    notes: Sequence[Note] = ()
    #: Whether the referee made the choice, after a fault or a forfeit.
    is_fallback: bool = False

    @property
    def place(self) -> str:
        """The shortest `--at` for this position."""
        return turn_of(self.round) + (f".{self.action}" if self.action > 1 else "")


def turn_of(round: Round) -> str:
    return f"{round.round}:{'end' if round.is_over else round.turn}"


def add_moment(moments: list[Moment], round: Round) -> None:
    """Call before and after each action of a recorded round. No position is added twice."""
    action = 1
    if moments and (last := moments[-1]).round.round == round.round:
        events = (round.events or [])[len(last.round.events or []) :]
        if not events:
            return
        moments[-1] = last._replace(events=tuple(each for each in events if each.kind != "turn"))
        if turn_of(last.round) == turn_of(round):
            action = last.action + (events[0].kind != "declined")
    moments.append(Moment(round.copy(), action))


def moments_of(text: str) -> list[Moment]:
    """Every position of a transcript, as far as it is right."""
    replay = Replay(text)
    match = replay.match
    moments: list[Moment] = []
    asked = faults = notes = 0

    def attach_notes() -> None:
        nonlocal asked, faults, notes
        if moments:
            last = moments[-1]
            if len(replay.asked) > asked:
                last = last._replace(asked=(replay.asked[-1], replay.limits[-1]))
            if len(match.faults) > faults and match.faults[-1].id:
                last = last._replace(fault=match.faults[-1])
            if len(replay.notes) > notes:
                last = last._replace(notes=replay.notes[notes - len(last.notes) :])
            moments[-1] = last
        asked, faults, notes = len(replay.asked), len(match.faults), len(replay.notes)

    for _ in replay.steps():
        if match.in_round:
            add_moment(moments, match.game.round)
            if match.needs_fallback():
                moments[-1] = moments[-1]._replace(is_fallback=True)
        attach_notes()
    is_bad_action = replay.discrepancy is not None and bool(match.unwritten)
    if match.in_round and not is_bad_action:
        add_moment(moments, match.game.round)
    attach_notes()
    return moments


def seen_by(moments: Sequence[Moment], seat: int | None, is_typed: bool) -> list[Moment]:
    """The moments as a seat knew them, or for None as they are.

    Another seat's choice to lay no tile is left out.
    """
    if seat is None:
        return list(moments)
    seen: list[Moment] = []
    for moment in moments:
        if moment.round.to_move != seat and not moment.round.is_over:
            if moment.events and moment.events[0].kind in SILENT_MOVES:
                continue
            moment = Moment(moment.round, moment.action, moment.events)
        seen.append(moment)
    # Where a transcript stops shows who has a choice, and a seat may know only of its own choices.
    while not is_typed and len(seen) > 1 and not any(_is_told(each, seat) for each in seen[-2:]):
        seen.pop()
        seen[-1] = seen[-1]._replace(events=())
    return seen


def _is_told(moment: Moment, seat: int) -> bool:
    round = moment.round
    return round.is_over or not round.turn or (round.to_move == seat and round.is_choice())


def find_moment(moments: Sequence[Moment], place: str) -> int:
    """The index of the position that `--at` names: `R`, `R:T`, `R:T.N` or `R:end`."""
    found = _PLACE.fullmatch(place.strip().lower())
    if found is None:
        raise InputError(
            f"--at takes ROUND:TURN, such as 3:17, 3:17.2 or 3:end, not {place[:40]!r}"
        )
    if not moments:
        raise InputError("this game stops before its first deal, so it has no positions")
    number, turn, action = int(found[1]), int(found[3] or 0), int(found[4] or 1)
    indices = [index for index, each in enumerate(moments) if each.round.round == number]
    if not indices:
        rounds = sorted({each.round.round for each in moments})
        raise InputError(
            f"this game has no moves in round {number}; they go from round {rounds[0]} to "
            f"{rounds[-1]}"
        )
    if found[2]:
        return indices[-1]
    # With no hunt for the engine, the position as dealt is that of turn 1.
    if (turn, action) == (0, 1):
        return indices[0]
    within = [index for index in indices if turn_of(moments[index].round) == f"{number}:{turn}"]
    if not within:
        last = moments[indices[-1]].round.turn
        raise InputError(f"round {number} has no turn {turn}; its last here is {number}:{last}")
    most = moments[within[-1]].action
    if not 1 <= action <= most:
        known = f"{number}:{turn}" if most == 1 else f"{number}:{turn}.1 to {number}:{turn}.{most}"
        raise InputError(f"turn {number}:{turn} has no action {action}; give {known}")
    return next(index for index in within if moments[index].action == action)


def turn_around(moments: Sequence[Moment], index: int) -> Sequence[Moment]:
    """The moments of the turn that one belongs to."""
    turn = turn_of(moments[index].round)
    return [each for each in moments if turn_of(each.round) == turn]
