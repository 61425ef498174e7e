"""The champion with the constants of its search as options, for `mt-referee tune`.

See bots/champion/README.md. `Nodes` replaces the clock, so that common deals cancel luck.
"""

from mexican_train import Option, serve
from mexican_train.bots.champion.budget import Budget
from mexican_train.bots.champion.goal import standings_spread
from mexican_train.bots.champion.search import SETTINGS, Settings, search

RANGES = {
    "first_doubt": (0.5, 4.0),
    "last_doubt": (1.0, 8.0),
    "first_margin": (1.0, 4.0),
    "last_margin": (0.3, 3.0),
    "last_yards": (1, 6),
    "laps": (2, 12),
}


def tunable(view, legal, nodes, **settings):
    result = search(view, Budget(nodes), view.seed, standings_spread(view), Settings(**settings))
    return result.estimates[0].move


if __name__ == "__main__":
    options = [
        Option(name, "spin" if type(value) is int else "float", str(value), *RANGES[name])
        for name, value in SETTINGS._asdict().items()
    ]
    serve(tunable, options=[Option("Nodes", "spin", "30000", 1, 10**9), *options])
