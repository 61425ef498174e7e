"""Views as vectors and moves as numbers, in the fixed layout of spec/ENVIRONMENTS.md."""

from typing import Any

from mexican_train.engine import codes
from mexican_train.engine.codes import END_CODE, MEXICAN_SLOT, NO_SLOT, OPENING, PASS_CODE
from mexican_train.engine.rules import Rules
from mexican_train.engine.scores import total_range
from mexican_train.engine.tiles import MOVES, Move, full_set
from mexican_train.engine.view import View, further_key_names

#: A flat array of numbers, such as NumPy's. The .pxd files say of which type.
Array = Any
_ABSENT = -1


class Layout:
    """Seats and trains count from the observer's own, so that one policy can sit anywhere."""

    #: How many actions there are.
    actions: int
    #: The least and the greatest value of each number in an observation.
    lows: list[int]
    highs: list[int]

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._tiles = full_set(rules.set)
        self._players = players = rules.players
        self._numbers = numbers = rules.set + 1
        self._tile_count = tiles = len(self._tiles)
        trains = players + 1
        self._plays = trains * tiles
        self.actions = self._plays + (1 if rules.may_pass == "no" else 2)

        self.lows, self.highs = [], []
        best_total, worst_total = total_range(rules)
        further = further_key_names(rules)
        # Where each part begins.
        self._hand = self._add_part(tiles, 0, 1)
        self._trains = self._add_part(trains * tiles, 0, 1)
        self._ends = self._add_part(trains * numbers, 0, 1)
        self._engine = self._add_part(numbers, 0, 1)
        self._markers = self._add_part(players, 0, 1)
        self._doubles = self._add_part(trains, 0, trains)
        self._owed = self._add_part(trains, 0, 1)
        self._starter = self._add_part(players, 0, 1)
        self._opening = self._add_part(1, 0, 1)
        self._counts = self._add_part(players, 0, tiles)
        self._yard = self._add_part(1, 0, tiles)
        self._totals = self._add_part(players, best_total, worst_total)
        self._used = self._add_part(numbers, 0, 1) if "used" in further else _ABSENT
        self._mexican = self._add_part(1, 0, 1) if "mexican" in further else _ABSENT
        self._drawn = self._add_part(2, 0, 1) if "drawn" in further else _ABSENT
        self._idle = self._add_part(1, 0, 2 * players) if "idle" in further else _ABSENT

    def __reduce__(self) -> tuple[Any, ...]:
        return Layout, (self._rules,)

    def write(self, view: View, vector: Array, at: int) -> None:
        """Write a view's observation into a float32 array, from `at`, where it must hold zeros."""
        seat = view.seat
        for high in range(self._numbers):
            mask = view._held[high] & codes.up_to(high)
            while mask:
                low = codes.highest(mask)
                mask ^= 1 << low
                vector[at + self._hand + self._tile_number(high, low)] = 1
        for index in range(view._laid_count):
            vector[at + self._trains + self.action_of_code(seat, view._laid[index])] = 1
        vector[at + self._ends + self._players * self._numbers + view._ends[MEXICAN_SLOT]] = 1
        for other in range(self._players):
            place = self._place(seat, other)
            vector[at + self._ends + place * self._numbers + view._ends[other]] = 1
            vector[at + self._markers + place] = codes.has(view._marked, other)
            vector[at + self._counts + place] = view._counts[other]
            total = view.totals[other]
            vector[at + self._totals + place] = total
        for index in range(view._double_count):
            order = view._double_count - index if view._switches.newest_first else index + 1
            vector[at + self._doubles + self._place(seat, view._doubles[index])] = order
        if view._owed != NO_SLOT:
            vector[at + self._owed + self._place(seat, view._owed)] = 1
        vector[at + self._engine + view.engine] = 1
        vector[at + self._starter + self._place(seat, view.starter)] = 1
        vector[at + self._opening] = view._phase == OPENING
        vector[at + self._yard] = view.yard

        if self._used != _ABSENT:
            for index in range(self._numbers):
                vector[at + self._used + index] = codes.has(view._used, index)
        if self._mexican != _ABSENT:
            vector[at + self._mexican] = view._mexican != 0
        if self._drawn != _ABSENT and (view._just_drew or view._has_drawn):
            vector[at + self._drawn + (0 if view._just_drew else 1)] = 1
        if self._idle != _ABSENT:
            vector[at + self._idle] = view._idle

    def action(self, seat: int, move: Move) -> int:
        """The action by which a seat makes a move, or ValueError if these rules have none."""
        if move._code == PASS_CODE and self.actions == self._plays + 1:
            raise ValueError("`pass` is no move under these rules")
        if move.is_play and (
            max(move.near, move.far) >= self._numbers or move.train >= self._players
        ):
            raise ValueError(f"{move} names a tile or a train that this game does not have")
        return self.action_of_code(seat, move._code)

    def action_of_code(self, seat: int, code: int) -> int:
        """As `action`, for the code of a move that is known to be one of this game's."""
        if code >= END_CODE:
            return self._plays + (code == PASS_CODE)
        near, far = codes.near(code), codes.far(code)
        tile = self._tile_number(max(near, far), min(near, far))
        return self._place(seat, codes.slot(code)) * self._tile_count + tile

    def move(self, view: View, action: int) -> Move:
        """The move that an action means for the seat in a view. It need not be legal."""
        if not 0 <= action < self.actions:
            raise ValueError(f"actions run from 0 to {self.actions - 1}, not {action}")
        if action >= self._plays:
            return MOVES[END_CODE if action == self._plays else PASS_CODE]
        place, tile = divmod(action, self._tile_count)
        slot = MEXICAN_SLOT if place == self._players else (view.seat + place) % self._players
        high, low = self._tiles[tile]
        near, far = (low, high) if view._ends[slot] == low else (high, low)
        return MOVES[codes.pack_move(slot, near, far)]

    def _add_part(self, length: int, low: int, high: int) -> int:
        self.lows += [low] * length
        self.highs += [high] * length
        return len(self.highs) - length

    def _place(self, seat: int, slot: int) -> int:
        place = slot - seat + self._players * (slot < seat)
        return self._players if slot == MEXICAN_SLOT else place

    def _tile_number(self, high: int, low: int) -> int:
        """A tile's index in `_tiles`."""
        return self._tile_count - 1 - (high * (high + 1) >> 1) - low
