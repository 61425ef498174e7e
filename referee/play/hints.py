"""The champion's advice to a person, from that person's view."""

from collections.abc import Sequence

from mexican_train.engine.view import View
from mexican_train.referee.reports.events import move_in_words

# Moves that are closer than this many points are called equally good.
_EQUAL = 0.3


def hint(view: View, names: Sequence[str]) -> str:
    from mexican_train.bots.champion.budget import Budget
    from mexican_train.bots.champion.goal import standings_spread
    from mexican_train.bots.champion.player import DEFAULT_NODES
    from mexican_train.bots.champion.search import search

    result = search(view, Budget(4 * DEFAULT_NODES), view.seed, standings_spread(view))
    best, *others = result.estimates
    advice = f"Hint: {move_in_words(best.move, names, view.seat)}."
    if not others:
        return advice
    gap = others[0].behind
    how = "about as good" if gap < _EQUAL else f"about {gap:.1f} points worse"
    return f"{advice} Next best is {move_in_words(others[0].move, names, view.seat)}, {how}."
