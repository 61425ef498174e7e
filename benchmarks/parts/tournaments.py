"""Tournaments of bots in Python, against the same tournament of planners in C."""

from pathlib import Path

from .measuring import built, on_one_core, report, timed_tournament

ONE_LINE_BOT = "from mexican_train import serve\n\nserve(lambda view, legal: legal[0])\n"


def against_planners_in_c(what, bot, pairs, games):
    """Each tournament is timed from start to exit, so starting and restarting bots counts."""
    times = []
    with on_one_core():
        for _ in range(pairs):
            ours, _ = timed_tournament(games, "--jobs", "1", bot=bot)
            theirs, _ = timed_tournament(games, "--jobs", "1", bot=built("planner_bot"))
            times.append((1000 * ours / games, 1000 * theirs / games))
    report(f"Tournament of {what} / of C planners", times, "ms a game")


def planners():
    against_planners_in_c("planners", "planner", pairs=7, games=500)


def serve():
    Path("one_line.py").write_text(ONE_LINE_BOT)
    against_planners_in_c("one-line bots on serve", "one_line.py", pairs=5, games=500)
