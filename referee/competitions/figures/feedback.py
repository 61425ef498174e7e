"""What a tournament has to tell each of its entrants."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from statistics import fmean
from typing import Any, NamedTuple

from msgspec.structs import asdict

from mexican_train.engine.board import COMPILED
from mexican_train.protocol.transcript import Fault, Header
from mexican_train.referee.competitions.figures.costliest import Review, costliest_moves
from mexican_train.referee.competitions.figures.play_style import (
    FIGURES,
    MOST_GAMES,
    PlayStyle,
    play_styles,
)
from mexican_train.referee.competitions.figures.standings import (
    Gap,
    Interval,
    Meetings,
    Standing,
    Standings,
)
from mexican_train.referee.competitions.reporter import Reporter
from mexican_train.referee.results.jobs import JobResult
from mexican_train.referee.results.plan import Entrant
from mexican_train.referee.results.programs import entered_on, fingerprint_shown
from mexican_train.referee.results.records import EntryRecord, Failure
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.stats.ratings import few_games_factor
from mexican_train.referee.transcripts.replay import Replay
from mexican_train.referee.transcripts.status import Status

#: About how many of its choices the coach looks at, when one bot's feedback is asked for.
_CHOICES = 1000 if COMPILED else 20
_MOST_LEADERS = 3
_FEWEST_FOR_AN_INTERVAL = 10
_MOVES_SHOWN = 10
#: Of so many choices that the coach looks at, it values one in full.
_CHOICES_FOR_EACH_VALUED = 30
_FEWEST_VALUED = 5


class OwnGame(NamedTuple):
    result: JobResult
    seat: int
    #: Whether it counts in the standings.
    counts: bool

    @property
    def forfeited(self) -> bool:
        return self.seat in self.result.forfeits

    def as_dict(self) -> dict[str, Any]:
        return self.result.as_dict() | {"seat": self.seat, "counts": self.counts}


class GameFault(NamedTuple):
    game: int
    header: Header
    fault: Fault


class Difference(NamedTuple):
    """A figure of a play style, as a mean for a game. `interval` is of `own` less `leaders`."""

    figure: str
    own: float
    leaders: float
    interval: Interval | None


class Version(NamedTuple):
    name: str
    fingerprint: str | None
    entered: str | None


class Feedback(NamedTuple):
    #: The version's.
    name: str
    entrant: Entrant
    #: All of the entrant's, oldest first.
    history: list[Version]
    #: Why its latest hand-in could not play, while it is left out.
    failure: Failure | None
    record: EntryRecord
    #: None for a bot that is not in the standings.
    standing: Standing | None
    #: To its neighbours.
    gaps: list[Gap]
    head_to_head: dict[str, Meetings]
    faults: list[GameFault]
    #: The best of the others, with whom its play is compared.
    leaders: list[str]
    differences: list[Difference]
    #: None if the coach was not asked, or had no game to look at.
    review: Review | None
    games: list[OwnGame]

    def as_dict(self, standings: Standings) -> dict[str, Any]:
        review = self.review
        return {
            "name": self.name,
            "entrant": self.entrant.name,
            "state": standings.plan.state_of(self.name),
            "versions": self.entrant.versions,
            "history": [each._asdict() for each in self.history],
            "failure": self.failure and asdict(self.failure),
            "same_files_as": self.entrant.same_files_as,
            **self.record.as_dict(),
            "standing": self.standing and standings.row_as_dict(self.standing),
            "gaps": [gap._asdict() for gap in self.gaps],
            "head_to_head": {name: each._asdict() for name, each in self.head_to_head.items()},
            "faults": [{"game": each.game, **each.fault.as_dict()} for each in self.faults],
            "leaders": self.leaders,
            "play": [each._asdict() for each in self.differences],
            "costliest": [each.as_json() for each in review.costliest] if review else [],
            "coverage": review and review.coverage(),
            "games": [game.as_dict() for game in self.games],
        }


class Entrants:
    """Gives the feedback of any entrant, and reads only once what several of them need."""

    def __init__(self, results: ResultsFile, standings: Standings) -> None:
        self._results = results
        self._standings = standings
        placed, plan = [row.name for row in standings.rows], standings.plan
        #: In the order of the standings, and then those who are not in them.
        self.names = list(dict.fromkeys([*placed, *plan.bots, *plan.left_out, *plan.absent]))
        self._styles: dict[int, dict[str, PlayStyle]] = {}
        #: Each bot's games. Those that a stand-in played for it are not among them.
        self.games: defaultdict[str, list[OwnGame]] = defaultdict(list)
        for game in results.games():
            counts = plan.counts(game.id, game.lineup)
            for seat, name in enumerate(game.names):
                self.games[name].append(OwnGame(game, seat, counts))

    def feedback(
        self, name: str, review: Review | None, most_faults: int | None = None
    ) -> Feedback:
        results, standings = self._results, self._standings
        leaders, entrant = self._leaders(name), standings.plan.entrant_of(name)
        return Feedback(
            name,
            standings.entrants[entrant],
            [
                Version(each, fingerprint_shown(results, each), entered_on(results, each))
                for each in standings.plan.versions(name)
            ],
            results.facts.failures.get(entrant) if entrant in standings.plan.left_out else None,
            standings.plan.entry(name),
            next((row for row in standings.rows if row.name == name), None),
            [gap for gap in standings.gaps if name in (gap.ahead, gap.behind)],
            standings.head_to_head.get(name, {}),
            list(islice(self._faults(name), most_faults)),
            leaders,
            differences(self._styles_of(name), [self._styles_of(each) for each in leaders]),
            review,
            self.games[name],
        )

    def reviews(self, names: Sequence[str], choices: int, reporter: Reporter) -> dict[str, Review]:
        reviews, shown = {}, 0
        with reporter.progress(0, 100, "per cent coached") as advance:

            def keep_up(done: int, share: float) -> None:
                nonlocal shown
                while shown < int(100 * (done + min(share, 1)) / len(names)):
                    shown += 1
                    advance()

            for done, name in enumerate(names):
                if (review := self._review(name, choices, partial(keep_up, done))) is not None:
                    reviews[name] = review
        return reviews

    def _review(
        self, name: str, choices: int, on_progress: Callable[[float], None]
    ) -> Review | None:
        """The coach's look at about so many `choices`, in games that it finished if it has any."""
        games = self._finished(name) or [game for game in self.games[name] if game.counts]
        seats = {game.result.id: [game.seat] for game in games if game.result.questions[game.seat]}
        if not (choices and seats):
            return None
        shortlist = max(choices // _CHOICES_FOR_EACH_VALUED, _FEWEST_VALUED)
        review = costliest_moves(
            self._results, seats, choices, shortlist=shortlist, on_progress=on_progress
        )
        return review._replace(costliest=review.costliest[:_MOVES_SHOWN])

    def _finished(self, name: str) -> list[OwnGame]:
        return [game for game in self.games[name] if game.counts and not game.forfeited]

    def _leaders(self, name: str) -> list[str]:
        """The best quarter of the others, and only such as are ahead of it, if any are."""
        rows = [row.name for row in self._standings.rows if row.games > row.forfeits]
        ahead = rows[: rows.index(name)] if name in rows else rows
        wanted = min(max(len(rows) // 4, 1), _MOST_LEADERS)
        return (ahead or rows[1:])[:wanted]

    def _styles_of(self, name: str) -> dict[int, PlayStyle]:
        styles = {}
        for game, _, _ in self._finished(name)[:MOST_GAMES]:
            if game.id not in self._styles:
                self._styles[game.id] = play_styles(self._results, [game])
            styles[game.id] = self._styles[game.id][name]
        return styles

    def _faults(self, name: str) -> Iterator[GameFault]:
        for game, seat, _ in self.games[name]:
            if game.faults[seat]:
                replay = _verified_replay(self._results, game.id)
                own = [fault for fault in replay.match.faults if fault.seat == seat]
                if len(own) != game.faults[seat]:
                    raise self._results.damaged(f"game {game.id} has other faults than it lists")
                yield from [GameFault(game.id, replay.header, fault) for fault in own]


def feedback_for(
    results: ResultsFile, standings: Standings, bot: str, choices: int | None, reporter: Reporter
) -> Feedback:
    """`bot` is a name as someone typed it. An entrant's stands for its current version."""
    entrants, name = Entrants(results, standings), standings.plan.find_version(bot)
    reviews = entrants.reviews([name], _CHOICES if choices is None else choices, reporter)
    return entrants.feedback(name, reviews.get(name))


def _verified_replay(results: ResultsFile, game: int) -> Replay:
    """A fault is held against a bot only on the word of a transcript that verifies."""
    replay = results.replay(game)
    if replay.status != Status.VERIFIED:
        raise results.damaged(f"game {game} does not verify")
    return replay


def differences(
    own: dict[int, PlayStyle], leaders: Sequence[dict[int, PlayStyle]]
) -> list[Difference]:
    """Each argument holds a bot's play by game.

    Bots at one table sway each other's figures, so the variance takes each game as one observation.
    """
    sides = list(own.items()), [each for styles in leaders for each in styles.items()]
    if not all(sides):
        return []
    fewest = min(len({game for game, _ in side}) for side in sides)
    found = []
    for figure in FIGURES:
        means = [fmean([getattr(style, figure) for _, style in side]) for side in sides]
        pulls: defaultdict[int, float] = defaultdict(float)
        for side, mean, sign in zip(sides, means, (1, -1), strict=True):
            for game, style in side:
                pulls[game] += sign * (getattr(style, figure) - mean) / len(side)
        gap, margin = means[0] - means[1], math.hypot(*pulls.values()) * few_games_factor(fewest)
        interval = round(gap - margin, 2), round(gap + margin, 2)
        is_enough = fewest >= _FEWEST_FOR_AN_INTERVAL
        found.append(
            Difference(
                figure, round(means[0], 2), round(means[1], 2), interval if is_enough else None
            )
        )
    return found
