"""A tuning plays the search's generations, then compares what it found with the defaults."""

import itertools
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256

from mexican_train.engine.errors import InputError
from mexican_train.referee.competitions.compare.play import (
    CompareCompetition,
    PairedCompetition,
    PairedOptions,
    among_copies,
    find_roles,
    role_settings,
    seated,
)
from mexican_train.referee.competitions.run.driver import run
from mexican_train.referee.competitions.tune.search import (
    LEAST_GAMES,
    Schedule,
    Search,
    choose_parameters,
    read_ranges,
    schedules,
    scores,
    with_values,
)
from mexican_train.referee.programs.found_bot import FoundBot
from mexican_train.referee.programs.program import Program
from mexican_train.referee.results.jobs import Job, JobResult, deal_seed
from mexican_train.referee.results.records import TUNED, Found, Generation, TuneSettings, Values
from mexican_train.referee.table.seating import Launcher


@dataclass(frozen=True, kw_only=True)
class TuneOptions(PairedOptions):
    """`games` are those of the search."""

    bot: str
    params: tuple[str, ...] = ()
    compare_games: int | None = None


class TuneCompetition(PairedCompetition):
    options: TuneOptions

    def __init__(self, options: TuneOptions) -> None:
        if options.games < LEAST_GAMES:
            raise InputError(f"a search takes at least {LEAST_GAMES} games; give more --games")
        self._ranges = read_ranges(options.params)
        roles = among_copies(find_roles({TUNED: options.bot}, options), options.seats)
        seed = options.given_seed()
        settings = options.as_settings(
            TuneSettings, len(roles), bots=role_settings(roles), params=self._ranges
        )
        super().__init__(options, roles, settings, seed, options.db)
        # The comparison's deals follow from the seed in this file.
        self.options = replace(options, secrets=(*options.secrets, self.path))
        self._schedules = list(schedules(options.games))
        self._total = self._schedules[-1].games[-1]

    def build(self) -> tuple[Launcher, Sequence[Program]]:
        launcher, programs = super().build()
        self._parameters = self.results.facts.parameters
        if not self._parameters:
            offered = launcher.seating(programs, quiet=True).options_of(programs[0])
            self._parameters = choose_parameters(programs[0].name, offered, self._ranges)
        return launcher, programs

    def begin(self) -> tuple[int, int]:
        self.record()
        self.results.set_fact("parameters", self._parameters)
        self._search = Search(self._parameters, self.results.seed)
        self._games = [game for game in self.results.counting_games() if game.id <= self._total]
        return len(self._games), self._total

    def reopens(self) -> bool:
        return len(self._games) < self._total and self.results.facts.found is not None

    def batches(self) -> Iterator[Iterable[Job]]:
        results = self.results
        if self.reopens():
            results.set_fact("found", None)
        for schedule in self._schedules:
            generation = results.facts.generations.get(schedule.number)
            if generation is None:
                generation = self._search.ask()
                results.set_fact(f"generation {schedule.number}", generation)
            # A generation begins only when those before it are whole, so ids tell the places.
            places = slice(schedule.first_game - 1, schedule.games[-1])
            if any(game.id not in schedule.games for game in self._games[places]):
                raise results.damaged(f"generation {schedule.number} lacks some of its games")
            self._remark = f"generation {schedule.number}/{len(self._schedules)}"
            yield self._jobs(schedule, generation)
            means = scores(schedule, self._games[places], self.programs[0].name)
            self._search.tell(generation, means)

    def take(self, result: JobResult) -> tuple[str, None]:
        self._games.append(result._replace(transcript=b""))
        return self._remark, None

    def conclude(self) -> None:
        """The comparison is an ordinary one, with a file of its own beside that of the search."""
        options, results, best = self.options, self.results, self._search.best()
        # The search's deals have numbers above 0, and one that is taken further gets new ones here.
        seed = deal_seed(results.seed, -self._total)
        marked = [seed, results.stored("settings"), best, options.confidence]
        mark = sha256(json.dumps(marked, sort_keys=True).encode()).hexdigest()[:6]
        path = f"{os.path.splitext(self.path)[0]}-compare-{mark}.db"
        found = Found(self._total, best, os.path.basename(path), seed)
        if results.facts.found != found:
            results.set_fact("outcome", None)
            results.set_fact("found", found)
        self.notice(
            "The search is over. Comparing its best values with the defaults, on new deals."
        )
        games = options.compare_games or options.games
        compare = CompareCompetition(options, self._compared_roles(best), games, seed, path)
        run(compare, self.reporter)
        results.conclude({"best": best, "compare": compare.comparison.summary()})

    def _jobs(self, schedule: Schedule, generation: Generation) -> Iterator[Job]:
        (bot, *opponents), terms = self.programs, self.settings.terms()
        trials = [with_values(bot, values) for values in generation.trials]
        for game in schedule.games:
            trial, deal = schedule.trial_and_deal(game)
            table = seated(trials[trial], opponents, deal - 1)
            yield Job.of(terms, game, table, self.results.seed, deal)

    def _compared_roles(self, best: Values) -> dict[str, FoundBot]:
        opponents = dict(self.roles)
        old = opponents.pop(TUNED)
        taken = {each.name for each in self.roles.values()}
        names = ("tuned" + f"-{number}" * (number > 1) for number in itertools.count(1))
        new = old._replace(program=with_values(old.program, best))
        roles = {"NEW": new.renamed(next(name for name in names if name not in taken)), "OLD": old}
        roles |= opponents if self.options.opponents else {}
        return {role: each._replace(notes=()) for role, each in roles.items()}
