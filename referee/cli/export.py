"""`mt-referee export`"""

import sys

import click

from mexican_train.engine.errors import InputError, NotVerified
from mexican_train.referee.cli.exit_status import of_error
from mexican_train.referee.cli.options import game_option, seat_option
from mexican_train.referee.common.seat_names import find_seats
from mexican_train.referee.replay.choices import choices_in
from mexican_train.referee.replay.verdict import Unreadable
from mexican_train.referee.reports.terminal import warn
from mexican_train.referee.results.logs import as_version, games_in
from mexican_train.referee.system.streams import output_error
from mexican_train.referee.transcripts.mail import unpack
from mexican_train.referee.transcripts.replay import Replay

#: As for a program that SIGPIPE ends. The rest of the files are unread, so 0 would say too much.
_READER_LEFT = 141


@click.command("export")
@click.argument("paths", nargs=-1, required=True, metavar="LOG...")
@game_option
@seat_option("Print only this seat's choices.")
def command(paths: tuple[str, ...], game: int | None, seat: str | None) -> int:
    """Print the choices in transcripts or results files as JSON lines.

    Each line has a seat's view, its legal moves, its choice and the outcome. A game that is not
    verified is left out and named, and the exit status is then 1, or 2 if it is unreadable.
    """
    status, seat = 0, as_version(paths, game, seat)
    for logged in games_in(paths, game, seat):
        if output_error():
            return _READER_LEFT
        try:
            if isinstance(logged, Unreadable):
                raise logged.error
            replay = Replay(unpack(logged.text).text)
            only = None if seat is None else find_seats(seat, replay.header.names)
            choices = [each for each in choices_in(replay) if not only or each.view.seat in only]
        except InputError as error:
            number = "" if isinstance(logged, Unreadable) or not logged.game else logged.game
            # A game's fault may name another seat's tiles.
            is_secret = (
                seat and isinstance(error, NotVerified) and not isinstance(logged, Unreadable)
            )
            cause = "it is not verified" if is_secret else error
            warn(f"mt-referee: left out {logged.path}{number and f', game {number}'}: {cause}")
            status = max(status, of_error(error))
        else:
            sys.stdout.writelines(f"{choice.to_json()}\n" for choice in choices)
    return status
