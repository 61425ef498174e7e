"""Reports on a running event, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from mexican_train.referee.competitions.reporter import Reporter
from mexican_train.referee.competitions.run.driver import GameAborted
from mexican_train.referee.reports.progress import Progress
from mexican_train.referee.reports.score_sheet import fault_report
from mexican_train.referee.reports.terminal import warn


class TerminalReporter(Reporter):
    def notice(self, line: str) -> None:
        warn(line)

    @contextmanager
    def progress(self, done: int, total: int, unit: str = "games") -> Iterator[Callable[..., None]]:
        with Progress(done, total, unit) as progress:
            yield progress.advance


TERMINAL = TerminalReporter()


def print_abort(stop: GameAborted) -> None:
    from mexican_train.referee.transcripts.replay import Replay

    replay = Replay(stop.result.transcript.decode()).run()
    for fault in replay.match.faults:
        for line in fault_report(replay.header, fault):
            warn(line)
    warn(str(stop))
