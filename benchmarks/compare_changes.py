"""Changes to `planner`, from very rare to total, for the benchmarks of `compare`."""

from mexican_train.bots.planner import planner
from mexican_train.bots.simple import greedy, random
from mexican_train.engine.tiles import MEXICAN


def rare_slip(view, legal):
    """Plays at random in about one choice of 3,000."""
    return random(view, legal) if view.seed // 1000 % 3000 == 0 else planner(view, legal)


def rare_lost_round(view, legal):
    """Plays at random through most of one round, in about one game of 15."""
    first_tiles = [train[0].far for train in view.trains[:2] if train]
    is_lost = view.round == 7 and len(first_tiles) == 2 and sum(first_tiles) == 13
    return random(view, legal) if is_lost else planner(view, legal)


def last_two(view, legal):
    """With two tiles left, plays the heavier."""
    return greedy(view, legal) if view.counts[view.seat] == 2 else planner(view, legal)


def dump_late(view, legal):
    """Plays its heaviest tile when another seat has one tile left."""
    return greedy(view, legal) if min(view.counts) == 1 else planner(view, legal)


def mexican_last(view, legal):
    """Of two places for a tile, takes the later."""
    choice = planner(view, legal)
    if choice.train == view.seat:
        return choice
    return [move for move in legal if move.tile == choice.tile and move.train != view.seat][-1]


def doubles_first(view, legal):
    """Plays a double whenever it can."""
    return planner(view, [move for move in legal if move.near == move.far] or legal)


def keeps_off(view, legal):
    """Hinders: it leaves a marked train alone, so that its owner stays stuck on the same number."""
    return planner(view, [move for move in legal if move.train in (view.seat, MEXICAN)] or legal)


def hoards(view, legal):
    """Hinders as `keeps_off` does, and pays for it: it sheds its light spare tiles first."""
    choice = keeps_off(view, legal)
    if choice.train != MEXICAN or len(view.hand) <= 5:
        return choice
    own = [move for move in legal if move.train == view.seat]
    spare = [
        move for move in legal if move.train == MEXICAN and planner(view, [move, *own]) == move
    ]
    return min(spare or [choice], key=lambda move: move.pips)


def lends_a_hand(view, legal):
    """Helps: it sheds a spare tile on a marked train, which gives the owner a new number."""
    choice = planner(view, legal)
    others = [move for move in legal if move.train not in (view.seat, MEXICAN)]
    own = [move for move in legal if move.train == view.seat]
    return planner(view, [*others, *own]) if others and choice.train == MEXICAN else choice


CHANGES = {
    bot.__name__: bot
    for bot in (
        rare_slip,
        rare_lost_round,
        last_two,
        dump_late,
        mexican_last,
        doubles_first,
        greedy,
        keeps_off,
        hoards,
        lends_a_hand,
    )
}
