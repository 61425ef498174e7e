"""Finds the legal move that a person in a seat has typed, or says why there is none."""

from collections.abc import Sequence
from contextlib import suppress

from mexican_train.engine.advice import FITS_NO_TRAIN, YOU_MUST_PLAY
from mexican_train.engine.errors import InputError
from mexican_train.engine.rulebook import explain
from mexican_train.engine.tiles import END, MEXICAN, PASS, Move, Tile
from mexican_train.engine.view import View
from mexican_train.referee.common.spelling import (
    END_WORDS,
    find_train,
    is_number,
    laying,
    move_words,
    split_move,
)


class NoSuchMove(InputError):
    """What was typed names no legal move. The message says why, and what to type."""


def read_move(text: str, view: View, legal: Sequence[Move], names: Sequence[str]) -> Move:
    """The legal move that has this number in the list, or is this tile on this train."""
    if "@" in text:  # The protocol's own spelling names a seat, whatever the players are called.
        with suppress(ValueError):
            move = Move.parse("".join(text.split()))
            if move.train < view.players:
                return _if_legal(move, view, legal, names)
    words = move_words(text, names)
    if len(words) == 1 and is_number(words[0]):
        if not 1 <= int(words[0]) <= len(legal):
            raise NoSuchMove(f"There is no move {words[0]}; they run from 1 to {len(legal)}.")
        return legal[int(words[0]) - 1]
    if words[:1] == ["draw"] and PASS in legal:
        raise NoSuchMove("To lay no tile, type pass. If a draw is due, it is made for you.")
    if words[:1] == ["pass"] and view.rules.may_pass != "no":
        return _if_legal(PASS, view, legal, names)
    if words and words[0] in ("draw", "pass") and END in legal:
        raise NoSuchMove("To lay no more tiles in this turn, type end.")
    if words and words[0] in ("draw", "pass"):
        raise NoSuchMove(f"{YOU_MUST_PLAY} Draws and passes are made for you.")
    if words and words[0] in END_WORDS:
        return _if_legal(END, view, legal, names)
    try:
        tile, place = split_move(words)
    except ValueError:
        raise NoSuchMove("Type a move's number, a tile such as 12-5 or 12-5 m, or help.") from None
    if not place:
        return _only_place(tile, view, legal, names)
    try:
        train = find_train(place, names, view.seat)
    except InputError as error:
        raise NoSuchMove(f"{error}.") from None
    if train is None:
        raise NoSuchMove(
            f"There is no train {place[:20]!r}. "
            f"Give mine, m, a player's name, or a seat from 0 to {len(names) - 1}."
        )
    return _if_legal(laying(tile, train), view, legal, names)


def _only_place(tile: Tile, view: View, legal: Sequence[Move], names: Sequence[str]) -> Move:
    places = [move for move in legal if move.is_play and move.tile == tile]
    if len(places) > 1:
        numbers = " or ".join([str(legal.index(move) + 1) for move in places])
        raise NoSuchMove(f"{tile} fits more than one train. Type {numbers}.")
    if places:
        return places[0]
    matching = [train for train in (*range(view.players), MEXICAN) if view.ends[train] in tile]
    if tile in view.hand and not matching:
        raise NoSuchMove(FITS_NO_TRAIN.format(tile=tile))
    return _if_legal(laying(tile, [*matching, view.seat][0]), view, legal, names)


def _if_legal(move: Move, view: View, legal: Sequence[Move], names: Sequence[str]) -> Move:
    for each in legal:
        if each is move or (move.is_play and each.train == move.train and each.tile == move.tile):
            return each
    raise NoSuchMove(f"Not legal: {explain(view, None, move, names)}.")
