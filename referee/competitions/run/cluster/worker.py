"""What runs on a Dask worker. It plays only for a competition that has admitted it."""

import functools
import math
import os
import threading
from collections.abc import Callable, Mapping
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from mexican_train.engine.errors import Error, InputError, RefereeError
from mexican_train.referee import VERSION
from mexican_train.referee.competitions.run.game_runner import GameRunner
from mexican_train.referee.programs.command import builtin
from mexican_train.referee.programs.find import find_again, is_hand_in
from mexican_train.referee.programs.found_bot import FoundBot
from mexican_train.referee.programs.program import Program, ProgramKind, hash_file, in_words
from mexican_train.referee.programs.settle import Listing
from mexican_train.referee.results.jobs import Job, JobResult
from mexican_train.referee.system.shell import is_within
from mexican_train.referee.table.conditions import Conditions
from mexican_train.referee.table.seating import Launcher
from mexican_train.referee.table.trial import recognised

#: On a worker, the folder that stands for the one in which the referee's command was given.
ROOT_VARIABLE = "MT_REFEREE_ROOT"
_LAYERS = ("engine", "protocol", "bots", "referee")
# Nothing tells a worker that the referee was killed, so an idle table ends its bots.
_IDLE_SECONDS = 5


class WorkerLost(RefereeError):
    """The worker died before it had answered."""


class Invitation(NamedTuple):
    """A competition as its workers need to know it. Paths are those of the referee's machine."""

    #: Tells this run from any other that uses the same workers.
    token: str
    directory: str
    programs: tuple[Program, ...]
    conditions: Conditions
    max_bots: int | None
    hidden: tuple[str, ...]
    #: False once a bot is known to be broken everywhere.
    bots_must_start: bool = True


class _Tables:
    """A competition's tables here: one for each thread, which also keeps it on one core."""

    def __init__(
        self, new_runner: Callable[[], GameRunner], programs: Mapping[Program, Program]
    ) -> None:
        self._new_runner = new_runner
        self._programs = {key._replace(options=()): each for key, each in programs.items()}
        self._lock = threading.Lock()
        self._idle: dict[int, tuple[GameRunner, threading.Timer]] = {}
        self._is_closed = False

    def play(self, job: Job) -> JobResult:
        programs = tuple(
            self._programs[each._replace(options=())]._replace(options=each.options)
            for each in job.programs
        )
        thread = threading.get_ident()
        with self._lock:
            runner, timer = self._idle.pop(thread, None) or (self._new_runner(), None)
        if timer is not None:
            timer.cancel()
        try:
            result = runner.play(job._replace(programs=programs))
        except BaseException:
            runner.close(politely=False)
            raise
        with self._lock:
            timer = threading.Timer(0 if self._is_closed else _IDLE_SECONDS, self._clear, [thread])
            timer.daemon = True
            self._idle[thread] = runner, timer
        try:
            timer.start()
        except RuntimeError:  # There is no room for its thread.
            self._clear(thread)
        return result

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            threads = list(self._idle)
        for thread in threads:
            self._clear(thread)

    def _clear(self, thread: int) -> None:
        with self._lock:
            idle = self._idle.pop(thread, None)
        if idle is not None:
            idle[0].close()


_ADMITTED: dict[str, _Tables] = {}


def admit(invitation: Invitation) -> str | None:
    """Get ready for a competition. Returns why this worker is unfit for it, if it is."""

    def here(path: str) -> str:
        return _moved(path, invitation.directory)

    try:
        sandbox, startup_time = invitation.conditions
        if sandbox is not None:
            sandbox = sandbox._replace(readable=tuple(map(here, sandbox.readable)))
        hidden, caller = list(map(here, invitation.hidden)), here(invitation.directory)
        entrants = [
            _local(each, invitation.directory, bool(sandbox)) for each in invitation.programs
        ]
        launcher = Launcher(Conditions(sandbox, startup_time), hidden, caller=caller)
        bots = launcher.build(entrants)
        programs = dict(zip(invitation.programs, bots, strict=True))
        new_runner = functools.partial(GameRunner, launcher.seating(bots), invitation.max_bots)
        if invitation.bots_must_start:
            new_runner().check(bots)
    except Error as error:
        return str(error)
    _ADMITTED[invitation.token] = _Tables(new_runner, programs)
    return None


