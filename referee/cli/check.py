"""`mt-referee check`"""

import click

from mexican_train.referee.cli import options as shared
from mexican_train.referee.cli.clock_options import limit_options, margin_option
from mexican_train.referee.common.game_options import Clocks
from mexican_train.referee.programs.find import find_programs
from mexican_train.referee.reports.check_report import print_check, print_check_summary
from mexican_train.referee.reports.terminal import print_json, warn
from mexican_train.referee.sandbox.settings import SandboxSettings
from mexican_train.referee.table.seating import Seating, builder_for
from mexican_train.referee.workbench.check import CheckReport, run_checks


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
    [program] = find_programs([bot], options, clocks=clocks, builder=builder_for(sandbox, (), warn))
    seating = Seating.of(sandbox, [program], (), startup_time, warn)
    results = []
    for result in run_checks(program, seating, clocks.table_clock, warn, clocks.table_margin):
        results.append(result)
        if not as_json:
            print_check(program.name, result)
    report = CheckReport(tuple(results))
    if as_json:
        print_json({"bot": program.name} | report.as_dict())
    else:
        print_check_summary(program.name, report)
    return 0 if report.passed else 1
