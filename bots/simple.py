"""The two simplest built-in players."""

from mexican_train.engine.tiles import Move
from mexican_train.engine.view import View


def random(view: View, legal: list[Move]) -> Move:
    """Plays any legal move, each as likely as the others."""
    return legal[view.seed % len(legal)]


def greedy(view: View, legal: list[Move]) -> Move:
    """Plays its heaviest tile."""
    best = legal[0]
    for move in legal:
        if move.pips > best.pips:
            best = move
    return best
