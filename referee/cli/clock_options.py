"""The options for the clocks."""

import functools
from collections.abc import Callable
from typing import Any

import click

from mexican_train.protocol.timing import MARGIN
from mexican_train.referee.cli.options import together
from mexican_train.referee.common.game_options import MAX_MILLISECONDS, read_clocks


def _pass_clocks(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def with_clocks(
        movetime: tuple[str, ...],
        bank: tuple[str, ...],
        time_margin: int | None = None,
        no_clock: tuple[str, ...] = (),
        wait_for_debugger: tuple[str, ...] = (),
        **others: Any,
    ) -> Any:
        clocks = read_clocks(movetime, bank)._replace(
            margin=time_margin, untimed=no_clock, debugged=wait_for_debugger
        )
        return function(clocks=clocks, **others)

    return with_clocks


#: The command gets these as one argument, `clocks: Clocks`, with those of the three options below.
limit_options = together(
    click.option(
        "--movetime",
        metavar="[BOT:]MS",
        multiple=True,
        help="The limit for each move, for all or for one bot. Default: 1000.",
    ),
    click.option(
        "--time",
        "bank",
        metavar="[BOT:]BASE+INC",
        multiple=True,
        help="A bank in seconds, as in 60+0.1 or ann:60+0.1.",
    ),
    _pass_clocks,
)

margin_option = click.option(
    "--time-margin",
    type=click.IntRange(0, MAX_MILLISECONDS),
    metavar="MS",
    help=f"How long after its limit an answer is still on time. Default: {MARGIN}.",
)

no_clock_option = click.option(
    "--no-clock",
    metavar="BOT",
    multiple=True,
    help="Never time this bot out, and show its process id.",
)

debugger_option = click.option(
    "--wait-for-debugger",
    metavar="BOT",
    multiple=True,
    help="As --no-clock, and send it nothing until a debugger attaches or you press Enter.",
)

clock_options = together(limit_options, margin_option, no_clock_option)
