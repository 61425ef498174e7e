"""What an event needs of whatever plays its games, and the simplest thing that does."""

from collections.abc import Iterable, Iterator, Sequence

from mexican_train.referee.competitions.run.game_runner import GameRunner
from mexican_train.referee.programs.program import Program
from mexican_train.referee.results.jobs import Job, JobResult
from mexican_train.referee.system.cores import pin_to_core


class Executor:
    """Call `check`, then `play` for one batch after another, and always `close`.

    Making one starts nothing. A job may give a bot other options than it was checked with.
    """

    def __init__(self, runner: GameRunner) -> None:
        #: A pool gives each of its tables a copy.
        self._runner = runner

    def check(self, programs: Sequence[Program]) -> list[str]:
        """Before any deal, see that each bot starts. Returns warnings, or raises."""
        return self._runner.check(programs)

    def play(self, jobs: Iterable[Job]) -> Iterator[JobResult]:
        """One result for each job, in the order in which the games end.

        Jobs are taken only a few ahead of play, so there may be no end to them. To stop early,
        stop reading and call `close`.
        """
        raise NotImplementedError

    def close(self, *, politely: bool = True) -> None:
        """Drop the games in progress and end every process. Politely, idle bots get `quit`."""


class OneTable(Executor):
    """Plays in this process."""

    def __init__(self, runner: GameRunner, core: int | None = None) -> None:
        super().__init__(runner)
        self._core = core

    def play(self, jobs: Iterable[Job]) -> Iterator[JobResult]:
        if self._core is not None:
            pin_to_core(self._core)
        return map(self._runner.play, jobs)

    def close(self, *, politely: bool = True) -> None:
        self._runner.close(politely=politely)
