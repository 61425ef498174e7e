"""What the `play` and `resume` commands share."""

from typing import Any

import click

from mexican_train.referee.cli.exit_status import ABORTED
from mexican_train.referee.cli.options import json_option, sandbox_choice, together
from mexican_train.referee.cli.signing_options import sign_option
from mexican_train.referee.common.game_options import MAX_MILLISECONDS
from mexican_train.referee.common.limits import TIMEOUTS
from mexican_train.referee.play.hosting import HostedGame, HostOptions
from mexican_train.referee.reports.score_sheet import print_game_end
from mexican_train.referee.reports.terminal import print_json

host_options = together(
    click.option("--watch", is_flag=True, help="Show the play."),
    click.option("--debug", is_flag=True, help="Show every protocol line, on standard error."),
    click.option(
        "--follow",
        metavar="BOT",
        multiple=True,
        help="Show the play, and this bot's `info` and standard error as they come.",
    ),
    json_option,
    click.option(
        "--startup-time",
        type=click.IntRange(1, MAX_MILLISECONDS),
        metavar="MS",
        help=f"How long a bot may take to start. Default: as on record, or {TIMEOUTS.startup}.",
    ),
    sandbox_choice,
    sign_option,
    click.option("--pin", type=int, metavar="CORE", help="Limit the table and its bots to CORE."),
)


def take_host_options(values: dict[str, Any]) -> HostOptions:
    return HostOptions(*[values.pop(name) for name in HostOptions._fields])


def report(game: HostedGame, as_json: bool) -> int:
    """Print how a game ended, and return the exit status."""
    if as_json:
        print_json(game.as_json())
    elif game.match.seal is not None:
        print_game_end(
            game.match, game.transcript, with_rounds=game.showed_play, signed_by=game.signed_by
        )
    return ABORTED if game.match.aborted else 0
