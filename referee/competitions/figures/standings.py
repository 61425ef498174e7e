"""Works out a tournament's standings from its games. docs/tournaments.md defines each figure."""

import json
import math
from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property
from hashlib import sha256
from itertools import pairwise
from typing import Any, NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.plural import counted
from mexican_train.referee.common.timestamps import date_in_words
from mexican_train.referee.programs.found_bot import MAX_BOTS
from mexican_train.referee.results.jobs import JobResult
from mexican_train.referee.results.plan import Entrant, TournamentPlan
from mexican_train.referee.results.records import Qualified
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.stats.ratings import ABSENT, FORFEITED, Z_95, Rating, Ratings


def sandbox_in_words(plan: TournamentPlan) -> str:
    switches = [(each.date, each.sandbox) for each in plan.changes if each.sandbox]
    words = ("on" if plan.sandboxes[0] else "off") + " at first" * bool(switches)
    for date, switch in switches:
        state, games = "on" if switch.limits else "off", counted(switch.after_games, "game")
        words += f"; {state} from {date_in_words(date)}, after {games}"
    risk = " Without it, a bot could read the seed, the other bots and the organiser's files."
    return f"{words}." + risk * (not plan.always_confined)


_FEWEST_FOR_AN_INTERVAL = 5

Interval = tuple[float, float]


class Standing(NamedTuple):
    """One bot's line, as JSON gives it. A figure is None until there are games to give it."""

    name: str
    place: int
    games: int
    rating: float | None
    interval: Interval | None
    mean_total: float | None
    mean_total_interval: Interval | None
    win_rate: float | None
    faults: int
    forfeits: int
    thinking_ms: float | None


class Gap(NamedTuple):
    """The lead in rating of one bot over the next in the standings."""

    ahead: str
    behind: str
    lead: float
    interval: Interval
    #: Whether the whole interval is above 0.
    told_apart: bool


class Meetings(NamedTuple):
    """The games in which a bot finished ahead of another, behind it, and level with it."""

    ahead: int
    behind: int
    tied: int

    @property
    def share(self) -> float:
        return (self.ahead + self.tied / 2) / sum(self)


class Tally:
    """One bot's games, added up."""

    def __init__(self) -> None:
        self.games = self.faults = self.forfeits = 0
        #: How often it finished in each place.
        self.places: Counter[int] = Counter()
        self.first_faulty_game: int | None = None
        #: How often it shared a win among so many.
        self._wins: Counter[int] = Counter()
        #: Of the games that it finished.
        self._totals = self._squares = 0
        #: What each forfeit is charged: its own worst total, or the worst where it forfeited.
        self._worst = 0
        # Each pair is of the games that it finished, and of those that it forfeited.
        self._thinking, self._questions = [0, 0], [0, 0]

    def add(self, game: JobResult, seat: int, ranks: list[int]) -> None:
        rank = ranks[seat]
        forfeited = rank == FORFEITED
        total = max(game.totals) if forfeited else game.totals[seat]
        self.games += 1
        self.forfeits += forfeited
        self._worst = max(self._worst, total)
        if not forfeited:
            self._totals += total
            self._squares += total * total
        self._thinking[forfeited] += game.thinking[seat]
        self._questions[forfeited] += game.questions[seat]
        place = len(ranks) if forfeited else 1 + sum([other < rank for other in ranks])
        self.places[place] += 1
        if place == 1:
            self._wins[ranks.count(rank)] += 1
        if game.faults[seat]:
            self.faults += game.faults[seat]
            self.first_faulty_game = self.first_faulty_game or game.id

    def standing(self, name: str, rating: Rating | None) -> Standing:
        mean = (self._totals + self.forfeits * self._worst) / self.games if self.games else None
        thinking = _no_better_for_forfeits(self._thinking, self._questions)
        wins = sum(Fraction(count, sharers) for sharers, count in self._wins.items())
        return Standing(
            name,
            0,
            self.games,
            None if rating is None else _rounded(rating.value, 1),
            None if rating is None else _interval(*rating, digits=1),
            None if mean is None else round(mean, 2),
            None if mean is None else self._total_interval(mean),
            round(float(wins / self.games), 4) if self.games else None,
            self.faults,
            self.forfeits,
            None if thinking is None else round(thinking / 1000, 3),
        )

    def _total_interval(self, mean: float) -> Interval | None:
        games = self.games
        if games < _FEWEST_FOR_AN_INTERVAL:
            return None
        squares = self._squares + self.forfeits * self._worst**2
        variance = max(squares - games * mean**2, 0) / (games - 1)
        student = Z_95 + 2.4 / (games - 1) + 3.5 / (games - 1) ** 2  # Within 1% of the quantile.
        return _interval(mean, student * math.sqrt(variance / games), digits=2)


