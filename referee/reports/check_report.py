"""What `check` and `contest check` print."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from mexican_train.referee.reports.progress import duration
from mexican_train.referee.reports.terminal import say, styled
from mexican_train.referee.workbench.check import CheckReport, CheckResult, CheckStatus, Failure
from mexican_train.referee.workbench.checklist import advice_line

if TYPE_CHECKING:
    from mexican_train.referee.competitions.tournament.check import EntryCheck, TimeEstimate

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
        for line in _failure_lines(name, result.name, result.failure):
            say(f"      {line}")


def _failure_lines(name: str, check: str, failure: Failure) -> list[str]:
    lines = [f"{name} {failure.reason}."]
    if failure.exchange:
        lines += ["The exchange (> to the bot, < from it):"]
        lines += [f"  {line}" for line in failure.exchange]
    if failure.stderr:
        lines += ["The end of its standard error:", *[f"  | {line}" for line in failure.stderr]]
    lines += [
        f'Spec: spec/PROTOCOL.md, section "{failure.section}"',
        advice_line(check, failure.fix),
    ]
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


def print_entry_check(entry: "EntryCheck") -> None:
    """What it says of an entry stands by itself, so that it can be sent to the author."""
    name = f"{entry.name} by {entry.author}" if entry.author else entry.name
    line = f"{'ok' if entry.passed else 'FAIL':<4}  {name}  {entry.sha256 or ''}".rstrip()
    say(line, fg="green" if entry.passed else "red")
    for line in entry.error.split("\n") if entry.error else []:
        say(f"      {line}")
    for result in entry.report.checks:
        if result.failure is not None:
            say(f"      {result.name}: the check that it {result.summary} failed.")
            for line in _failure_lines(entry.name, result.name, result.failure):
                say(f"        {line}")
        for advice in result.advice:
            say(f"      Note: {advice}")
    if skipped := sum(each.status == CheckStatus.SKIPPED for each in entry.report.checks):
        say(f"      {skipped} more checks wait until that is mended.")


def print_entries_summary(entries: Sequence["EntryCheck"], estimate: "TimeEstimate") -> None:
    failed, count = [entry.name for entry in entries if not entry.passed], len(entries)
    say()
    if failed:
        say(f"{len(failed)} of {count} failed: {', '.join(failed)}.", fg="red")
    else:
        say(f"All {count} passed.", fg="green")
    if broken := [entry.name for entry in entries if entry.is_broken]:
        say(f"Cannot play at all: {', '.join(broken)}. --skip-broken goes on without them.")
    say(
        f"{estimate.games} games with --jobs {estimate.jobs} should take about "
        f"{duration(estimate.seconds)}, or {duration(estimate.longest_seconds)} if every bot "
        "used its whole clock."
    )
