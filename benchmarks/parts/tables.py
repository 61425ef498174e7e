"""Starting a table, and playing at several."""

import sys

from .measuring import COMMAND, GAMES, built, cost_of_games, report, seconds_for


def startup():
    game = [COMMAND, *[built("trivial_bot")] * 4]
    click = [sys.executable, "-c", "import click"]
    pairs = [(1000 * seconds_for(*game), 1000 * seconds_for(*click)) for _ in range(31)]
    report("One game, start to exit / import click", pairs, "ms")


def jobs():
    pairs = []
    for _ in range(7):
        two, _ = cost_of_games(GAMES, "--jobs", "2")
        one, _ = cost_of_games(GAMES, "--jobs", "1")
        pairs.append((GAMES / two, GAMES / one))
    report("Two jobs / one", pairs, "games a second")