class Standings:
    def __init__(self, plan: TournamentPlan, games: Iterable[JobResult]) -> None:
        """`games` are those that count."""
        self.plan = plan
        self.games = 0
        self.tallies = {name: Tally() for name in plan.active()}
        # The fit takes the cube of this number, so a long league stops rating its oldest versions.
        out = plan.retired | plan.disqualified
        rated = set([*out, *plan.playing()][-MAX_BOTS:])
        #: Each rated version's number in `ratings`.
        self.numbers = {name: at for at, name in enumerate(filter(rated.__contains__, plan.bots))}
        self.ratings = Ratings(len(rated), plan.terms.rules.players)
        for game in games:
            self._add(game)
        fitted = self.ratings.fit()
        rows = [
            tally.standing(name, fitted.get(self.numbers.get(name, -1)))
            for name, tally in self.tallies.items()
        ]
        rows.sort(key=lambda row: (_merit(row), row.name))
        places = {_merit(row): place for place, row in reversed(list(enumerate(rows, 1)))}
        #: Best first.
        self.rows = [row._replace(place=places[_merit(row)]) for row in rows]
        self.due = plan.total() - self.games

    @classmethod
    def of_file(cls, results: ResultsFile) -> "Standings":
        return cls(results.plan, results.counting_games())

    def announced(self) -> dict[str, Any]:
        """What a finished file keeps. Every release that can open the file must agree with it."""
        return {
            "games": self.games,
            "due": self.due,
            "standings": [row._asdict() for row in self.rows],
            "disqualified": list(self.plan.disqualified),
            "rulings": [ruling.as_shown() for ruling in self.plan.rulings],
            "retired": list(self.plan.retired),
            "left_out": self.plan.left_out,
            "changes": [change.as_shown() for change in self.plan.changes],
        }

    def as_dict(self) -> dict[str, Any]:
        return self.announced() | {
            "standings": list(map(self.row_as_dict, self.rows)),
            "entrants": [each._asdict() for each in self.entrants.values()],
        }

    def row_as_dict(self, row: Standing) -> dict[str, Any]:
        plan, name = self.plan, row.name
        return row._asdict() | {"entrant": plan.entrant_of(name), "state": plan.state_of(name)}

    @cached_property
    def entrants(self) -> dict[str, Entrant]:
        return self.plan.entrants()

    @cached_property
    def gaps(self) -> list[Gap]:
        """One for each two neighbours that both have a rating."""
        return [gap for pair in pairwise(self.rows) if (gap := self.gap(*pair))]

    def gap(self, upper: Standing, lower: Standing) -> Gap | None:
        if upper.rating is None or lower.rating is None:
            return None
        lead = _rounded(upper.rating - lower.rating, 1)
        numbers = self.numbers[upper.name], self.numbers[lower.name]
        interval = _interval(lead, self.ratings.margin_between(*numbers), digits=1)
        return Gap(upper.name, lower.name, lead, interval, interval[0] > 0)

    @cached_property
    def by_entrant(self) -> dict[str, Standing]:
        """The rows of the current versions that have games, with their places among themselves."""
        current = {each.current for each in self.entrants.values()}
        rows = [row for row in self.rows if row.name in current and row.games]
        places = [row.place for row in rows]
        return {
            self.plan.entrant_of(row.name): row._replace(place=1 + places.index(row.place))
            for row in rows
        }

    @cached_property
    def head_to_head(self) -> dict[str, dict[str, Meetings]]:
        """For each bot, those that it has met, in the order of the standings."""
        ahead, tied = self.ratings.meetings()
        bots = [(row.name, self.numbers[row.name]) for row in self.rows if row.name in self.numbers]
        return {
            name: {
                other: Meetings(ahead[a][b], ahead[b][a], tied[a][b])
                for other, b in bots
                if ahead[a][b] or ahead[b][a] or tied[a][b]
            }
            for name, a in bots
        }

    def pairs_as_dict(self) -> dict[str, Any]:
        """These are not among the announced standings, which must be the same on any machine:
        the last digit of an interval can decide `told_apart`."""
        return {
            "gaps": [gap._asdict() for gap in self.gaps],
            "head_to_head": {
                name: {other: each._asdict() for other, each in met.items()}
                for name, met in self.head_to_head.items()
            },
        }

    def _add(self, game: JobResult) -> None:
        # A stand-in's name is not among the tallies, even once its bot has been reinstated.
        ranks = [
            ABSENT if name not in self.tallies else FORFEITED if seat in game.forfeits else rank
            for seat, (name, rank) in enumerate(zip(game.names, game.ranks, strict=True))
        ]
        self.games += 1
        lineup = game.lineup
        numbers = [self.numbers.get(name, -1) for name in lineup]
        if -1 not in numbers:
            self.ratings.add(numbers, ranks)
        elif len(numbers) - numbers.count(-1) > 1:
            among = [ABSENT if at < 0 else rank for at, rank in zip(numbers, ranks, strict=True)]
            self.ratings.add([max(at, 0) for at in numbers], among)
        for seat, name in enumerate(lineup):
            if ranks[seat] != ABSENT:
                self.tallies[name].add(game, seat, ranks)


