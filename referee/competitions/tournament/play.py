"""Plays the games that a tournament still lacks."""

from collections.abc import Iterator

from mexican_train.referee.common.plural import counted
from mexican_train.referee.competitions.figures.standings import Standings, final_standings
from mexican_train.referee.competitions.reporter import SILENT, Reporter
from mexican_train.referee.competitions.run.event import open_tables, play_jobs
from mexican_train.referee.competitions.tournament.setup import TournamentSetup
from mexican_train.referee.results.beacon import Beacon
from mexican_train.referee.results.commitment import beacon_for_play, dealing_seed
from mexican_train.referee.results.jobs import Job
from mexican_train.referee.results.plan import TournamentPlan
from mexican_train.referee.results.programs import stored_result_notice
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.results.schedule import Lineup, for_reuse


def run_tournament(setup: TournamentSetup, reporter: Reporter = SILENT) -> Standings:
    """Start or resume a tournament, and play it out. A bot that does not start leaves no file."""
    with setup.open(reporter) as (results, plan):
        beacon = beacon_for_play(results, setup.options.beacon, setup.options.beacon_value)
        results.sign_with(setup.options.key)
        if results.progress(plan)[1] > 0:
            _play(setup, results, plan, beacon, reporter)
        elif not setup.begin(results):
            reporter.notice(stored_result_notice(results))
        return final_standings(results)


def _play(
    setup: TournamentSetup,
    results: ResultsFile,
    plan: TournamentPlan,
    beacon: Beacon | None,
    reporter: Reporter,
) -> None:
    programs = setup.programs(plan, reporter.notice)
    with open_tables(
        results, list(programs.values()), setup.options, setup.launcher(reporter.notice), reporter
    ) as executor:
        played, due = results.progress(plan)
        if setup.begin(results):
            reporter.notice(f"Playing {counted(due, 'game')} into {results.path}.")
        if beacon is not None and beacon != results.beacon:
            results.set_fact("beacon_value", beacon.value)
            reporter.notice(f"The beacon's value is now fixed as: {beacon.value}")
        seed = dealing_seed(results)
        assert seed is not None
        setup.record(results, programs, reporter.notice)
        games: Iterator[tuple[int, Lineup]] = (
            game for game in plan.unplayed(results.ids()) if plan.counts(*game)
        )
        kept = setup.options.max_bots or 2 * plan.terms.rules.players
        if len(programs) > kept:
            games = for_reuse(games, kept)
        jobs = (
            Job.of(
                plan.terms,
                id,
                tuple(map(programs.__getitem__, lineup)),
                plan.seed_of(id) or seed,
                id,
            )
            for id, lineup in games
        )
        faults = 0
        with reporter.progress(played, played + due) as advance:
            for result in play_jobs(results, executor, jobs):
                faults += sum(result.faults)
                advance(counted(faults, "fault") if faults else "", results.unsaved)
