"""The front page of a tournament's site."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from hashlib import sha256
from importlib.resources import files
from itertools import pairwise
from typing import Any

from mexican_train.engine.advice import house_rules, rules_in_words
from mexican_train.protocol.transcript import Player
from mexican_train.referee import VERSION
from mexican_train.referee.common.game_options import Terms
from mexican_train.referee.common.rules_file import name_of_rules
from mexican_train.referee.competitions.figures.scoreboard import scoreboard
from mexican_train.referee.competitions.figures.standings import Standings, sandbox_in_words
from mexican_train.referee.reports.standings import (
    GAP_NOTE,
    NOTES,
    cells,
    describe_ruling,
    game_list,
    gap_table,
    heading,
    lead_in_words,
    played_in_words,
    roster_lines,
    standings_table,
)
from mexican_train.referee.reports.timing import clocks_in_words
from mexican_train.referee.results import commitment
from mexican_train.referee.results.jobs import JobResult
from mexican_train.referee.results.records import BotSettings
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.system.shell import command_line
from mexican_train.referee.viewer.page_file import Site
from mexican_train.referee.viewer.report_page import plot_of, report_template

_MAX_HEAD_TO_HEAD = 40


def front_page(
    results: ResultsFile,
    standings: Standings,
    entrants: Mapping[str, str],
    games: Sequence[JobResult],
    links: Mapping[int, str],
    site: Site,
) -> str:
    """`entrants` and `links` hold the addresses of bots' and of games' pages."""
    rows, placed = standings.rows, list(standings.by_entrant.values())
    places = {row.name: str(row.place) for row in rows}
    gaps = [it._replace(ahead=places[it.ahead], behind=places[it.behind]) for it in standings.gaps]
    neighbours = [standings.gap(*pair) for pair in pairwise(placed)]
    plan, called = standings.plan, standings.plan.full_name
    ratings = plot_of([(called(row.name), row.rating, row.interval) for row in placed])
    script = (files(__package__) / "templates" / "standings.js").read_text("utf-8")
    facts = _facts(results, standings)
    digest = facts.get("Commitment")
    return report_template("standings.html").render(
        site=site,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        board=scoreboard(results, standings),
        lead=lead_in_words(standings),
        cells=cells,
        called=called,
        apart={gap.ahead for gap in neighbours if gap and gap.told_apart},
        spreads={each[0]: each for each in ratings.rows} if ratings else {},
        has_class=bool(results.facts.hand_ins),
        heading=heading(standings),
        standings=standings,
        table=standings_table(rows),
        notes=NOTES,
        entrants=entrants,
        gaps=gap_table(gaps),
        roster=roster_lines(standings),
        gap_note=GAP_NOTE,
        ratings=ratings,
        totals=plot_of(
            [(called(row.name), row.mean_total, row.mean_total_interval) for row in rows]
        ),
        compared=rows[:_MAX_HEAD_TO_HEAD],
        rulings=[(describe_ruling(it, plan), getattr(it, "game", None)) for it in plan.rulings],
        games=game_list(games, plan, results.count()),
        played=f"The bots have played {played_in_words(results.count(), standings.games)}.",
        links=links,
        facts=facts,
        verify=digest and command_line("contest", "verify", "RESULTS", digest, "--entry", "ENTRY"),
    )


def _seed(results: ResultsFile, standings: Standings) -> str:
    """It gives every deal, even those of games that are added later."""
    if not results.is_committed:
        return "not shown, since more games can be played from it"
    return "secret until the last game" if standings.due else results.seed


def terms_in_words(terms: Terms, bots: Mapping[str, BotSettings]) -> dict[str, str]:
    sentences = [rules_in_words(terms.rules)[0], *house_rules(terms.rules)]
    players = []
    for name, bot in bots.items():
        own = bot.clock.as_clock() if bot.clock else None
        players.append(Player(name, "", clock=own, untimed=bot.untimed))
    return {
        "Rules": " ".join([f"{name_of_rules(terms.rules)}.", *sentences]),
        "Clock": clocks_in_words(terms.clock, terms.margin, players),
        "On a fault": terms.on_fault,
    }


def _facts(results: ResultsFile, standings: Standings) -> dict[str, Any]:
    plan = standings.plan
    facts = {
        **terms_in_words(plan.terms, {plan.full_name(name): it for name, it in plan.bots.items()}),
        "Sandbox": sandbox_in_words(plan),
        "Seed": _seed(results, standings),
    }
    if results.is_committed:
        facts["Commitment"] = commitment.document_hash(commitment.document(results))
    if (beacon := results.beacon) is not None:
        facts |= {"Beacon": beacon.source, "Beacon's value": beacon.value or "not given yet"}
    return facts | {"Report by": f"mt-referee {VERSION}"}
