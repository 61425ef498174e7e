"""The HTML report on a comparison or a tuning."""

import os
from collections.abc import Callable
from typing import Any

from mexican_train.referee.competitions.compare.comparison import Comparison
from mexican_train.referee.competitions.exports import REPORT_START, write_export
from mexican_train.referee.competitions.tune.tuning import Tuning
from mexican_train.referee.reports import tuning as words
from mexican_train.referee.reports.comparison import notes, tables, verdict_lines
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.viewer.report_parts import plot_of, report_template, write_game_pages


def write_verdict_page(
    path: str,
    results: ResultsFile,
    event: Comparison | Tuning,
    pages: int,
    tick: Callable[[], None],
) -> None:
    if isinstance(event, Tuning):
        title, search, comparison = f"Tuning {event.bot}", _search(event), event.comparison
    else:
        title, search, comparison = f"{event.new} against {event.old}", None, event
    games, links = write_game_pages(path, results, pages, tick, "Report")
    html = report_template("verdict.html").render(
        title=title,
        name=os.path.basename(results.path),
        search=search,
        verdict=comparison and verdict_lines(comparison),
        tables=comparison and tables(comparison),
        notes=comparison and notes(comparison),
        players=results.settings.players,
        games=games,
        stored=results.count(),
        links=links,
    )
    write_export(path, (REPORT_START + html).encode(), REPORT_START, "a report")


def _search(tuning: Tuning) -> dict[str, Any]:
    """The plots share a scale, so that an option with no effect looks it."""
    figures, owners = [], []
    for name, bands in tuning.effects.items():
        for band in bands:
            if band.cost is not None and band.error is not None:
                ends = round(band.cost - 2 * band.error, 1), round(band.cost + 2 * band.error, 1)
                figures.append((words.band_label(band), round(band.cost, 1), ends))
                owners.append(name)
    plots = {}
    if plot := plot_of(figures):
        for name in tuning.effects:
            rows = [row for row, owner in zip(plot.rows, owners, strict=True) if owner == name]
            plots[words.option_heading(tuning, name)] = plot._replace(rows=rows)
    return {
        "line": words.search_line(tuning),
        "conclusion": words.conclusion(tuning),
        "about": " ".join(words.ABOUT_EFFECTS),
        "plots": plots,
    }
