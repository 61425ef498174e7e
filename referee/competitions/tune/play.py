"""Runs a tuning: plays the search's generations, then compares what it found with the defaults."""

import itertools
import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.game_options import choose_seed
from mexican_train.referee.competitions.compare.options import PairedOptions
from mexican_train.referee.competitions.compare.pairing import among_copies, find_roles, seated
from mexican_train.referee.competitions.compare.play import (
    CompareSetup,
    resumed_roles,
    role_settings,
    run_comparison,
)
from mexican_train.referee.competitions.reporter import SILENT, Reporter
from mexican_train.referee.competitions.run.event import open_tables, play_jobs
from mexican_train.referee.competitions.run.executor import Executor
from mexican_train.referee.competitions.tune.generations import (
    Schedule,
    least_games,
    schedules,
    scores,
)
from mexican_train.referee.competitions.tune.parameters import (
    choose_parameters,
    read_ranges,
    with_values,
)
from mexican_train.referee.competitions.tune.tuning import Tuning
from mexican_train.referee.programs.program import Program
from mexican_train.referee.results.jobs import Job, JobResult, deal_seed
from mexican_train.referee.results.programs import record_programs
from mexican_train.referee.results.records import (
    TUNED,
    Found,
    Generation,
    Parameter,
    TuneSettings,
    Values,
)
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.results.settings import default_path


@dataclass(frozen=True, kw_only=True)
class TuneOptions(PairedOptions):
    """`games` are those of the search."""

    bot: str
    params: tuple[str, ...] = ()
    compare_games: int | None = None


class TuneSetup:
    """Making one finds the bots and the name of the results file, and runs none of their code."""

    def __init__(self, options: TuneOptions) -> None:
        if options.games < least_games():
            raise InputError(f"a search takes at least {least_games()} games; give more --games")
        self.ranges = read_ranges(options.params)
        self.roles = among_copies(find_roles({TUNED: options.bot}, options), options.seats)
        self.seed = options.given_seed()
        self.settings = options.as_settings(
            TuneSettings, len(self.roles), bots=role_settings(self.roles), params=self.ranges
        )
        self.path, self.notices = options.db or "", list[str]()
        if not self.path:
            self.path, self.notices = default_path(
                self.seed, self.settings, self.roles, is_confined=bool(options.sandbox)
            )
        # The comparison's deals follow from the seed in this file.
        self.options = replace(options, secrets=(*options.secrets, self.path))


def run_tuning(setup: TuneSetup, reporter: Reporter = SILENT) -> Tuning:
    """Start or resume a tuning, and play it out. A bot that does not start leaves no file."""
    options, roles = setup.options, setup.roles
    for notice in setup.notices:
        reporter.notice(notice)
    with ResultsFile(setup.path, create=True) as results:
        if results.kind:
            roles = setup.roles = resumed_roles(results, setup.settings, setup.seed, roles)
        launcher = options.launcher(setup.path, reporter.notice)
        programs = launcher.build(list(roles.values()))
        if not (parameters := results.facts.parameters):
            offered = launcher.seating(programs, quiet=True).options_of(programs[0])
            parameters = choose_parameters(programs[0].name, offered, setup.ranges)
        with open_tables(results, programs, options, launcher, reporter) as executor:
            if not results.kind:
                results.begin(choose_seed(setup.seed, None), setup.settings)
            results.set_fact("parameters", parameters)
            by_role = dict(zip(roles, programs, strict=True))
            record_programs(results, roles, by_role, reporter.notice)
            best, games = _search(setup, parameters, programs, results, executor, reporter)
        _compare(setup, best, games, results, reporter)
        return Tuning(results)


def _search(
    setup: TuneSetup,
    parameters: Sequence[Parameter],
    programs: Sequence[Program],
    results: ResultsFile,
    executor: Executor,
    reporter: Reporter,
) -> tuple[Values, int]:
    """Returns the best values, and the number of games that found them."""
    from mexican_train.referee.competitions.tune.search import Search  # It loads scipy.

    search = Search(parameters, results.seed)
    plan = list(schedules(setup.options.games))
    total = plan[-1].games[-1]
    stored = [game for game in results.counting_games() if game.id <= total]
    if len(stored) < total and results.facts.found is not None:
        # `open_tables` skips the handshake for a finished event, but this one is to go further.
        executor.check(programs)
        results.set_fact("outcome", None)
        results.set_fact("found", None)
    with reporter.progress(len(stored), total) as advance:
        for schedule in plan:
            generation = results.facts.generations.get(schedule.number)
            if generation is None:
                generation = search.ask()
                results.set_fact(f"generation {schedule.number}", generation)
            # A generation begins only when those before it are whole, so ids tell the places.
            games: list[JobResult] = stored[schedule.first_game - 1 : schedule.games[-1]]
            if any(game.id not in schedule.games for game in games):
                raise results.damaged(f"generation {schedule.number} lacks some of its games")
            if len(games) < len(schedule.games):
                jobs = _jobs(setup, programs, results.seed, schedule, generation)
                for game in play_jobs(results, executor, jobs):
                    games.append(game._replace(transcript=b""))
                    advance(f"generation {schedule.number}/{len(plan)}", results.unsaved)
            search.tell(generation, scores(schedule, games, programs[0].name))
    return search.best(), total


def _jobs(
    setup: TuneSetup,
    programs: Sequence[Program],
    seed: str,
    schedule: Schedule,
    generation: Generation,
) -> Iterator[Job]:
    (bot, *opponents), terms = programs, setup.settings.terms()
    trials = [with_values(bot, values) for values in generation.trials]
    for game in schedule.games:
        trial, deal = schedule.trial_and_deal(game)
        yield Job.of(terms, game, seated(trials[trial], opponents, deal - 1), seed, deal)


def _compare(
    setup: TuneSetup, best: Values, games: int, results: ResultsFile, reporter: Reporter
) -> None:
    """It is an ordinary comparison, with a file of its own beside that of the search."""
    options, opponents = setup.options, dict(setup.roles)
    old = opponents.pop(TUNED)
    taken = {each.name for each in setup.roles.values()}
    names = ("tuned" + f"-{number}" * (number > 1) for number in itertools.count(1))
    new = old._replace(program=with_values(old.program, best))
    roles = {"NEW": new.renamed(next(name for name in names if name not in taken)), "OLD": old}
    roles |= opponents if options.opponents else {}
    roles = {role: each._replace(notes=()) for role, each in roles.items()}
    # The search's deals have numbers above 0, and one that is taken further gets new deals here.
    seed = deal_seed(results.seed, -games)
    marked = json.dumps(
        [seed, results.stored("settings"), best, options.confidence], sort_keys=True
    )
    path = f"{os.path.splitext(setup.path)[0]}-compare-{sha256(marked.encode()).hexdigest()[:6]}.db"
    found = Found(games, best, os.path.basename(path), seed)
    if results.facts.found != found:
        results.set_fact("outcome", None)
        results.set_fact("found", found)
    reporter.notice(
        "The search is over. Comparing its best values with the defaults, on new deals."
    )
    compare = CompareSetup(options, roles, options.compare_games or options.games, seed, path)
    results.conclude({"best": best, "compare": run_comparison(compare, reporter).summary()})
