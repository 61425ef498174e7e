"""A Mexican Train bot that searches. It guesses the hidden tiles, and plays the round out after
each of its moves, for as long as its clock allows. Change policy() first.

mt-referee runs this file with its own Python, which has the mexican_train library.
"""

from math import inf, sqrt
from time import perf_counter

from mexican_train import Move, Option, State, View, builtin, info, serve

OPTIONS = [Option("playouts", "spin", "0", 0, 1_000_000)]  # deals for a choice; 0 goes by the clock
HEAD_START = 20  # points for the policy's move, times the root of the number of deals
planner = builtin("planner")


def policy(view: View, legal: list[Move]) -> Move:
    """Our move in a playout, and the one that we make unless the search finds a better."""
    return planner(view, legal)


def play_out(guess: State, first: Move) -> float:
    """Make a move and finish the round. Returns our lead: the others' mean score less ours."""
    state, seat = guess.copy(), guess.to_move
    state.play(first)
    state.play_out([policy if each == seat else planner for each in range(len(state.totals))])
    scores = state.scores
    return (sum(scores) - scores[seat]) / (len(scores) - 1) - scores[seat]


def thinking_time(view: View) -> float:
    """Milliseconds for this choice. More than 100 gain little, and make a long test slow."""
    if view.clock is None:
        return 20
    limit, increment = view.clock
    if increment is None:
        return min(0.7 * limit - 1, 100)
    return min(limit / 60 + 0.7 * increment - 1, limit / 2, 100)  # `limit` is our bank


def choose(view: View, legal: list[Move], playouts: int = 0) -> Move:
    deadline = inf if playouts else perf_counter() + thinking_time(view) / 1000
    usual = policy(view, legal)
    leads, deals = dict.fromkeys(legal, 0.0), 0
    while len(legal) > 1 and deals < (playouts or inf) and perf_counter() < deadline:
        # Every move is tried on the same deal, so that its luck cancels out.
        guess = State.sample(view)
        results = {move: play_out(guess, move) for move in legal if perf_counter() < deadline}
        if len(results) == len(legal):
            leads = {move: leads[move] + results[move] for move in legal}
            deals += 1
    info(f"{deals} deals")
    # The head start grows as the noise does, so luck seldom beats the policy.
    leads[usual] += 1 + HEAD_START * sqrt(deals)
    return max(legal, key=leads.__getitem__)


if __name__ == "__main__":
    serve(choose, options=OPTIONS)
