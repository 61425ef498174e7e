"""Names the rule that a written game breaks, in a transcript or typed by hand."""

from collections.abc import Sequence

from mexican_train.engine.codes import MUST_DRAW, MUST_PLAY
from mexican_train.engine.round import Round
from mexican_train.engine.rulebook import Explanation, seat_name, train_name
from mexican_train.engine.rules import Rules, engine_of
from mexican_train.engine.tiles import END, PASS, Move, Tile

FORCED_PASS = Explanation(True, 12, "no tile fits and no draw is due, so the pass is no choice")


def objection(
    round: Round,
    seat: int,
    kind: str,
    move: Move | None = None,
    drawn: Tile | None = None,
    names: Sequence[str] = (),
) -> Explanation | None:
    """Why `seat` may not now have made `move`, or `drew` or `passed`, or None if it may.

    A draw or a pass that is chosen must have had the move `pass` before it.
    """
    if round.is_over:
        return round.explain(END)
    who = seat_name(seat, names)
    # A turn of 0 is the hunt for the engine.
    if seat != round.to_move:
        whose = f"it is {seat_name(round.to_move, names)}'s turn, not {who}'s"
        if round.owed is not None and round.find(END) is None:
            return Explanation(False, 14, f"{whose}: the double just laid owes a tile")
        return Explanation(False, 5 if round.turn else 4, whose)
    if move is not None:
        return None if round.find(move) is not None else round.explain(move, names)
    if round.must == MUST_PLAY:
        first = round.legal_moves()[0]
        play = f"{first.near}-{first.far} on {train_name(first.train, names)}"
        if round.find(PASS) is not None:
            return Explanation(False, 10, f"{who} can play {play}, and has not chosen `pass`")
        return Explanation(False, 10, f"{who} can play {play}, and so may not draw or pass")
    if round.must == MUST_DRAW:
        if kind != "drew":
            return Explanation(False, 11 if round.turn else 4, f"{who} must draw first")
        if drawn is None or drawn in round.yard_tiles:
            return None
        return Explanation(False, 11, f"{drawn} is not in the yard: it was dealt or drawn")
    if kind == "passed":
        return None
    if round.yard and round.phase == "opening" and not round.rules.opening_draw:
        return Explanation(False, 18, "a player with no match does not draw in the opening lap")
    cause = "has had the one draw" if round.yard else "cannot draw from an empty yard"
    return Explanation(False, 11, f"{who} {cause}, and so passes")


def objection_to_hand(rules: Rules, name: str, size: int) -> Explanation | None:
    reason = f"{name} has {size} tiles, not {rules.hand}"
    return None if size == rules.hand else Explanation(False, 2, reason)


def objection_to_dealing(
    rules: Rules, number: int, tile: Tile, is_dealt: bool
) -> Explanation | None:
    """Why a tile cannot go into a hand of round `number`, or None if it can."""
    if is_dealt:
        return Explanation(False, 2, f"{tile} is dealt twice")
    if rules.engine == "aside" and tile.high == tile.low == engine_of(rules, number):
        return Explanation(False, 3, f"{tile} is the engine, which is set aside")
    return None


def objection_to_engine(
    round: Round, used: int, is_whole: bool, names: Sequence[str]
) -> Explanation | None:
    """Why the round's engine is not the one that these hands pick, as a deal or a hunt's lap ends.

    `used` is the mask of the doubles that do not count, and `is_whole` says whether every tile in
    the hands is known.
    """
    is_missing = is_whole and not round.turn and not round.is_over
    for seat in range(round.players):
        for high, low in round.hand(seat):
            if high == low and not used >> high & 1 and (high > round.engine or is_missing):
                engine = f"{round.engine}-{round.engine}"
                reason = (
                    f"{seat_name(seat, names)} holds {high}-{low}, so {engine} is not the engine"
                )
                return Explanation(False, 3, reason)
    return None


def reused_engine(engine: int) -> Explanation:
    return Explanation(False, 3, f"{engine}-{engine} was the engine of an earlier round")


def not_over(round: Round, names: Sequence[str]) -> Explanation:
    reason = f"round {round.round} is not over: it is {seat_name(round.to_move, names)}'s turn"
    return Explanation(False, 20, reason)


def not_out(name: str) -> Explanation:
    return Explanation(False, 20, f"{name} still holds a tile, and so is not out")


def still_owes(name: str) -> Explanation:
    return Explanation(False, 20, f"{name} still owes a tile after the double, and so is not out")


def scored_on(name: str, score: int) -> Explanation:
    return Explanation(False, 20, f"{name} scores {score}, and so is not out")


def not_unmarked(name: str) -> Explanation:
    return Explanation(False, 13, f"{name} has made no play that takes a marker off")


def other_starter(rules: Rules, number: int, name: str) -> Explanation:
    cause = "by the order of the players" if rules.engine == "aside" else "by holding the engine"
    return Explanation(False, 3, f"{name} starts round {number}, {cause}")


def other_winners(names: Sequence[str], number: int | None) -> Explanation:
    """Of round `number`, or with None of the game."""
    if number is None:
        return Explanation(False, 24, f"the totals put {' and '.join(names)} first")
    return Explanation(False, 20, f"round {number} goes to {' and '.join(names)}")


def misadded(totals: Sequence[int | None]) -> Explanation:
    right = " ".join(["?" if total is None else str(total) for total in totals])
    return Explanation(False, 24, f"the totals are {right}")


def miscounted(scores: Sequence[int | None]) -> Explanation:
    """A score is None if the hand is not known."""
    right = " ".join(["?" if score is None else str(score) for score in scores])
    return Explanation(False, 23, f"the hands that are left score {right}")
