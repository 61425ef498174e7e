"""Starting a table, and playing at several."""

import sys

from .measuring import COMMAND, GAMES, built, cost_of_games, report, seconds_for


def startup():
    game = [COMMAND, *[built("trivial_bot")] * 4]
    click = [sys.executable, "-c", "import click"]
    pairs = [(1000 * seconds_for(*game), 1000 * seconds_for(*click)) for _ in range(31)]
    report("One game, start to exit / import click", pairs, "ms")


def jobs():
    for games, options in ((GAMES // 5, ()), (GAMES, ("--pin",))):
        pairs = []
        for _ in range(3):
            two, _ = cost_of_games(games, "--jobs", "2", *options)
            one, _ = cost_of_games(games, "--jobs", "1", *options)
            pairs.append((games / two, games / one))
        report(" ".join(["Two jobs / one", *options]), pairs, "games a second")
