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
_BLANK_PAGE = bytes(480)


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
        # The event as the other seats see it.
        self._public: Event | None = self
        if not _is_public(_kind):
            self._public = None
        elif (_public_kind(_kind), _public_code(_kind, _code)) != (_kind, _code):
            self._public = EVENTS.get(_public_kind(_kind), seat, _public_code(_kind, _code))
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


class Journal:
    """A round's events as everyone sees them, in three bytes each, since few are ever read."""

    def __init__(self) -> None:
        self.count = 0
        self._store = bytearray(_BLANK_PAGE)
        self._survey()

    def add(self, kind: int, seat: int, code: int) -> None:
        if _is_public(kind):
            if self.count == self._room:
                self._store.extend(_BLANK_PAGE)
                self._survey()
            data, at, code = self._data, 3 * self.count, _public_code(kind, code)
            data[at] = _public_kind(kind) << 4 | seat
            data[at + 1] = code >> 8
            data[at + 2] = code & 255
            self.count += 1

    def first(self, count: int) -> list[Event]:
        data, events = self._data, []
        for at in range(0, 3 * min(count, self.count), 3):
            code = data[at + 1] << 8 | data[at + 2]
            events.append(EVENTS.get(data[at] >> 4, data[at] & 15, code))
        return events

    def copy(self) -> "Journal":
        twin = Journal()
        twin._store[:] = self._store
        twin.count = self.count
        twin._survey()
        return twin

    def _survey(self) -> None:
        self._room = len(self._store) // 3
        # Compiled, this is a pointer into the store.
        self._data = self._store


def _is_public(kind: int) -> bool:
    """That a chain was ended by choice would tell the others that the hand has another match."""
    return kind != ENDED and kind != TURN


def _public_kind(kind: int) -> int:
    return PLAYED if kind == CALLED else kind


def _public_code(kind: int, code: int) -> int:
    return HIDDEN_TILE if kind == DREW else code


def _event_with_code(kind: int, seat: int, code: int) -> Event:
    return EVENTS.get(kind, seat, code)


EVENTS = EventTable()
