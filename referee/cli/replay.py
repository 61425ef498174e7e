"""`mt-referee replay`"""

import sys

import click

from mexican_train.protocol.transcript import TranscriptError
from mexican_train.referee.cli.options import json_option
from mexican_train.referee.cli.score_sheet import ScoreSheet
from mexican_train.referee.cli.terminal import print_json, say
from mexican_train.referee.errors import InputError
from mexican_train.referee.replay.replay import Replay
from mexican_train.referee.summary import summarise

_EXIT_STATUS = {"verified": 0, "failed": 1, "unfinished": 1, "aborted": 3}


@click.command("replay")
@click.argument("path", metavar="LOG")
@click.option("--seat", type=int, metavar="S", help="The seat for --wire.")
@click.option("--wire", is_flag=True, help="Print exactly the lines that the seat was sent.")
@json_option
def command(path: str, seat: int | None, wire: bool, as_json: bool) -> int:
    """Verify a transcript, and look into it."""
    try:
        replay = Replay.of_file(path).run()
    except TranscriptError as error:
        raise InputError(f"{path}: {error}") from None
    if wire:
        if seat is None or not 0 <= seat < len(replay.wire):
            raise InputError(f"--wire needs a --seat from 0 to {len(replay.wire) - 1}")
        sys.stdout.buffer.write(b"".join(replay.wire[seat]))
    elif as_json:
        verdict = {"verified": replay.status == "verified", "status": replay.status}
        print_json(summarise(replay.match, path) | verdict)
    else:
        ScoreSheet(replay.header).print_all(replay.match)
        say(f"{path}: {replay.status}" + (f", {replay.discrepancy}" if replay.discrepancy else ""))
    return _EXIT_STATUS[replay.status]
