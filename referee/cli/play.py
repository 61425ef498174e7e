"""`play` and `resume`: one game at a terminal."""

import os
from typing import Any

import click

from mexican_train.engine.errors import InputError
from mexican_train.referee.cli import options as shared
from mexican_train.referee.cli.exit_status import ABORTED
from mexican_train.referee.cli.main import COMMANDS
from mexican_train.referee.play.hosting import HostedGame, HostOptions, PlayOptions, play_game
from mexican_train.referee.programs.find import find_bots
from mexican_train.referee.reports.score_sheet import print_game_end
from mexican_train.referee.reports.terminal import print_json

_host_options = shared.together(
    click.option("--watch", is_flag=True, help="Show the play."),
    click.option("--debug", is_flag=True, help="Show every protocol line, on standard error."),
    click.option(
        "--follow",
        metavar="BOT",
        multiple=True,
        help="Show the play, and this bot's `info` and standard error as they come.",
    ),
    shared.json_option,
    shared.startup_choice,
    shared.sandbox_choice,
    shared.sign_option,
    click.option("--pin", type=int, metavar="CORE", help="Limit the table and its bots to CORE."),
    shared.gathered("hosting", HostOptions),
)


def _report(game: HostedGame, as_json: bool) -> int:
    """Print how a game ended, and return the exit status."""
    if as_json:
        print_json(game.as_json())
    elif game.match.seal is not None:
        print_game_end(
            game.match, game.transcript, with_rounds=game.showed_play, signed_by=game.signed_by
        )
    return ABORTED if game.match.aborted else 0


@click.command("play")
@click.argument("bots", nargs=-1, metavar="BOT BOT [BOT...]")
@shared.rules_options
@shared.seed_options
@shared.bot_option
@shared.clock_options
@shared.debugger_option
@shared.fault_option
@click.option("--log", metavar="FILE", help="Where the transcript goes. Default: a fresh name.")
@click.option("--no-log", is_flag=True, help="Keep no transcript.")
@click.option("--overwrite", is_flag=True, help="Let --log replace a file.")
@click.option("--from", "origin", metavar="LOG", help="Go on from a position of this transcript.")
@click.option("--at", metavar="R:T", help="That position, as for `replay`.")
@click.option("--move", metavar="MOVE", help="Make this move there first.")
@_host_options
def play_command(hosting: HostOptions, **values: Any) -> int:
    """Play a game. The word `play` may be left out.

    A BOT is a file, a folder, a .zip or .tar.gz, a built-in (see `mt-referee bots`), a program
    on PATH or a command in quotes. NAME=BOT names it. Seats follow the order given.
    """
    if not shared.is_typed("on_fault"):
        del values["on_fault"]
    _catch_mistyped_command(values["bots"])
    return _report(play_game(PlayOptions(**values), hosting), hosting.as_json)


def _catch_mistyped_command(bots: tuple[str, ...]) -> None:
    """`mt-referee replya game.mtlog` arrives here, as two bots."""
    try:
        if bots and not os.path.exists(bots[0]):
            find_bots(bots[:1], people=True)
    except InputError as error:
        import difflib

        if near := difflib.get_close_matches(bots[0][:50], COMMANDS, n=1, cutoff=0.75):
            raise InputError(f"{error} If you meant the command, it is `{near[0]}`.") from None


@click.command("resume")
@click.argument("path", metavar="LOG")
@click.argument("bots", nargs=-1, metavar="[BOT...]")
@_host_options
def resume_command(path: str, bots: tuple[str, ...], hosting: HostOptions) -> int:
    """Finish a game that was interrupted, with the same deals.

    The bots that LOG names are started again if you began the game on this machine. Otherwise,
    or if they have moved, give one BOT for each seat.
    """
    from mexican_train.referee.play.resume import resume_game

    return _report(resume_game(path, bots, hosting), hosting.as_json)
