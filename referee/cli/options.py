"""The options that several commands share."""

import functools
import os
from collections.abc import Callable
from typing import Any, TypeVar

import click

from mexican_train.protocol.timing import MARGIN
from mexican_train.protocol.transcript import FaultPolicy
from mexican_train.referee.common.game_options import MAX_MILLISECONDS, read_clocks
from mexican_train.referee.common.limits import TIMEOUTS
from mexican_train.referee.sandbox.settings import SandboxChoice, SandboxSettings

Function = TypeVar("Function", bound=Callable[..., Any])


def together(*decorators: Callable[[Any], Any]) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


rules_options = together(
    click.option(
        "--rules",
        "base",
        metavar="PRESET|FILE",
        help="classic (the default), hub, or a TOML file.",
    ),
    click.option(
        "--rule",
        "settings",
        metavar="KEY=VALUE",
        multiple=True,
        help="Change one rule; see `mt-referee rules`.",
    ),
)

seed_options = together(
    click.option("--seed", metavar="TEXT", help="Fixes the deals. Default: 128 random bits."),
    click.option("--seed-file", metavar="FILE", help="Read the seed from a file, out of sight."),
)

bot_option = click.option(
    "--option",
    "options",
    metavar="BOT:NAME=VALUE",
    multiple=True,
    help="Set an option of the bot with that name or seat, or with * of every bot that has it.",
)

fault_option = click.option(
    "--on-fault",
    type=click.Choice(FaultPolicy, case_sensitive=False),
    default=FaultPolicy.STRIKES,
    help="Forfeit at the third fault (the default), at the first, or stop the game.",
)


def _startup_option(default: int | None, said: str) -> Callable[[Any], Any]:
    return click.option(
        "--startup-time",
        type=click.IntRange(1, MAX_MILLISECONDS),
        default=default,
        metavar="MS",
        help=f"How long a bot may take to start. Default: {said}{TIMEOUTS.startup}.",
    )


startup_option = _startup_option(TIMEOUTS.startup, "")
#: For the commands that may have a game's record to go by.
startup_choice = _startup_option(None, "as on record, or ")


def seat_option(help: str) -> Callable[[Function], Function]:
    return click.option("--seat", metavar="SEAT", help=f"{help} Give its number or name.")


game_option = click.option(
    "--game", type=click.IntRange(1, 1 << 60), metavar="N", help="That game of a results file."
)

nodes_option = click.option(
    "--nodes",
    type=click.IntRange(1, 1_000_000_000),
    metavar="N",
    help="The search for each choice. Four times as much halves the errors. Default: 70000.",
)

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object, and nothing else."
)


def sandbox_choice(function: Callable[..., Any]) -> Callable[..., Any]:
    """`--sandbox` and its limits, passed as one argument: `sandbox: SandboxChoice`."""
    defaults = SandboxSettings()

    @click.option(
        "--sandbox/--no-sandbox",
        default=None,
        help="Confine the bots, or trust them. Default: confine a contest's entries, and bots"
        " that the record shows confined.",
    )
    @click.option(
        "--sandbox-memory",
        type=click.IntRange(16, 1 << 24),
        metavar="MIB",
        help=f"Memory for each confined bot. Default: {defaults.memory}.",
    )
    @click.option(
        "--sandbox-processes",
        type=click.IntRange(4, 4096),
        metavar="N",
        help=f"Processes and threads for each confined bot. Default: {defaults.processes}.",
    )
    @click.option(
        "--sandbox-read",
        type=click.Path(exists=True),
        multiple=True,
        metavar="DIR",
        help="Let confined bots read a runtime that is outside /usr.",
    )
    @functools.wraps(function)
    def with_choice(
        sandbox: bool | None,
        sandbox_memory: int | None,
        sandbox_processes: int | None,
        sandbox_read: tuple[str, ...],
        **others: Any,
    ) -> Any:
        source = click.get_current_context().get_parameter_source
        readable = tuple(map(os.path.abspath, sandbox_read))
        choice = SandboxChoice(sandbox, sandbox_memory, sandbox_processes, readable)
        typed = [source(f"sandbox_{name}") for name in ("memory", "processes", "read")]
        if sandbox is False and click.core.ParameterSource.COMMANDLINE not in typed:
            choice = SandboxChoice(False)  # A tournament file's limits then count for nothing.
        return function(sandbox=choice, **others)

    return with_choice


def sandbox_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """The same for the user's own bots, passed as `sandbox: SandboxSettings | None`."""

    @sandbox_choice
    @functools.wraps(function)
    def with_settings(sandbox: SandboxChoice, **others: Any) -> Any:
        return function(sandbox=sandbox.settings(None), **others)

    return with_settings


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


def _read_signers(_: click.Context, __: click.Parameter, given: str | None) -> object:
    if given is None:
        return None
    from mexican_train.referee.signing.signers import read_signers

    return read_signers(given)


sign_option = click.option("--sign", metavar="KEY", help="Sign with the SSH key in this file.")

#: The command gets `signers: Signers | None`.
signer_option = click.option(
    "--signer",
    "signers",
    metavar="PUBLIC_KEY",
    callback=_read_signers,
    help="Fail unless this SSH key signed it: a .pub file, its line, or an allowed_signers file.",
)
