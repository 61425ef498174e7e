"""`mt-referee compare`."""

import os
import re
from typing import Any

import click

from mexican_train.engine.errors import InputError
from mexican_train.referee.cli.events import (
    MAX_GAMES,
    event_options,
    export_options,
    paired_options,
    show_results,
    showing_figures_on_interrupt,
)
from mexican_train.referee.competitions.compare.play import CompareCompetition, CompareOptions
from mexican_train.referee.competitions.run.driver import run
from mexican_train.referee.reports.reporter import TERMINAL
from mexican_train.referee.viewer.exports import Exports


@click.command("compare", short_help="Say whether a change to a bot is an improvement.")
@click.argument("new")
@click.argument("old", required=False)
@click.option(
    "--games",
    type=click.IntRange(2, MAX_GAMES),
    default=CompareOptions.games,
    metavar="N",
    help="The most games in all, two for each deal. Default: 10000.",
)
@paired_options
@export_options
@event_options
def command(as_json: bool, **values: Any) -> None:
    """Play NEW against OLD, each deal twice with their seats swapped, until it is clear whether
    NEW finishes ahead more often. Without OLD, that is NEW as it was last committed to git.

    \b
    mt-referee compare ./new.py ./old.py
    mt-referee compare mybot
    mt-referee compare planner greedy --opponent random --players 3
    """
    exports = Exports(values.pop("csv"), values.pop("html"), values.pop("pages"))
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
    exports.check(competition.path)
    with showing_figures_on_interrupt(competition.path, as_json):
        run(competition, TERMINAL)
    show_results(competition.path, as_json, exports)
