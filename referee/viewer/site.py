"""An event's site: its front page, with folders of pages for entrants and games."""

import heapq
import re
import sys
from collections.abc import Collection, Sequence
from hashlib import sha256

from mexican_train.engine.board import COMPILED
from mexican_train.protocol.text import printable
from mexican_train.referee.common.game_options import WEAK_SEED
from mexican_train.referee.common.local_paths import fault_without_folders, without_folders
from mexican_train.referee.competitions.figures.costliest import Review
from mexican_train.referee.competitions.figures.feedback import Entrants
from mexican_train.referee.competitions.figures.standings import Standings
from mexican_train.referee.competitions.reporter import Reporter
from mexican_train.referee.competitions.tune.tuning import trials_in_words
from mexican_train.referee.reports.feedback import feedback_report
from mexican_train.referee.reports.report import Games, Report, Section
from mexican_train.referee.reports.standings import played_in_words
from mexican_train.referee.results.jobs import JobResult
from mexican_train.referee.results.records import CompetitionKind, Rerun, Void
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.transcripts.replay import Replay
from mexican_train.referee.viewer.front_page import front_page, terms_in_words
from mexican_train.referee.viewer.page_file import DEFAULT_PAGES, Site
from mexican_train.referee.viewer.render import page_of
from mexican_train.referee.viewer.report_page import MAX_LISTED, report_page
from mexican_train.referee.viewer.site_files import BOTS, ENTRANT_START, GAMES, SiteFiles
from mexican_train.referee.workbench.coach import Mark

_KINDS = {"tournament": "tournament", "compare": "comparison", "tune": "tuning"}
#: The choices that the coach looks at by default: of one entrant, and of all together.
_CHOICES_EACH, _CHOICES_IN_ALL = 300, 3000
#: The coach takes at least a whole game of each, so for more entrants it is left out by default.
_MOST_COACHED = 40
#: So many of an entrant's games with faults get a page by default, however many others have them.
_FAULTY_GAMES = 3


def write_site(
    path: str,
    results: ResultsFile,
    report: Report,
    pages: int | None,
    choices: int | None,
    reporter: Reporter,
) -> None:
    """`pages` limits the game pages; by default, games that entrants' pages point to get one too.
    `choices` is about how many of each entrant's choices the coach looks at."""
    files, standings = SiteFiles(path), report.standings
    title = printable(results.facts.title) or f"Mexican Train {_KINDS[results.kind]}"
    marks: dict[int, list[Mark]] = {}
    names: dict[str, str] = {}
    if standings:
        entrants = Entrants(results, standings)
        reviews = _reviews(entrants, standings, choices, reporter)
        ruled = [it.game for it in results.rulings if isinstance(it, Void | Rerun)]
        marks = {id: [] for id in ruled if results.has(id)}
        marks |= _games_to_show(entrants, reviews)
        names = {bot: file_name(standings.plan.label(bot)) for bot in entrants.names}

    def site(front: str, games: str = "games") -> Site:
        tops = [("Standings", front), ("Statistics", f"{front}#statistics")]
        tops = tops if standings else [("Report", front)]
        return Site(title, [*tops, ("Games", f"{front}#{games}")])

    # In a comparison or a search, a later game may share its deal with one that is yet to come.
    last = sys.maxsize if standings else report.json["games"]
    games, shown = _games_to_list(results, pages, marks, last)
    notes = standings.plan.played_again() if standings else {}
    if results.kind == CompetitionKind.TUNE:
        notes = trials_in_words(results, last)
    links = {id: files.address(GAMES, f"{id}.html") for id in shown}
    files.reserve({GAMES: [f"{id}.html" for id in shown], BOTS: names.values()})
    with reporter.progress(0, len(shown), "pages") as tick:
        for game in [each for each in games if each.id in links]:
            own = site(files.way_back, f"game-{game.id}")
            own = _with_remarks(own, game, notes.get(game.id), standings)
            page = _game_page(results, game, marks.get(game.id, ()), own)
            files.write(GAMES, f"{game.id}.html", page)
            tick()
    if standings:
        to_games = {id: f"../{to}" for id, to in links.items()}
        to_bots = {standings.plan.full_name(bot): name for bot, name in names.items()}
        with reporter.progress(0, len(names), "entrants") as tick:
            for bot, name in names.items():
                found = entrants.feedback(bot, reviews.get(bot), MAX_LISTED)
                faults = [it._replace(fault=fault_without_folders(it.fault)) for it in found.faults]
                feedback = feedback_report(results, found._replace(faults=faults), standings)
                page = report_page(feedback, site(files.way_back), to_games, to_bots)
                files.write(BOTS, name, ENTRANT_START + page)
                tick()
        addresses = {bot: files.address(BOTS, name) for bot, name in names.items()}
        page = front_page(results, standings, addresses, games, links, site(files.front))
        goes_on = not results.is_committed and bool(standings.due or standings.plan.changes)
    else:
        is_over = report.json.get("finished") or results.facts.found
        why = "it came after the end" if is_over else "it waits for games that are yet to be played"
        late = {game.id: why for game in games if game.id > last}
        listed = Games(games, late, results.count(), notes=notes)
        whole = "search" if results.kind == CompetitionKind.TUNE else "comparison"
        played = f"The {whole} has {played_in_words(results.count(), last)}."
        settings = results.settings
        terms = terms_in_words(settings.terms(), {it.name: it for it in settings.bots.values()})
        facts = Section("settings", "Settings", [f"{key}: {it}" for key, it in terms.items()])
        blocks = [*report.blocks, facts, Section("played", "Games", [played, listed])]
        page = report_page(report._replace(blocks=blocks), site(files.front), links)
        goes_on = not results.is_concluded
    files.finish(page, reporter.notice)
    if shown and goes_on and len(results.seed) < WEAK_SEED:
        reporter.notice("Warning: so short a --seed can be guessed, and gives the deals to come.")


