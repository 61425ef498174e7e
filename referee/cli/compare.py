"""`compare` and `tune`: competitions that play each deal twice."""

import os
import re
from typing import Any

import click

from mexican_train.engine.errors import InputError
from mexican_train.referee.cli import options as shared
from mexican_train.referee.cli.competitions import (
    MAX_GAMES,
    competition_options,
    export_options,
    run_and_show,
)
from mexican_train.referee.cli.help import command
from mexican_train.referee.competitions.compare.play import (
    CompareCompetition,
    CompareOptions,
    PairedOptions,
)
from mexican_train.referee.competitions.tune.play import TuneCompetition, TuneOptions
from mexican_train.referee.reports.progress import TERMINAL
from mexican_train.referee.viewer.exports import Exports

_paired_options = shared.together(
    click.option(
        "--opponent",
        "opponents",
        metavar="BOT",
        multiple=True,
        help="A bot for the other seats; several take them in rotation. Default: the two bots play"
        " each other, and a search plays the untuned bot.",
    ),
    shared.number_option("--players", 2, 16, "The seats at the table. Default: 4."),
    click.option(
        "--margin",
        type=float,
        default=PairedOptions.margin,
        metavar="RATING",
        help="The largest gain or loss, in rating points, that counts as `same`. Default:"
        f" {PairedOptions.margin:g}.",
    ),
    click.option(
        "--confidence",
        type=float,
        default=PairedOptions.confidence,
        metavar="P",
        help="The chance that the interval contains the true gain throughout the comparison."
        " Default: 0.95.",
    ),
    click.option(
        "--no-stop",
        is_flag=True,
        help="Play all of the games, to learn the size of a gain from a narrower interval.",
    ),
    export_options,
    competition_options,
    shared.sandbox_options,
)
_PAIRED_GROUPS = {
    "The verdict": "--margin --confidence --no-stop",
    "The table": "--opponent --players --option",
}


@command(
    "compare",
    examples={
        "Is the new bot better than the old one?": "compare ./new.py ./old.py",
        "Is it better than when you last committed it to git?": "compare mybot",
        "Try both against a third bot, at tables of three": (
            "compare planner greedy --opponent random --players 3"
        ),
    },
    page="compare.md",
    common="--games --movetime --db --html",
    groups=_PAIRED_GROUPS,
)
@click.argument("new")
@click.argument("old", required=False)
@shared.number_option(
    "--games",
    2,
    MAX_GAMES,
    "The most games in all, two for each deal. To go on afterwards, give more with the"
    " same --db. Default: 10000.",
    default=CompareOptions.games,
)
@_paired_options
def compare_command(exports: Exports, as_json: bool, **values: Any) -> int:
    """Say whether a change to a bot is an improvement.

    NEW plays OLD, each deal twice with their seats swapped, until it is clear whether
    NEW finishes ahead more often. Without OLD, that is NEW as it was last committed to git.
    """
    if is_alone := values["old"] is None:
        from mexican_train.referee.programs.revisions import last_commit_of

        values["old"] = last_commit_of(values["new"])
    elif re.match(r"HEAD\b", values["old"]) and not os.path.exists(values["old"].partition("@")[0]):
        raise InputError(f"a revision follows its bot, as in {values['new']}@{values['old']}")
    competition = CompareCompetition.of(CompareOptions(**values))
    if is_alone and competition.roles["NEW"].fingerprint == competition.roles["OLD"].fingerprint:
        TERMINAL.notice(
            f"{values['old']} has the same files; the commit before is {values['old']}~1."
        )
    return run_and_show(competition, exports, as_json)


@command(
    "tune",
    examples={
        "Search two options, one of them over part of its range": (
            "tune ./mybot.py --param Depth --param Greed=0..2.5"
        ),
        "Tune against planner, with a smaller search": (
            "tune ./mybot.py --param Greed --opponent planner --games 2000"
        ),
    },
    page="tuning.md",
    common="--param --games --compare-games --movetime --db",
    groups=_PAIRED_GROUPS,
    reworded={
        "--option": "Hold an option at a value, as in mybot:Depth=3. For one that is searched,"
        " the value stands for its default.",
    },
)
@click.argument("bot")
@click.option(
    "--param",
    "params",
    metavar="NAME[=LOW..HIGH]",
    multiple=True,
    help="An option to search. Default range: from the bot's own min to its max, or every"
    " choice of a check or combo.",
)
@shared.number_option(
    "--games",
    1,
    MAX_GAMES,
    f"The most games for the search, at least 48. Default: {TuneOptions.games}.",
    default=TuneOptions.games,
)
@shared.number_option(
    "--compare-games",
    2,
    MAX_GAMES,
    "The most games for the comparison at the end. Default: as many again.",
)
@_paired_options
def tune_command(exports: Exports, as_json: bool, **values: Any) -> int:
    """Search for the best values of a bot's options.

    Those are the values with which it finishes ahead most often. They are then
    compared with its defaults, on deals that the search never saw.
    """
    return run_and_show(TuneCompetition(TuneOptions(**values)), exports, as_json)
