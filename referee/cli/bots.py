"""`mt-referee bots`"""

import click

from mexican_train.bots.catalogue import BUILTINS, HUMAN, SUMMARIES, serve_builtin
from mexican_train.engine.errors import InputError
from mexican_train.engine.rules import suggest
from mexican_train.referee.cli.options import json_option
from mexican_train.referee.reports.terminal import print_json, say


@click.command("bots")
@click.argument("name", required=False)
@json_option
def command(name: str | None, as_json: bool) -> None:
    """List the built-in bots, or talk to one.

    With NAME, that bot speaks the protocol on standard input and output.
    """
    if name is not None:
        if name.lower() == HUMAN:
            raise InputError("human is no program; take a seat with: mt-referee human planner")
        if name.lower() not in BUILTINS:
            raise InputError(f"there is no built-in {name!r}; {suggest(name.lower(), BUILTINS)}")
        serve_builtin(name.lower())
    elif as_json:
        print_json({"bots": [{"name": key, "summary": text} for key, text in SUMMARIES.items()]})
    else:
        for key, text in SUMMARIES.items():
            say(f"{key:<10}{text}")
