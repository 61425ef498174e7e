"""Tournaments of bots in Python, against the same tournament of planners in C."""

import resource
from pathlib import Path

from .measuring import built, on_one_core, report, timed_tournament

ONE_LINE_BOT = "from mexican_train import serve\n\nserve(lambda view, legal: legal[0])\n"
GAMES = 200


def cpu_seconds(games, bot):
    """What a tournament and all its bots use, from start to exit."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    timed_tournament(games, "--jobs", "1", bot=bot)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def against_planners_in_c(what, bot, pairs):
    """Only the referee's own start and the ratings are taken off, so starting our bots counts."""
    in_c, times = built("planner_bot"), []
    with on_one_core():
        for _ in range(pairs):
            ours, fixed = cpu_seconds(GAMES + 4, bot), cpu_seconds(4, in_c)
            theirs = cpu_seconds(GAMES + 4, in_c)
            times.append((1000 * (ours - fixed) / GAMES, 1000 * (theirs - fixed) / GAMES))
    report(f"Tournament of {what} / of C planners", times, "ms a game")


def planners():
    against_planners_in_c("planners", "planner", pairs=7)


def serve():
    Path("one_line.py").write_text(ONE_LINE_BOT)
    against_planners_in_c("one-line bots on serve", "one_line.py", pairs=5)
