"""Runs a comparison: finds its bots and its results file, and plays until there is a verdict."""

import os
from collections.abc import Mapping
from time import monotonic
from typing import Self

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.game_options import choose_seed
from mexican_train.referee.competitions.compare.comparison import Comparison
from mexican_train.referee.competitions.compare.options import CompareOptions, PairedOptions
from mexican_train.referee.competitions.compare.pairing import Pairing, among_copies, find_roles
from mexican_train.referee.competitions.reporter import SILENT, Reporter
from mexican_train.referee.competitions.run.event import open_tables, play_jobs
from mexican_train.referee.competitions.run.executor import Executor
from mexican_train.referee.programs.roster import Entrant
from mexican_train.referee.results import earlier
from mexican_train.referee.results.programs import (
    as_recorded,
    record_programs,
    refuse_changed_programs,
    settings_of,
    stored_result_notice,
)
from mexican_train.referee.results.records import (
    BotSettings,
    CompareSettings,
    Settings,
    StoppingRule,
)
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.results.settings import default_path, refuse_other_settings

# Working out the interval can take longer than a short game.
_REMARK_SECONDS = 0.5


class CompareSetup:
    """Making one runs none of the bots' code. With no `path`, it finds the file's name."""

    def __init__(
        self,
        options: PairedOptions,
        roles: Mapping[str, Entrant],
        games: int,
        seed: str | None,
        path: str | None,
    ) -> None:
        self.options, self.roles, self.games, self.seed = options, roles, games, seed
        # A resume judges every pair afresh, so the length and the margin may change.
        self.settings = options.as_settings(
            CompareSettings, options.seats, bots=role_settings(roles), confidence=options.confidence
        )
        self.path, self.notices = path or "", list[str]()
        if not path:
            # A run that an earlier release began has copies of OLD for opponents, and goes on so.
            self.path, self.notices = self._default_path(among_copies(roles, options.seats))
            if not os.path.exists(self.path):
                self.path, self.notices = self._default_path(roles)

    def _default_path(self, roles: Mapping[str, Entrant]) -> tuple[str, list[str]]:
        settings = self.settings.with_bots(role_settings(roles))
        return default_path(self.seed, settings, roles, is_confined=bool(self.options.sandbox))

    @classmethod
    def of(cls, options: CompareOptions) -> Self:
        roles = find_roles({"NEW": options.new, "OLD": options.old}, options)
        return cls(options, roles, options.games, options.given_seed(), options.db)


def run_comparison(setup: CompareSetup, reporter: Reporter = SILENT) -> Comparison:
    """Start or resume a comparison, and play it out. A bot that does not start leaves no file."""
    options, roles = setup.options, setup.roles
    for notice in setup.notices:
        reporter.notice(notice)
    with ResultsFile(setup.path, create=True) as results:
        if results.kind:
            if "opponent 1" in results.settings.bots:
                roles = among_copies(roles, options.seats)
            roles = resumed_roles(results, setup.settings, setup.seed, roles)
        launcher = options.launcher(setup.path, reporter.notice)
        new, old, *opponents = programs = launcher.build(list(roles.values()))
        with open_tables(results, programs, options, launcher, reporter) as executor:
            if not results.kind:
                results.begin(choose_seed(setup.seed, None), setup.settings)
            record_programs(
                results, roles, dict(zip(roles, programs, strict=True)), reporter.notice
            )
            results.set_fact("test", _stopping_rule(results, setup))
            comparison = Comparison(results)
            pairing = Pairing(new, old, tuple(opponents))
            _play(comparison, pairing, results, executor, reporter)
            results.conclude(comparison.summary())
        comparison.count_play(results)
    return comparison


def _stopping_rule(results: ResultsFile, setup: CompareSetup) -> StoppingRule:
    """The interval of a fixed length is not for a length that the games themselves chose."""
    options, stored, played = setup.options, Comparison(results), results.count()
    games, no_stop = setup.games, options.no_stop
    if stored.is_decided and not (stored.stops_early or no_stop):
        games, no_stop = 2 * stored.most_pairs, True  # Its narrower interval stands.
    elif no_stop and games <= played and not games // 2 == stored.planned_games // 2 == played // 2:
        raise InputError(f"{results.path} has {played} games; give --no-stop more --games")
    return StoppingRule(games, options.margin, no_stop)


def role_settings(
    roles: Mapping[str, Entrant], stored: Mapping[str, BotSettings] = {}
) -> dict[str, BotSettings]:
    return {role: settings_of(it, stored.get(role)).named(it.name) for role, it in roles.items()}


def resumed_roles(
    results: ResultsFile, settings: Settings, seed: str | None, roles: Mapping[str, Entrant]
) -> dict[str, Entrant]:
    """The bots as the file has them. Raises InputError if it is of another competition."""
    stored = results.settings_of(type(settings)).bots
    found = as_recorded(results, roles, is_confined=settings.sandbox is not None)
    for role in found.keys() & stored.keys():
        # A file keeps the default names with which it was begun.
        bot, was = found[role], stored[role]
        is_same = was.fingerprint == bot.fingerprint and not bot.is_named
        if is_same or was.name == earlier.first_name(bot):
            found[role] = bot.renamed(was.name)
    refuse_changed_programs(results, stored, found)
    refuse_other_settings(results, seed, settings.with_bots(role_settings(found, stored)))
    return found


def _play(
    comparison: Comparison,
    pairing: Pairing,
    results: ResultsFile,
    executor: Executor,
    reporter: Reporter,
) -> None:
    if comparison.is_over:
        reporter.notice(stored_result_notice(results))
        return
    if results.is_concluded:
        # `open_tables` skips the handshake for a finished event, but this one is to go further.
        executor.check(pairing.programs)
        results.set_fact("outcome", None)
    pairs = range(comparison.pairs, comparison.most_pairs)
    jobs = pairing.jobs(results.settings.terms(), results.seed, pairs)
    remark, remark_due, most = "", 0.0, 2 * comparison.most_pairs
    with reporter.progress(results.count(), most) as advance:
        for result in play_jobs(results, executor, jobs):
            comparison.take(result)
            if comparison.is_over:
                return
            if monotonic() >= remark_due:
                remark, remark_due = _remark(comparison), monotonic() + _REMARK_SECONDS
                test = comparison.test
                likely_end = 2 * test.pairs_to_verdict() if comparison.stops_early else most
            advance(remark, results.unsaved, likely_end)


def _remark(comparison: Comparison) -> str:
    """It has to fit beside the progress bar in 80 columns."""
    test, faults = comparison.test, comparison.faults.total()
    parts = ["{:+.0f} to {:+.0f}".format(*test.interval())] if test.is_bounded() else []
    return ", ".join([*parts, f"faults {faults}"] if faults else parts)
