"""The built-in `planner`."""

from mexican_train.bots import arguments, chains
from mexican_train.engine.tiles import Move
from mexican_train.engine.view import View


def planner(view: View, legal: list[Move]) -> Move:
    """Keeps its longest chain for its own train and sheds the rest elsewhere."""
    return _choose(arguments.checked_view(view), arguments.checked_moves(legal))


def _choose(view: View, legal: list[Move]) -> Move:
    chain = chains.chain_of(view)
    on_plan = None  # lays the chain's first tile on our own train
    spare = None  # sheds the dearest tile that is not in the chain
    last, last_place = legal[0], -1  # gives up the tile that the chain needs last
    for move in legal:
        if not move.is_play:
            continue
        place = chain.place_of(move)
        if move.train == view.seat:
            if on_plan is None and place == 0 < chain.length:
                on_plan = move
        elif place == chain.length and (spare is None or _cost(view, move) > _cost(view, spare)):
            spare = move
        if place > last_place:
            last, last_place = move, place

    if spare is None:
        return last if on_plan is None else on_plan
    # A marker lets the others spoil the chain, so taking it off comes before shedding.
    if on_plan is not None and chain.is_marked and view.rules.unmark == "own":
        return on_plan
    return spare


def _cost(view: View, move: Move) -> int:
    """A tile's pips, and what the rules add for one blank half."""
    has_one_blank = (move.near == 0) != (move.far == 0)
    return move.pips + view.rules.blank_half if has_one_blank else move.pips
