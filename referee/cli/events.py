"""What the commands for events share: their options, and showing a results file."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

import click

from mexican_train.engine.errors import Error
from mexican_train.referee.cli import options as shared
from mexican_train.referee.cli.exit_status import ABORTED
from mexican_train.referee.cli.options import clock_options, sign_option
from mexican_train.referee.competitions.compare.comparison import Comparison
from mexican_train.referee.competitions.compare.setup import PairedOptions
from mexican_train.referee.competitions.figures.standings import Standings
from mexican_train.referee.competitions.run.driver import GameAborted
from mexican_train.referee.competitions.tune.tuning import Tuning
from mexican_train.referee.reports.comparison import comparison_report
from mexican_train.referee.reports.report import (
    Report,
    print_blocks,
)
from mexican_train.referee.reports.reporter import TERMINAL, print_abort
from mexican_train.referee.reports.standings import standings_report
from mexican_train.referee.reports.terminal import print_json
from mexican_train.referee.reports.tuning import tuning_report
from mexican_train.referee.results.records import CompetitionKind
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.system.host import Terminated
from mexican_train.referee.viewer.exports import DEFAULT_PAGES, Exports

MAX_GAMES = 100_000_000
_MAX_JOBS = 512


def _exit_on_abort(command: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(command)
    def run(**values: Any) -> Any:
        try:
            return command(**values)
        except GameAborted as stop:
            print_abort(stop)
            return ABORTED

    return run


#: All but those of the sandbox, whose default depends on the event.
common_options = shared.together(
    click.option(
        "--db",
        metavar="FILE",
        help="The results file. The same command resumes it. Default: one in your state folder,"
        " whose name is printed.",
    ),
    click.option(
        "--jobs",
        type=click.IntRange(1, _MAX_JOBS),
        metavar="N",
        help="Tables at once. Default: the cores available.",
    ),
    click.option(
        "--scheduler", metavar="ADDRESS", help="Play on the workers of this Dask scheduler."
    ),
    click.option("--pin", is_flag=True, help="Limit each table, bots and all, to one core."),
    click.option(
        "--max-bots",
        type=click.IntRange(2, 256),
        metavar="N",
        help="The most bot processes kept alive at a table. Default: twice its seats.",
    ),
    click.option("--fresh", is_flag=True, help="Give each game new processes."),
    shared.rules_options,
    shared.seed_options,
    shared.bot_option,
    clock_options,
    shared.fault_option,
    shared.startup_option,
    sign_option,
    shared.json_option,
    _exit_on_abort,
)
event_options = shared.together(common_options, shared.sandbox_options)


export_options = shared.together(
    click.option("--csv", metavar="FILE", help="Write the figures for a spreadsheet."),
    click.option("--html", metavar="FILE", help="Write a report with plots and links to games."),
    click.option(
        "--pages",
        type=click.IntRange(0),
        metavar="N",
        help=f"How many games get a page beside the report. Default: {DEFAULT_PAGES}, and those"
        " that the entrants' pages point to.",
    ),
)
choices_option = click.option(
    "--choices",
    type=click.IntRange(0, 10**9),
    metavar="N",
    help="About how many of a bot's choices the coach looks at for its feedback; 0 for none.",
)


paired_options = shared.together(
    click.option(
        "--opponent",
        "opponents",
        metavar="BOT",
        multiple=True,
        help="A bot for the other seats; may be repeated. "
        "Default: the two bots play each other, and a search plays the untuned bot.",
    ),
    click.option(
        "--players", type=click.IntRange(2, 16), metavar="N", help="Seats at the table. Default: 4."
    ),
    click.option(
        "--margin",
        type=float,
        default=PairedOptions.margin,
        metavar="RATING",
        help=f"`same` means within this many rating points. Default: {PairedOptions.margin:g}.",
    ),
    click.option(
        "--confidence",
        type=float,
        default=PairedOptions.confidence,
        metavar="P",
        help="The chance that the interval holds the truth. Default: 0.95.",
    ),
    click.option(
        "--no-stop",
        is_flag=True,
        help="Play all of the games, to learn the size of a gain from a narrower interval.",
    ),
)


def report_on(results: ResultsFile) -> Report:
    if results.kind == CompetitionKind.TUNE:
        return tuning_report(Tuning(results))
    if results.kind == CompetitionKind.COMPARE:
        return comparison_report(Comparison.of_file(results))
    return standings_report(results, Standings.of_file(results))


def show_report(report: Report, as_json: bool) -> None:
    if as_json:
        print_json(report.json)
    else:
        print_blocks(report.blocks)


def show_results(results: ResultsFile | str, as_json: bool, exports: Exports | None = None) -> None:
    """Show and export a competition of any kind, from its open results file or the file's path."""
    with ResultsFile(results) if isinstance(results, str) else nullcontext(results) as opened:
        report = report_on(opened)
        show_report(report, as_json)
        if exports and (exports.csv or exports.html):
            exports.write(opened, report, TERMINAL)


@contextmanager
def showing_figures_on_interrupt(path: str, as_json: bool) -> Iterator[None]:
    """After Ctrl-C, show what the file has. A request to terminate is obeyed at once."""
    try:
        yield
    except KeyboardInterrupt as stop:
        if not isinstance(stop, Terminated):
            with suppress(Error), ResultsFile(path) as results:
                if results.kind != CompetitionKind.TOURNAMENT and results.count():
                    show_results(results, as_json)
        raise
