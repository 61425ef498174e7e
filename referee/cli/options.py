"""The options that several commands share."""

import functools
import os
from collections.abc import Callable
from typing import Any

import click

from mexican_train.protocol.timing import MARGIN
from mexican_train.protocol.transcript import FaultPolicy
from mexican_train.referee.common.game_options import MAX_MILLISECONDS, Clocks, read_clocks
from mexican_train.referee.common.limits import TIMEOUTS
from mexican_train.referee.sandbox.settings import SandboxChoice, SandboxSettings

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

#: More than any results file can hold.
LAST_GAME = 1 << 60


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def gathered(name: str, make: Callable[..., object]) -> Decorator:
    """Passes a command one argument, `name`, in place of those that `make` takes.

    `make` is an annotated function or a NamedTuple. It can take what is gathered above it.
    """

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**values: Any) -> Any:
            taken = {key: values.pop(key) for key in make.__annotations__ if key in values}
            return command(**values, **{name: make(**taken)})

        return run

    return decorate


def number_option(
    flag: str, low: int, high: int | None, help: str, unit: str = "N", **more: Any
) -> Decorator:
    return click.option(flag, type=click.IntRange(low, high), metavar=unit, help=help, **more)


def is_typed(name: str) -> bool:
    """Whether the command line gave that parameter, and not a default or a file."""
    source = click.get_current_context().get_parameter_source(name)
    return source is click.core.ParameterSource.COMMANDLINE


rules_options = together(
    click.option(
        "--rules",
        "base",
        metavar="PRESET|FILE",
        help="The rules: classic, hub, another preset that `mt-referee rules` lists, or a TOML"
        " file. Default: classic.",
    ),
    click.option(
        "--rule",
        "settings",
        metavar="KEY=VALUE",
        multiple=True,
        help="Change one rule, as in rounds=3. `mt-referee rules` lists the keys.",
    ),
)

seed_options = together(
    click.option(
        "--seed",
        metavar="TEXT",
        help="Fix the deals: the same seed and answers give the same game. A bot can guess a short"
        " seed. Default: 128 random bits.",
    ),
    click.option(
        "--seed-file",
        metavar="FILE",
        help="Read the seed from a file, to keep it off the command line.",
    ),
)

bot_option = click.option(
    "--option",
    "options",
    metavar="BOT:NAME=VALUE",
    multiple=True,
    help="Set a bot's option, as in ann:Depth=3. BOT is a name, a seat, or * for every bot"
    " that has the option.",
)

fault_option = click.option(
    "--on-fault",
    type=click.Choice(FaultPolicy, case_sensitive=False),
    default=FaultPolicy.STRIKES,
    metavar="POLICY",
    help="What an illegal move, a timeout or a crash leads to. With `strikes` the referee"
    " moves for the bot, which forfeits at its third fault in a game. With `forfeit` it"
    " does so at the first, and `abort` stops the game. Default: strikes.",
)


def _startup_option(default: int | None, said: str) -> Decorator:
    help = f"How long a bot may take to start, in milliseconds. Default: {said}{TIMEOUTS.startup}."
    return number_option("--startup-time", 1, MAX_MILLISECONDS, help, "MS", default=default)


startup_option = _startup_option(TIMEOUTS.startup, "")
#: For the commands that may have a game's record to go by.
startup_choice = _startup_option(None, "as on record, or ")


def seat_option(help: str) -> Decorator:
    return click.option("--seat", metavar="SEAT", help=f"{help} Give its number or name.")


game_option = number_option("--game", 1, LAST_GAME, "Take game number N of a results file.")

nodes_option = number_option(
    "--nodes",
    1,
    1_000_000_000,
    "How many positions the coach searches for each choice. Four times as many halves the"
    " errors. Default: 70000, or 1000 if the engine is uncompiled.",
)

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object, and nothing else."
)


