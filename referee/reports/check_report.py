"""What `check` prints."""

import click

from mexican_train.referee.reports.terminal import say, styled
from mexican_train.referee.workbench.check import CheckReport, CheckResult, CheckStatus, Failure

_MARKS = {
    CheckStatus.PASSED: ("ok", "green"),
    CheckStatus.FAILED: ("FAIL", "red"),
    CheckStatus.SKIPPED: ("skip", "yellow"),
}


def print_check(name: str, result: CheckResult) -> None:
    mark, colour = _MARKS[result.status]
    click.echo(f"{styled(f'{mark:<4}', fg=colour)}  {result.name:<16}{result.summary}")
    for advice in result.advice:
        say(f"      Note: {advice}")
    if result.failure is not None:
        for line in describe_failure(name, result.failure):
            say(f"      {line}")


def describe_failure(name: str, failure: Failure) -> list[str]:
    lines = [f"{name} {failure.reason}."]
    if failure.exchange:
        lines += ["The exchange (> to the bot, < from it):"]
        lines += [f"  {line}" for line in failure.exchange]
    if failure.stderr:
        lines += ["The end of its standard error:", *[f"  | {line}" for line in failure.stderr]]
    lines += [f'Spec: spec/PROTOCOL.md, section "{failure.section}"', f"Likely fix: {failure.fix}"]
    if failure.command:
        lines += [f"Play it again: {failure.command}"]
    return lines


def print_check_summary(name: str, report: CheckReport) -> None:
    say()
    if report.passed:
        say(f"{name} passed all {len(report.checks)} checks.", fg="green")
    else:
        failed = ", ".join(check.name for check in report.failed)
        skipped = sum(check.status == CheckStatus.SKIPPED for check in report.checks)
        rest = f" {skipped} more checks wait for that." if skipped else ""
        say(f"{name} is not fit for a contest yet. It failed: {failed}.{rest}", fg="red")