def play(token: str, job: Job) -> JobResult:
    tables = _ADMITTED.get(token)
    if tables is None:
        raise WorkerLost("it has been restarted since it was checked")
    return tables.play(job)


def dismiss(token: str) -> None:
    """A game in progress is played to its end, and then its bots leave too."""
    if (tables := _ADMITTED.pop(token, None)) is not None:
        threading.Thread(target=tables.close, daemon=True).start()


def _local(program: Program, origin: str, is_confined: bool) -> FoundBot:
    """The same bot, with this machine's paths and interpreters, or InputError if it is not."""
    if program.kind == ProgramKind.BUILTIN:
        found = builtin(program.text, "/")
        return FoundBot(program._replace(argv=found.argv, directory=found.directory))
    is_entry, source = program.kind == ProgramKind.ENTRY, program.source
    hashes = {} if is_entry else dict(program.watched)
    # A program that was found on PATH may lie elsewhere here.
    paths = [source] if is_entry else [each for each in hashes if is_within(each, origin)]
    text = _moved(source, origin) if source else program.text
    if program.working:  # A revision is read from this machine's copy of the repository.
        typed, _, commit = program.text.rpartition("@")
        typed = os.path.abspath(os.path.join(origin, os.path.expanduser(typed)))
        paths, text = [], f"{_moved(typed, origin)}@{commit}"
    for path in paths:
        here = _moved(path, origin)
        if not (os.path.exists(here) or is_hand_in(here)):
            raise InputError(f"it has no {here}; copy the bots there, or set {ROOT_VARIABLE}")
        if path in hashes and hash_file(here) != hashes[path]:
            raise InputError(f"its {here} differs; copy the bots to it again")
    given = [(value, _moved(path, origin)) for value, path in program.given]
    entrant = find_again(
        text, program.as_player(), _moved(origin if source else program.directory, origin), given
    )
    was, now = Listing.of(program), entrant.listing()
    if entrant.fingerprint == program.fingerprint:
        was = was._replace(files=now.files)
    elif entrant.entry:
        was = was._replace(files={**was.files, **entrant.entry.files})
        if entrant.entry.sha256 != program.entry_sha256:
            raise InputError(f"its {text} differs; copy the bots to it again")
    if is_confined:  # Nothing shows which of the files around it matter, so those it has count.
        was = was._replace(nearby={n: was.nearby.get(n, it) for n, it in now.nearby.items()})
    # Play may have begun in a folder that this machine shares.
    entrant = recognised(entrant, program.fingerprint, was, is_confined=is_confined, until=math.inf)
    if entrant.changed:
        names = in_words(entrant.changed)
        raise InputError(f"its {text} differs ({names}); copy the bots and their files to it again")
    return entrant._replace(program=entrant.program._replace(text=program.text))


def _moved(path: str, origin: str) -> str:
    root = os.environ.get(ROOT_VARIABLE)
    if not root or not is_within(path, origin):
        return path
    return os.path.abspath(os.path.join(root, os.path.relpath(path, origin)))


@functools.cache
def software() -> str:
    """The version and a hash of the source, since two checkouts may share a number.

    Workers of any release are asked for this by its name. One that lacks it is refused.
    """
    digest = sha256()
    for layer in _LAYERS:
        folder = Path(import_module(f"mexican_train.{layer}").__path__[0])
        for path in sorted([*folder.rglob("*.py"), *folder.rglob("*.json")]):
            digest.update(sha256(path.read_bytes()).digest())
    return f"{VERSION} ({digest.hexdigest()[:12]})"
