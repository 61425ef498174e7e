"""The bot itself: its option, its use of the clock, and what it reports."""

from math import ceil
from typing import SupportsFloat

from mexican_train.bots.arguments import checked_moves, checked_view
from mexican_train.bots.champion.budget import Budget
from mexican_train.bots.champion.goal import standings_spread
from mexican_train.bots.champion.search import SearchResult, search
from mexican_train.bots.serve import info
from mexican_train.engine.board import COMPILED
from mexican_train.engine.tiles import Move
from mexican_train.engine.view import View
from mexican_train.protocol.messages import Option

_MOST_NODES = 1_000_000_000
OPTIONS = (Option("Nodes", "spin", "0", 0, _MOST_NODES),)

#: The search when there is neither a clock nor the option. Uncompiled, a node takes far longer.
DEFAULT_NODES = 70_000 if COMPILED else 1_000


def champion(view: View, legal: list[Move], nodes: int = 0) -> Move:
    """Samples the hidden tiles and plays its best moves out on each sample.

    `nodes` above 0 fixes the amount of search in place of the clock, which makes the choice
    depend on the view alone.
    """
    view, legal = checked_view(view), checked_moves(legal)
    if nodes and not isinstance(nodes, SupportsFloat):
        raise TypeError(f"nodes is a number, not {nodes!r}")
    if nodes and not 0 < nodes <= _MOST_NODES:
        raise ValueError(f"nodes runs from 0 to {_MOST_NODES:,}, not {nodes}")
    if len(legal) == 1:
        return legal[0]
    if nodes or view.clock is None:
        budget = Budget(ceil(nodes or DEFAULT_NODES))
    else:
        budget = Budget(seconds=thinking_time(view) / 1000)
    spread = standings_spread(view)
    result = search(view, budget, view.seed, spread)
    info(_report(result, budget.nodes, spread > 0))
    return next((each.move for each in result.estimates if each.move in legal), legal[0])


def thinking_time(view: View) -> float:
    """Milliseconds for this choice. The rest is for the pipes, and for a busy machine."""
    assert view.clock is not None
    limit, increment = view.clock
    if increment is None:
        return max(min(0.9 * limit - 0.5, 20 + limit / 8), 0)
    choices_left = view.counts[view.seat] + (view.rules.rounds - view.round) * view.rules.hand
    # A bank is all that there is, so a reserve of it is never planned for.
    share = max(limit - 200, 0) * 0.8 / (choices_left + 4) + 0.7 * increment
    return max(min(share - 1, limit / 4, 20 + share / 2), 0)


def _report(result: SearchResult, nodes: int, plays_for_standings: bool) -> str:
    best, *others = result.estimates
    how = "solved" if result.is_solved else "played out"
    basis = f"{result.deals} deals {how}, {nodes} nodes" if result.deals else "no search"
    gaps = ", ".join([f"{each.move} by {each.behind:.1f}+-{each.error:.1f}" for each in others[:3]])
    aim = "the game" if plays_for_standings else "points"
    return f"{best.move} for {aim} ({basis})" + (f"; ahead of {gaps}" if gaps else "")
