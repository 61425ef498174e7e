"""The little that we need of a Dask client, with its failures as plain errors."""

import asyncio
import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from mexican_train.engine.errors import Error, InputError, RefereeError
from mexican_train.protocol.text import printable
from mexican_train.referee.system.shortage import raise_if_shortage
from mexican_train.referee.table.seating import Warn

Value = TypeVar("Value")

_CONNECT_SECONDS = 10
_REMEDY = "Give the address that `dask scheduler` printed, such as tcp://host:8786."


class WorkerLost(RefereeError):
    """The worker died before it had answered."""


class Scheduler:
    """It connects when it is first used. `warn` is told of each machine with another Dask."""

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

    def call(self, function: Callable[[], Value], worker: str) -> Value:
        """Run something quick on a worker at once. What it raises is raised here."""
        try:
            value: Value = self._client.run(function, workers=[worker])[worker]
        except (OSError, KeyError):
            raise WorkerLost from None
        except ImportError:
            raise
        except Exception:
            self._raise_if_mismatched()
            raise
        return value

    def submit(self, function: Callable[[], Value], worker: str) -> Future[Value]:
        """Queue a task for this worker and no other. If the worker dies, it may never end."""
        with self._talking():
            executor = self._client.get_executor(workers=[worker], pure=False)
            future: Future[Value] = executor.submit(function)
            return future

    def result(self, future: Future[Value], worker: str) -> Value:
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
            raise RefereeError(f"on the worker {worker}: {error}") from None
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
