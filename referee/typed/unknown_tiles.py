"""The tiles of a typed round that nobody wrote down.

The engine's round holds only the tiles that are known, and counts the others. An unknown tile
becomes known when the text shows that it is played. It joins its hand as early as is certain: after
its player's last unknown draw before that play. From there on the engine judges it like any other.
"""

from collections.abc import Sequence

from mexican_train.engine.objections import objection
from mexican_train.engine.round import Round
from mexican_train.engine.rulebook import Explanation
from mexican_train.engine.tiles import PASS, Tile
from mexican_train.referee.transcripts.moments import Moment
from mexican_train.referee.typed.text import Action


class UnknownTiles:
    """`pool` is every tile that is not known to be dealt. `counts` are the hands' unknown ones."""

    def __init__(
        self,
        pool: Sequence[Tile],
        counts: Sequence[int],
        actions: Sequence[Action],
        moments: Sequence[Moment],
        names: Sequence[str],
    ) -> None:
        #: These fill the yard and the unknown places. Doubles come last, or one could be taken
        #: for the engine.
        self.pool = sorted(pool, key=lambda tile: (tile.is_double, tile))
        #: By seat, for each unknown tile, the index of the first moment at which it was held.
        self._held_since = [[len(moments)] * count for count in counts]
        self._actions, self._moments, self._names = actions, moments, names
        #: The line that showed each tile which was unknown at first.
        self._shown_by: dict[Tile, int] = {}
        #: Why a tile that is played cannot have been held.
        self._objections: dict[Tile | None, Explanation] = {}
        #: The index of each tile's first play, unless the text also has it drawn.
        self._played: dict[Tile | None, int] = {}
        for index, action in reversed(list(enumerate(actions))):
            if action.kind == "played":
                self._played[action.tile] = index
        for action in actions:
            if action.kind == "drew":
                self._played.pop(action.tile, None)

    def reveal(self, seat: int, start: int, engine: Tile) -> list[Tile]:
        """The unknown tiles that a seat plays from action `start` up to its next unknown draw."""
        tiles = []
        for index in range(start, len(self._actions)):
            action = self._actions[index]
            if action.seat != seat or not self._held_since[seat]:
                continue
            if action.kind == "drew" and action.tile is None:
                break
            is_new = action.tile in self.pool and self._played.get(action.tile) == index
            if action.tile is not None and is_new and self._find_place(seat, action.tile, engine):
                self.pool.remove(action.tile)
                self._shown_by[action.tile] = action.line
                tiles.append(action.tile)
        return tiles

    def put_on_top(self, round: Round, top: Tile | None) -> None:
        """Make this tile the next of the yard, if it can be there."""
        round.rearrange(_hands_of(round), sorted(self.pool, key=lambda tile: tile != top))

    def draw(self, round: Round, index: int) -> None:
        """Take the draw that is action `index`."""
        seat, tile = round.to_move, self._actions[index].tile
        if tile is not None:
            self.pool.remove(tile)
            round.step()
            return
        engine = Tile(round.engine, round.engine)
        self._held_since[seat].append(len(self._moments))
        shown = self.reveal(seat, index + 1, engine)
        # Which tile is drawn matters at once only in the hunt for the engine.
        drawn = engine if engine in shown else (shown or self.pool)[0]
        round.rearrange(_hands_of(round), [drawn, *[t for t in self.pool if t != drawn]])
        round.step()
        self.drop_stand_ins(round, seat, [each for each in shown if each != drawn])

    def drop_stand_ins(self, round: Round, seat: int = 0, shown: Sequence[Tile] = ()) -> None:
        """Leave only known tiles in the hands, and add those that are `shown` to a seat's."""
        hands = [[tile for tile in hand if tile not in self.pool] for hand in _hands_of(round)]
        hands[seat] += shown
        round.rearrange(hands, self.pool)

    def explained(self, refusal: Explanation, round: Round, action: Action) -> Explanation:
        """A refusal of an action, with what it owes to tiles that were unknown."""
        if action.tile in self._objections and action.seat == round.to_move:
            return self._objections[action.tile]
        playable = [move.tile for move in round.legal_moves()[:1] if move.is_play]
        if action.kind != "played" and playable and playable[0] in self._shown_by:
            proof = (
                f"; line {self._shown_by[playable[0]]} shows that {playable[0]} was in that hand"
            )
            return refusal._replace(reason=refusal.reason + proof * (action.seat == round.to_move))
        return refusal

    def _find_place(self, seat: int, tile: Tile, engine: Tile) -> bool:
        """Use up the seat's oldest unknown tile that can be this one, as the newer fit more."""
        held_since = self._held_since[seat]
        earliest = held_since[-1] if tile == engine else 0
        for index in range(len(self._moments) - 1, held_since[0] - 1, -1):
            moment = self._moments[index]
            # The last moment has no events yet, and is that of the draw which is being taken.
            kind = moment.events[0].kind if moment.events else "drew"
            if moment.round.to_move == seat and kind in ("drew", "passed"):
                round = supposing(moment.round, seat, tile)
                found = objection(round, seat, kind, names=self._names)
                if found and round.find(PASS) is None:
                    reason = f"{self._names[seat]} must have held {tile} at {moment.place}, where "
                    self._objections[tile] = found._replace(reason=reason + found.reason)
                    earliest = index + 1
                    break
        place = next((since for since in held_since if since >= earliest), None)
        if place is not None:
            held_since.remove(place)
            self._objections.pop(tile, None)
        return place is not None


def _hands_of(round: Round) -> list[list[Tile]]:
    return [list(round.hand(seat)) for seat in range(round.players)]


def unknown_count(round: Round, seat: int) -> int:
    return round.counts[seat] - len(round.hand(seat))


def has_unknown(round: Round) -> bool:
    return any(unknown_count(round, seat) for seat in range(round.players))


def could_hold(round: Round, seat: int, tile: Tile) -> bool:
    """Whether the tile is nowhere to be seen, and the seat has an unknown one."""
    seen = {move.tile for train in round.trains for move in train}.union(*_hands_of(round))
    is_free = tile not in seen and tile.high <= round.rules.set and tile != (round.engine,) * 2
    return is_free and unknown_count(round, seat) > 0


def supposing(round: Round, seat: int, tile: Tile) -> Round:
    """A copy of the round in which one of the seat's unknown tiles is this one."""
    hands, copy = _hands_of(round), round.copy()
    hands[seat].append(tile)
    copy.rearrange(hands, round.yard_tiles)
    return copy
