"""Games between bot functions, with no processes and no clock."""

from collections.abc import Callable, Sequence

from mexican_train.bots.planner import planner
from mexican_train.bots.simple import greedy, random
from mexican_train.engine import fast
from mexican_train.engine import view as views
from mexican_train.engine.events import Journal
from mexican_train.engine.game import Game
from mexican_train.engine.round import Round
from mexican_train.engine.rules import Rules
from mexican_train.engine.tiles import Move
from mexican_train.engine.view import View

#: A bot: a function from a view and its legal moves to one of those moves.
Bot = Callable[[View, list[Move]], Move]


def play_in_process(bots: Sequence[Bot], rules: Rules, seed: str) -> Game:
    """Play a whole game and return it. A bot's illegal move raises IllegalMove."""
    seats: list[Bot | None] = list(bots)
    if len(seats) != rules.players:
        raise ValueError(f"these rules are for {rules.players} players, not {len(seats)}")
    game = Game(rules, seed, keeps_events=may_read_events(seats))
    for _ in range(rules.rounds):
        game.deal()
        play_round(game.round, seats, game.bot_seeds, game.answered, None)
        game.score_round()
    return game


def may_read_events(bots: list[Bot | None]) -> bool:
    """False if these bots are known to look only at the table and their hands."""
    for bot in bots:
        if not (bot is None or bot is random or bot is greedy or bot is planner):
            return True
    return False


def play_round(
    round: Round,
    bots: list[Bot | None],
    bot_seeds: list[int],
    answered: list[int],
    moves: Journal | None,
) -> bool:
    """Let the bots play on. Count each seat's answers, and add their codes to `moves` if given.

    Returns False at the round's end, and True at a choice for a seat whose bot is None.
    """
    while round.advance():
        seat = round.to_move
        bot = bots[seat]
        if bot is None:
            return True
        question = answered[seat] + 1
        if bot is random:
            # That bot reads only a view's seed, so it needs neither a view nor a list of moves.
            seed, count = views.seed_of(bot_seeds[seat], question), round.legal_count
            code = round.legal_codes[seed % count]
            round.play_code(code, True)
        else:
            view = round.view(seat)
            views.ask(view, bot_seeds[seat], question, None)
            choice = bot(view, round.legal_moves())
            if type(choice) is not Move:
                raise TypeError(f"seat {seat} returned {choice!r}, not one of its legal moves")
            round.play(choice)
            code = fast.code_of(choice)
        answered[seat] = question
        if moves is not None:
            moves.add(code)
    return False
