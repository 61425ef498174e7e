"""What happens in a round, one event at a time."""

from typing import Any

from mexican_train.engine.codes import (
    CALLED,
    DREW,
    END_CODE,
    ENDED,
    HIDDEN_TILE,
    MAX_SEATS,
    PLAYED,
    TURN,
)
from mexican_train.engine.tiles import MOVES, TILES, Move, Tile

#: The word for each kind in codes.py.
KINDS = (
    "start",
    "played",
    "played",
    "drew",
    "passed",
    "marked",
    "unmarked",
    "lasttile",
    "ended",
    "turn",
)


class Event:
    """Something that a seat did, named as on the wire.

    `kind` is `start`, `played`, `drew`, `passed`, `marked`, `unmarked` or `lasttile`. `move` is
    set for `played`. `tile` is set for `drew`, when the tile is yours to see.
    """

    def __init__(self, _kind: int, seat: int, _code: int) -> None:
        self._kind = _kind
        self._code = _code
        self.kind = KINDS[_kind]
        self.seat = seat
        self.move: Move | None = MOVES[_code] if _kind in (PLAYED, CALLED) else None
        self.tile: Tile | None = TILES[_code] if _kind == DREW else None
        # The event as the other seats see it. They never learn that a chain was ended by
        # choice, which would tell them that the hand holds another match.
        self._public: Event | None = self
        if _kind in (ENDED, TURN):
            self._public = None
        elif _kind == CALLED:
            self._public = EVENTS.get(PLAYED, seat, _code)
        elif _kind == DREW and _code != HIDDEN_TILE:
            self._public = EVENTS.get(DREW, seat, HIDDEN_TILE)
        # The protocol layer keeps the event's formatted line here.
        self._line: bytes | None = None

    def _seen_by(self, seat: int) -> "Event | None":
        return self if self._kind == DREW and self.seat == seat else self._public

    def __str__(self) -> str:
        words = (self.kind, self.seat, self.move, self.tile)
        text = " ".join([str(word) for word in words if word is not None])
        return text + " last" if self._kind == CALLED else text

    def __repr__(self) -> str:
        return f"<Event {self}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _event_with_code, (self._kind, self.seat, self._code)


class EventTable:
    """Makes each distinct event once, so that recording one allocates nothing."""

    def __init__(self) -> None:
        self._rows: list[Any] = [None] * (len(KINDS) * MAX_SEATS)

    def get(self, kind: int, seat: int, code: int) -> Event:
        row: list[Event | None] | None = self._rows[kind * MAX_SEATS + seat]
        if row is None:
            size = END_CODE if kind in (PLAYED, CALLED) else HIDDEN_TILE + 1
            row = self._rows[kind * MAX_SEATS + seat] = [None] * size
        event = row[code]
        if event is None:
            event = row[code] = Event(kind, seat, code)
        return event


def _event_with_code(kind: int, seat: int, code: int) -> Event:
    return EVENTS.get(kind, seat, code)


EVENTS = EventTable()
