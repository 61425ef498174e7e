"""`mt-referee resume`"""

from typing import Any

import click

from mexican_train.referee.cli.play import host_options, report
from mexican_train.referee.play.hosting import HostOptions
from mexican_train.referee.play.resume import resume_game


@click.command("resume")
@click.argument("path", metavar="LOG")
@click.argument("bots", nargs=-1, metavar="[BOT...]")
@host_options
def command(path: str, bots: tuple[str, ...], **values: Any) -> int:
    """Finish a game that was interrupted, with the same deals.

    The bots that LOG names are started again if you began the game on this machine. Otherwise,
    or if they have moved, give one BOT for each seat.
    """
    hosting = HostOptions(**values)
    return report(resume_game(path, bots, hosting), hosting.as_json)
