"""The standings with one row for each entrant, and how they have moved since the week before."""

from itertools import takewhile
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
    """The standings before the league's last change that brought games, and its date."""
    league = results.facts.league
    grew = [it.games or it.joined or any(it.restored.values()) for it in league]
    if not any(grew):
        return None
    last = max(index for index, it in enumerate(grew) if it)
    rulings = results.plan.rulings[: league[last].after_rulings]
    plan = TournamentPlan(
        results.plan.settings, rulings, replace(results.facts, league=league[:last])
    )
    games = takewhile(lambda game: game.id <= plan.scheduled, results.games())
    earlier = Standings(plan, (game for game in games if plan.counts(game.id, game.lineup)))
    return (earlier, league[last].date) if earlier.games else None
