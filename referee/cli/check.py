"""`mt-referee check`"""

import click

from mexican_train.engine.rules import make_rules
from mexican_train.referee.cli import options as shared
from mexican_train.referee.cli.options import limit_options, margin_option
from mexican_train.referee.common.game_options import Clocks, Terms
from mexican_train.referee.programs.find import find_bots
from mexican_train.referee.reports.check_report import print_check, print_check_summary
from mexican_train.referee.reports.terminal import print_json, warn
from mexican_train.referee.sandbox.settings import SandboxSettings
from mexican_train.referee.table.conditions import Conditions
from mexican_train.referee.table.seating import Launcher
from mexican_train.referee.workbench.check import CheckReport, check_bot


@click.command("check")
@click.argument("bot")
@shared.bot_option
@limit_options
@margin_option
@shared.startup_option
@shared.sandbox_options
@shared.json_option
def command(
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
    [program] = launcher.build(find_bots([bot], options, clocks=clocks))
    terms, results = clocks.on(Terms(make_rules(2))), []
    for result in check_bot(program, launcher.seating([program]), terms, warn):
        results.append(result)
        if not as_json:
            print_check(program.name, result)
    report = CheckReport(tuple(results))
    if as_json:
        print_json({"bot": program.name} | report.as_dict())
    else:
        print_check_summary(program.name, report)
    return 0 if report.passed else 1
