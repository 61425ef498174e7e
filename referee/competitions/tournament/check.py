"""Before a tournament: builds and checks every entry, and estimates how long it will take."""

import itertools
import math
import os
from collections.abc import Callable, Mapping
from contextlib import closing
from time import monotonic
from typing import NamedTuple

from mexican_train.engine.errors import BotError, InputError
from mexican_train.referee.common.game_options import Terms
from mexican_train.referee.common.timestamps import timestamp
from mexican_train.referee.competitions.reporter import SILENT, Reporter
from mexican_train.referee.competitions.run.driver import claim_file
from mexican_train.referee.competitions.run.game_runner import GameRunner
from mexican_train.referee.competitions.tournament.hand_ins import keep_checks, key_of
from mexican_train.referee.competitions.tournament.setup import TournamentSetup, stand_in
from mexican_train.referee.programs.program import Program
from mexican_train.referee.results.jobs import Job
from mexican_train.referee.results.plan import TournamentPlan
from mexican_train.referee.system.cores import available_cores
from mexican_train.referee.workbench.check import CheckReport, check_bot
from mexican_train.referee.workbench.checklist import HANDSHAKE, checks_under

_SECONDS_FOR_WHOLE_GAMES = 30
_FEWEST_GAMES = 4


class EntryCheck(NamedTuple):
    name: str
    #: The hash of an entry's folder, or None for a plain BOT.
    sha256: str | None
    #: Why it could not be built or checked.
    error: str | None = None
    report: CheckReport = CheckReport(())
    author: str = ""

    @property
    def passed(self) -> bool:
        return self.error is None and self.report.passed

    @property
    def is_broken(self) -> bool:
        """Whether it cannot so much as take its seat."""
        return self.error is not None or any(c.name == HANDSHAKE.name for c in self.report.failed)

    def as_dict(self) -> dict[str, object]:
        entry = {
            "name": self.name,
            "author": self.author,
            "sha256": self.sha256,
            "error": self.error,
        }
        return {**entry, **self.report.as_dict(), "passed": self.passed}


class TimeEstimate(NamedTuple):
    games: int
    jobs: int
    seconds: float
    #: If every bot took all of its clock.
    longest_seconds: float


def check_entries(
    setup: TournamentSetup,
    reporter: Reporter = SILENT,
    on_entry: Callable[[EntryCheck], None] = lambda entry: None,
) -> tuple[list[EntryCheck], TimeEstimate]:
    """`on_entry` gets each result as it comes."""
    options, warn = setup.options, reporter.notice
    with claim_file(setup.path, setup.notices, reporter) as results:
        plan = setup.plan_to_check(results, warn)
        programs, launcher = {}, setup.launcher(warn)
        checks = {name: EntryCheck(name, None, str(why)) for name, why in setup.unreadable.items()}
        for entrant in setup.entrants:
            name, entry = entrant.name, entrant.entry
            checks[name] = EntryCheck(
                name, entry and entry.sha256, author=entry.author if entry else ""
            )
            try:
                programs[name] = launcher.build_entry(entrant)
            except (InputError, BotError) as error:
                checks[name] = checks[name]._replace(error=str(error))
        seating = launcher.seating(list(programs.values()))
        for name, check in checks.items():
            if name in programs:
                try:
                    found = tuple(
                        check_bot(programs[name], seating, plan.terms, warn, checks_under)
                    )
                    checks[name] = check._replace(report=CheckReport(found))
                except (InputError, BotError) as error:
                    checks[name] = check._replace(error=str(error))
            on_entry(checks[name])
        date = {"date": timestamp()}
        keep_checks(
            setup.path, {key_of(e): checks[e.name].as_dict() | date for e in setup.entrants}
        )
        setup.record_checks(results)
        players = {name: stand_in(name) for name in plan.bots}
        players |= {name: program for name, program in programs.items() if checks[name].passed}
        likely, longest = _time_a_game(plan, players, GameRunner(seating, options.max_bots))
        games, jobs = results.progress(plan)[1], options.jobs or available_cores()
    likely *= math.ceil(games / min(jobs, available_cores()))
    longest *= math.ceil(games / jobs)
    return list(checks.values()), TimeEstimate(games, jobs, round(likely, 3), round(longest, 3))


def _time_a_game(
    plan: TournamentPlan, programs: Mapping[str, Program], runner: GameRunner
) -> tuple[float, float]:
    """The likely and the longest seconds for a game, from a few on deals of their own.

    Every bot plays one round. Unless that is slow, whole games follow and are timed instead.
    """
    terms, block = plan.terms, plan.blocks[0]
    rules = terms.rules
    enough = math.ceil(len(block.field) / (block.players - len(block.fixed)))
    lineups = itertools.cycle(block._replace(games=enough * _FEWEST_GAMES).lineups())

    def sample(terms: Terms, games: int) -> tuple[float, float]:
        """The seconds and the questions for a whole game."""
        began, questions = monotonic(), 0
        for lineup in itertools.islice(lineups, games):
            seated = tuple(programs[name] for name in lineup)
            questions += sum(
                runner.play(Job.of(terms, 0, seated, os.urandom(16).hex(), 0)).questions
            )
        scale = rules.rounds / terms.rules.rounds / games
        return (monotonic() - began) * scale, questions * scale

    with closing(runner):
        short = terms._replace(rules=rules._replace(rounds=1))
        sample(short, enough)  # This pays for starting the bots.
        seconds, questions = sample(short, enough)
        games = max(enough, _FEWEST_GAMES)
        if seconds * games < _SECONDS_FOR_WHOLE_GAMES:
            seconds, questions = sample(terms, games)
    longest = [
        questions * limit if increment is None else rules.players * limit + questions * increment
        for limit, increment in (program.clock or terms.clock for program in programs.values())
    ]
    return seconds, sum(longest) / len(longest) / 1000
