"""Competitions whose bots have fixed roles, and the comparison, which plays pairs to a verdict."""

import itertools
import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from time import monotonic
from typing import Self

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.game_options import choose_seed
from mexican_train.referee.competitions.compare.comparison import Comparison, opponent_roles
from mexican_train.referee.competitions.run.driver import Competition, CompetitionOptions
from mexican_train.referee.programs.find import find_bots
from mexican_train.referee.programs.found_bot import FoundBot
from mexican_train.referee.programs.program import Program
from mexican_train.referee.results import earlier
from mexican_train.referee.results.jobs import Job, JobResult, deal_seed
from mexican_train.referee.results.programs import (
    as_recorded,
    record_programs,
    settings_of,
)
from mexican_train.referee.results.records import (
    DEFAULT_GAMES,
    DEFAULT_MARGIN,
    BotSettings,
    CompareSettings,
    Settings,
    StoppingRule,
)
from mexican_train.referee.results.settings import default_path, refuse_other_settings
from mexican_train.referee.table.seating import Launcher

_USUAL_PLAYERS = 4


@dataclass(frozen=True, kw_only=True)
class PairedOptions(CompetitionOptions):
    """Those of any competition that ends in a verdict on two bots."""

    games: int = DEFAULT_GAMES
    opponents: tuple[str, ...] = ()
    players: int | None = None
    margin: float = DEFAULT_MARGIN
    confidence: float = 0.95
    no_stop: bool = False

    @property
    def seats(self) -> int:
        return self.players or max(_USUAL_PLAYERS, len(self.opponents) + 1)

    def __post_init__(self) -> None:
        margin, confidence = self.margin, self.confidence
        if not 0 <= margin < math.inf:
            raise InputError(f"--margin takes rating points, 0 or more, not {margin:g}")
        if not 0.5 <= confidence < 1:
            raise InputError(
                f"--confidence is from 0.5 to below 1, such as 0.99, not {confidence:g}"
            )


class PairedCompetition(Competition):
    """Its bots are known by their roles. With no `path`, it finds the file's name."""

    options: PairedOptions

    def __init__(
        self,
        options: PairedOptions,
        roles: Mapping[str, FoundBot],
        settings: Settings,
        seed: str | None,
        path: str | None,
    ) -> None:
        self.options, self.roles, self.settings, self.seed = options, roles, settings, seed
        self.path, self.notices = (path, []) if path else self.default_path(roles)

    def default_path(self, roles: Mapping[str, FoundBot]) -> tuple[str, list[str]]:
        settings = self.settings.with_bots(role_settings(roles))
        return default_path(self.seed, settings, roles, is_confined=bool(self.options.sandbox))

    def prepare(self) -> None:
        """Take the bots as the file has them."""
        results, settings = self.results, self.settings
        if not results.kind:
            return
        stored = results.settings_of(type(settings)).bots
        found = as_recorded(results, self.roles, is_confined=settings.sandbox is not None)
        for role in found.keys() & stored.keys():
            # A file keeps the default names with which it was begun.
            bot, was = found[role], stored[role]
            is_same = was.fingerprint == bot.fingerprint and not bot.is_named
            if is_same or was.name == earlier.first_name(bot):
                found[role] = bot.renamed(was.name)
        given = settings.with_bots(role_settings(found, stored))
        refuse_other_settings(results, self.seed, given, bots=found)
        self.roles = found

    def build(self) -> tuple[Launcher, Sequence[Program]]:
        launcher = self.options.launcher(self.path, self.notice)
        self.programs = launcher.build(list(self.roles.values()))
        return launcher, self.programs

    def record(self) -> None:
        """Begin a new file, and keep the bots' files and builds."""
        if not self.results.kind:
            self.results.begin(choose_seed(self.seed, None), self.settings)
        by_role = dict(zip(self.roles, self.programs, strict=True))
        record_programs(self.results, self.roles, by_role, self.notice)


def find_roles(bots: Mapping[str, str], options: PairedOptions) -> dict[str, FoundBot]:
    """The `bots`, and then any opponents, by the keys under which a results file has them.

    The opponents are repeated to fill the table.
    """
    opponents, seats = options.opponents, options.seats - 1
    if len(opponents) > seats:
        raise InputError(
            f"{len(opponents)} opponents do not fit a table of {seats + 1}; "
            f"give --players {len(opponents) + 1}, or fewer opponents"
        )
    filling = itertools.islice(itertools.cycle(opponents), seats)
    found = find_bots([*bots.values(), *filling], options.options, clocks=options.clocks)
    return dict(zip([*bots, *opponent_roles(options.seats)], found, strict=False))


def among_copies(roles: Mapping[str, FoundBot], players: int) -> dict[str, FoundBot]:
    """If there are no opponents, copies of the last bot become them."""
    taken, last = {each.name for each in roles.values()}, list(roles.values())[-1]
    names = (f"opponent-{number}" for number in itertools.count(1))
    copies = (last.renamed(n)._replace(old_name=n, notes=()) for n in names if n not in taken)
    filling = zip(opponent_roles(players), copies, strict=False)
    return {**roles, **{role: each for role, each in filling if role not in roles}}


