"""Hands a competition's games to the workers of a Dask scheduler, and takes the results in."""

import asyncio
import logging
import os
import warnings
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from time import monotonic, sleep
from typing import Any, TypeVar

from mexican_train.engine.errors import Error, InputError, RefereeError
from mexican_train.protocol.text import printable
from mexican_train.referee.competitions.run.cluster import worker
from mexican_train.referee.competitions.run.cluster.worker import WorkerLost
from mexican_train.referee.competitions.run.game_runner import Executor, GameRunner
from mexican_train.referee.programs.program import Program
from mexican_train.referee.results.jobs import Job, JobResult
from mexican_train.referee.system.shortage import raise_if_shortage
from mexican_train.referee.table.seat import BotDidNotStart
from mexican_train.referee.table.seating import Launcher, Warn

Value = TypeVar("Value")

_CONNECT_SECONDS = 10
_REMEDY = "Give the address that `dask scheduler` printed, such as tcp://host:8786."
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
        self._scheduler = _Scheduler(address, launcher.warn)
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
        self._scheduler.close(partial(worker.dismiss, self._invitation.token), list(workers))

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
            game = self._scheduler.submit(partial(worker.play, self._invitation.token, job), name)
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


class _Scheduler:
    """The little that we need of a Dask client, with its failures as plain errors.

    It connects when it is first used. `warn` is told of each machine with another Dask.
    """

    def __init__(self, address: str, warn: Warn) -> None:
        try:
            import distributed
        except ModuleNotFoundError:
            raise InputError(
                "--scheduler needs Dask, from the extra mt-referee[dask]; "
                "run: pip install distributed"
            ) from None
        self.address = address
        self._dask: Any = distributed
        self._connected: Any = None
        self._warn = warn
        #: For the scheduler and each worker seen so far, how its versions differ from ours.
        self._mismatches: dict[str, str] = {}
        # Dask logs tracebacks for failures that we report in a line.
        logging.disable()
        # A client that is given a malformed address hangs at exit, or starts its own cluster.
        try:
            host, port = self._dask.comm.get_address_host_port(address)
        except (ValueError, NotImplementedError):
            host, port = "", 0
        if not host or not 0 < port < 65536:
            raise InputError(f"{address[:80]!r} is not a scheduler's address.\n{_REMEDY}")

    def threads_by_worker(self) -> dict[str, int]:
        with self._talking():
            threads = dict(self._client.nthreads())
            if threads.keys() - self._mismatches.keys():
                self._mismatches |= dict.fromkeys(threads.keys() - self._mismatches.keys(), "")
                self._compare_versions()
            return threads

    def call(self, function: Callable[[], Value], name: str) -> Value:
        """Run something quick on a worker at once. What it raises is raised here."""
        try:
            value: Value = self._client.run(function, workers=[name])[name]
        except (OSError, KeyError):
            raise WorkerLost from None
        except ImportError:
            raise
        except Exception:
            self._raise_if_mismatched()
            raise
        return value

    def submit(self, function: Callable[[], Value], name: str) -> Future[Value]:
        """Queue a task for this worker and no other. If the worker dies, it may never end."""
        with self._talking():
            executor = self._client.get_executor(workers=[name], pure=False)
            future: Future[Value] = executor.submit(function)
            return future

    def result(self, future: Future[Value], name: str) -> Value:
        try:
            return future.result()
        except (CancelledError, self._dask.KilledWorker):
            raise WorkerLost from None
        except ImportError:
            raise RefereeError(
                f"the scheduler {self.address} has no mt-referee that can play here; "
                "install the same one as on the workers"
            ) from None
        except WorkerLost:
            raise
        except (Error, OSError) as error:
            raise RefereeError(f"on the worker {name}: {error}") from None
        except Exception:
            self._raise_if_mismatched()
            raise

    def close(self, last_task: Callable[[], None], workers: Sequence[str]) -> None:
        client, self._connected = self._connected, None
        if client is not None:
            with suppress(OSError, RuntimeError):
                if workers and client.status == "running":
                    client.run(
                        last_task,
                        workers=workers,
                        on_error="ignore",
                        callback_timeout=_CONNECT_SECONDS,
                    )
            with suppress(OSError):
                client.close(timeout=_CONNECT_SECONDS)

    @property
    def _client(self) -> Any:
        if self._connected is None:
            client = self._dask.Client.__new__(self._dask.Client)
            try:
                self._compare_versions()
                with warnings.catch_warnings(action="ignore"):
                    client.__init__(self.address, timeout=_CONNECT_SECONDS, set_as_default=False)
                self._connected = client
            except (OSError, ValueError, TypeError, RuntimeError) as error:
                client.status = "closed"  # Otherwise it would try to close at exit, and hang.
                raise_if_shortage(error)
                self._raise_if_mismatched()
                cause = str(error).split("\n")[0].rstrip(".")
                raise InputError(
                    f"cannot reach a Dask scheduler at {self.address} ({cause}).\n{_REMEDY}"
                ) from None
        return self._connected

    def _compare_versions(self) -> None:
        """It asks without a client, which may not be able to talk to another version at all."""

        async def ask() -> dict[str, Any]:
            access = self._dask.Security().get_connection_args("client")
            async with self._dask.rpc(
                self.address, timeout=_CONNECT_SECONDS, connection_args=access
            ) as scheduler:
                reports = {self.address: await scheduler.versions()}
                with suppress(TimeoutError):  # One stuck worker must not hold up the rest.
                    workers = scheduler.broadcast(msg={"op": "versions"}, on_error="ignore")
                    reports |= await asyncio.wait_for(workers, _CONNECT_SECONDS)
                return reports

        ours = _versions(self._dask.versions.get_versions())
        for address, report in asyncio.run(ask()).items():
            theirs = _versions(report)
            names = [name for name in ours if ours[name] != theirs[name]]
            if names and not self._mismatches.get(address):
                role = "scheduler" if address == self.address else "worker"
                there, here = (
                    ", ".join(f"{n} {each[n]}" for n in names) for each in (theirs, ours)
                )
                found = printable(f"{role} {address} has {there}, and this machine has {here}")
                self._mismatches[address] = found
                self._warn(f"The {found}.")

    def _raise_if_mismatched(self) -> None:
        if found := [each for each in self._mismatches.values() if each]:
            raise RefereeError(
                f"Dask failed, most likely because the {found[0]}.\n"
                "Install the same versions on every machine. Any finished games are safe, and "
                "the same command resumes."
            ) from None

    @contextmanager
    def _talking(self) -> Iterator[None]:
        client = self._client
        try:
            if client.status != "running":
                raise ConnectionError
            yield
        except Exception as error:
            self._raise_if_mismatched()
            # A client that has lost its scheduler raises errors of many types.
            if client.status == "running" and not isinstance(error, OSError):
                raise
            raise RefereeError(
                f"lost the scheduler {self.address}.\n"
                "The finished games are safe; start it again, and give the same command."
            ) from None


def _versions(report: Any) -> dict[str, str]:
    """The versions that Dask needs to agree, from one machine's report."""
    packages = report["packages"]
    python = ".".join(str(packages.get("python")).split(".")[:2])
    return {"Python": python} | {name: str(packages.get(name)) for name in ("dask", "distributed")}
