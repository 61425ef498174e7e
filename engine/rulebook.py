"""The numbered rules, and the words for why a move is or is not legal.

Whether it is legal is decided in round.py alone; this module only names the reason.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from mexican_train.engine.board import mexican_is_open
from mexican_train.engine.codes import MUST_DRAW, MUST_PLAY
from mexican_train.engine.errors import BotError
from mexican_train.engine.rules import Rules, engine_of
from mexican_train.engine.tiles import END, MEXICAN, PASS, Move, Tile
from mexican_train.engine.view import View

if TYPE_CHECKING:
    from mexican_train.engine.round import Round

#: The headings of docs/rules.md. Verdicts cite the numbers, so they never change.
TITLES = {
    1: "Players, set and rounds",
    2: "The deal",
    3: "The engine",
    4: "The hunt for the engine",
    5: "Turns",
    6: "Tiles come from the hand",
    7: "Ends must match",
    8: "Eligible trains",
    9: "Own train first",
    10: "Who can play must",
    11: "Drawing",
    12: "Passing and marking",
    13: "Removing a marker",
    14: "A double owes a tile",
    15: "Open doubles",
    16: "The order of open doubles",
    17: "Doubles that cannot be covered",
    18: "The opening lap",
    19: "The last tile",
    20: "Going out",
    21: "An empty yard",
    22: "A stalled round",
    23: "Scoring",
    24: "Winning the game",
}
#: The rule behind each way that a round can end, and each event that follows from an action.
ENDING_RULES = {"out": 20, "yard": 21, "stalled": 22}
CONSEQUENCE_RULES = {"start": 3, "marked": 12, "unmarked": 13, "lasttile": 19}

_WHEN_TO_PASS = {
    "drawn": "just after a draw",
    "opening": "before the first tile of an opening chain",
    "always": "wherever `end` is not offered",
}


class Explanation(NamedTuple):
    legal: bool
    rule: int
    reason: str

    def __str__(self) -> str:
        return f"{self.reason} (rule {self.rule}: {TITLES[self.rule]})"


FORCED_PASS = Explanation(True, 12, "no tile fits and no draw is due, so the pass is no choice")


class IllegalMove(BotError, ValueError):
    """A move that the rules refuse. `rule` is its number in docs/rules.md; `reason` says why."""

    def __init__(self, move: Move, explanation: Explanation) -> None:
        super().__init__(f"{move} is not legal: {explanation}")
        self.move = move
        self.rule = explanation.rule
        self.reason = explanation.reason

    def __reduce__(self) -> tuple[Any, ...]:
        return IllegalMove, (self.move, Explanation(False, self.rule, self.reason))


# Each explanation calls a seat by its name if `names` are given, and otherwise by its number.
# Bots are sent the second form.


def seat_name(seat: int, names: Sequence[str] = ()) -> str:
    return names[seat] if seat < len(names) else f"seat {seat}"


def train_name(train: int, names: Sequence[str] = ()) -> str:
    if train == MEXICAN:
        return "the Mexican train"
    return f"{names[train]}'s train" if train < len(names) else f"train {train}"


def explain(view: View, found: Move | None, move: Move, names: Sequence[str] = ()) -> Explanation:
    """Explain `move` by the seat on turn, given the legal move that it names, if any."""
    if found is None:
        return Explanation(False, *_refusal(view, move, names))
    return Explanation(True, *_permission(view, found, names))


def objection(
    round: "Round",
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
    round: "Round", used: int, is_whole: bool, names: Sequence[str]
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


def not_over(round: "Round", names: Sequence[str]) -> Explanation:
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


def _permission(view: View, move: Move, names: Sequence[str]) -> tuple[int, str]:
    if move is PASS:
        return 10, f"a player who can play may pass {_WHEN_TO_PASS[view.rules.may_pass]}"
    if move.is_end and view.phase == "opening":
        but = " but a double" * (view.rules.opening_end == "no_double")
        return 18, f"an opening chain may stop after any tile{but}"
    if move.is_end:
        return 14, "a player need not cover their own double"
    fits = f"{move.tile} matches the {move.near} at the end of {train_name(move.train, names)}"
    if view.phase == "opening":
        return 18, f"{fits}, where {seat_name(view.seat, names)} lays its opening chain"
    if view.owed is not None and view.rules.after_double == "doubles":
        what = "is another double" if move.is_double else "covers a double of this turn"
        return 14, f"{fits} and {what}"
    if view.owed is not None and view.rules.after_double != "anywhere":
        return 14, f"{fits} and covers the double just laid"
    if view.owed is None and view.doubles:
        return 15, f"{fits} and covers the open double"
    if move.train == MEXICAN:
        return 8, f"{fits}, which is open to all"
    if move.train == view.seat:
        return 8, f"{fits}, which is {seat_name(view.seat, names)}'s own"
    return 8, f"{fits}, which carries a marker"


def _refusal(view: View, move: Move, names: Sequence[str]) -> tuple[int, str]:
    if not move.is_play:
        return _refusal_to_end(view) if move.is_end else _refusal_to_pass(view)
    if move.tile not in view.hand:
        return 6, f"{seat_name(view.seat, names)} does not hold {move.tile}"
    if move.train >= view.players:
        return 8, f"there is no train {move.train} at a table of {view.players}"
    if closed := _closed_train(view, move, names):
        return closed
    end = view.ends[move.train]
    if end not in move.tile:
        return 7, f"{train_name(move.train, names)} ends in {end}, which {move.tile} does not match"
    if view.phase == "opening" and move.is_double and view.rules.opening_end == "no_double":
        return (
            18,
            f"a chain may not end in a double, and the hand has no tile to follow {move.tile}",
        )
    return 10, f"{seat_name(view.seat, names)} has chosen to pass"


def _refusal_to_end(view: View) -> tuple[int, str]:
    if view.phase == "opening" and view.trains[view.seat]:
        return 18, "a chain may not end in a double"
    if view.phase == "opening":
        return 18, "a chain can be ended only after its first tile"
    if view.rules.after_double == "optional":
        return 10, "`end` is only for opening chains, and for just after a double"
    must = ", and a player who can play must" * (view.rules.may_pass == "no")
    return 10, f"`end` is only for opening chains{must}"


def _refusal_to_pass(view: View) -> tuple[int, str]:
    if view.rules.may_pass == "no":
        return 10, "`pass` is no move under these rules: a player who can play must"
    return (
        10,
        f"`pass` is offered only to a player who can play, {_WHEN_TO_PASS[view.rules.may_pass]}",
    )


def _closed_train(view: View, move: Move, names: Sequence[str]) -> tuple[int, str] | None:
    seat, who, train = view.seat, seat_name(view.seat, names), move.train
    if view.phase == "opening":
        return None if train == seat else (18, f"{who} may open only on its own train")
    if view.owed is not None and view.rules.after_double == "doubles":
        if train in view.doubles:
            return None
        if not move.is_double:
            return 14, "the tile owed must cover a double of this turn, or be another double"
    elif view.owed is not None and view.rules.after_double != "anywhere":
        if train == view.owed:
            return None
        tile = "the tile owed" if view.rules.after_double == "cover" else "a further tile"
        return 14, f"{tile} must cover {_double_on(view, view.owed, names)}"
    if view.owed is None and view.doubles:
        due = view.doubles[0]
        if train == due:
            return None
        if train in view.doubles:
            order = view.rules.double_order
            return (
                16,
                f"{_double_on(view, due, names)} is the {order} open double, so it comes first",
            )
        return 15, f"{_double_on(view, due, names)} is open and must be covered"
    if train != seat and view.rules.own_first and not view.trains[seat]:
        return 9, f"{who} has not started its own train"
    if train not in (seat, MEXICAN, *view.markers):
        return 8, f"{train_name(train, names)} is another player's and carries no marker"
    if train == MEXICAN and not mexican_is_open(view):
        until = "had a turn" if view.rules.mexican == "second_lap" else "a tile on their train"
        return 8, f"the Mexican train takes no tile until every player has {until}"
    return None


def _double_on(view: View, train: int, names: Sequence[str]) -> str:
    return f"the {view.ends[train]}-{view.ends[train]} on {train_name(train, names)}"
