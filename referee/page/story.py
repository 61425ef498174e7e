"""A replay as the steps that the page shows. All that needs the rules is settled here."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mexican_train.engine.events import Event
from mexican_train.engine.scores import RoundResult
from mexican_train.engine.tiles import Tile
from mexican_train.referee.replay.replay import Asked, Replay

#: How many characters of one seat's output a page holds.
MAX_OUTPUT = 256 << 10
_NOTE_OVERHEAD = len('[15,"stderr",""],')
#: Events that follow from the one before, and are shown with it.
_CONSEQUENCES = ("marked", "unmarked", "lasttile")


class Step(NamedTuple):
    """One stop on the timeline.

    `kind` is an event's, or `dealt`, `scored`, or `stopped` for the end of a game that has no
    result. `what` is the move or the tile drawn. `facts` may hold:

    - `then`: the events that followed from this one
    - `markers`, `doubles`: the trains that have them afterwards, if that changed
    - `legal`: the moves on offer, if there was a choice
    - `fallback`: true if the referee chose
    - `asked`: the question's id, and the microseconds that the answer took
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
    hands: list[list[Tile]]
    yard: list[Tile]
    steps: list[Step] = field(default_factory=list)
    result: RoundResult | None = None


class _Choice(NamedTuple):
    legal: str = ""
    by_fallback: bool = False
    asked: Asked | None = None


def tell(replay: Replay) -> list[Chapter]:
    """Run a replay that has not begun. The story ends before the first line that is wrong."""
    return _Narrator(replay).tell()


class _Narrator:
    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        self._match = replay.match
        self._chapters: list[Chapter] = []
        self._turn = 0
        self._table: dict[str, tuple[int, ...]] = {}
        self._events = self._notes = self._faults = self._forfeits = 0
        self._room = [MAX_OUTPUT] * len(replay.header.players)

    def tell(self) -> list[Chapter]:
        replay = self._replay
        line, choice = 0, _Choice()
        for next_line in replay.steps():
            self._catch_up(choice, line)
            line, choice = next_line, self._choice()
        if replay.discrepancy is None or replay.discrepancy.line != line:
            self._catch_up(choice, line)
        if not self._chapters:
            self._chapters.append(Chapter(0, replay.header.rules.set, [[] for _ in self._room], []))
        steps = self._chapters[-1].steps
        if replay.status != "verified" or not steps or steps[-1].kind != "scored":
            steps.append(Step(self._turn, None, "stopped", "", {}))
        self._attach_remarks(steps[-1], None)
        return self._chapters

    def _choice(self) -> _Choice:
        match = self._match
        if not match.in_round or not match.game.round.is_choice():
            return _Choice()
        round = match.game.round
        asked = self._replay.asked[-1] if self._replay.asked else None
        # A fault has used up its question, and the fallback's move stands for the answer.
        due = match.game.answered[round.to_move] + (not match.fallback_due)
        if asked is not None and (asked.seat, asked.id) != (round.to_move, due):
            asked = None
        return _Choice(" ".join(map(str, round.legal_moves())), match.needs_fallback(), asked)

    def _catch_up(self, choice: _Choice, line: int) -> None:
        """Add the steps of the action on `line`, which the match has just taken."""
        match = self._match
        round = match.game.round
        is_new = match.in_round and (not self._chapters or self._chapters[-1].number != round.round)
        if is_new:
            self._open_chapter()
        if not self._chapters:
            return
        chapter = self._chapters[-1]
        first = 0 if is_new else len(chapter.steps)
        events = round.events or []
        for event in events[self._events :]:
            self._add_event(chapter.steps, event)
        self._events = len(events)
        if not match.in_round and chapter.result is None:
            chapter.result = match.game.results[-1]
            chapter.steps.append(Step(self._turn, None, "scored", "", {}))
        if first == len(chapter.steps):
            return  # A fault or a forfeit waits for the move that is made in its place.
        step = chapter.steps[first]
        if choice.legal:
            step.facts["legal"] = choice.legal
        if choice.by_fallback:
            step.facts["fallback"] = True
        if choice.asked is not None:
            step.facts["asked"] = (choice.asked.id, choice.asked.took)
        self._attach_remarks(step, line)
        for name, trains in (("markers", round.markers), ("doubles", round.doubles)):
            if trains != self._table.get(name, ()):
                chapter.steps[-1].facts[name] = self._table[name] = trains

    def _open_chapter(self) -> None:
        round = self._match.game.round
        hands = [list(round.hand(seat)) for seat in range(round.players)]
        if round.events and round.rules.engine == "dealt":
            # Its holder has laid it already, which the page shows as a step of its own.
            hands[round.starter].append(Tile(round.engine, round.engine))
        dealt = Step(0, None, "dealt", "", {})
        yard = list(round.yard_tiles)
        self._chapters.append(Chapter(round.round, round.engine, hands, yard, [dealt]))
        self._turn = self._events = 0
        self._table = {}

    def _add_event(self, steps: list[Step], event: Event) -> None:
        if event.kind == "turn":
            self._turn += 1
        elif event.kind in _CONSEQUENCES:
            steps[-1].facts.setdefault("then", []).append(event.kind)
        else:
            what = str(event.move or event.tile or "")
            steps.append(Step(self._turn, event.seat, event.kind, what, {}))

    def _attach_remarks(self, step: Step, line: int | None) -> None:
        """Give a step the notes and faults that came before its line, or all that are left."""
        replay, match = self._replay, self._match
        for note in replay.notes[self._notes :]:
            if line is not None and note.line > line:
                break  # The replay has read ahead, up to the next action.
            self._notes += 1
            if note.kind != "id":
                self._add_note(step, note.seat, note.kind, note.text)
        for fault in match.faults[self._faults :]:
            step.facts.setdefault("faults", []).append(fault._asdict())
        for seat in match.forfeits[self._forfeits :]:
            step.facts.setdefault("forfeits", []).append(seat)
        self._faults, self._forfeits = len(match.faults), len(match.forfeits)

    def _add_note(self, step: Step, seat: int, kind: str, text: str) -> None:
        if self._room[seat] < 0:
            return
        self._room[seat] -= len(text) + _NOTE_OVERHEAD
        if self._room[seat] < 0:
            kind, text = "dropped", "the rest of this bot's output, which is in the transcript"
        step.facts.setdefault("notes", []).append((seat, kind, text))
