"""An entrant's page in a tournament's site."""

import re
from collections.abc import Mapping
from hashlib import sha256
from typing import NamedTuple

from mexican_train.protocol.transcript import Fault
from mexican_train.referee.competitions.figures.feedback import Feedback
from mexican_train.referee.competitions.figures.standings import Standings
from mexican_train.referee.reports import feedback as words
from mexican_train.referee.reports.score_sheet import fault_report
from mexican_train.referee.reports.standings import HEADINGS, NOTES, cells, heading
from mexican_train.referee.system.shell import command_line, path_word
from mexican_train.referee.viewer.local_paths import fault_without_folders, without_folders
from mexican_train.referee.viewer.report_parts import MAX_LISTED, report_template

#: Every entrant's page begins with this, so that we know what we may replace.
ENTRANT_START = "<!DOCTYPE html>\n<!-- An entrant's page written by mt-referee. -->\n"


class SiteLinks(NamedTuple):
    """Addresses, relative to the entrant's page."""

    standings: str
    games: Mapping[int, str]
    entrants: Mapping[str, str]


def file_name(bot: str) -> str:
    """Safe on any system and in any address. The hash parts names that differ only in case or in
    what is left out, and keeps the address the same from week to week."""
    plain = "-".join(re.findall(r"[a-z0-9]+", bot.lower()))[:40].rstrip("-") or "bot"
    return f"{plain}-{sha256(bot.encode('utf-8', 'surrogatepass')).hexdigest()[:12]}.html"


def entrant_page(feedback: Feedback, standings: Standings, file: str, links: SiteLinks) -> str:
    """`file` is the name of the results file."""
    check, check_lines = words.check_in_words(feedback.record.summary())
    games = [game.result for game in feedback.games]
    names = {game.id: game.names for game in games}
    moves = feedback.review.costliest if feedback.review else []
    return ENTRANT_START + report_template("entrant.html").render(
        feedback=feedback,
        file=file,
        plan=standings.plan,
        back=links.standings,
        links=links.games,
        entrants=links.entrants,
        command=command_line(
            "results", path_word(file), "--bot", standings.plan.label(feedback.name)
        ),
        heading=heading(standings),
        standing=map(without_folders, words.standing_lines(feedback, standings)),
        row_headings=HEADINGS[2:],
        row=feedback.standing and cells(feedback.standing)[2:],
        notes=NOTES,
        check=check,
        check_lines=[without_folders(line) for line in check_lines],
        faults_in_all=words.faults_in_words(feedback.games),
        fault_count=sum([game.result.faults[game.seat] for game in feedback.games]),
        faults=[
            (game, _place(fault), fault_report(header, fault_without_folders(fault)))
            for game, header, fault in feedback.faults
        ],
        play_note=words.play_in_words(feedback),
        play_headings=words.PLAY_HEADINGS,
        play=[words.play_cells(each) for each in feedback.differences],
        coverage=words.coverage_in_words(feedback.review),
        moves=[(game, mark, words.mistake_in_words(mark, names[game])) for game, _, mark in moves],
        meeting_headings=words.MEETING_HEADINGS,
        meetings=[words.meeting_cells(*each) for each in feedback.head_to_head.items()],
        games=games[:MAX_LISTED],
    )


def _place(fault: Fault) -> str:
    return f"#{fault.round}:{fault.turn}" if fault.id else ""
