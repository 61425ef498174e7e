"""`mt-referee tournament`"""

from typing import Any

import click

from mexican_train.referee.cli.events import choices_option, export_options, show_results
from mexican_train.referee.cli.tournament_options import tournament_options
from mexican_train.referee.competitions.tournament.play import run_tournament
from mexican_train.referee.competitions.tournament.setup import TournamentSetup
from mexican_train.referee.reports.reporter import TERMINAL
from mexican_train.referee.viewer.exports import Exports


@click.command("tournament")
@tournament_options
@export_options
@choices_option
def command(setup: TournamentSetup, as_json: bool, **values: Any) -> None:
    """Play many games, and rate the bots.

    A BOT is as for `play`. A TOML file may give the bots and any option.
    Each game goes to the results file as it ends, and the same command resumes.
    """
    exports = Exports(**values)
    exports.check(setup.path)
    run_tournament(setup, TERMINAL)
    show_results(setup.path, as_json, exports)
