"""Renders a report as a page, with its plots."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from statistics import fmean
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from mexican_train.protocol.text import printable
from mexican_train.referee.common.local_paths import without_folders
from mexican_train.referee.competitions.figures.standings import Interval
from mexican_train.referee.competitions.tune.tuning import is_fitted
from mexican_train.referee.reports.report import Bars, Report, band_label
from mexican_train.referee.system.shell import path_word, quoted
from mexican_train.referee.viewer.page_file import Site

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
    report: Report, site: Site, links: Mapping[int, str], entrants: Mapping[str, str] = {}
) -> str:
    """The addresses are those of games' pages and of entrants' pages."""
    return report_template("report.html").render(
        report=report, site=site, links=links, entrants=entrants
    )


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
    figures, titles, has_fit = [], [], is_fitted(bars.groups)
    for title, bands in bars.groups.items():
        for band in bands:
            if not has_fit:
                value, low, high = fmean(band.scores), min(band.scores), max(band.scores)
            elif band.cost is not None and band.error is not None:
                value, low, high = band.cost, band.cost - 2 * band.error, band.cost + 2 * band.error
            else:
                continue
            figures.append((band_label(band), round(value, 1), (round(low, 1), round(high, 1))))
            titles.append(title)
    if (plot := plot_of(figures)) is None:
        return {}
    rows = list(zip(titles, plot.rows, strict=True))
    return {
        title: plot._replace(rows=[row for of, row in rows if of == title]) for title in bars.groups
    }