def role_settings(
    roles: Mapping[str, FoundBot], stored: Mapping[str, BotSettings] = {}
) -> dict[str, BotSettings]:
    return {role: settings_of(it, stored.get(role)).named(it.name) for role, it in roles.items()}


def seated(bot: Program, opponents: Sequence[Program], turn: int) -> tuple[Program, ...]:
    """The bot's seat moves on with each `turn`, and the opponents with each lap of seats."""
    lap, seat = divmod(turn, len(opponents) + 1)
    shift = lap % len(opponents)
    others = (*opponents[shift:], *opponents[:shift])
    return (*others[:seat], bot, *others[seat:])


# Working out the interval can take longer than a short game.
_REMARK_SECONDS = 0.5


@dataclass(frozen=True, kw_only=True)
class CompareOptions(PairedOptions):
    new: str
    old: str


class CompareCompetition(PairedCompetition):
    def __init__(
        self,
        options: PairedOptions,
        roles: Mapping[str, FoundBot],
        games: int,
        seed: str | None,
        path: str | None,
    ) -> None:
        # A resume judges every pair afresh, so the length and the margin may change.
        settings = options.as_settings(
            CompareSettings, options.seats, bots=role_settings(roles), confidence=options.confidence
        )
        super().__init__(options, roles, settings, seed, path)
        self._games = games
        self._status, self._status_due = ("", 0.0), 0.0

    @classmethod
    def of(cls, options: CompareOptions) -> Self:
        roles = find_roles({"NEW": options.new, "OLD": options.old}, options)
        return cls(options, roles, options.games, options.given_seed(), options.db)

    def default_path(self, roles: Mapping[str, FoundBot]) -> tuple[str, list[str]]:
        # A run that an earlier release began has copies of OLD for opponents, and goes on so.
        found = super().default_path(among_copies(roles, self.options.seats))
        return found if os.path.exists(found[0]) else super().default_path(roles)

    def prepare(self) -> None:
        if self.results.kind and "opponent 1" in self.results.settings.bots:
            self.roles = among_copies(self.roles, self.options.seats)
        super().prepare()

    def begin(self) -> tuple[int, int]:
        self.record()
        self.results.set_fact("test", self._stopping_rule())
        self.comparison = Comparison(self.results)
        return self.results.count(), 2 * self.comparison.most_pairs

    def batches(self) -> Iterator[Iterable[Job]]:
        yield self._jobs(range(self.comparison.pairs, self.comparison.most_pairs))

    def take(self, result: JobResult) -> tuple[str, float]:
        """The remark has to fit beside the progress bar in 80 columns."""
        comparison = self.comparison
        comparison.take(result)
        if not comparison.is_over and monotonic() >= self._status_due:
            test, faults = comparison.test, comparison.faults.total()
            parts = ["{:+.0f} to {:+.0f}".format(*test.interval())] if test.is_bounded() else []
            pairs = test.pairs_to_verdict() if comparison.stops_early else comparison.most_pairs
            self._status = ", ".join([*parts, f"faults {faults}"] if faults else parts), 2 * pairs
            self._status_due = monotonic() + _REMARK_SECONDS
        return self._status

    def is_over(self) -> bool:
        return self.comparison.is_over

    def conclude(self) -> None:
        self.results.conclude(self.comparison.summary())

    def _stopping_rule(self) -> StoppingRule:
        """The interval of a fixed length is not for a length that the games themselves chose."""
        last, played = self.results.facts.test or StoppingRule(), self.results.count()
        games, no_stop = self._games, self.options.no_stop
        is_as_planned = games // 2 == last.games // 2 == played // 2
        if last.no_stop and not no_stop and (stored := Comparison(self.results)).is_decided:
            games, no_stop = 2 * stored.most_pairs, True  # Its narrower interval stands.
        elif no_stop and games <= played and not is_as_planned:
            raise InputError(f"{self.results.path} has {played} games; give --no-stop more --games")
        return StoppingRule(games, self.options.margin, no_stop)

    def _jobs(self, pairs: range) -> Iterator[Job]:
        """Pairs count from 0, and have the games 2 * pair + 1 and the next.

        With no opponents, NEW and OLD share the table, and the second game swaps their seats.
        Otherwise NEW has one seat in the first game, and OLD has it in the second.
        """
        new, old, *opponents = self.programs
        terms, seed = self.results.settings.terms(), self.results.seed
        for pair in pairs:
            sides = sides_of(terms.rules.players, seed, pair)
            for id, bots in enumerate(((new, old), (old, new)), 2 * pair + 1):
                if opponents:
                    table = seated(bots[0], opponents, pair)
                else:
                    table = tuple([bots[side] for side in sides])
                yield Job.of(terms, id, table, seed, pair + 1)


def sides_of(players: int, seed: str, pair: int) -> list[int]:
    """A 0 for half of the seats and a 1 for the rest, by lot, since who follows whom can matter."""
    lots = [deal_seed(f"seat {seat} of {seed}", pair + 1) for seat in range(players)]
    return [sorted(lots).index(lot) % 2 for lot in lots]
