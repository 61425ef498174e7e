"""The numbered rules, and the words for why a move is or is not legal.

Whether it is legal is decided in round.py alone; this module only names the reason.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from mexican_train.engine.board import mexican_is_open
from mexican_train.engine.errors import BotError
from mexican_train.engine.tiles import MEXICAN, PASS, Move
from mexican_train.engine.view import View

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
