"""An event in progress: games go from an executor into a results file, each exactly once."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager

from mexican_train.engine.errors import BotError, InputError
from mexican_train.referee.common.plural import counted
from mexican_train.referee.competitions.reporter import Reporter
from mexican_train.referee.competitions.run.executor import Executor, OneTable
from mexican_train.referee.competitions.run.game_runner import GameRunner
from mexican_train.referee.competitions.run.options import EventOptions
from mexican_train.referee.programs.program import Program
from mexican_train.referee.results.jobs import Job, JobResult
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.system.cores import available_cores, emptiest_cores
from mexican_train.referee.system.shortage import as_shortage
from mexican_train.referee.table.log_file import LogFile
from mexican_train.referee.table.seat import BotDidNotStart
from mexican_train.referee.table.seating import Launcher


class GameAborted(BotError):
    """A fault stopped a game under `--on-fault abort`. The game is not kept, so it is due again."""

    def __init__(self, result: JobResult, log: str) -> None:
        super().__init__(
            f"Game {result.id} was aborted and does not count. Its transcript is {log}."
        )
        self.result = result


@contextmanager
def open_tables(
    results: ResultsFile,
    programs: Sequence[Program],
    options: EventOptions,
    launcher: Launcher,
    reporter: Reporter,
) -> Iterator[Executor]:
    """Get the tables ready for a file that is open to write, and clear them afterwards."""
    results.sign_with(options.key)
    executor = _choose_executor(options, programs, launcher)
    try:
        _check_bots(executor, programs, results, reporter)
        yield executor
        if results.kind:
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


def play_jobs(results: ResultsFile, executor: Executor, jobs: Iterable[Job]) -> Iterator[JobResult]:
    """Play those jobs that the file lacks. Each result is added to it before it is yielded."""
    for result in executor.play(job for job in jobs if not results.has(job.id)):
        if result.digest is None:
            with closing(LogFile.create(None)) as log:
                log.write(result.transcript)
            raise GameAborted(result, log.path)
        results.add(result)
        yield result


def _choose_executor(
    options: EventOptions, programs: Sequence[Program], launcher: Launcher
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
        return OneTable(runner, cores[0])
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
