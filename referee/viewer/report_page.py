"""Renders a report as a page, with its plots and the pages of its games."""

import heapq
import math
import os
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from mexican_train.protocol.text import printable
from mexican_train.referee.common.local_paths import without_folders
from mexican_train.referee.competitions.exports import REPORT_START, write_export
from mexican_train.referee.competitions.figures.standings import Interval
from mexican_train.referee.competitions.reporter import Reporter
from mexican_train.referee.reports.report import (
    Bars,
    Games,
    Report,
    Section,
    band_label,
)
from mexican_train.referee.results.jobs import JobResult
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.system.shell import path_word, quoted
from mexican_train.referee.transcripts.replay import Replay
from mexican_train.referee.viewer.page_file import PAGE_START
from mexican_train.referee.viewer.render import Link, page_of
from mexican_train.referee.workbench.coach import Mark

MAX_LISTED = 2000


class Plot(NamedTuple):
    """Values with their intervals. Positions are percentages of the plot's width."""

    ticks: list[tuple[float, str]]
    #: The name, the value in words, and the positions of the low end, the value and the high end.
    rows: list[tuple[str, str, float, float, float]]


@cache
def report_template(name: str) -> Template:
    environment = Environment(
        loader=PackageLoader("mexican_train.referee.viewer"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters["argument"] = lambda path: quoted(path_word(path))
    environment.filters["public"] = without_folders
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.globals.update(plot_of=plot_of, plots_of=_plots_of, most_listed=MAX_LISTED)
    return environment.get_template(name)


def report_page(
    report: Report,
    results: ResultsFile,
    links: Mapping[int, str],
    entrants: Mapping[str, str] | None = None,
    back: str | None = None,
) -> str:
    """The addresses are those of games' pages, of entrants' pages, and of the standings."""
    file = os.path.basename(results.path)
    return report_template("report.html").render(
        report=report, file=file, links=links, entrants=entrants or {}, back=back
    )


def write_report(
    path: str, results: ResultsFile, report: Report, pages: int, reporter: Reporter
) -> None:
    """Its page, with a list of the games in `results`, of which so many get `pages`."""
    with reporter.progress(0, min(pages, results.count()), "pages") as tick:
        games, links = write_game_pages(path, results, pages, tick, "Report")
    listed = Section("played", "Games", [Games(games, total=results.count())])
    html = report_page(report._replace(blocks=[*report.blocks, listed]), results, links)
    write_export(path, (REPORT_START + html).encode(), REPORT_START, "a report")


def write_game_pages(
    path: str,
    results: ResultsFile,
    pages: int,
    tick: Callable[[], None],
    title: str,
    marks: Mapping[int, Sequence[Mark]] | None = None,
    marked_too: bool = False,
) -> tuple[list[JobResult], dict[int, str]]:
    """Returns the games to list, and the links to their pages. `title` names the way back.

    Games with faults are the first to be listed, and to get one of the `pages`, and then those
    in `marks`. With `marked_too`, these get a page even beyond that number.
    """
    marks = marks or {}
    games = heapq.nsmallest(
        max(MAX_LISTED, pages),
        results.games(),
        key=lambda game: (not any(game.faults), game.id not in marks, game.id),
    )
    links = {}
    for id in sorted({game.id for game in games[:pages]}.union(marks if marked_too else ())):
        links[id] = _write_page(path, results, id, title, marks.get(id, ()))
        tick()
    if unlisted := links.keys() - {game.id for game in games}:
        games += [game for game in results.games() if game.id in unlisted]
    return sorted(games), links


def _write_page(
    report: str, results: ResultsFile, game: int, title: str, marks: Sequence[Mark]
) -> str:
    """Returns the page's address, relative to the report."""
    folder = os.path.splitext(report)[0] + "-games"
    os.makedirs(folder, exist_ok=True)
    back = Link(title, f"../{address_of(report)}#game-{game}")
    try:
        replay = Replay((results.transcript(game) or b"").decode())
        html = page_of(replay.run(), marks, number=game, back=back, public=True)
    except ValueError as error:
        raise results.damaged(f"game {game}: {error}") from None
    write_export(os.path.join(folder, f"{game}.html"), html.encode(), PAGE_START, "a game page")
    return f"{address_of(folder)}/{game}.html"


def address_of(path: str) -> str:
    return quote(os.fsencode(os.path.basename(path)))


def plot_of(figures: Sequence[tuple[str, float | None, Interval | None]]) -> Plot | None:
    known = [
        (name, value, ends or (value, value)) for name, value, ends in figures if value is not None
    ]
    if not known:
        return None
    low, high = min(ends[0] for *_, ends in known), max(ends[1] for *_, ends in known)
    rough = max(high - low, 4) / 5
    power = 10 ** math.floor(math.log10(rough))
    step: float = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first = math.floor(low / step)
    steps = max(math.ceil(high / step) - first, 1)

    def position(value: float) -> float:
        return round(100 * (value / step - first) / steps, 2)

    ticks = [step * (first + count) for count in range(steps + 1)]
    # There is room for five long labels on a narrow screen.
    every = 2 if steps > 4 and max([len(f"{tick:g}") for tick in ticks]) > 3 else 1
    return Plot(
        [(position(tick), "" if round(tick / step) % every else f"{tick:g}") for tick in ticks],
        [
            (name, f"{value:g} ({a:g} to {b:g})", position(a), position(value), position(b))
            for name, value, (a, b) in known
        ],
    )


def _plots_of(bars: Bars) -> dict[str, Plot]:
    figures, titles = [], []
    for title, bands in bars.groups.items():
        for band in bands:
            if band.cost is not None and band.error is not None:
                ends = round(band.cost - 2 * band.error, 1), round(band.cost + 2 * band.error, 1)
                figures.append((band_label(band), round(band.cost, 1), ends))
                titles.append(title)
    if (plot := plot_of(figures)) is None:
        return {}
    rows = list(zip(titles, plot.rows, strict=True))
    return {
        title: plot._replace(rows=[row for of, row in rows if of == title]) for title in bars.groups
    }
