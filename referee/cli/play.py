"""`mt-referee play`"""

import os
from typing import Any

import click
from click.core import ParameterSource

from mexican_train.engine.errors import InputError
from mexican_train.referee.cli import options as shared
from mexican_train.referee.cli.clock_options import clock_options, debugger_option
from mexican_train.referee.cli.hosting import host_options, report, take_host_options
from mexican_train.referee.play.new_game import PlayOptions, play_game
from mexican_train.referee.programs.find import find_entrants


@click.command("play")
@click.argument("bots", nargs=-1, metavar="BOT BOT [BOT...]")
@shared.rules_options
@shared.seed_options
@shared.bot_option
@clock_options
@debugger_option
@shared.fault_option
@click.option("--log", metavar="FILE", help="Where the transcript goes. Default: a fresh name.")
@click.option("--no-log", is_flag=True, help="Keep no transcript.")
@click.option("--overwrite", is_flag=True, help="Let --log replace a file.")
@click.option("--from", "origin", metavar="LOG", help="Go on from a position of this transcript.")
@click.option("--at", metavar="R:T", help="That position, as for `replay`.")
@click.option("--move", metavar="MOVE", help="Make this move there first.")
@host_options
def command(**values: Any) -> int:
    """Play a game. The word `play` may be left out.

    A BOT is a file, a folder, a .zip or .tar.gz, a built-in (see `mt-referee bots`), a program
    on PATH or a command in quotes. NAME=BOT names it. Seats follow the order given.
    """
    hosting = take_host_options(values)
    if click.get_current_context().get_parameter_source("on_fault") is ParameterSource.DEFAULT:
        del values["on_fault"]
    _catch_mistyped_command(values["bots"])
    return report(play_game(PlayOptions(**values), hosting), hosting.as_json)


def _catch_mistyped_command(bots: tuple[str, ...]) -> None:
    """`mt-referee replya game.mtlog` arrives here, as two bots."""
    try:
        if bots and not os.path.exists(bots[0]):
            find_entrants(bots[:1], people=True)
    except InputError as error:
        import difflib

        from mexican_train.referee.cli.main import COMMANDS

        if near := difflib.get_close_matches(bots[0][:50], COMMANDS, n=1, cutoff=0.75):
            raise InputError(f"{error} If you meant the command, it is `{near[0]}`.") from None
