"""What a report on a competition is made of, and its rendering as text."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, takewhile
from typing import Any, NamedTuple

from mexican_train.protocol.text import printable
from mexican_train.referee.competitions.figures.standings import Interval, Standings
from mexican_train.referee.competitions.tune.tuning import Band
from mexican_train.referee.reports.terminal import padded, print_json, say, width_of
from mexican_train.referee.results.jobs import JobResult

_BAR = 30


class Strong(NamedTuple):
    text: str
    colour: str | None = None


class Aside(NamedTuple):
    """A line that only a page has. With a colour, it stands out."""

    text: str
    colour: str | None = None


class Private(NamedTuple):
    """Lines that only the terminal has, since they may give away a seed or a folder.
    A generator puts off the work until they are printed."""

    lines: Iterable[str | Strong]


class ReportTable(NamedTuple):
    id: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    #: The columns that hold words. The others hold figures.
    left: Collection[int] = (0,)


class Evidence(NamedTuple):
    """A line, and those that bear it out. A page links to the `anchor` in the `game`."""

    text: str
    lines: Sequence[str]
    game: int | None = None
    anchor: str = ""


class Remark(NamedTuple):
    """What is said of a place in a game."""

    place: str
    text: str
    game: int
    anchor: str


class Bars(NamedTuple):
    """All groups share a scale, so that an option with no effect looks it."""

    groups: Mapping[str, Sequence[Band]]


class Spread(NamedTuple):
    """A plot of named values with their intervals, which only a page has."""

    label: str
    figures: Sequence[tuple[str, float | None, Interval | None]]


class Games(NamedTuple):
    #: A page needs a sequence. The terminal prints each game as it comes.
    games: Iterable[JobResult]
    #: The reason for each that does not count.
    not_counted: Mapping[int, str] = {}
    #: How many there are in all, if these are a selection.
    total: int = 0
    disqualified: Collection[str] = ()
    #: What else is to be said of a game.
    notes: Mapping[int, str] = {}


class Section(NamedTuple):
    id: str
    title: str
    blocks: "Sequence[ReportItem]"


#: A string is a line. An empty one leaves a space at the terminal.
ReportItem = (
    str
    | Strong
    | Aside
    | Private
    | ReportTable
    | Evidence
    | Remark
    | Bars
    | Spread
    | Games
    | Section
)


class Report(NamedTuple):
    title: str
    blocks: Sequence[ReportItem]
    json: dict[str, Any]
    #: For a CSV, with the headings first.
    rows: Sequence[Sequence[object]] = ()
    #: A tournament's, whose page is a whole site.
    standings: Standings | None = None

    def parts(self) -> Iterator[Section]:
        """For a page, which has every block in a section. The first lines are the verdict."""
        shown = [block for block in self.blocks if block and not isinstance(block, Private)]
        if isinstance(shown[0], Strong | Aside):
            verdict = [shown[0], *takewhile(lambda it: isinstance(it, str | Aside), shown[1:])]
            shown[: len(verdict)] = [Section("verdict", "", verdict)]
        for number, (_, run) in enumerate(groupby(shown, lambda it: isinstance(it, Section))):
            blocks = list(run)
            sections = [block for block in blocks if isinstance(block, Section)]
            yield from sections or [Section(f"part-{number}", "", blocks)]


def show_report(report: Report, as_json: bool) -> None:
    if as_json:
        print_json(report.json)
    else:
        print_blocks(report.blocks)


def print_blocks(blocks: Iterable[ReportItem]) -> None:
    for line in _as_text(blocks):
        if isinstance(line, Strong):
            say(line.text, fg=line.colour, bold=True)
        else:
            say(line)


def _as_text(blocks: Iterable[ReportItem]) -> Iterator[str | Strong]:
    for block in blocks:
        match block:
            case str() | Strong():
                yield block
            case Private(lines):
                yield from lines
            case ReportTable():
                headings, *rows = _table_lines(block)
                yield Strong(headings)
                yield from rows
            case Evidence(text, lines):
                yield from (text, *lines)
            case Remark(place, text):
                yield f"{place}: {text}"
            case Bars(groups):
                costs = [band.cost or 0 for bands in groups.values() for band in bands]
                for title, bands in groups.items():
                    yield from ("", Strong(title))
                    yield from _bar_lines(bands, min(costs), max(costs))
            case Games(games, not_counted, notes=notes):
                for game in games:
                    note = f" ({notes[game.id]})" if game.id in notes else ""
                    yield _game_line(game) + " (not counted)" * (game.id in not_counted) + note
            case Section(_, title, inner):
                yield from _as_text(["", Strong(title), *inner])


def _table_lines(table: ReportTable) -> Iterator[str]:
    rows = [list(map(printable, row)) for row in (table.headings, *table.rows)]
    widths = [max(map(width_of, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        line = []
        for column, (text, width) in enumerate(zip(row, widths, strict=True)):
            space = " " * (width - width_of(text))
            line.append(text + space if column in table.left else space + text)
        yield "  ".join(line).rstrip()


def band_label(band: Band) -> str:
    return band.label + " *" * band.is_reference


def _bar_lines(bands: Sequence[Band], least: float, most: float) -> Iterator[str]:
    scale = _BAR / max(most - least, 1)
    width = max(width_of(band_label(band)) for band in bands)
    for band in bands:
        cost = band.cost or 0
        figure = "?" if band.cost is None else f"{cost:+.1f}"
        error = "(too few)" if band.error is None else f"+/- {2 * band.error:.1f}"
        error = "" if band.is_reference or band.cost is None else error
        if band.error is None:
            cost = 0  # A bar would lend weight to a figure that has too few games behind it.
        left = ("#" * round(-cost * scale)).rjust(round(-least * scale))
        bar = f"{left}|{'#' * round(cost * scale)}"
        yield f"  {padded(band_label(band), width)} {figure:>7} {error:9} {bar}"


def _game_line(game: JobResult) -> str:
    seats = []
    for seat, name in enumerate(game.names):
        remark = " (forfeit)" if seat in game.forfeits else " (fault)" if game.faults[seat] else ""
        seats.append(f"{name} {game.totals[seat]}{remark}")
    return f"{game.id:>5}  {', '.join(seats)}"
