"""A tuning as its results file has it, whether or not it is finished."""

import os
import sys
from collections import Counter
from typing import Any

from mexican_train.engine.errors import NotVerified
from mexican_train.referee.competitions.compare.comparison import Comparison
from mexican_train.referee.competitions.compare.paired_test import CompareVerdict
from mexican_train.referee.competitions.tune.effects import Trial, effects
from mexican_train.referee.competitions.tune.search import schedules, scores
from mexican_train.referee.results.records import TUNED, TuneSettings, Values
from mexican_train.referee.results.results_file import ResultsFile


class Tuning:
    def __init__(self, results: ResultsFile) -> None:
        self.db = results.path
        #: A secret until the end.
        self.seed = results.seed if results.is_concluded else None
        self.parameters = results.facts.parameters
        self.defaults: Values = {each.name: each.default for each in self.parameters}
        self.best = self.defaults
        #: Those of the generations that have been played in full.
        self.trials: list[Trial] = []
        #: By name, in those generations: the games with a fault, and the first of them.
        self.faulted_games: Counter[str] = Counter()
        self.first_faults: dict[str, int] = {}
        #: The comparison's file, once the search is over, and what is in it, if that is there.
        self.compare_db: str | None = None
        self.comparison: Comparison | None = None
        bot, found = results.settings_of(TuneSettings).bots[TUNED], results.facts.found
        #: Its name, and the options that the user gave it.
        self.bot, self.given = bot.name, bot.options
        self._read_trials(results, found.games if found else sys.maxsize)
        if found:
            self.best = {name: found.best[name] for name in self.defaults}
            self.compare_db = os.path.join(
                os.path.dirname(self.db), os.path.basename(found.compare)
            )
        self.effects = effects(self.parameters, self.trials, self.best)
        if self.compare_db and os.path.isfile(self.compare_db) and os.path.getsize(self.compare_db):
            with ResultsFile(self.compare_db) as compared:
                if found and compared.seed == found.seed:
                    if results.signed_by not in (None, compared.signed_by):
                        raise NotVerified(f"{compared.path} lacks the signature of {self.db}")
                    self.comparison = Comparison.of_file(compared)

    @property
    def games(self) -> int:
        return sum(trial.games for trial in self.trials)

    @property
    def generations(self) -> int:
        return self.trials[-1].generation if self.trials else 0

    @property
    def has_gained(self) -> bool:
        return self.comparison is not None and self.comparison.verdict == CompareVerdict.BETTER

    def as_json(self) -> dict[str, Any]:
        return {
            "bot": self.bot,
            "best": self.best,
            "defaults": self.defaults,
            "compare": self.comparison and self.comparison.as_json(),
            "games": self.games,
            "generations": self.generations,
            "games_with_faults": self.faulted_games[self.bot],
            "effects": {
                name: [band._asdict() for band in bands] for name, bands in self.effects.items()
            },
            "seed": self.seed,
            "db": self.db,
        }

    def as_table(self) -> list[list[Any]]:
        """Headings, and a row for each trial."""
        rows: list[list[Any]] = [["generation", "trial", "games", "score", *self.defaults]]
        for number, trial in enumerate(self.trials, 1):
            values = [trial.values[name] for name in self.defaults]
            rows.append([trial.generation, number, trial.games, round(trial.score, 2), *values])
        return rows

    def _read_trials(self, results: ResultsFile, most_games: int) -> None:
        stored = results.counting_games()
        for schedule in schedules(most_games):
            if (generation := results.facts.generations.get(schedule.number)) is None:
                return
            self.best = {name: generation.centre[name] for name in self.defaults}
            games = [game for _, game in zip(schedule.games, stored, strict=False)]
            if [game.id for game in games] != list(schedule.games):
                return
            means = scores(schedule, games, self.bot)
            for values, score in zip(generation.trials, means, strict=True):
                self.trials.append(Trial(schedule.number, values, len(schedule.deals), score))
            for game in games:
                for name in (name for name, n in zip(game.names, game.faults, strict=True) if n):
                    self.faulted_games[name] += 1
                    self.first_faults.setdefault(name, game.id)