def _read_sandbox(
    sandbox: bool | None,
    sandbox_memory: int | None,
    sandbox_processes: int | None,
    sandbox_read: tuple[str, ...],
) -> SandboxChoice:
    limits = "sandbox_memory", "sandbox_processes", "sandbox_read"
    if sandbox is False and not any(map(is_typed, limits)):
        return SandboxChoice(False)  # A tournament file's limits then count for nothing.
    if sandbox is None and _names_a_hand_in(click.get_current_context().params):
        sandbox = True
    readable = tuple(map(os.path.abspath, sandbox_read))
    return SandboxChoice(sandbox, sandbox_memory, sandbox_processes, readable)


def _names_a_hand_in(values: dict[str, Any]) -> bool:
    """A tournament sees to that itself, since a commitment may bind it."""
    from mexican_train.referee.programs.find import names_a_hand_in

    texts = [values.get(key) or "" for key in ("bot", "new", "old")]
    texts += [*values.get("opponents", ()), *(() if "top" in values else values.get("bots", ()))]
    return names_a_hand_in(texts)


#: The command gets `sandbox: SandboxChoice`.
sandbox_choice = together(
    click.option(
        "--sandbox/--no-sandbox",
        default=None,
        help="Keep the bots from your files and the network, or trust them. Default: confine"
        " entries, hand-ins, and bots that the record shows confined.",
    ),
    number_option(
        "--sandbox-memory",
        16,
        1 << 24,
        "The memory for all of a confined bot's processes together, in MiB. Default:"
        f" {SandboxSettings().memory}.",
        unit="MIB",
    ),
    number_option(
        "--sandbox-processes",
        4,
        4096,
        "The most processes and threads that a confined bot may have. Default:"
        f" {SandboxSettings().processes}.",
    ),
    click.option(
        "--sandbox-read",
        type=click.Path(exists=True),
        multiple=True,
        metavar="DIR",
        help="Let confined bots read this folder, for a runtime that is outside /usr.",
    ),
    gathered("sandbox", _read_sandbox),
)


def _without_record(sandbox: SandboxChoice) -> SandboxSettings | None:
    return sandbox.settings(None)


#: The same for the user's own bots. The command gets `sandbox: SandboxSettings | None`.
sandbox_options = together(sandbox_choice, gathered("sandbox", _without_record))


def _read_clocks(
    movetime: tuple[str, ...],
    bank: tuple[str, ...],
    time_margin: int | None = None,
    no_clock: tuple[str, ...] = (),
    wait_for_debugger: tuple[str, ...] = (),
) -> Clocks:
    clocks = read_clocks(movetime, bank)
    return clocks._replace(margin=time_margin, untimed=no_clock, debugged=wait_for_debugger)


#: The command gets these as one argument, `clocks: Clocks`, with those of the three options below.
limit_options = together(
    click.option(
        "--movetime",
        metavar="[BOT:]MS",
        multiple=True,
        help="The limit for each move in milliseconds, for all bots or, as in ann:20, for one."
        " Default: 1000.",
    ),
    click.option(
        "--time",
        "bank",
        metavar="[BOT:]BASE+INC",
        multiple=True,
        help="In place of --movetime, a bank of BASE seconds for the game that gains INC seconds"
        " after each answer, as in 60+0.1 or ann:60+0.1.",
    ),
    gathered("clocks", _read_clocks),
)

margin_option = number_option(
    "--time-margin",
    0,
    MAX_MILLISECONDS,
    f"How many milliseconds after its limit an answer is still on time. Default: {MARGIN}.",
    unit="MS",
)

no_clock_option = click.option(
    "--no-clock",
    metavar="BOT",
    multiple=True,
    help="Never time this bot out, and show its process id. It is still told its usual limit.",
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


sign_option = click.option(
    "--sign", metavar="KEY", help="Sign the record with the private SSH key in this file."
)

#: The command gets `signers: Signers | None`.
signer_option = click.option(
    "--signer",
    "signers",
    metavar="PUBLIC_KEY",
    callback=_read_signers,
    help="Fail unless this SSH key signed it: a .pub file, its line, or an allowed_signers file.",
)
