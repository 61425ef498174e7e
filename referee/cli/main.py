"""The `mt-referee` command: finds the subcommand, and turns errors into plain lines."""

import gc
import os
import sys
from importlib import import_module
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import click

from mexican_train.engine.errors import Error, InputError
from mexican_train.protocol.text import printable
from mexican_train.referee import VERSION
from mexican_train.referee.cli import hints
from mexican_train.referee.cli.exit_status import ERROR, of_error
from mexican_train.referee.common.files import describe_os_error
from mexican_train.referee.system.shell import arguments, quoted
from mexican_train.referee.system.shortage import naming_shortages
from mexican_train.referee.system.signals import Terminated, unwind_on_termination
from mexican_train.referee.system.streams import guard_streams, output_error

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

#: Each command's module, which is imported only when it is used.
COMMANDS = {
    "play": "play",
    "resume": "play",
    "replay": "replay",
    "view": "review",
    "analyse": "review",
    "check": "workbench",
    "new-bot": "workbench",
    "export": "review",
    "compare": "compare",
    "tune": "compare",
    "tournament": "tournament",
    "results": "competitions",
    "contest": "contest",
    "rules": "listings",
    "bots": "listings",
}
_JOBS = {
    "Play": ("play", "resume", "rules", "bots"),
    "Write a bot": ("new-bot", "check", "analyse", "compare", "tune", "export"),
    "Settle a dispute": ("replay", "view"),
    "Run a competition": ("tournament", "results", "contest"),
}


def find_command(name: str) -> click.Command:
    module = import_module(f"mexican_train.referee.cli.{COMMANDS[name]}")
    command: click.Command = getattr(module, f"{name.replace('-', '_')}_command")
    return command


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        # What is imported stays to the end, so looking for garbage in it only costs time.
        gc.disable()
        try:
            command = find_command(cmd_name)
        finally:
            gc.freeze()
            gc.enable()
        if ctx.resilient_parsing:
            from mexican_train.referee.cli.completion import teach

            teach(command)
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args[:1] == ["analyze"]:
            args = ["analyse", *args[1:]]
        elif args and args[0] not in (*COMMANDS, "--help", "-h", "--version"):
            ctx.meta["bare"], args = args, ["play", *args]
        return super().parse_args(ctx, args or ["--help"])

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            hints.refuse_unknown_flags(click.Context(command, ctx, name), rest)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, click.UsageError) as error:
            # Only now, so that a bot which is called `verify` plays.
            if "bare" in ctx.meta:
                hints.explain_first_word(ctx, ctx.meta["bare"], error)
            raise

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list["CompletionItem"]:
        from mexican_train.referee.cli.completion import first_word

        return first_word(ctx, incomplete)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for job, names in _JOBS.items():
            rows = [(name.ljust(width), _summary(find_command(name))) for name in names]
            with formatter.section(job):
                formatter.write_dl(rows)
        click.Command.format_options(self, ctx, formatter)


def _summary(command: click.Command) -> str:
    """The first sentence of its help, whole."""
    return command.get_short_help_str(limit=sys.maxsize)


def _print_version(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted and not context.resilient_parsing:
        from mexican_train.engine.board import COMPILED

        click.echo(f"mt-referee {VERSION} ({'compiled' if COMPILED else 'uncompiled'} engine)")
        context.exit()


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"]},
    subcommand_metavar="BOT BOT [BOT...] | COMMAND [ARGS]...",
    epilog="`mt-referee COMMAND --help` gives a command's examples and options.",
)
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_version,
    help="Show the version, and whether the engine is compiled.",
)
def _group() -> None:
    """A referee for Mexican Train dominoes.

    \b
    Watch two built-in bots:  mt-referee planner greedy --watch
    Take a seat yourself:     mt-referee human planner
    Start a bot of your own:  mt-referee new-bot python mybot
    """


def main() -> None:
    sys.exit(_run())


def _run() -> int:
    guard_streams()
    unwind_on_termination()
    if "_MT_REFEREE_COMPLETE" in os.environ:
        from mexican_train.referee.cli.completion import adapt_shells

        adapt_shells()
    try:
        with naming_shortages():
            status = _group.main(arguments(), prog_name="mt-referee", standalone_mode=False)
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else "mt-referee"
        return _fail(f"{error.format_message()}{_about_quotes()}\nSee `{path} --help`.")
    except InputError as error:
        return _fail(f"{error}{_about_quotes()}", of_error(error))
    except Error as error:
        return _fail(str(error), of_error(error))
    except click.ClickException as error:
        return _fail(str(error))
    except click.Abort as error:
        signal = error.__cause__
        return 128 + signal.number if isinstance(signal, Terminated) else 130
    except OSError as error:
        return _fail(f"{error.filename or 'system error'}: {describe_os_error(error)}")
    # A reader that has left, such as `head`, has had all that it wanted.
    if (lost := output_error()) and not isinstance(lost, BrokenPipeError):
        return _fail(f"cannot write to standard output: {describe_os_error(lost)}")
    return status if isinstance(status, int) else 0


def _about_quotes() -> str:
    """A line for an error, if the shell seems to have split a path at its space."""
    for first, second in pairwise(arguments()):
        if second and os.path.exists(path := f"{first} {second}"):
            return f"\nA path with a space needs quotes: {quoted(path)}"
    return ""


def _fail(message: str, status: int = ERROR) -> int:
    lines = [printable(line) for line in message.split("\n")]
    click.echo("mt-referee: " + "\n".join(lines), err=True)
    return status
