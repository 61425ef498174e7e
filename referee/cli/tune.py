"""`mt-referee tune`."""

from typing import Any

import click

from mexican_train.referee.cli.events import (
    MAX_GAMES,
    event_options,
    export_options,
    paired_options,
    show_results,
    showing_figures_on_interrupt,
)
from mexican_train.referee.competitions.run.driver import run
from mexican_train.referee.competitions.tune.play import TuneCompetition, TuneOptions
from mexican_train.referee.reports.reporter import TERMINAL
from mexican_train.referee.viewer.exports import Exports


@click.command("tune", short_help="Search for the best values of a bot's options.")
@click.argument("bot")
@click.option(
    "--param",
    "params",
    metavar="NAME[=LOW..HIGH]",
    multiple=True,
    help="An option to search; may be repeated. Default range: the bot's own min and max.",
)
@click.option(
    "--games",
    type=click.IntRange(1, MAX_GAMES),
    default=TuneOptions.games,
    metavar="N",
    help=f"The most games for the search. Default: {TuneOptions.games}.",
)
@click.option(
    "--compare-games",
    type=click.IntRange(2, MAX_GAMES),
    metavar="N",
    help="The most games for the comparison at the end. Default: as many again.",
)
@paired_options
@export_options
@event_options
def command(as_json: bool, **values: Any) -> None:
    """Search for the values of a bot's options with which it finishes ahead most often. Then
    compare them with its defaults, on deals that the search never saw.

    \b
    mt-referee tune ./mybot.py --param Depth --param Greed=0..2.5
    """
    exports = Exports(values.pop("csv"), values.pop("html"), values.pop("pages"))
    competition = TuneCompetition(TuneOptions(**values))
    exports.check(competition.path)
    with showing_figures_on_interrupt(competition.path, as_json):
        run(competition, TERMINAL)
    show_results(competition.path, as_json, exports)
