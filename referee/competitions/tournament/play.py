"""A tournament plays the games that its plan still lacks."""

from collections.abc import Iterable, Iterator, Sequence

from mexican_train.referee.common.plural import counted
from mexican_train.referee.competitions.figures.standings import final_standings
from mexican_train.referee.competitions.reporter import Reporter
from mexican_train.referee.competitions.run.driver import Competition
from mexican_train.referee.competitions.tournament.setup import TournamentSetup
from mexican_train.referee.programs.program import Program
from mexican_train.referee.results.commitment import beacon_for_play, dealing_seed
from mexican_train.referee.results.jobs import Job, JobResult
from mexican_train.referee.results.programs import stored_result_notice
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.results.schedule import Lineup, for_reuse
from mexican_train.referee.table.seating import Launcher


class TournamentCompetition(Competition):
    def __init__(self, setup: TournamentSetup) -> None:
        self._setup, self.path, self.notices = setup, setup.path, setup.notices
        self._faults = 0

    def prepare(self, results: ResultsFile, reporter: Reporter) -> None:
        self.results, self.reporter = results, reporter
        self._plan = self._setup.plan_for(results, reporter.notice)
        self.options = options = self._setup.options
        self._beacon = beacon_for_play(results, options.beacon, options.beacon_value)
        self._played, self._due = results.progress(self._plan)

    def needs_bots(self) -> bool:
        return self._due > 0

    def build(self) -> tuple[Launcher, Sequence[Program]]:
        launcher = self._setup.launcher(self.reporter.notice)
        self._programs = self._setup.programs(self._plan, launcher)
        return launcher, list(self._programs.values())

    def begin(self) -> tuple[int, int]:
        results, beacon, notice = self.results, self._beacon, self.reporter.notice
        if self._setup.begin(results):
            notice(f"Playing {counted(self._due, 'game')} into {results.path}.")
        if beacon is not None and beacon != results.beacon:
            results.set_fact("beacon_value", beacon.value)
            notice(f"The beacon's value is now fixed as: {beacon.value}")
        self._setup.record(results, self._programs, notice)
        return self._played, self._played + self._due

    def batches(self) -> Iterator[Iterable[Job]]:
        plan, seed, program = self._plan, dealing_seed(self.results), self._programs.__getitem__
        assert seed is not None
        games: Iterator[tuple[int, Lineup]] = (
            game for game in plan.unplayed(self.results.ids()) if plan.counts(*game)
        )
        kept = self.options.max_bots or 2 * plan.terms.rules.players
        if len(self._programs) > kept:
            games = for_reuse(games, kept)
        yield (
            Job.of(plan.terms, id, tuple(map(program, lineup)), plan.seed_of(id) or seed, id)
            for id, lineup in games
        )

    def take(self, result: JobResult) -> tuple[str, None]:
        self._faults += sum(result.faults)
        return counted(self._faults, "fault") if self._faults else "", None

    def conclude(self) -> None:
        # A league may change although no game is due, as when a bot retires.
        if not self.needs_bots() and not self._setup.begin(self.results):
            self.reporter.notice(stored_result_notice(self.results))
        if not self.results.is_concluded:
            final_standings(self.results)
