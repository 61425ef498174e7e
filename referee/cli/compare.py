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
        help="A bot for the other seats; may be repeated. "
        "Default: the two bots play each other, and a search plays the untuned bot.",
    ),
    shared.number_option("--players", 2, 16, "Seats at the table. Default: 4."),
    click.option(
        "--margin",
        type=float,
        default=PairedOptions.margin,
        metavar="RATING",
        help=f"`same` means within this many rating points. Default: {PairedOptions.margin:g}.",
    ),
    click.option(
        "--confidence",
        type=float,
        default=PairedOptions.confidence,
        metavar="P",
        help="The chance that the interval holds the truth. Default: 0.95.",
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


@click.command("compare", short_help="Say whether a change to a bot is an improvement.")
@click.argument("new")
@click.argument("old", required=False)
@shared.number_option(
    "--games",
    2,
    MAX_GAMES,
    "The most games in all, two for each deal. Default: 10000.",
    default=CompareOptions.games,
)
@_paired_options
def compare_command(exports: Exports, as_json: bool, **values: Any) -> int:
    """Play NEW against OLD, each deal twice with their seats swapped, until it is clear whether
    NEW finishes ahead more often. Without OLD, that is NEW as it was last committed to git.

    \b
    mt-referee compare ./new.py ./old.py
    mt-referee compare mybot
    mt-referee compare planner greedy --opponent random --players 3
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


@click.command("tune", short_help="Search for the best values of a bot's options.")
@click.argument("bot")
@click.option(
    "--param",
    "params",
    metavar="NAME[=LOW..HIGH]",
    multiple=True,
    help="An option to search; may be repeated. Default range: the bot's own min and max.",
)
@shared.number_option(
    "--games",
    1,
    MAX_GAMES,
    f"The most games for the search. Default: {TuneOptions.games}.",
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
    """Search for the values of a bot's options with which it finishes ahead most often. Then
    compare them with its defaults, on deals that the search never saw.

    \b
    mt-referee tune ./mybot.py --param Depth --param Greed=0..2.5
    """
    return run_and_show(TuneCompetition(TuneOptions(**values)), exports, as_json)
