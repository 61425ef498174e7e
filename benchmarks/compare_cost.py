"""What a verdict of `compare` costs for each change to `planner`, and whether it is right.

Each change plays a pool of pairs in process, from which simulated comparisons draw. All changes
also play one long tournament on other deals, and every verdict is held against its ratings.
`--before` adds the same figures for the test of a bot's own total, which it reads from git.
"""

import argparse
import random
import subprocess
from collections import Counter
from functools import cache
from statistics import fmean, median
from time import process_time

import numpy as np
from compare_changes import CHANGES
from compare_rates import compared, draws, normal_sprt, rating

from mexican_train.bots.in_process import play_in_process
from mexican_train.bots.planner import planner
from mexican_train.engine.rules import make_rules
from mexican_train.referee.competitions.compare.comparison import share_ahead
from mexican_train.referee.competitions.compare.play import sides_of
from mexican_train.referee.results.jobs import JobResult
from mexican_train.referee.results.records import DEFAULT_MARGIN
from mexican_train.referee.stats.ratings import Ratings

#: The release whose `compare` judged a bot's own total, in one seat among copies of OLD.
BEFORE = "9f13236:referee/contest/stats/sequence.py"
#: No bot: each of its totals is that of `planner`, plus a normal loss.
STEADY = "steady loss of 10.5 ± 24"


@cache
def rules_for(players):
    return make_rules(players)


def play(bots, seed):
    return play_in_process(bots, rules_for(len(bots)), seed)


def totals(name, is_new, deal):
    bot = CHANGES.get(name, planner)
    game = play([bot if each else planner for each in is_new], f"pair {deal}")
    luck = random.Random(f"{deal} {is_new}")
    losses = [luck.gauss(10.5, 24) * (each and name == STEADY) for each in is_new]
    return [round(total + loss) for total, loss in zip(game.totals, losses, strict=True)]


def ranks_of(totals):
    return tuple(1 + sum(other < total for other in totals) for total in totals)


def pair_value(name, players, pair):
    games = []
    for side in (0, 1):
        is_new = [each == side for each in sides_of(players, "benchmark", pair)]
        ranks, none = ranks_of(totals(name, is_new, pair)), (0,) * players
        games.append(JobResult(0, tuple(map(str, is_new)), (), ranks, none, (), (), (), None))
    return 2 * share_ahead(games, "True") - 1


def own_total_saved(name, players, pair):
    seat = pair % players
    alone = [each == seat for each in range(players)]
    return totals(name, [False] * players, pair)[seat] - totals(name, alone, pair)[seat]


def seconds_for_a_seat(bot, players, games=200):
    """The processor time of a bot's own choices in one game."""
    asked = []

    def noting(view, legal):
        asked.append((view, legal))
        return bot(view, legal)

    for deal in range(games):
        play([noting, *[planner] * (players - 1)], f"time {deal}")
    began = process_time()
    for view, legal in asked:
        bot(view, legal)
    return (process_time() - began) / games


def long_tournament(players, games):
    """By name, each change's rating less that of `planner`, and the 95% margin of that."""
    bots, chance = [planner, *CHANGES.values()], random.Random(0)
    ratings = Ratings(len(bots), players)
    for game in range(games):
        table = chance.sample(range(len(bots)), players)
        played = play([bots[each] for each in table], f"tournament {game}")
        ratings.add(table, ranks_of(played.totals))
    fitted = ratings.fit()
    return {
        name: (fitted[number].value - fitted[0].value, ratings.margin_between(number, 0))
        for number, name in enumerate(CHANGES, 1)
    }


def disagrees(verdict, gain, margin):
    return {
        "better": gain + margin < 0,
        "worse": gain - margin > 0,
        "same": abs(gain) - margin > DEFAULT_MARGIN,
    }.get(verdict, False)


def load_before():
    """That release's test, with its own code and its defaults."""
    code = {}
    source = subprocess.check_output(["git", "show", BEFORE], text=True)
    exec(source.replace("referee.contest.stats", "referee.stats"), code)

    def test(values):
        def shown(sign, level):
            returns = code["log_returns"](sign * np.array(values, float), level, 970)
            return code["has_won"](returns.cumsum(axis=0), 0.025)

        ends = {"better": shown(1, 0), "worse": shown(-1, 0), "same": shown(1, -5) & shown(-1, -5)}
        found = [(int(at.argmax()), verdict) for verdict, at in ends.items() if at.any()]
        last, verdict = min(found, default=(len(values) - 1, "undecided"))
        return verdict, 2 * last + 2

    return test


def cells(test, pool, runs, seconds, truth):
    ends = [test(draws(pool, run)) for run in range(runs)]
    games = median(games for _, games in ends)
    counts = Counter(verdict for verdict, _ in ends).most_common()
    verdicts = ", ".join(f"{count / runs:.0%} `{verdict}`" for verdict, count in counts)
    wrong = f"{fmean(disagrees(verdict, *truth) for verdict, _ in ends):.1%}" if truth else "-"
    return [verdicts, wrong, f"{games:,.0f}", f"{games * seconds:.2f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=6000, help="real pairs for each change")
    parser.add_argument("--runs", type=int, default=500, help="simulated runs for each figure")
    parser.add_argument("--games", type=int, default=100_000, help="games of the tournament")
    parser.add_argument("--before", action="store_true", help=f"add the test of {BEFORE[:7]}")
    parser.add_argument("--players", type=int, default=4)
    parser.add_argument(
        "changes", nargs="*", help="only these; with planner, they must fill a table"
    )
    given = parser.parse_args()
    players = given.players
    for name in CHANGES.keys() - (given.changes or CHANGES):
        del CHANGES[name]
    truths, before = long_tournament(players, given.games), given.before and load_before()
    columns = ["verdicts", "against the tournament", "games", "bots' CPU, s"]
    headings = ["change", "tournament", "gain", *columns, "normal SPRT's games"]
    headings += ["own total", *[f"before: {each}" for each in columns]] if before else []
    print(f"| {' | '.join(headings)} |\n" + "|---" * len(headings) + "|")
    old = seconds_for_a_seat(planner, players)
    for name in given.changes or ["identical", STEADY, *CHANGES]:
        pairs = range(1 if name == "identical" else given.pairs)
        pool, truth = [pair_value(name, players, pair) for pair in pairs], truths.get(name)
        new = seconds_for_a_seat(CHANGES.get(name, planner), players)
        row = [f"`{name}`" if truth else name, "{:+z.0f} ± {:.0f}".format(*truth) if truth else "-"]
        row += [f"{rating(fmean(pool)):+z.0f}"]
        row += cells(compared, pool, given.runs, players * (new + old) / 2, truth)
        row += [f"{median(normal_sprt(draws(pool, run))[1] for run in range(given.runs)):,.0f}"]
        if before:
            saved = [own_total_saved(name, players, pair) for pair in pairs]
            row += [f"{-fmean(saved):+z.1f}"]
            row += cells(before, saved, given.runs, new / 2 + (players - 1 / 2) * old, truth)
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
