"""What a choice costs at a table of trivial bots."""

import asyncio
import time
from functools import cache
from pathlib import Path
from statistics import mean

import chess
import chess.engine

from mexican_train.protocol.match import Match
from mexican_train.protocol.transcript import Header, Player

from .measuring import CLASSIC, GAMES, built, cost_of_games, on_one_core, output_of, report

REPEATS = 7


@cache
def recorded_questions():
    """A file of all that four trivial bots are asked in one game, for round_trips.c."""
    header = Header(CLASSIC, "benchmark", (Player("bot", ""),) * CLASSIC.players)
    match, script = Match(header), []
    while not match.game.is_over:
        match.deal()
        while match.advance():
            round = match.game.round
            script.append(b"%d%s\0" % (round.to_move, match.question()))
            match.answer(round.legal_moves()[0], True)
        match.score_round()
    Path("questions").write_bytes(b"".join(script))
    return "questions"


def seconds_for_a_round_trip():
    return float(output_of(built("round_trips"), built("trivial_bot"), recorded_questions(), 300))


async def seconds_for_a_chess_move(games=50, plies=80):
    _, engine = await chess.engine.popen_uci(built("trivial_bot"))
    began = time.perf_counter()
    for game in range(games):
        board = chess.Board()
        for _ in range(plies):
            board.push((await engine.play(board, chess.engine.Limit(time=1), game=game)).move)
    seconds = time.perf_counter() - began
    await engine.quit()
    return seconds / games / plies


def microseconds_for_a_choice():
    seconds, choices = cost_of_games(GAMES, "--jobs", "1")
    return 1e6 * seconds / choices


def pipes():
    """The baselines always run on one core, since that is where they are fastest."""
    by_default, on_one, against_chess = [], [], []
    for _ in range(REPEATS):
        with on_one_core():
            chess_move = 1e6 * asyncio.run(seconds_for_a_chess_move())
            trips = [1e6 * seconds_for_a_round_trip()]
            choice = microseconds_for_a_choice()
            trips.append(1e6 * seconds_for_a_round_trip())
        choice_by_default = microseconds_for_a_choice()
        with on_one_core():
            trips.append(1e6 * seconds_for_a_round_trip())
        on_one.append((choice, mean(trips[:2])))
        by_default.append((choice_by_default, mean(trips[1:])))
        against_chess.append((choice, chess_move))
    report("One table with default options / bare pipes", by_default, "µs a choice")
    report("The same on one core / bare pipes", on_one, "µs a choice")
    report("Choice / python-chess move", against_chess, "µs")
