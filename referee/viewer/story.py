"""A game as the steps that the page shows. All that needs the rules is settled here."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from mexican_train.engine.board import mexican_is_open
from mexican_train.engine.events import SILENT_MOVES, Event, move_of
from mexican_train.engine.round import Round
from mexican_train.engine.scores import RoundResult
from mexican_train.engine.tiles import Tile
from mexican_train.protocol.match import Match
from mexican_train.protocol.transcript import Fault
from mexican_train.referee.reports.timing import fault_account
from mexican_train.referee.transcripts.moments import Moment, moments_of, seen_by
from mexican_train.referee.transcripts.notes import Note
from mexican_train.referee.transcripts.replay import Replay
from mexican_train.referee.transcripts.status import Status
from mexican_train.referee.typed.game import TypedGame
from mexican_train.referee.workbench.coach import Mark

#: How many characters of one seat's output a page holds.
MAX_OUTPUT = 256 << 10
_NOTE_OVERHEAD = len('[15,"stderr",""],')
#: Events that follow from the one before, and are shown with it.
_CONSEQUENCES = ("marked", "unmarked", "lasttile")
_FACE_DOWN = "?"


class Step(NamedTuple):
    """One stop on the timeline.

    `kind` is an event's, or `dealt`, `scored`, or `stopped` for the end of a game that has no
    result. `what` is the move or the tile drawn. `facts` may hold:

    - `then`: the events that followed from this one
    - `declined`: true if the seat could have played, and chose this draw or pass
    - `markers`, `doubles`: the trains that have them afterwards, if that changed
    - `closed`: whether the Mexican train is closed afterwards, if that changed
    - `legal`: the moves on offer, if there was a choice
    - `fallback`: true if the referee acted for the seat
    - `asked`: the question's id, and the microseconds that the seat was charged
    - `chooser`: of `stopped`, the seat that has a choice there
    - `hands`: of `scored` on one seat's page, the hands that are left
    - `notes`, `faults`, `forfeits`, `marks`: what belongs to this moment
    """

    turn: int
    seat: int | None
    kind: str
    what: str
    facts: dict[str, Any]


@dataclass
class Chapter:
    """A round. Number 0 stands for a game that stopped before its first deal."""

    number: int
    engine: int
    hands: list[str]
    yard: str
    steps: list[Step] = field(default_factory=list)
    result: RoundResult | None = None


def tell(judged: Replay | TypedGame, seat: int | None, marks: Iterable[Mark]) -> list[Chapter]:
    """The rounds of a game, or what a seat saw of them. One without a result ends in `stopped`."""
    match, is_typed = judged.match, isinstance(judged, TypedGame)
    moments = judged.moments if isinstance(judged, TypedGame) else moments_of(judged.text)
    notes: Sequence[Note] = () if isinstance(judged, TypedGame) else judged.notes
    remarks = _Remarks(match, seat, marks)
    results = {result.number: result for result in match.game.results}
    chapters = []
    # What came before the first deal belongs to no moment.
    early = remarks.facts(
        [fault for fault in match.faults if not fault.id],
        notes[: len(notes) - sum([len(moment.notes) for moment in moments])],
    )
    moments = seen_by(moments, seat, is_typed)
    unplaced: dict[str, Any] = {}
    for number, group in groupby(moments, lambda moment: moment.round.round):
        positions = list(group)
        chapter = _open_chapter(positions[0].round, seat)
        chapters.append(chapter)
        for moment, after in pairwise(positions):
            steps = _steps_of(moment, after.round, remarks, seat)
            if chapter.steps[-1].kind == "declined":
                # The choice and what it leads to have one address, so they are one step.
                choice, facts = chapter.steps.pop().facts, steps[0].facts
                notes_after = facts.get("notes", [])
                facts |= choice | {"declined": True}
                if notes_after:
                    facts["notes"] = choice.get("notes", []) + notes_after
            chapter.steps += steps
        last = positions[-1]
        unplaced = remarks.facts_at(last)
        chapter.result = results.get(number)
        if chapter.result is not None:
            if seat is not None:
                hands = map(last.round.hand, range(last.round.players))
                unplaced["hands"] = [_spelled(hand, True) for hand in hands]
            chapter.steps.append(Step(last.round.turn, None, "scored", "", unplaced))
            unplaced = {}
    if not chapters:
        rules = match.header.rules
        chapters.append(Chapter(0, rules.set, [""] * rules.players, ""))
    if judged.status != Status.VERIFIED:
        turn = moments[-1].round.turn if moments else 0
        if moments and _shows_choice(moments[-1].round, seat):
            unplaced["chooser"] = moments[-1].round.to_move
        chapters[-1].steps.append(Step(turn, None, "stopped", "", unplaced))
    chapters[0].steps[0].facts.update(early)
    if remarks.marks:
        _, mark = remarks.marks.popitem()
        raise ValueError(f"seat {mark.seat} did not play {mark.played} at {mark.at}")
    return chapters


def _spelled(tiles: Iterable[Tile], is_seen: bool) -> str:
    return " ".join([str(tile) if is_seen else _FACE_DOWN for tile in tiles])


def _shows_choice(round: Round, seat: int | None) -> bool:
    return round.is_choice() and seat in (None, round.to_move)


def _open_chapter(round: Round, seat: int | None) -> Chapter:
    hands = [list(round.hand(each)) for each in range(round.players)]
    # For a seat, the first position may follow another's choice to pass.
    events = [event for event in round.events or [] if event.kind not in SILENT_MOVES]
    if events and round.rules.engine != "aside":
        # Its holder has laid it already, which the page shows as a step of its own.
        hands[round.starter].append(Tile(round.engine, round.engine))
    facts = {} if mexican_is_open(round) else {"closed": True}
    steps = [Step(0, None, "dealt", "", facts), *_steps_from(events, 0, seat)]
    shown = [_spelled(hand, seat in (None, each)) for each, hand in enumerate(hands)]
    return Chapter(
        round.round, round.engine, shown, _spelled(round.yard_tiles, seat is None), steps
    )


def _steps_from(events: Iterable[Event], turn: int, seat: int | None) -> list[Step]:
    steps: list[Step] = []
    for event in events:
        if event.kind in _CONSEQUENCES:
            steps[-1].facts.setdefault("then", []).append(event.kind)
        elif event.kind != "turn":
            drawn = event.tile and _spelled([event.tile], seat in (None, event.seat))
            steps.append(Step(turn, event.seat, event.kind, str(event.move or drawn or ""), {}))
    return steps


def _steps_of(moment: Moment, after: Round, remarks: "_Remarks", seat: int | None) -> list[Step]:
    """One action's step. The draw that ends a hunt for the engine has `start` after it."""
    before = moment.round
    steps = _steps_from(moment.events, before.turn, seat)
    facts = steps[0].facts
    facts |= remarks.facts_at(moment)
    if _shows_choice(before, seat):
        facts["legal"] = " ".join(map(str, before.legal_moves()))
        if mark := remarks.marks.pop((moment.place, move_of(moment.events[0])), None):
            cost = {"cost": f"{mark.cost:.1f}", "error": f"{mark.error:.1f}", "grade": mark.grade}
            facts["marks"] = [{"better": str(mark.better), **cost}]
    if moment.is_fallback:
        facts["fallback"] = True
    if mexican_is_open(after) != mexican_is_open(before):
        facts["closed"] = False
    if after.markers != before.markers:
        facts["markers"] = after.markers
    if after.doubles != before.doubles:
        facts["doubles"] = after.doubles
    return steps


