"""Plays the games that a tournament still lacks."""

from collections.abc import Iterator

from mexican_train.referee.common.plural import counted
from mexican_train.referee.competitions.figures.standings import Standings, final_standings
from mexican_train.referee.competitions.reporter import SILENT, Reporter
from mexican_train.referee.competitions.run.event import open_tables, play_jobs
from mexican_train.referee.competitions.tournament.setup import TournamentSetup
from mexican_train.referee.results.beacon import Beacon, beacon_for_play, dealing_seed
from mexican_train.referee.results.plan import TournamentPlan
from mexican_train.referee.results.programs import stored_result_notice
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.results.schedule import Lineup, for_reuse


def run_tournament(setup: TournamentSetup, reporter: Reporter = SILENT) -> Standings:
    """Start or resume a tournament, and play it out. A bot that does not start leaves no file."""
    with setup.open(reporter) as (results, plan):
        beacon = beacon_for_play(results, setup.options.beacon, setup.options.beacon_value)
        results.sign_with(setup.options.key)
        if plan.played(results) < plan.total():
            _play(setup, results, plan, beacon, reporter)
        elif not setup.begin(results):
            reporter.notice(stored_result_notice(results, plan.bots))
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
        if setup.begin(results):
            games_due = counted(plan.total() - plan.played(results), "game")
            reporter.notice(f"Playing {games_due} into {results.path}.")
        if beacon is not None and beacon != Beacon.of_file(results):
            results.set_fact("beacon_value", beacon.value)
            reporter.notice(f"The beacon's value is now fixed as: {beacon.value}")
        seed = dealing_seed(results)
        assert seed is not None
        setup.record(results, programs, reporter.notice)
        games: Iterator[tuple[int, Lineup]] = (
            game for game in plan.counting() if not results.has(game[0])
        )
        kept = setup.options.max_bots or 2 * plan.terms.rules.players
        if len(programs) > kept:
            games = for_reuse(games, kept)
        jobs = (
            plan.terms.job(
                id, tuple([programs[name] for name in lineup]), plan.seed_of(id, seed), id
            )
            for id, lineup in games
        )
        faults = 0
        with reporter.progress(plan.played(results), plan.total()) as advance:
            for result in play_jobs(results, executor, jobs):
                faults += sum(result.faults)
                advance(counted(faults, "fault") if faults else "", results.unsaved)
