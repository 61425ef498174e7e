"""What the parts share: building a baseline, timing a command and reporting a ratio."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from functools import cache
from itertools import count
from pathlib import Path
from statistics import median

import mexican_train

SOURCES = Path(__file__).resolve().parent.parent
COMMAND = str(Path(sys.executable).with_name("mt-referee"))
CORES = sorted(os.sched_getaffinity(0))
CLASSIC = mexican_train.make_rules(4)
GAMES = 500
_serial = count()


@cache
def built(name):
    subprocess.run(["cc", "-O2", "-o", name, SOURCES / f"{name}.c"], check=True)
    return os.path.abspath(name)


@contextmanager
def on_one_core():
    """Children inherit it."""
    os.sched_setaffinity(0, CORES[:1])
    try:
        yield
    finally:
        os.sched_setaffinity(0, CORES)


def output_of(*command):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True).stdout


def seconds_for(*command):
    began = time.perf_counter()
    output_of(*command)
    return time.perf_counter() - began


def report(what, pairs, unit):
    """Each pair is our figure and the baseline's, taken one after the other."""
    ratios = sorted(ours / theirs for ours, theirs in pairs)
    ours, theirs = map(median, zip(*pairs, strict=True))
    print(
        f"{what}: {median(ratios):.3g} ({ratios[0]:.3g} to {ratios[-1]:.3g}); "
        f"{ours:.4g} against {theirs:.4g} {unit}",
        flush=True,
    )


def tournament_command(games, *options, bot=None, entrants=4):
    bots = [f"bot{number}={bot or built('trivial_bot')}" for number in range(entrants)]
    results = f"{next(_serial)}.db"
    command = [COMMAND, "tournament", *bots, "--games", str(games), "--seed", "benchmark"]
    return [*command, "--db", results, *options], results


def timed_tournament(games, *options, bot=None):
    """The seconds from start to exit, and the choices made."""
    command, results = tournament_command(games, *options, bot=bot)
    seconds = seconds_for(*command)
    with closing(sqlite3.connect(results)) as database:
        rows = database.execute("SELECT questions, faults FROM games").fetchall()
    os.unlink(results)
    assert len(rows) == games
    assert not any(any(json.loads(faults)) for _, faults in rows)
    return seconds, sum(sum(json.loads(questions)) for questions, _ in rows)


def cost_of_games(games, *options, bot=None):
    """As `timed_tournament`, less what a tournament of any length spends to start and to rate."""
    few_seconds, few_choices = timed_tournament(8, *options, bot=bot)
    seconds, choices = timed_tournament(games + 8, *options, bot=bot)
    return seconds - few_seconds, choices - few_choices
