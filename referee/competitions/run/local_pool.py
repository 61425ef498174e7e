"""Plays at several tables of this machine at once, each in a process of its own."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from time import monotonic

from mexican_train.engine.errors import RefereeError
from mexican_train.referee.competitions.run.game_runner import Executor, GameRunner
from mexican_train.referee.results.jobs import Job, JobResult
from mexican_train.referee.system.shortage import Shortage, naming_shortages
from mexican_train.referee.system.workers import WorkerProcess, wait_for_any
from mexican_train.referee.table.seating import Warn

# A table whose games take less than this many seconds gets its next job in advance, so that it
# never waits for us. A slower one does not, or it would hold a game while others stand idle.
_QUICK_GAME = 0.25
_QUICK_QUEUE = 3
_TRIES = 3
_SECONDS_TO_LEAVE = 20


class _LocalWorker:
    def __init__(self, runner: GameRunner, core: int | None) -> None:
        self.core = core
        self.process = WorkerProcess("mexican_train.referee.competitions.run.local_worker")
        #: The jobs that it has been sent. It is playing the first.
        self.jobs: deque[Job] = deque()
        self.room = 1
        self._since = monotonic()
        self.send((runner, core))

    def send(self, value: object) -> None:
        with suppress(ConnectionError):  # Its death shows when we next read.
            self.process.connection.send(value)

    def give(self, job: Job) -> None:
        self.jobs.append(job)
        self.send(job)

    def take(self) -> JobResult | None:
        """The next result, or None if the process has died."""
        try:
            reply: JobResult | Exception = self.process.connection.recv()
        except (EOFError, OSError):
            return None
        if isinstance(reply, Exception):
            raise reply
        self.jobs.popleft()
        before, self._since = self._since, monotonic()
        self.room = _QUICK_QUEUE if self._since - before < _QUICK_GAME else 1
        return reply


class LocalPool(Executor):
    """`cores` has an item for each table: the core to pin it to, or None.

    A table for which the machine has no room is given up, and `warn` is told.
    """

    def __init__(self, runner: GameRunner, cores: Sequence[int | None], warn: Warn) -> None:
        super().__init__(runner)
        self._warn = warn
        self._is_last_try = False
        self._unused = deque(cores)
        self._tables: list[_LocalWorker] = []
        self._to_replay: deque[Job] = deque()
        self._deaths: Counter[int] = Counter()

    def play(self, jobs: Iterable[Job]) -> Iterator[JobResult]:
        waiting = iter(jobs)
        self._hand_out(waiting)
        while busy := [table for table in self._tables if table.jobs]:
            ready = wait_for_any([table.process.connection for table in busy])
            for table in [table for table in busy if table.process.connection in ready]:
                try:
                    result = table.take()
                except Shortage as shortage:
                    self._remove(table)
                    self._do_with_fewer(shortage, table.core)
                    continue
                if result is None:
                    self._replace_dead(table)
                else:
                    yield result
            self._hand_out(waiting)

    def close(self, *, politely: bool = True) -> None:
        tables, self._tables = self._tables, []
        with ExitStack() as stack:
            for table in tables:
                stack.callback(table.process.finish, _SECONDS_TO_LEAVE)
            for table in tables:
                if table.jobs or not politely:
                    table.process.interrupt()
                table.send(None)

    def _hand_out(self, waiting: Iterator[Job]) -> None:
        while True:
            free = [table for table in self._tables if len(table.jobs) < table.room]
            if not free and not self._unused:
                return
            job = self._to_replay.popleft() if self._to_replay else next(waiting, None)
            if job is None:
                return
            if self._unused:
                core = self._unused.popleft()
                try:
                    with naming_shortages():
                        self._tables.append(_LocalWorker(self._runner, core))
                except Shortage as shortage:
                    self._to_replay.append(job)
                    self._do_with_fewer(shortage, core)
                    continue
                free = self._tables[-1:]
            min(free, key=lambda table: len(table.jobs)).give(job)

    def _remove(self, table: _LocalWorker) -> None:
        self._tables.remove(table)
        self._to_replay += table.jobs
        table.process.finish(_SECONDS_TO_LEAVE)

    def _do_with_fewer(self, shortage: Shortage, core: int | None) -> None:
        self._unused.clear()
        if not self._tables:
            if self._is_last_try:
                raise shortage
            # The last table may have failed only because the others were still there.
            self._is_last_try = True
            self._unused.append(core)
        left = len(self._tables) or 1
        self._warn(f"Going on as with --jobs {left}, since {shortage}")

    def _replace_dead(self, table: _LocalWorker) -> None:
        """A worker was killed, perhaps for want of memory. Another plays its games afresh."""
        self._remove(table)
        self._unused.append(table.core)
        game = table.jobs[0].id
        self._deaths[game] += 1
        if self._deaths[game] == _TRIES:
            raise RefereeError(
                f"the table's process died {_TRIES} times in game {game}; "
                "if the machine is short of memory, resume with fewer --jobs"
            )
