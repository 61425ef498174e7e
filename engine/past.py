"""What a seat can remember of a game's finished rounds."""

from collections.abc import Sequence
from typing import Any

from mexican_train.engine import codes, tiles
from mexican_train.engine.events import Event, Journal
from mexican_train.engine.tiles import Tile


class PastRound:
    """A finished round as the whole table saw it: its events, and the hands shown at its end."""

    def __init__(self, engine: int, journal: Journal, earlier: "PastRound | None") -> None:
        """The hands begin empty, for `Round.remember` or `heard_round` to fill."""
        self.engine, self._journal, self.earlier = engine, journal, earlier
        if codes.NEEDS_LISTS:
            self._held = [0 for _ in range(codes.MAX_SEATS * codes.NUMBERS)]

    @property
    def events(self) -> tuple[Event, ...]:
        return tuple(self._journal.first(self._journal.count))

    def hand(self, seat: int) -> list[Tile]:
        """The tiles that a seat was left with, highest first."""
        if not 0 <= seat < codes.MAX_SEATS:
            raise ValueError(f"there is no seat {seat}")
        hand: list[Tile] = []
        for high in range(codes.NUMBERS - 1, -1, -1):
            tiles.add_tiles(hand, high, self._held[seat * codes.NUMBERS + high])
        return hand

    def __reduce__(self) -> tuple[Any, ...]:
        hands = [self.hand(seat) for seat in range(codes.MAX_SEATS)]
        return past_round, (self.engine, self.events, hands, self.earlier)


def past_round(
    engine: int, events: Sequence[Event], hands: Sequence[Sequence[Tile]], earlier: PastRound | None
) -> PastRound:
    """Pickles call this, so it trusts nothing."""
    if earlier is not None and type(earlier) is not PastRound:
        raise TypeError("an earlier round must be a PastRound")
    journal = Journal()
    for event in events:
        if type(event) is not Event:
            raise TypeError(f"a round needs Event here, not {type(event).__name__}")
        journal.add_public(event._entry())
    return heard_round(engine, journal, hands, earlier)


def heard_round(
    engine: int, journal: Journal, hands: Sequence[Sequence[Tile]], earlier: PastRound | None
) -> PastRound:
    if not 0 <= engine < codes.NUMBERS or len(hands) > codes.MAX_SEATS:
        raise ValueError("the engine or the hands fit no round")
    past = PastRound(engine, journal, earlier)
    for seat, hand in enumerate(hands):
        for high, low in hand:
            if not 0 <= low <= high < codes.NUMBERS:
                raise ValueError("a tile's ends run from 0 up, and the higher comes first")
            past._held[seat * codes.NUMBERS + high] |= 1 << low
            past._held[seat * codes.NUMBERS + low] |= 1 << high
    return past
