"""`new-bot` and `check`: starting a bot, and seeing that it is fit to play."""

import os

import click

from mexican_train.engine.rules import make_rules
from mexican_train.referee.cli import options as shared
from mexican_train.referee.cli.exit_status import FAILED
from mexican_train.referee.cli.help import command
from mexican_train.referee.common.game_options import Clocks, Terms
from mexican_train.referee.programs.find import find_bots
from mexican_train.referee.programs.folders import fingerprint_of_files
from mexican_train.referee.reports.check_report import print_check, print_check_summary
from mexican_train.referee.reports.terminal import print_json, say, warn
from mexican_train.referee.results.programs import short_fingerprint
from mexican_train.referee.sandbox.settings import SandboxSettings
from mexican_train.referee.system.shell import TOOL_ADVICE, command_line, find_program
from mexican_train.referee.table.conditions import Conditions
from mexican_train.referee.table.seating import Launcher
from mexican_train.referee.workbench.check import CheckReport, check_bot
from mexican_train.referee.workbench.languages import (
    LANGUAGES,
    SEARCH_FILES,
    SEARCH_KEYS,
    as_argument,
    find_language,
    write_starter,
)


@command(
    "new-bot",
    examples={
        "Write a Python bot in the folder mybot": "new-bot python mybot",
        "Start from a strong bot that searches, in C++": "new-bot cpp mybot --search",
    },
    page="writing-a-bot.md",
    epilog=f"Languages: {', '.join(each.name for each in LANGUAGES)}.",
)
@click.argument("name", metavar="LANGUAGE")
@click.argument("folder", metavar="DIR")
@click.option(
    "--search",
    is_flag=True,
    help=f"Write a Monte Carlo bot that beats planner. For {', '.join(SEARCH_FILES)}.",
)
def new_bot_command(name: str, folder: str, search: bool) -> None:
    """Write a working bot to start from.

    It is one source file in DIR, with an entry.toml that says how to build and run it. It needs
    only the language's standard library. With --search the rules come too: in a second file, or
    in Python from the mexican_train library.
    """
    language = find_language(name)
    written = " and ".join(write_starter(language, folder, search))
    say(f"Wrote {written}. The function to change is {'policy' if search else 'choose'}().")
    if search and SEARCH_FILES[language.name]:
        say(f"It searches only under classic, hub or a mix, with any {', '.join(SEARCH_KEYS)}.")
    bot = as_argument(folder)
    greedy, random, planner = [
        "builtin:" * os.path.exists(name) + name for name in ("greedy", "random", "planner")
    ]
    steps = {"Play it": [bot, greedy, random], "Check it": ["check", bot]}
    if search:
        steps["Measure it"] = ["compare", bot, planner]
        steps = {title: [*words, "--movetime", "20"] for title, words in steps.items()}
    for title, words in steps.items():
        say()
        say(f"{title}:")
        say(f"  {command_line(*words)}", bold=True)
    if missing := [tool for tool in language.tools if find_program(tool) is None]:
        say()
        say(f"First install {' and '.join(missing)}: not found on PATH.", fg="yellow")
        for advice in filter(None, map(TOOL_ADVICE.get, missing)):
            say(advice, fg="yellow")


@command(
    "check",
    examples={
        "Check the bot in the folder mybot": "check mybot",
        "Check what you will hand in, as the contest will run it": (
            "check mybot.zip --movetime 100 --sandbox"
        ),
    },
    page="testing.md",
    common="--movetime --time --option",
    groups={
        "Clocks": "--time-margin --startup-time",
        "Sandbox": "--sandbox --sandbox-memory --sandbox-processes --sandbox-read",
    },
)
@click.argument("bot")
@shared.bot_option
@shared.limit_options
@shared.margin_option
@shared.startup_option
@shared.sandbox_options
@shared.json_option
def check_command(
    bot: str,
    options: tuple[str, ...],
    clocks: Clocks,
    startup_time: int,
    sandbox: SandboxSettings | None,
    as_json: bool,
) -> int:
    """Say whether a bot is fit for a contest.

    The bot plays short games that between them use the whole protocol. Give the contest's clock.
    The exit status is 1 if a check fails.
    """
    launcher = Launcher(Conditions(sandbox, startup_time), warn=warn)
    [found] = find_bots([bot], options, clocks=clocks)
    fingerprint = fingerprint_of_files(found.files(), found.entry is not None)
    if fingerprint and not as_json:
        say(f"The files of {found.name} have the fingerprint {short_fingerprint(fingerprint)}.")
    [program] = launcher.build([found])
    terms, results = clocks.on(Terms(make_rules(2))), []
    for result in check_bot(program, launcher.seating([program]), terms, warn):
        results.append(result)
        if not as_json:
            print_check(program.name, result)
    report = CheckReport(tuple(results))
    if as_json:
        print_json({"bot": program.name, "fingerprint": fingerprint} | report.as_dict())
    else:
        print_check_summary(program.name, report)
    return 0 if report.passed else FAILED
