"""`play` and `resume`: one game at a terminal."""

from typing import Any

import click

from mexican_train.referee.cli import options as shared
from mexican_train.referee.cli.exit_status import ABORTED
from mexican_train.referee.cli.help import command
from mexican_train.referee.play.hosting import HostedGame, HostOptions, PlayOptions, play_game
from mexican_train.referee.reports.score_sheet import print_game_end
from mexican_train.referee.reports.terminal import print_json

_host_options = shared.together(
    click.option("--watch", is_flag=True, help="Show each move as it is made."),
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
    click.option(
        "--pin",
        type=int,
        metavar="CORE",
        help="Keep the referee and its bots on the core with this number.",
    ),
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


@command(
    "play",
    examples={
        "Take a seat against two built-in bots": "play human planner greedy",
        "Watch your bot play three rounds": "play ./mybot greedy --watch --rule rounds=3",
        "Play the same deals every time, and name the transcript": (
            "play ./mybot planner --seed 7 --log game.mtlog"
        ),
    },
    page="playing.md",
    common="--watch --log --seed --rules --rule --movetime --option",
    groups={
        "The transcript": "--no-log --overwrite",
        "Playing on from a position": "--from --at --move",
    },
)
@click.argument("bots", nargs=-1, metavar="BOT BOT [BOT...]")
@shared.rules_options
@shared.seed_options
@shared.bot_option
@shared.clock_options
@shared.debugger_option
@shared.fault_option
@click.option(
    "--log",
    metavar="FILE",
    help="Where the transcript goes. Default: a file with a fresh name, which is printed.",
)
@click.option("--no-log", is_flag=True, help="Keep no transcript.")
@click.option("--overwrite", is_flag=True, help="Let --log replace a file.")
@click.option(
    "--from",
    "origin",
    metavar="LOG",
    help="Play on from a position of this transcript, with its rules and deals. Its clock and"
    " fault policy hold unless you give others.",
)
@click.option(
    "--at",
    metavar="R:T",
    help="That position: round R, as turn T begins. Default: where an unfinished game stops.",
)
@click.option("--move", metavar="MOVE", help="Make this move there first, as in 9-3@m.")
@_host_options
def play_command(hosting: HostOptions, **values: Any) -> int:
    """Play one game, between bots or people.

    A BOT is a file, a folder, a .zip or .tar.gz, a built-in (see `mt-referee bots`), a program
    on PATH or a command in quotes. `human` is you. NAME=BOT names it. Seats follow the order
    given. The word `play` may be left out.
    """
    if not shared.is_typed("on_fault"):
        del values["on_fault"]
    return _report(play_game(PlayOptions(**values), hosting), hosting.as_json)


@command(
    "resume",
    examples={
        "Go on with the same bots": "resume game.mtlog",
        "Say where the bots are now, one for each seat": "resume game.mtlog ./mybot greedy",
    },
    page="playing.md",
    common="--watch --startup-time",
)
@click.argument("path", metavar="LOG")
@click.argument("bots", nargs=-1, metavar="[BOT...]")
@_host_options
def resume_command(path: str, bots: tuple[str, ...], hosting: HostOptions) -> int:
    """Finish a game that was interrupted.

    It keeps its deals. The bots that LOG names are started again if you began the game on
    this machine. Otherwise, or if they have moved, give one BOT for each seat.
    """
    from mexican_train.referee.play.resume import resume_game

    return _report(resume_game(path, bots, hosting), hosting.as_json)
