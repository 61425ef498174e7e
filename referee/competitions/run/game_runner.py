"""Plays jobs at one table, whose bots' processes are kept, and says what a pool of tables does."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from mexican_train.protocol.match import Match
from mexican_train.protocol.transcript import GAME_TAG, KeptProcess
from mexican_train.referee import VERSION
from mexican_train.referee.common.timestamps import timestamp
from mexican_train.referee.programs.program import Program, program_tags, require_unchanged
from mexican_train.referee.results.jobs import Job, JobResult, result_of
from mexican_train.referee.system.cores import pin_to_core
from mexican_train.referee.system.placement import Placement
from mexican_train.referee.system.shortage import Shortage, naming_shortages
from mexican_train.referee.table.seat import Seat, close_seats
from mexican_train.referee.table.seating import Seating
from mexican_train.referee.table.trial import DataWatch

# A process is replaced after this many games, so that the list of its deals stays small.
_GAMES_FOR_A_PROCESS = 2000
_CHECKED_AT_ONCE = 4


class _Kept(NamedTuple):
    program: Program
    seat: Seat
    #: The hashes of the seeds that it has played. It must never see a deal twice.
    deals: set[int]


class GameRunner:
    """One table. It is for one thread at a time, and must be closed. Until it plays, it pickles.

    It keeps at most `max_bots` processes alive: by default twice its seats, and never fewer
    than its seats.
    """

    def __init__(self, seating: Seating, max_bots: int | None = None) -> None:
        self.seating = seating
        self.max_bots = max_bots
        #: The one that has been idle for longest comes first.
        self._kept: list[_Kept] = []
        self._placement = Placement()
        self._watch = DataWatch(seating.is_confined)

    def check(self, programs: Sequence[Program]) -> list[str]:
        """Shake hands with each bot. Returns warnings, or raises for one that fails."""
        at_once = min(_CHECKED_AT_ONCE, self.max_bots or _CHECKED_AT_ONCE)
        with suppress(Shortage), naming_shortages():
            return self.seating.check(programs, at_once)
        return self.seating.check(programs, 1)

    def play(self, job: Job) -> JobResult:
        """Play a game. A bot that does not start forfeits it.

        If the machine runs short, the game begins again with fewer idle processes kept. When
        there are none to give up, this raises Shortage.
        """
        while True:
            try:
                with naming_shortages():
                    return self._play(job)
            except Shortage:
                fewer = len(self._kept) - 1
                self.close(politely=False)
                if fewer < len(job.programs):
                    raise
                self.max_bots = fewer

    def _play(self, job: Job) -> JobResult:
        players = tuple([program.as_player() for program in job.programs])
        tags = {"referee": VERSION, "date": timestamp(), GAME_TAG: str(job.id)}
        tags |= program_tags(job.programs) | self.seating.conditions.tags()
        match = Match(job.terms.header(job.seed, players, tags))
        table = self.seating.table(match, self._seats_for(job), placement=self._placement)
        pieces: list[bytes] = []
        table.seat_players(strict=False)
        table.play(pieces.append, live=False, dismiss=job.terms.fresh)
        # A process may read a file of its code long after it has started.
        for program in job.programs:
            require_unchanged(program)
            self._watch.require_unchanged(program)
        assert match.seal is not None
        for number, seat in enumerate(table.seats):
            games = 1 + (seat.kept.games if seat.kept else 0)
            seat.kept = KeptProcess(games, job.id, number, match.seal)
        if job.terms.fresh:
            self._kept.clear()
        return result_of(job.id, match, table.thinking)._replace(transcript=b"".join(pieces))

    def close(self, *, politely: bool = True) -> None:
        kept, self._kept = self._kept, []
        close_seats([each.seat for each in kept], politely=politely)

    def _seats_for(self, job: Job) -> list[Seat]:
        deal = hash(job.seed)
        idle = self._kept.copy()
        chosen = []
        for program in job.programs:
            for index, kept in enumerate(idle):
                is_fit = deal not in kept.deals and len(kept.deals) < _GAMES_FOR_A_PROCESS
                if is_fit and kept.program == program:
                    del idle[index]
                    break
            else:
                kept = _Kept(program, self.seating.quickest_seat(program), set())
            kept.deals.add(deal)
            chosen.append(kept)
        room = (self.max_bots or 2 * len(chosen)) - len(chosen)
        staying = [kept for kept in idle if len(kept.deals) < _GAMES_FOR_A_PROCESS]
        staying = staying[-room:] if room > 0 else []
        if len(staying) < len(idle):
            close_seats([kept.seat for kept in idle if kept not in staying], politely=True)
        self._kept = staying + chosen
        return [kept.seat for kept in chosen]


class Executor:
    """Call `check`, then `play` for one batch after another, and always `close`.

    This one plays in this process, and a pool overrides `play` and `close`. Making one starts
    nothing. A job may give a bot other options than it was checked with.
    """

    def __init__(self, runner: GameRunner, core: int | None = None) -> None:
        #: A pool gives each of its tables a copy.
        self._runner = runner
        self._core = core

    def check(self, programs: Sequence[Program]) -> list[str]:
        """Before any deal, see that each bot starts. Returns warnings, or raises."""
        return self._runner.check(programs)

    def play(self, jobs: Iterable[Job]) -> Iterator[JobResult]:
        """One result for each job, in the order in which the games end.

        Jobs are taken only a few ahead of play, so there may be no end to them. To stop early,
        stop reading and call `close`.
        """
        if self._core is not None:
            pin_to_core(self._core)
        return map(self._runner.play, jobs)

    def close(self, *, politely: bool = True) -> None:
        """Drop the games in progress and end every process. Politely, idle bots get `quit`."""
        self._runner.close(politely=politely)
