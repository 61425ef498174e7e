"""Tiles and moves, and how they are spelled."""

import re
from typing import Any, NamedTuple

from mexican_train.engine import codes
from mexican_train.engine.codes import (
    END_CODE,
    HIDDEN_TILE,
    MEXICAN_SLOT,
    NUMBERS,
    PASS_CODE,
    SLOTS,
)
from mexican_train.engine.read_only import make_read_only

#: The Mexican train. It is last in every list by train, so `view.ends[MEXICAN]` is its end.
MEXICAN = -1
_NO_TRAIN = -2

_TILE = r"([0-9]{1,2})[-|:/]([0-9]{1,2})"
_TILE_PATTERN = re.compile(_TILE)
_MOVE_PATTERN = re.compile(_TILE + r"@([0-9]{1,2}|[mM])")


class Tile(NamedTuple):
    """A domino, higher end first.

    >>> Tile.parse("5|12")
    Tile(high=12, low=5)
    """

    high: int
    low: int

    @property
    def pips(self) -> int:
        return self.high + self.low

    @property
    def is_double(self) -> bool:
        return self.high == self.low

    @staticmethod
    def parse(text: str) -> "Tile":
        """Read a tile in any accepted spelling, or raise ValueError."""
        found = _TILE_PATTERN.fullmatch(text)
        if found is None or max(int(found[1]), int(found[2])) >= NUMBERS:
            raise ValueError(f"{text[:40]!r} is not a tile; write one like 12-5")
        return TILES[codes.pack_tile(int(found[1]), int(found[2]))]

    def __str__(self) -> str:
        return f"{self.high}-{self.low}"


class Move:
    """A tile laid on a train, or one of the two moves that lay none: `END` and `PASS`.

    `near` is the end that touches the train and `far` becomes the train's new end. `train` is
    its owner's seat or `MEXICAN`. Get moves from a legal list or from `parse`.

    >>> move = Move.parse("12-5@m")
    >>> move.near, move.far, move.train == MEXICAN, move.pips
    (12, 5, True, 17)
    """

    def __init__(self, *arguments: object, **keywords: object) -> None:
        raise TypeError("take a Move from a list of legal moves, or from Move.parse")

    def _fill(self, _code: int) -> None:
        self._code = _code
        slot = codes.slot(_code)
        self.near = codes.near(_code)
        self.far = codes.far(_code)
        self.pips = self.near + self.far
        self.is_end = _code == END_CODE
        self.is_play = _code < END_CODE
        self.is_double = self.near == self.far and self.is_play
        self.train = train_in(slot) if self.is_play else _NO_TRAIN

    @property
    def tile(self) -> Tile:
        """The tile that is laid. `END` and `PASS` have none and raise ValueError."""
        if not self.is_play:
            raise ValueError(f"`{self}` lays no tile; test move.is_play first")
        return TILES[codes.pack_tile(self.near, self.far)]

    @staticmethod
    def parse(text: str) -> "Move":
        """Read a move in any accepted spelling, or raise ValueError."""
        if text.lower() == "end":
            return END
        if text.lower() == "pass":
            return PASS
        found = _MOVE_PATTERN.fullmatch(text)
        if found is not None:
            near, far, mexican = int(found[1]), int(found[2]), found[3] in "mM"
            slot = MEXICAN_SLOT if mexican else int(found[3])
            if max(near, far) < NUMBERS and (mexican or slot < MEXICAN_SLOT):
                return MOVES[codes.pack_move(slot, near, far)]
        raise ValueError(f"{text[:40]!r} is not a move; write one like 12-5@1 or 12-5@m")

    def __str__(self) -> str:
        if not self.is_play:
            return "end" if self.is_end else "pass"
        return f"{self.near}-{self.far}@{train_word(self.train)}"

    def __repr__(self) -> str:
        return f"Move.parse({str(self)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        # There is one object for each move, so equality is identity, in copies too.
        return _move_with_code, (self._code,)


def _move_with_code(code: int) -> Move:
    if type(code) is not int or not 0 <= code < len(MOVES) or MOVES[code] is None:
        raise ValueError("the pickle holds no move")
    return MOVES[code]


def _new_move(code: int) -> Move:
    move = Move.__new__(Move)
    move._fill(code)
    return move


def train_in(slot: int) -> int:
    return MEXICAN if slot == MEXICAN_SLOT else slot


def slot_of(train: int) -> int:
    return MEXICAN_SLOT if train == MEXICAN else train


def train_word(train: int) -> str:
    return "m" if train == MEXICAN else str(train)


def tile_code(tile: Tile) -> int:
    return codes.pack_tile(tile.high, tile.low)


def tile_count(top: int) -> int:
    return (top + 1) * (top + 2) // 2


def full_set(top: int) -> list[Tile]:
    """Every tile of the double-`top` set, highest first."""
    pairs = [(high, low) for high in range(top, -1, -1) for low in range(high, -1, -1)]
    return [TILES[codes.pack_tile(high, low)] for high, low in pairs]


def add_tiles(tiles: list[Tile], high: int, mask: int) -> None:
    """Add the tiles in one of a hand's masks whose higher end is `high`, highest first."""
    mask &= codes.up_to(high)
    while mask:
        low = codes.highest(mask)
        mask ^= 1 << low
        tiles.append(TILES[codes.pack_tile(high, low)])


def _tables() -> tuple[list[Any], list[Any]]:
    tiles: list[Any] = [None] * (HIDDEN_TILE + 1)
    moves: list[Any] = [None] * (PASS_CODE + 1)
    for high in range(NUMBERS):
        for low in range(high + 1):
            tiles[codes.pack_tile(high, low)] = tiles[codes.pack_tile(low, high)] = Tile(high, low)
    for slot in range(SLOTS):
        for near in range(NUMBERS):
            for far in range(NUMBERS):
                code = codes.pack_move(slot, near, far)
                moves[code] = _new_move(code)
    moves[END_CODE], moves[PASS_CODE] = _new_move(END_CODE), _new_move(PASS_CODE)
    return tiles, moves


TILES: list[Tile]  # by code, with either end first
MOVES: list[Move]  # by code
TILES, MOVES = _tables()
if codes.NEEDS_LISTS:
    make_read_only(Move)

#: The move that ends an opening chain, or a turn whose double need not be covered.
END: Move = MOVES[END_CODE]
#: The move that goes on as if no tile fitted. Only the key `may_pass` offers it.
PASS: Move = MOVES[PASS_CODE]
