"""The `mt-referee` command: finds the subcommand, and turns errors into plain lines."""

import gc
import sys
from importlib import import_module

import click

from mexican_train.engine.errors import Error
from mexican_train.protocol.text import printable
from mexican_train.referee import VERSION
from mexican_train.referee.cli.exit_status import ERROR, of_error
from mexican_train.referee.common.files import describe_os_error
from mexican_train.referee.system.shell import arguments
from mexican_train.referee.system.shortage import naming_shortages
from mexican_train.referee.system.signals import Terminated, unwind_on_termination
from mexican_train.referee.system.streams import guard_streams, output_error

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
            return find_command(cmd_name)
        finally:
            gc.freeze()
            gc.enable()

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args[:1] == ["analyze"]:
            args = ["analyse", *args[1:]]
        elif args and args[0] not in (*COMMANDS, "--help", "-h", "--version"):
            args = ["play", *args]
        return super().parse_args(ctx, args or ["--help"])


def _print_version(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        from mexican_train.engine.board import COMPILED

        click.echo(f"mt-referee {VERSION} ({'compiled' if COMPILED else 'uncompiled'} engine)")
        context.exit()


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"]},
    subcommand_metavar="BOT BOT [BOT...] | COMMAND [ARGS]...",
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
    Play a game:   mt-referee planner greedy ./mybot.py
    Its options:   mt-referee play --help
    """


def main() -> None:
    sys.exit(_run())


def _run() -> int:
    guard_streams()
    unwind_on_termination()
    try:
        with naming_shortages():
            status = _group.main(arguments(), prog_name="mt-referee", standalone_mode=False)
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else "mt-referee"
        return _fail(f"{error.format_message()}\nSee `{path} --help`.")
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


def _fail(message: str, status: int = ERROR) -> int:
    lines = [printable(line) for line in message.split("\n")]
    click.echo("mt-referee: " + "\n".join(lines), err=True)
    return status