class _Remarks:
    """Turns the questions, faults and output of a game into facts, in the order of play."""

    def __init__(self, match: Match, seat: int | None, marks: Iterable[Mark]) -> None:
        #: Those that have not found their step yet.
        self.marks = {(mark.at, mark.played): mark for mark in marks}
        self._seat = seat
        self._header = match.header
        self._fatal = {
            fault.seat: fault.id for fault in match.faults if fault.seat in match.forfeits
        }
        self._room = [MAX_OUTPUT] * len(match.header.players)

    def facts_at(self, moment: Moment) -> dict[str, Any]:
        facts = self.facts([moment.fault] if moment.fault else [], moment.notes)
        if moment.asked is not None:
            facts["asked"] = (moment.asked[0].id, moment.asked[0].took)
        return facts

    def facts(self, faults: Sequence[Fault], notes: Sequence[Note]) -> dict[str, Any]:
        faults = [fault for fault in faults if self._seat in (None, fault.seat)]
        forfeits = [fault.seat for fault in faults if self._fatal.get(fault.seat) == fault.id]
        facts = {
            "notes": list(self._fit(notes)),
            "faults": [
                fault.as_dict() | {"account": fault_account(self._header, fault)}
                for fault in faults
            ],
            "forfeits": forfeits,
        }
        return {name: items for name, items in facts.items() if items}

    def _fit(self, notes: Sequence[Note]) -> Iterator[tuple[int, str, str]]:
        for note in notes:
            if (
                note.kind == "id"
                or self._seat not in (None, note.seat)
                or self._room[note.seat] < 0
            ):
                continue
            self._room[note.seat] -= len(note.text) + _NOTE_OVERHEAD
            if self._room[note.seat] < 0:
                yield note.seat, "dropped", "the rest of its output, which is in the transcript"
            else:
                yield note.seat, note.kind, note.text
