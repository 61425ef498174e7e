"""The standings with one row for each entrant, and how they have moved since the week before."""

from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from mexican_train.referee.competitions.figures.standings import Standing, Standings
from mexican_train.referee.results.plan import Entrant, State, TournamentPlan
from mexican_train.referee.results.results_file import ResultsFile


class ScoreboardRow(NamedTuple):
    entrant: Entrant
    #: Its current version's, with the place among entrants. None without a game that counts.
    row: Standing | None
    #: The places that it has gained. None unless it has a place now, and had one before.
    rise: int | None
    badges: list[str]


class Scoreboard(NamedTuple):
    lines: list[ScoreboardRow]
    #: The date of the change that movement is measured from, if there was an earlier week.
    since: str | None


def scoreboard(results: ResultsFile, standings: Standings) -> Scoreboard:
    earlier, since = _week_before(results) or (standings, None)
    now, before = standings.by_entrant, earlier.by_entrant
    lines = []
    for name in now | standings.entrants:
        entrant, row = standings.entrants[name], now.get(name)
        rise = before[name].place - row.place if since and row and name in before else None
        badges: list[str] = [] if entrant.state == State.PLAYING else [entrant.state]
        if entrant.current and entrant.current not in earlier.plan.bots:
            badges.insert(0, "new version" if earlier.plan.versions(name) else "new")
        lines.append(ScoreboardRow(entrant, row, rise, badges))
    return Scoreboard(lines, since)


def _week_before(results: ResultsFile) -> tuple[Standings, str] | None:
    """The standings as the week before left them, and the date on which this week began.

    A week begins with a change that brings games. A ruling that was made after the week before
    began is taken to follow its games, and so its page."""
    league, rulings = results.facts.league, results.plan.rulings
    grew = [
        n for n, it in enumerate(league, 1) if it.games or it.joined or any(it.restored.values())
    ]
    if not grew:
        return None
    changes = league[: [0, *grew][-2]]
    ruled = changes[-1].after_rulings if changes else 0
    plan = TournamentPlan(
        results.plan.settings, rulings[:ruled], replace(results.facts, league=changes)
    )
    # Of a game that has been played again since, the result that it had then.
    old = {game.id: game for n in range(len(rulings), ruled, -1) for game in results.games(n)}
    games = chain(old.values(), (game for game in results.games() if game.id not in old))
    earlier = Standings(
        plan, (it for it in games if it.id <= plan.scheduled and plan.counts(it.id, it.lineup))
    )
    return (earlier, league[grew[-1] - 1].date) if earlier.games else None
