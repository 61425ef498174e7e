"""`mt-referee play`"""

import os
import time
from typing import Any

import click

from mexican_train.protocol.match import Match
from mexican_train.protocol.transcript import Header
from mexican_train.referee import VERSION
from mexican_train.referee.cli import options as shared
from mexican_train.referee.cli.hosting import Hosting, host_game, hosting_options
from mexican_train.referee.errors import InputError
from mexican_train.referee.rules_file import choose_rules
from mexican_train.referee.sandbox.settings import sandbox_tags
from mexican_train.referee.table.log_file import LogFile
from mexican_train.referee.table.programs import Program, find_programs
from mexican_train.referee.table.signature import signed


@click.command("play")
@click.argument("bots", nargs=-1, metavar="BOT BOT [BOT...]")
@shared.rules_options
@shared.seed_options
@shared.bot_option
@shared.clock_options
@shared.fault_option
@click.option("--log", metavar="FILE", help="Where the transcript goes. Default: a fresh name.")
@click.option("--no-log", is_flag=True, help="Keep no transcript.")
@click.option("--overwrite", is_flag=True, help="Let --log replace a file.")
@hosting_options
def command(
    bots: tuple[str, ...],
    base: str | None,
    settings: tuple[str, ...],
    seed: str | None,
    seed_file: str | None,
    options: tuple[str, ...],
    movetime: int | None,
    bank: str | None,
    on_fault: str,
    log: str | None,
    no_log: bool,
    overwrite: bool,
    **hosting: Any,
) -> int:
    """Play a game. The word `play` may be left out.

    A BOT is a file, a built-in (see `mt-referee bots`), a program on PATH or a command in
    quotes. NAME=BOT names it. Seats follow the order given.
    """
    if no_log and log is not None:
        raise InputError("give --log or --no-log, not both")
    _catch_mistyped_command(bots)
    programs = find_programs(bots, options)
    if len(programs) < 2:
        raise InputError("a game needs at least 2 bots, as in: mt-referee planner greedy random")
    header = Header(
        choose_rules(base, settings).for_players(len(programs)),
        shared.choose_seed(seed, seed_file),
        tuple(program.as_player() for program in programs),
        shared.choose_clock(movetime, bank),
        on_fault,
    )
    hosted = Hosting(**hosting)
    secrets = [path for path in (seed_file, log) if path is not None]
    if hosted.sandbox is not None:
        header = header._replace(tags=sandbox_tags(hosted.sandbox, secrets))
    return host_game(
        Match(header if no_log else with_origin(header, programs)),
        programs,
        lambda: None if no_log else LogFile.create(log, overwrite),
        hosted,
        secrets,
    )


def with_origin(header: Header, programs: list[Program]) -> Header:
    """Add when and where the game was played, which `resume` needs to find the bots."""
    date = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    tags = {"referee": VERSION, "date": date, **header.tags}
    if all(program.kind == "builtin" for program in programs):
        return header._replace(tags=tags)
    return signed(header._replace(tags=tags | {"directory": os.getcwd()}))


def _catch_mistyped_command(bots: tuple[str, ...]) -> None:
    """`mt-referee replya game.mtlog` arrives here, as two bots."""
    try:
        find_programs(bots[:1])
    except InputError as error:
        import difflib

        from mexican_train.referee.cli.main import COMMANDS

        if near := difflib.get_close_matches(bots[0][:50], COMMANDS, n=1, cutoff=0.75):
            raise InputError(f"{error} If you meant the command, it is `{near[0]}`.") from None
        raise
