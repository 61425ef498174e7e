"""Hands an event's games to the workers of a Dask scheduler, and takes the results in."""

import os
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from itertools import islice
from time import monotonic, sleep

from mexican_train.engine.errors import RefereeError
from mexican_train.referee.competitions.run.cluster import worker
from mexican_train.referee.competitions.run.cluster.scheduler import Scheduler, WorkerLost
from mexican_train.referee.competitions.run.game_runner import Executor, GameRunner
from mexican_train.referee.programs.program import Program
from mexican_train.referee.results.jobs import Job, JobResult
from mexican_train.referee.table.seat import BotDidNotStart
from mexican_train.referee.table.seating import Launcher

_REFRESH_SECONDS = 1.0
_SECONDS_WITHOUT_WORKERS = 120
_TRIES = 5


class _ClusterWorker:
    def __init__(self, threads: int, admission: Future[str | None]) -> None:
        #: One game more than its threads, so that it never waits for the network.
        self.room = threads + 1
        #: The worker's answer to the invitation, until that has been read.
        self.admission: Future[str | None] | None = admission
        self.games: dict[Future[JobResult], Job] = {}


class ClusterPool(Executor):
    """Each game is tied to one worker that has been checked, so that Dask moves none to another.

    `most_games` bounds those in play or queued, and `launcher` warns of a worker that is refused.
    """

    def __init__(
        self,
        runner: GameRunner,
        address: str,
        programs: Sequence[Program],
        launcher: Launcher,
        most_games: int | None,
    ) -> None:
        super().__init__(runner)
        self._invitation = worker.Invitation(
            os.urandom(16).hex(),
            os.getcwd(),
            tuple(programs),
            launcher.conditions,
            runner.max_bots,
            tuple(map(os.path.abspath, launcher.hidden)),
        )
        self._scheduler = Scheduler(address, launcher.warn)
        self._most_games = most_games
        self._warn = launcher.warn
        self._workers: dict[str, _ClusterWorker] = {}
        self._refused: set[str] = set()
        self._to_replay: deque[Job] = deque()
        self._losses: Counter[int] = Counter()
        self._refresh_due = 0.0

    def check(self, programs: Sequence[Program]) -> list[str]:
        try:
            warnings = super().check(programs)
        except BotDidNotStart:
            self._invitation = self._invitation._replace(bots_must_start=False)
            raise
        self._await_worker()
        return warnings

    def play(self, jobs: Iterable[Job]) -> Iterator[JobResult]:
        waiting = iter(jobs)
        while True:
            self._hand_out(waiting)
            playing = [game for each in self._workers.values() for game in each.games]
            if playing:
                wait(playing, _REFRESH_SECONDS, FIRST_COMPLETED)
                yield from self._results()
                self._refresh_workers()
                continue
            self._to_replay.extend(islice(waiting, 1))
            if not self._to_replay:
                return
            self._await_worker()

    def close(self, *, politely: bool = True) -> None:
        workers, self._workers = self._workers, {}
        for each in workers.values():
            for game in each.games:
                game.cancel()
        self._scheduler.close(partial(worker.dismiss, self._invitation.event), list(workers))

    # Games

    def _hand_out(self, waiting: Iterator[Job]) -> None:
        admitted = {name: each for name, each in self._workers.items() if each.admission is None}
        while free := [name for name, each in admitted.items() if len(each.games) < each.room]:
            playing = sum([len(each.games) for each in admitted.values()])
            if self._most_games is not None and playing >= self._most_games:
                return
            job = self._to_replay.popleft() if self._to_replay else next(waiting, None)
            if job is None:
                return
            name = min(free, key=lambda name: len(admitted[name].games) / admitted[name].room)
            game = self._scheduler.submit(partial(worker.play, self._invitation.event, job), name)
            admitted[name].games[game] = job

    def _results(self) -> Iterator[JobResult]:
        for name, each in list(self._workers.items()):
            for game in [game for game in each.games if game.done()]:
                try:
                    result = self._scheduler.result(game, name)
                except WorkerLost:
                    self._drop(name)
                    break
                self._losses.pop(each.games.pop(game).id, None)
                yield result

    # Workers

    def _await_worker(self) -> None:
        """Return once a worker can play. It is an error if all are refused, or none comes."""
        deadline = monotonic() + _SECONDS_WITHOUT_WORKERS
        has_warned = False
        while True:
            self._refresh_workers()
            if any(each.admission is None for each in self._workers.values()):
                return
            address = self._scheduler.address
            if not self._workers and self._refused:
                raise RefereeError(f"every worker of {address} was refused; put one right")
            if not self._workers and monotonic() > deadline:
                raise RefereeError(
                    f"{address} has had no worker for {_SECONDS_WITHOUT_WORKERS} s; "
                    "start one with `dask worker`, and give the same command again"
                )
            if not self._workers and not has_warned:
                self._warn(f"Waiting for a worker to join {address}.")
                has_warned = True
            sleep(0.05)

    def _refresh_workers(self) -> None:
        if monotonic() >= self._refresh_due:
            present = self._scheduler.threads_by_worker()
            self._refresh_due = monotonic() + _REFRESH_SECONDS
            self._refused &= present.keys()
            for name in self._workers.keys() - present.keys():
                self._drop(name)
            for name in sorted(present.keys() - self._workers.keys() - self._refused):
                self._invite(name, present[name])
        for name, each in list(self._workers.items()):
            if each.admission is not None and each.admission.done():
                try:
                    objection = self._scheduler.result(each.admission, name)
                except WorkerLost:
                    self._drop(name)
                    continue
                each.admission = None
                if objection is not None:
                    self._refuse(name, objection)

    def _invite(self, name: str, threads: int) -> None:
        ours = worker.software()
        try:
            theirs = self._scheduler.call(worker.software, name)
        except WorkerLost:
            return
        except ImportError:
            self._refuse(name, f"it has no mt-referee that can play here; install {ours}")
            return
        if theirs != ours:
            self._refuse(name, f"it has mt-referee {theirs}, and this is {ours}; install the same")
        else:
            admission = self._scheduler.submit(partial(worker.admit, self._invitation), name)
            self._workers[name] = _ClusterWorker(threads, admission)

    def _refuse(self, name: str, objection: str) -> None:
        self._workers.pop(name, None)
        self._refused.add(name)
        for line in f"Refused the worker {name}: {objection}".split("\n"):
            self._warn(line)

    def _drop(self, name: str) -> None:
        """A worker is gone. Others play its games afresh."""
        lost = self._workers.pop(name)
        self._warn(f"Lost the worker {name}. Its games will be played again.")
        for game, job in lost.games.items():
            game.cancel()
            self._to_replay.append(job)
            self._losses[job.id] += 1
            if self._losses[job.id] == _TRIES:
                raise RefereeError(
                    f"{_TRIES} workers died with game {job.id}; see their logs, and then resume"
                )
