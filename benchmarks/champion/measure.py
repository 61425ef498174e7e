"""Plays one bot against a table of another, on the clock, and reports its lead and its wins.

    python benchmarks/champion/measure.py champion planner --games 400 --seed report

A bot is as for `mt-referee`, or `flat`. The measured bot takes each seat in turn. Its lead is the
others' mean total less its own, and a shared first place is a share of a win.
"""

import argparse
import shlex
import subprocess
import sys
import tempfile
from math import sqrt
from pathlib import Path
from statistics import fmean, stdev

from mexican_train.referee.results.results_file import ResultsFile

FLAT = shlex.join([sys.executable, str(Path(__file__).resolve().with_name("flat.py"))])


def interval(values):
    return f"{fmean(values):.1f} ± {1.96 * stdev(values) / sqrt(len(values)):.1f}"


def play(options):
    bot, other = [FLAT if each == "flat" else each for each in (options.bot, options.others)]
    bots = [f"measured={bot}", *[f"other{count}={other}" for count in range(1, options.players)]]
    command = [sys.executable, "-m", "mexican_train", "tournament", *bots, "--gauntlet"]
    for name in ("players", "rules", "games", "seed", "movetime", "jobs"):
        command += [f"--{name}", str(getattr(options, name))]
    with tempfile.TemporaryDirectory() as folder:
        path = options.db or str(Path(folder, "results.db"))
        subprocess.run([*command, "--db", path], check=True, stdout=subprocess.DEVNULL)
        with ResultsFile(path) as results:
            return list(results.games())


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("bot")
    parser.add_argument("others")
    parser.add_argument("--players", type=int, default=4)
    parser.add_argument("--rules", default="classic")
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--seed", default="tune")
    parser.add_argument("--movetime", type=int, default=20)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--db", help="a results file to keep, from which the same command resumes")
    options = parser.parse_args()
    games = play(options)
    leads, wins, thinking = [], [], []
    for game in games:
        seat = game.names.index("measured")
        own = game.totals[seat]
        leads.append((sum(game.totals) - own) / (options.players - 1) - own)
        wins.append(100 * (game.ranks[seat] == 1) / game.ranks.count(1))
        thinking.append(game.thinking[seat] / game.questions[seat] / 1000)
    print(
        f"{options.bot} against {options.players - 1} x {options.others}, {options.rules}, "
        f"{len(games)} games: lead {interval(leads)}, wins {interval(wins)} % (95% intervals); "
        f"{fmean(thinking):.1f} ms a choice; {sum(sum(game.faults) for game in games)} faults"
    )


if __name__ == "__main__":
    main()