def final_standings(results: ResultsFile) -> Standings:
    """The standings. If no game is due, they are kept in the file as those that were announced."""
    standings = Standings.of_file(results)
    if not standings.due and not results.is_concluded:
        results.conclude(standings.announced())
    return standings


def qualifiers(path: str, top: int) -> Qualified:
    """The setting for the `top` bots of a finished tournament. Retired ones are passed over."""
    with ResultsFile(path) as results:
        standings = Standings.of_file(results)
        plan = standings.plan
        if standings.due:
            games = counted(standings.due, "game")
            raise InputError(f"{path} has {games} still to play; finish it first")
        rows = [row for row in standings.rows if row.name not in plan.retired]
        if top > len(rows):
            raise InputError(f"{path} has only {len(rows)} bots to take, not {top}")
        if top < len(rows) and rows[top - 1].place == rows[top].place:
            raise InputError(
                f"{rows[top - 1].name} and {rows[top].name} share place {rows[top].place} in "
                f"{path}, so it has no top {top}; choose another --top"
            )
        bots = {}
        for row in rows[:top]:
            # An earlier version that is still playing keeps the plain name.
            name = plan.entrant_of(row.name)
            is_shared = sum(plan.entrant_of(each.name) == name for each in rows) > 1
            bots[row.name if is_shared else name] = row.name
        return Qualified(_history_hash(results), top, bots)


def _history_hash(results: ResultsFile) -> str:
    """Of all that the standings follow from. spec/COMMITMENT.md defines it."""
    head = [results.stored("settings"), results.stored_rulings(), results.stored("league") or []]
    digest = sha256(json.dumps(head, sort_keys=True).encode() + b"\n")
    for game in results.games():
        digest.update(f"{game.id} {game.digest}\n".encode())
    return digest.hexdigest()


def _merit(row: Standing) -> tuple[float, ...]:
    """Lower is better. A bot that has finished no game comes after all that have."""
    return (
        row.games == row.forfeits,
        math.inf if row.rating is None else -row.rating,
        row.mean_total or 0,
        -(row.win_rate or 0),
    )


def _no_better_for_forfeits(sums: list[int], counts: list[int]) -> float | None:
    """The mean of all games, or of the finished ones if that is higher."""
    if not sum(counts):
        return None
    return max(sum(sums) / sum(counts), sums[0] / max(counts[0], 1))


def _interval(centre: float, margin: float, digits: int) -> Interval:
    return _rounded(centre - margin, digits), _rounded(centre + margin, digits)


def _rounded(value: float, digits: int) -> float:
    return round(value, digits) + 0.0  # Adding turns -0.0 into 0.0.
