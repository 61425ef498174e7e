"""What `compare` and `tune` share: their options, and showing what they found."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

from mexican_train.engine.errors import Error
from mexican_train.referee.cli.options import together
from mexican_train.referee.competitions.compare.comparison import Comparison
from mexican_train.referee.competitions.compare.options import PairedOptions
from mexican_train.referee.competitions.tune.tuning import Tuning
from mexican_train.referee.reports.comparison import print_comparison
from mexican_train.referee.reports.reporter import TERMINAL
from mexican_train.referee.reports.terminal import print_json
from mexican_train.referee.reports.tuning import print_tuning
from mexican_train.referee.results.records import ContestKind
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.system.host import Terminated
from mexican_train.referee.viewer.exports import Exports

paired_options = together(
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


def read_verdict(results: ResultsFile) -> Comparison | Tuning:
    return Tuning(results) if results.kind == ContestKind.TUNE else Comparison.of_file(results)


def show_verdict(event: Comparison | Tuning, as_json: bool, exports: Exports | None = None) -> None:
    if as_json:
        print_json(event.as_json())
    elif isinstance(event, Tuning):
        print_tuning(event)
    else:
        print_comparison(event)
    if exports and (exports.csv or exports.html):
        with ResultsFile(event.db) as results:
            exports.write(results, event, TERMINAL)


@contextmanager
def showing_figures_on_interrupt(path: str, as_json: bool) -> Iterator[None]:
    """After Ctrl-C, show what the file has. A request to terminate is obeyed at once."""
    try:
        yield
    except KeyboardInterrupt as stop:
        if not isinstance(stop, Terminated):
            with suppress(Error), ResultsFile(path) as results:
                if results.kind != ContestKind.TOURNAMENT and results.count():
                    show_verdict(read_verdict(results), as_json)
        raise
