"""The one driver: it owns a competition's file, workers, progress and interruption."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, TypeVar

from mexican_train.engine.errors import BotError, InputError
from mexican_train.protocol.transcript import FaultPolicy
from mexican_train.referee.common.game_options import NO_CLOCKS, Clocks, Terms, choose_seed
from mexican_train.referee.common.limits import TIMEOUTS
from mexican_train.referee.common.plural import counted
from mexican_train.referee.common.rules_file import choose_rules
from mexican_train.referee.competitions.reporter import SILENT, Reporter
from mexican_train.referee.competitions.run.game_runner import Executor, GameRunner
from mexican_train.referee.programs.program import BUILD_TIME, Program
from mexican_train.referee.results.jobs import Job, JobResult
from mexican_train.referee.results.programs import stored_result_notice
from mexican_train.referee.results.records import Settings
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.sandbox.settings import SandboxSettings
from mexican_train.referee.signing.private_key import load_key
from mexican_train.referee.signing.sshsig import SigningKey
from mexican_train.referee.system.cores import available_cores, emptiest_cores
from mexican_train.referee.system.shortage import as_shortage
from mexican_train.referee.table.conditions import Conditions
from mexican_train.referee.table.log_file import LogFile
from mexican_train.referee.table.seat import BotDidNotStart
from mexican_train.referee.table.seating import Launcher, Warn, warn_of_short_seed

Kind = TypeVar("Kind", bound=Settings)


@dataclass(frozen=True, kw_only=True)
class CompetitionOptions:
    """Each is the option of the command line that has its name, or the one noted."""

    db: str | None = None
    jobs: int | None = None
    scheduler: str | None = None
    pin: bool = False
    max_bots: int | None = None
    fresh: bool = False
    #: `--rules` and `--rule`.
    base: str | None = None
    settings: tuple[str, ...] = ()
    seed: str | None = None
    seed_file: str | None = None
    options: tuple[str, ...] = ()
    #: `--movetime`, `--time`, `--time-margin` and `--no-clock`.
    clocks: Clocks = NO_CLOCKS
    on_fault: FaultPolicy = FaultPolicy.STRIKES
    startup_time: int = TIMEOUTS.startup
    sandbox: SandboxSettings | None = None
    build_time: int = BUILD_TIME
    sign: str | None = None
    title: str | None = None
    #: Paths that a sandbox hides, besides the results file, the seed's and the key's.
    secrets: tuple[str, ...] = ()

    @property
    def directory(self) -> str:
        """The folder in which the bots are given."""
        return ""

    @cached_property
    def key(self) -> SigningKey | None:
        """Loaded once, since it may take a passphrase."""
        return load_key(self.sign)

    def as_settings(self, kind: type[Kind], players: int, **own: Any) -> Kind:
        """`own` are the bots, and the settings that only this kind of competition has."""
        rules = choose_rules(self.base, self.settings).for_players(players)
        terms = self.clocks.on(Terms(rules, on_fault=self.on_fault, fresh=self.fresh))
        return kind.of(terms, Conditions(self.sandbox, self.startup_time), **own)

    def given_seed(self) -> str | None:
        if self.seed is None and self.seed_file is None:
            return None
        return choose_seed(self.seed, self.seed_file)

    def launcher(self, results_path: str, warn: Warn) -> Launcher:
        paths = (results_path, results_path + "-lock", self.seed_file, *self.secrets)
        hidden = [path for path in (*paths, *(self.key.paths if self.key else ())) if path]
        return Launcher(Conditions(self.sandbox, self.startup_time), hidden, warn, self.build_time)


class GameAborted(BotError):
    """A fault stopped a game under `--on-fault abort`. The game is not kept, so it is due again."""

    def __init__(self, result: JobResult, log: str) -> None:
        super().__init__(
            f"Game {result.id} was aborted and does not count. Its transcript is {log}."
        )
        self.result = result


class Competition(Protocol):
    """A kind of competition says which games come next, and what their results mean.

    Making one runs none of the bots' code. `run` calls `open` to `conclude` in this order.
    """

    options: CompetitionOptions
    #: That of the results file, and what to say before it is opened.
    path: str
    notices: Sequence[str]
    #: These two are set by `open`.
    results: ResultsFile
    reporter: Reporter

    def open(self, reporter: Reporter) -> ResultsFile:
        """A new file vanishes again when it is closed, unless it has been begun."""
        for line in self.notices:
            reporter.notice(line)
        self.results, self.reporter = ResultsFile(self.path, create=True), reporter
        return self.results

    def prepare(self) -> None:
        """Raise InputError if the file is of another competition. Write nothing to it."""

    def needs_bots(self) -> bool:
        """If not, `run` goes from `prepare` straight to `conclude`."""
        return True

    def build(self) -> tuple[Launcher, Sequence[Program]]:
        """Returns every bot that is to take a seat, and what starts them."""

    def begin(self) -> tuple[int, int]:
        """Put this run on record. Returns how many games have been played, and the total."""

    def reopens(self) -> bool:
        """Whether this run takes a competition further that had come to its end."""
        return self.results.is_concluded

    def batches(self) -> Iterator[Iterable[Job]]:
        """A batch is asked for once the last is whole. A game that the file has is skipped."""

    def take(self, result: JobResult) -> tuple[str, float | None]:
        """A game has ended and is in the file. Those of a batch end in any order.

        Returns a remark for the progress bar, and the game at which an early stop is likely.
        """

    def is_over(self) -> bool:
        """Whether to stop, although there may be more games."""
        return False

    def conclude(self) -> None:
        """Keep in the file what the games showed."""

    def notice(self, line: str) -> None:
        self.reporter.notice(line)


def run(competition: Competition, reporter: Reporter = SILENT) -> None:
    """Start or resume a competition, and play it out. A bot that does not start leaves no file."""
    with competition.open(reporter) as results:
        competition.prepare()
        results.sign_with(competition.options.key)
        if competition.needs_bots():
            _play_with_workers(competition)
        competition.conclude()
        results.set_title(competition.options.title)


def _play_with_workers(competition: Competition) -> None:
    options, results, reporter = competition.options, competition.results, competition.reporter
    launcher, programs = competition.build()
    executor = _choose_executor(options, programs, launcher)
    try:
        _check_bots(executor, programs, results, reporter)
        _play(competition, executor, programs)
        readable = options.sandbox.readable if options.sandbox else ()
        results.set_folders([options.directory, *readable])
        executor.close()
    except BaseException as stop:
        if results.kind and (isinstance(stop, KeyboardInterrupt) or as_shortage(stop)):
            reporter.notice(f"Stopped with {counted(results.count(), 'game')} in {results.path}.")
            reporter.notice("The same command resumes.")
        raise
    finally:
        executor.close(politely=False)


def _play(competition: Competition, executor: Executor, programs: Sequence[Program]) -> None:
    """Each game goes into the file exactly once, and before the competition hears of it."""
    results, reporter = competition.results, competition.reporter
    played, total = competition.begin()
    results.set_title(competition.options.title)  # A site may be written while this runs.
    if competition.is_over():
        reporter.notice(stored_result_notice(results))
        return
    if competition.options.sandbox:
        warn_of_short_seed(results.seed, reporter.notice)
    if competition.reopens():
        executor.check(programs)  # `_check_bots` starts none for a concluded file.
        results.set_fact("outcome", None)
    with reporter.progress(played, total) as advance:
        for batch in competition.batches():
            for result in executor.play(job for job in batch if not results.has(job.id)):
                if result.digest is None:
                    with closing(LogFile.create(None)) as log:
                        log.write(result.transcript)
                    raise GameAborted(result, log.path)
                results.add(result)
                remark, likely_end = competition.take(result)
                if competition.is_over():
                    return
                advance(remark, results.unsaved, likely_end)


def _choose_executor(
    options: CompetitionOptions, programs: Sequence[Program], launcher: Launcher
) -> Executor:
    """The one place that decides where games are played."""
    runner = GameRunner(launcher.seating(programs), options.max_bots)
    if options.scheduler is not None:
        from mexican_train.referee.competitions.run.cluster.pool import ClusterPool

        if options.pin:
            raise InputError("--pin is for one machine; start each worker under `taskset` instead")
        return ClusterPool(runner, options.scheduler, programs, launcher, options.jobs)
    jobs = options.jobs or available_cores()
    cores: Sequence[int | None] = emptiest_cores()[:jobs] if options.pin else [None] * jobs
    if len(cores) < jobs:
        raise InputError(f"--pin needs a core for each table; give --jobs {len(cores)} or fewer")
    if jobs == 1:
        return Executor(runner, cores[0])
    from mexican_train.referee.competitions.run.local_pool import LocalPool

    return LocalPool(runner, cores, launcher.warn)


def _check_bots(
    executor: Executor, programs: Sequence[Program], results: ResultsFile, reporter: Reporter
) -> None:
    played = results.count() if results.kind else 0
    if played and results.is_concluded:
        return
    if played:
        reporter.notice(f"Resuming {results.path} after {counted(played, 'game')}.")
    try:
        warnings = executor.check(programs)
    except BotDidNotStart as error:
        if not played:
            raise
        # A run that had never been interrupted would go on with this bot, so this one does.
        warnings = [*str(error).split("\n"), "It forfeits each game for which it does not start."]
    for warning in warnings:
        reporter.notice(warning)
