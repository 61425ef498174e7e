"""Before a tournament: builds and checks every entry, and estimates how long it will take."""

import itertools
import math
import os
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from time import monotonic
from typing import NamedTuple

from mexican_train.engine.errors import BotError, InputError
from mexican_train.referee.common.game_options import Terms
from mexican_train.referee.common.timestamps import timestamp
from mexican_train.referee.competitions.reporter import SILENT, Reporter
from mexican_train.referee.competitions.run.game_runner import GameRunner
from mexican_train.referee.competitions.tournament.hand_ins import keep_checks, key_of
from mexican_train.referee.competitions.tournament.play import Tournament, stand_in
from mexican_train.referee.programs.program import Program
from mexican_train.referee.results.jobs import Job
from mexican_train.referee.results.plan import TournamentPlan
from mexican_train.referee.system.cores import available_cores
from mexican_train.referee.workbench.check import CheckReport, check_bot
from mexican_train.referee.workbench.checklist import HANDSHAKE, checks_under

_SECONDS_FOR_WHOLE_GAMES = 30
_FEWEST_GAMES = 4


@dataclass
class EntryCheck:
    name: str
    #: The hash of an entry's folder, or None for a plain BOT.
    sha256: str | None
    #: Why it could not be built or checked.
    error: str | None = None
    report: CheckReport = CheckReport(())  # noqa: RUF009
    author: str = ""

    @property
    def passed(self) -> bool:
        return self.error is None and self.report.passed

    @property
    def is_broken(self) -> bool:
        """Whether it cannot so much as take its seat."""
        return self.error is not None or any(c.name == HANDSHAKE.name for c in self.report.failed)

    def as_dict(self) -> dict[str, object]:
        entry = {key: getattr(self, key) for key in ("name", "author", "sha256", "error")}
        return {**entry, **self.report.as_dict(), "passed": self.passed}


class TimeEstimate(NamedTuple):
    games: int
    jobs: int
    seconds: float
    #: If every bot took all of its clock.
    longest_seconds: float


def check_entries(
    tournament: Tournament,
    reporter: Reporter = SILENT,
    on_entry: Callable[[EntryCheck], None] = lambda entry: None,
) -> tuple[list[EntryCheck], TimeEstimate]:
    """`on_entry` gets each result as it comes."""
    options, warn = tournament.options, reporter.notice
    with tournament.open(reporter) as results:
        plan = tournament.plan_to_check()
        programs, launcher, bots = {}, tournament.launcher(), tournament.bots
        checks = {n: EntryCheck(n, None, str(why)) for n, why in tournament.unreadable.items()}
        for name, bot in bots.items():
            sha256, author = (bot.entry.sha256, bot.entry.author) if bot.entry else (None, "")
            checks[name] = EntryCheck(name, sha256, author=author)
            try:
                programs[name] = launcher.build_entry(bot)
            except (InputError, BotError) as error:
                checks[name].error = str(error)
        seating = launcher.seating(list(programs.values()))
        for name, check in checks.items():
            if name in programs:
                try:
                    found = check_bot(programs[name], seating, plan.terms, warn, checks_under)
                    check.report = CheckReport(tuple(found))
                except (InputError, BotError) as error:
                    check.error = str(error)
            on_entry(check)
        kept = {key_of(bots[name]): checks[name].as_dict() | {"date": timestamp()} for name in bots}
        keep_checks(tournament.path, kept)
        tournament.record_checks()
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
