"""Plays one bot against a table of another, in process, and reports its lead and its wins.

    python benchmarks/champion/measure.py champion:70000 planner --games 400 --seed report

A bot is a built-in, `champion:NODES` or `flat:NODES`. The measured bot takes each seat in turn.
Its lead is the others' mean total less its own, and a shared first place is a share of a win.
"""

import argparse
from functools import partial
from math import sqrt
from statistics import fmean, stdev
from time import process_time

from flat import flat

from mexican_train.bots.catalogue import load_builtin
from mexican_train.bots.in_process import play_in_process
from mexican_train.engine.rules import make_rules


class Timed:
    def __init__(self, spelling):
        name, _, nodes = spelling.partition(":")
        bot = flat if name == "flat" else load_builtin(name)
        self.bot = partial(bot, nodes=int(nodes)) if nodes else bot
        self.seconds = []

    def __call__(self, view, legal):
        began = process_time()
        move = self.bot(view, legal)
        self.seconds.append(process_time() - began)
        return move


def interval(values):
    return f"{fmean(values):.1f} ± {1.96 * stdev(values) / sqrt(len(values)):.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("bot")
    parser.add_argument("others")
    parser.add_argument("--players", type=int, default=4)
    parser.add_argument("--rules", default="classic")
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--seed", default="tune")
    options = parser.parse_args()
    rules = make_rules(options.players, options.rules)
    bot, other = Timed(options.bot), Timed(options.others)
    leads, wins = [], []
    for number in range(options.games):
        seat = number % rules.players
        table = [bot if each == seat else other for each in range(rules.players)]
        totals = play_in_process(table, rules, f"{options.seed} {number}").totals
        leads.append((sum(totals) - totals[seat]) / (rules.players - 1) - totals[seat])
        wins.append(100 * (totals[seat] == min(totals)) / totals.count(min(totals)))
    print(
        f"{options.bot} against {rules.players - 1} x {options.others}, {options.rules}, "
        f"{options.games} games: lead {interval(leads)}, wins {interval(wins)} % (95% intervals); "
        f"CPU ms a choice {1000 * fmean(bot.seconds):.2f} against {1000 * fmean(other.seconds):.2f}"
    )


if __name__ == "__main__":
    main()
