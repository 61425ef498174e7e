"""What the commands for events share: their options, and showing standings."""

import functools
from collections.abc import Callable
from typing import Any

import click

from mexican_train.referee.cli import options as shared
from mexican_train.referee.cli.exit_status import ABORTED
from mexican_train.referee.cli.options import clock_options, sign_option
from mexican_train.referee.competitions.figures.standings import Standings
from mexican_train.referee.competitions.run.event import GameAborted
from mexican_train.referee.reports.reporter import TERMINAL, print_abort
from mexican_train.referee.reports.standings import print_results
from mexican_train.referee.reports.terminal import print_json
from mexican_train.referee.results.results_file import ResultsFile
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


def show_standings(
    results: ResultsFile, standings: Standings, as_json: bool, exports: Exports | None = None
) -> None:
    if as_json:
        seed = None if standings.due else results.seed
        rules = standings.plan.terms.rules.as_dict()
        facts: dict[str, Any] = {"db": results.path, "seed": seed, "rules": rules}
        beacon = results.beacon
        facts |= standings.pairs_as_dict() | {"upgraded": standings.plan.upgraded}
        facts["sandbox"] = standings.plan.always_confined
        print_json(standings.as_dict() | facts | {"beacon": beacon and beacon._asdict()})
    else:
        print_results(results, standings)
    (exports or Exports()).write(results, standings, TERMINAL)
