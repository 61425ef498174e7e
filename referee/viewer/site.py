"""A tournament's site: the standings and plots, with folders of pages for entrants and games."""

import os
import re
from hashlib import sha256

from mexican_train.referee.common.local_paths import fault_without_folders
from mexican_train.referee.competitions.exports import REPORT_START, write_export
from mexican_train.referee.competitions.figures.costliest import Review
from mexican_train.referee.competitions.figures.feedback import Entrants
from mexican_train.referee.competitions.figures.standings import Standings
from mexican_train.referee.competitions.reporter import Reporter
from mexican_train.referee.reports.feedback import feedback_report
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.viewer.front_page import front_page
from mexican_train.referee.viewer.report_page import (
    MAX_LISTED,
    address_of,
    report_page,
    write_game_pages,
)
from mexican_train.referee.workbench.coach import Mark

#: Every entrant's page begins with this, so that we know what we may replace.
ENTRANT_START = "<!DOCTYPE html>\n<!-- An entrant's page written by mt-referee. -->\n"
#: The choices that the coach looks at by default: of one entrant, and of all together.
_CHOICES_EACH, _CHOICES_IN_ALL = 300, 3000
#: The coach takes at least a whole game of each, so for more entrants it is left out by default.
_MOST_COACHED = 40
#: So many of an entrant's games with faults get a page by default, however many others have them.
_FAULTY_GAMES = 3


def write_site(
    path: str,
    results: ResultsFile,
    standings: Standings,
    pages: int,
    marked_too: bool,
    choices: int | None,
    reporter: Reporter,
) -> None:
    """So many games get `pages`; with `marked_too`, so do those that entrants' pages point to.
    The coach looks at about so many `choices` of each entrant."""
    entrants = Entrants(results, standings)
    reviews = _reviews(entrants, standings, choices, reporter)
    marks = _games_to_show(entrants, reviews)
    most = min(pages + len(marks) * marked_too, results.count())
    with reporter.progress(0, most, "pages") as tick:
        games, links = write_game_pages(path, results, pages, tick, "Standings", marks, marked_too)
    name, folder = os.path.basename(results.path), os.path.splitext(path)[0] + "-bots"
    files = {bot: file_name(standings.plan.label(bot)) for bot in entrants.names}
    back, to_games = f"../{address_of(path)}", {id: f"../{to}" for id, to in links.items()}
    os.makedirs(folder, exist_ok=True)
    with reporter.progress(0, len(files), "entrants") as tick:
        for bot, file in files.items():
            feedback = entrants.feedback(bot, reviews.get(bot), MAX_LISTED)
            faults = [it._replace(fault=fault_without_folders(it.fault)) for it in feedback.faults]
            report = feedback_report(results, feedback._replace(faults=faults), standings)
            page = (ENTRANT_START + report_page(report, results, to_games, files, back)).encode()
            write_export(os.path.join(folder, file), page, ENTRANT_START, "an entrant's page")
            tick()
    addresses = {bot: f"{address_of(folder)}/{file}" for bot, file in files.items()}
    html = front_page(results, standings, addresses, games, links)
    write_export(path, (REPORT_START + html).encode(), REPORT_START, "a report")


def file_name(bot: str) -> str:
    """Safe on any system and in any address. The hash parts names that differ only in case or in
    what is left out, and keeps the address the same from week to week."""
    plain = "-".join(re.findall(r"[a-z0-9]+", bot.lower()))[:40].rstrip("-") or "bot"
    return f"{plain}-{sha256(bot.encode('utf-8', 'surrogatepass')).hexdigest()[:12]}.html"


def _reviews(
    entrants: Entrants, standings: Standings, choices: int | None, reporter: Reporter
) -> dict[str, Review]:
    """Of each entrant's current version."""
    current = {each.current for each in standings.entrants.values()}
    names = [name for name in entrants.names if name in current and entrants.games[name]]
    if choices is None and len(names) > _MOST_COACHED:
        reporter.notice(
            f"With {len(names)} bots, costliest moves are left out; --choices adds them."
        )
        return {}
    if choices is None:
        choices = min(_CHOICES_EACH, _CHOICES_IN_ALL // max(len(names), 1))
    reviews = {}
    with reporter.progress(0, len(names), "bots coached") as tick:
        for name in names:
            if (review := entrants.review(name, choices)) is not None:
                reviews[name] = review
            tick()
    return reviews


def _games_to_show(entrants: Entrants, reviews: dict[str, Review]) -> dict[int, list[Mark]]:
    """The games that the entrants' pages point to, each with the coach's marks."""
    marks: dict[int, list[Mark]] = {}
    for name in entrants.names:
        games = entrants.games[name]
        faulty = [game for game in games if game.result.faults[game.seat]]
        marks |= {game.result.id: [] for game in faulty[:_FAULTY_GAMES] or games[:1]}
    for review in reviews.values():
        for move in review.costliest:
            marks.setdefault(move.game, []).append(move.mark)
    return marks
