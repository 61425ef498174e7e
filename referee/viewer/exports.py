"""The files of `--csv`, `--html` and `--gradebook`."""

import os
from pathlib import Path
from typing import NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.referee.competitions.exports import (
    CSV_START,
    REPORT_START,
    as_csv,
    check_export,
    check_source,
    note_source,
    write_export,
)
from mexican_train.referee.competitions.gradebook.book import Gradebook
from mexican_train.referee.competitions.reporter import Reporter
from mexican_train.referee.reports.report import Report
from mexican_train.referee.results.results_file import ResultsFile


class Exports(NamedTuple):
    csv: str | None = None
    html: str | None = None
    #: How many games get a page beside the report, and how many choices of each entrant the coach
    #: looks at. None leaves each to its default.
    pages: int | None = None
    choices: int | None = None
    book: Gradebook = Gradebook()

    @property
    def are_wanted(self) -> bool:
        return bool(self.csv or self.html or self.book.files)

    @property
    def front_page(self) -> str | None:
        """A name with no suffix is the site's folder, since no browser takes it for a page."""
        if not self.html:
            return None
        if os.path.isdir(self.html):
            # Any other folder may hold what must not be published, such as the hand-ins.
            names = [name for name in os.listdir(self.html) if not name.startswith(".")]
            is_folder = not names or not {"index.html", "index-games", "index-bots"}.isdisjoint(
                names
            )
        else:
            is_folder = not os.path.splitext(self.html)[1] and not os.path.lexists(self.html)
        return os.path.join(self.html, "index.html") if is_folder else self.html

    def check(self, db: str) -> None:
        page = self.front_page
        given = db, self.csv, page, self.html if self.html != page else None, self.book.path
        paths = [os.path.realpath(path) for path in given if path]
        if len(set(map(os.path.normcase, paths))) < len(paths):
            raise InputError("give the results file and each export a name of its own")
        if self.book.path and os.path.realpath(self.book.roster or "") != paths[-1]:
            check_source(self.book.path, db)
        if self.csv:
            check_export(self.csv, CSV_START, "a CSV of standings")
        if page:
            # A site's own folder is made for it.
            folder = os.path.dirname(os.path.abspath(page))
            is_there = os.path.isdir(folder) or not os.path.isdir(os.path.dirname(folder))
            if is_there or os.path.lexists(folder):
                check_export(page, REPORT_START, "a report")
            # Nobody publishes the working folder whole, since it has the hand-ins too.
            site = os.path.realpath(folder)
            for path in self.book.files if site != os.path.realpath(".") else ():
                if Path(os.path.realpath(path)).is_relative_to(site):
                    raise InputError(
                        f"{path} would be published with {page}; "
                        "give the site a folder of its own, as in --html site"
                    )
        for path in filter(None, (self.csv, page)):
            check_source(path, db)

    def write(self, results: ResultsFile, report: Report, reporter: Reporter) -> None:
        self.check(results.path)  # Another event may have taken a name meanwhile.
        page = self.front_page
        if page and _is_standings(page) == (report.standings is None):
            raise InputError(
                f"{page} is a report on another kind of event; remove it, or give another name"
            )
        if self.book.files:
            if report.standings is None:
                raise InputError("--roster and --gradebook are for a tournament")
            self.book.write(results, report.standings, reporter.notice)
            if self.book.path:
                note_source(self.book.path, results.path)
        if self.csv:
            data = as_csv(report.rows)
            start = tuple(filter(data.decode("utf-8-sig").startswith, CSV_START))
            write_export(self.csv, data, start, "a CSV of this kind of event")
            note_source(self.csv, results.path)
            reporter.notice(f"Wrote {self.csv}.")
        if page:
            from mexican_train.referee.viewer.site import write_site

            os.makedirs(os.path.dirname(os.path.abspath(page)), exist_ok=True)
            write_site(page, results, report, self.pages, self.choices, reporter)
            note_source(page, results.path)
            reporter.notice(f"Wrote {page}; open it in a browser.")


def _is_standings(report: str) -> bool | None:
    """None if there is no report yet."""
    if not os.path.isfile(report) or not os.path.getsize(report):
        return None
    return b' id="standings"' in Path(report).read_bytes()