def _games_to_list(
    results: ResultsFile, pages: int | None, marked: Collection[int], last: int
) -> tuple[list[JobResult], list[int]]:
    """Those games, and the numbers of those that get a page, up to the `last` that may.
    Games with faults are the first for both, and then those that are `marked`."""
    most = DEFAULT_PAGES if pages is None else pages
    games = heapq.nsmallest(
        max(MAX_LISTED, most),
        results.games(),
        key=lambda game: (game.id > last, not any(game.faults), game.id not in marked, game.id),
    )
    shown = {game.id for game in games[:most] if game.id <= last}
    shown.update(marked if pages is None else ())
    if unlisted := shown - {game.id for game in games}:
        games += [game for game in results.games() if game.id in unlisted]
    return sorted(games), sorted(shown)


def _with_remarks(
    site: Site, game: JobResult, note: str | None, standings: Standings | None
) -> Site:
    why, remarks = "", []
    if standings:
        plan = standings.plan
        if why := plan.why_not_counted(game.id, game.lineup):
            remarks.append(f"This game does not count: {why}")
        elif who := plan.who_is_out(game.lineup):
            remarks.append(f"{who}, so this game counts only for the others")
        names = {it: plan.full_name(it) for it in game.lineup}
        remarks += [f"Here {it} is the version {full}" for it, full in names.items() if it != full]
    if note:
        remarks.append(f"This game {'was' if standings else 'is of'} {note}")
    text = " ".join(it if it.endswith((".", "!", "?")) else f"{it}." for it in remarks)
    text = printable(without_folders(text))
    return site._replace(not_counted=text) if why else site._replace(remark=text)


def _game_page(results: ResultsFile, game: JobResult, marks: Sequence[Mark], site: Site) -> str:
    try:
        replay = Replay((results.transcript(game.id) or b"").decode())
        return page_of(replay.run(), marks, number=game.id, site=site, public=True)
    except ValueError as error:
        raise results.damaged(f"game {game.id}: {error}") from None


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
    # Uncompiled, even a quick look at one choice takes about a second.
    if choices is None and (len(names) > _MOST_COACHED or not COMPILED):
        why = f"{len(names)} bots" if COMPILED else "an uncompiled engine"
        reporter.notice(f"With {why}, costliest moves are left out; --choices adds them.")
        return {}
    if choices is None:
        choices = min(_CHOICES_EACH, _CHOICES_IN_ALL // max(len(names), 1))
    return entrants.reviews(names, choices, reporter)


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
