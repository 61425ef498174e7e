"""`mt-referee new-bot`"""

import os
import shutil

import click

from mexican_train.referee.reports.terminal import say
from mexican_train.referee.system.shell import command_line
from mexican_train.referee.workbench.languages import (
    LANGUAGES,
    as_argument,
    find_language,
    write_starter,
)


@click.command("new-bot", epilog=f"Languages: {', '.join(each.name for each in LANGUAGES)}.")
@click.argument("name", metavar="LANGUAGE")
@click.argument("folder", metavar="DIR")
def command(name: str, folder: str) -> None:
    """Write a working bot to start from.

    It is one source file in DIR, with an entry.toml that says how to build and run it. It needs
    only the language's standard library.
    """
    language = find_language(name)
    say(f"Wrote {write_starter(language, folder)}. The function to change is choose().")
    bot = as_argument(folder)
    rivals = ["builtin:" * os.path.exists(name) + name for name in ("greedy", "random")]
    for title, words in {"Play it": [bot, *rivals], "Check it": ["check", bot]}.items():
        say()
        say(f"{title}:")
        say(f"  {command_line(*words)}", bold=True)
    if missing := [tool for tool in language.tools if shutil.which(tool) is None]:
        say()
        say(f"First install {' and '.join(missing)}: not found on PATH.", fg="yellow")
