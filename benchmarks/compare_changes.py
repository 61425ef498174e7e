"""Changes to `planner`, from very rare to total, for the benchmarks of `compare`."""

from mexican_train.bots.in_process import play_in_process
from mexican_train.bots.planner import planner
from mexican_train.bots.simple import greedy, random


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
    )
}


def play(bot, rules, pair, seat=None):
    """A game of the bot among planners, and the bot's seat."""
    seat = pair % rules.players if seat is None else seat
    bots = [bot if each == seat else planner for each in range(rules.players)]
    return play_in_process(bots, rules, f"pair {pair}"), seat


def round_scores(bot, rules, pairs):
    """The bot's score in each round of each game."""
    games = (play(bot, rules, pair) for pair in range(pairs))
    return [[result.scores[seat] for result in game.results] for game, seat in games]
