"""The files of `--csv` and `--html`."""

import os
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
from mexican_train.referee.competitions.reporter import Reporter
from mexican_train.referee.reports.report import (
    Report,
)
from mexican_train.referee.results.results_file import ResultsFile

DEFAULT_PAGES = 50


class Exports(NamedTuple):
    csv: str | None = None
    html: str | None = None
    #: How many games get a page beside the report, and how many choices of each entrant the coach
    #: looks at. None leaves each to its default.
    pages: int | None = None
    choices: int | None = None

    def check(self, db: str) -> None:
        paths = [os.path.realpath(path) for path in (db, self.csv, self.html) if path]
        if len(set(paths)) < len(paths):
            raise InputError("give the results file, --csv and --html each a name of its own")
        if self.csv:
            check_export(self.csv, CSV_START, "a CSV of standings")
        if self.html:
            check_export(self.html, REPORT_START, "a report")
        for path in filter(None, (self.csv, self.html)):
            check_source(path, db)

    def write(self, results: ResultsFile, report: Report, reporter: Reporter) -> None:
        self.check(results.path)  # Another event may have taken a name meanwhile.
        if self.html and _is_standings(self.html) == (report.standings is None):
            raise InputError(
                f"{self.html} is a report on another kind of event; remove it, or give another name"
            )
        if self.csv:
            data = as_csv(report.rows)
            start = tuple(filter(data.decode("utf-8-sig").startswith, CSV_START))
            write_export(self.csv, data, start, "a CSV of this kind of event")
            note_source(self.csv, results.path)
            reporter.notice(f"Wrote {self.csv}.")
        if self.html:
            from mexican_train.referee.viewer.report_page import write_report
            from mexican_train.referee.viewer.site import write_site

            pages = DEFAULT_PAGES if self.pages is None else self.pages
            if standings := report.standings:
                marked_too = self.pages is None
                write_site(self.html, results, standings, pages, marked_too, self.choices, reporter)
            else:
                write_report(self.html, results, report, pages, reporter)
            note_source(self.html, results.path)
            reporter.notice(f"Wrote {self.html}; open it in a browser.")


def _is_standings(report: str) -> bool | None:
    """None if there is no report yet."""
    if not os.path.isfile(report) or not os.path.getsize(report):
        return None
    with open(report, "rb") as file:
        return b"<title>Standings: " in file.read(4096)
