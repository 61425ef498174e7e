"""Plays one game between seats, and applies the fault policy."""

from collections.abc import Callable, Sequence
from time import perf_counter_ns

from mexican_train.engine.rulebook import IllegalMove
from mexican_train.engine.scores import RoundResult
from mexican_train.protocol.formatter import format_message
from mexican_train.protocol.match import Match
from mexican_train.protocol.messages import FaultNotice
from mexican_train.protocol.text import printable
from mexican_train.protocol.timing import Timing
from mexican_train.protocol.transcript import Fault, FaultKind, kept_note, note_line, option_text
from mexican_train.referee.system.channel import Trace
from mexican_train.referee.system.placement import LEAST_MARGIN, PlacedBot, Placement
from mexican_train.referee.table.seat import BotDidNotStart, Seat, SeatFault, close_seats


class Observer:
    """Follows a game, to show it."""

    def trace(self, seat: int) -> Trace | None:
        """What gets every line to and from a seat's process, if anything does."""
        return None

    def progressed(self, match: Match) -> None:
        """The round has new events."""

    def round_ended(self, match: Match, result: RoundResult) -> None: ...

    def faulted(self, match: Match, fault: Fault) -> None: ...

    def forfeited(self, match: Match, seat: int, reason: str) -> None: ...


class Table:
    """Call `seat_players`, then `play`. The match may be one that a replay has taken part way.

    `elapsed` is the microseconds on the transcript's clock so far. Whoever keeps seats from game
    to game keeps their `placement` too.
    """

    def __init__(
        self,
        match: Match,
        seats: Sequence[Seat],
        observer: Observer | None = None,
        elapsed: int = 0,
        placement: Placement | None = None,
    ) -> None:
        self.match = match
        self.seats = list(seats)
        #: The microseconds charged to each seat at this table.
        self.thinking = [0] * len(self.seats)
        self._observer = observer
        self._placement = placement or Placement()
        self._began = perf_counter_ns() - elapsed * 1000
        self._write: Callable[[bytes], object] | None = None

    def seat_players(self, *, strict: bool) -> None:
        """Bring every seat into the game.

        A bot that does not start raises BotDidNotStart if `strict`. Otherwise, which is only for a
        game that has not begun, it forfeits.
        """
        match = self.match
        if match.digest is not None or match.aborted:
            return
        playing = [number for number in range(len(self.seats)) if number not in match.forfeits]
        for number in playing:
            seat = self.seats[number]
            seat.margin = match.header.margin
            seat.new_game()
            seat.start()
            if seat.kept is not None:
                match.unwritten.append(kept_note(number, seat.kept))
        with self._placement.playing(self._bots_to_place()):
            for number in playing:
                # A process that is kept between games may have died since its last one.
                is_reused = self.seats[number].is_open and not strict
                failure = self._join(number)
                if failure is not None and is_reused:
                    failure = self._join(number)
                if failure is not None and strict:
                    raise BotDidNotStart.of(match.header.players[number].name, failure)
                if failure is not None and not match.aborted:
                    self._record_fault(number, failure, "", None)

    def play(self, write: Callable[[bytes], object], *, live: bool, dismiss: bool) -> None:
        """Play to the end, passing the transcript's text to `write`.

        If `live`, all that has happened is written before each wait for a seat; otherwise once
        a round. If `dismiss`, the seats are closed, and their last words are kept.
        """
        match = self.match
        self._write = write if live else None
        with self._placement.playing(self._bots_to_place()):
            while not match.aborted and not match.game.is_over:
                if not match.in_round:
                    match.deal()
                before = sum(match.game.answered)
                self._play_round()
                write(match.take_text())
                answers = sum(match.game.answered) - before
                self._placement.round_ended(self._bots_to_place(), answers)
            if not match.aborted and match.digest is None:
                match.finish()
                self._tell_all()
        if dismiss:
            write(match.take_text())
            close_seats(self.seats, politely=True)
            for number in range(len(self.seats)):
                self._keep_notes(number)
        write(match.take_sealed_text())

    def _bots_to_place(self) -> list[PlacedBot]:
        if self.match.header.margin < LEAST_MARGIN:
            return []
        return [seat.placed for seat in self.seats if seat.placed is not None]

    def _play_round(self) -> None:
        match = self.match
        while match.advance():
            if self._observer is not None:
                self._observer.progressed(match)
            if match.needs_fallback():
                match.play_fallback()
            else:
                self._ask()
                if match.aborted:
                    return
        if self._observer is not None:
            self._observer.progressed(match)
        result = match.score_round()
        self._tell_all()
        if self._observer is not None:
            self._observer.round_ended(match, result)

    def _ask(self) -> None:
        match = self.match
        number = match.game.round.to_move
        seat = self.seats[number]
        if self._write is not None:
            self._write(match.take_text())
        lines, limit = match.question(), match.limit_of(number)
        try:
            move = seat.ask(lines, match.game.answered[number] + 1, limit)
        except SeatFault as failure:
            self._note_question(number, seat)
            self._punish(number, failure, lines, limit)
            return
        self._note_question(number, seat)
        try:
            match.answer(move, seat.called)
        except IllegalMove as error:
            got, stderr = seat.evidence()
            illegal = SeatFault(FaultKind.ILLEGAL, f"answered with an illegal move: {error}", got)
            illegal.stderr = stderr
            self._punish(number, illegal, lines, limit)

    def _note_question(self, number: int, seat: Seat) -> None:
        # These are the figures of `Seat.timing`, without making an object for every question.
        asked = (seat.asked_at - self._began) // 1000
        answered = (seat.answered_at - self._began) // 1000
        took = min(seat.took // 1000, answered - asked)
        self.match.note_question(number, asked, answered, took)
        self.thinking[number] += took
        if seat.notes:
            self._keep_notes(number)

    def _punish(self, number: int, failure: SeatFault, lines: bytes, limit: int) -> None:
        match, seat = self.match, self.seats[number]
        sent = lines.splitlines()[-1].decode()
        fault = self._record_fault(number, failure, sent, seat.timing(self._began, limit))
        if not seat.is_open and not match.aborted and number not in match.forfeits:
            if self._write is not None:
                self._write(match.take_text())
            restart_failure = self._join(number)
            if restart_failure is not None:
                reason = printable(f"could not be restarted: it {restart_failure.reason}")
                match.forfeit(number)
                match.unwritten.append(note_line("restart", number, reason))
                if self._observer is not None:
                    self._observer.forfeited(match, number, reason)
        if seat.is_open:
            notice = format_message(FaultNotice(fault.kind, fault.id, fault.reason))
            match.unwritten.append(note_line("sent", number, notice.decode().rstrip()))
            seat.tell(notice)

    def _record_fault(
        self, number: int, failure: SeatFault, sent: str, time: Timing | None
    ) -> Fault:
        match, kept = self.match, self.seats[number].kept
        fault = match.new_fault(number, failure.kind)
        fault = fault._replace(sent=sent, time=time, earlier_games=kept.games if kept else 0)
        fault = failure.as_evidence_for(fault)
        match.record_fault(fault)
        if self._observer is not None:
            self._observer.faulted(match, fault)
            if number in match.forfeits:
                self._observer.forfeited(match, number, "")
        return fault

    def _join(self, number: int) -> SeatFault | None:
        try:
            self.seats[number].join(self.match.greeting(number), self.match.story(number))
        except SeatFault as failure:
            return failure
        finally:
            self._keep_notes(number)
        return None

    def _tell_all(self) -> None:
        for number in range(len(self.seats)):
            seat = self.seats[number]
            if seat.is_open:
                seat.tell(self.match.news(number))

    def _keep_notes(self, number: int) -> None:
        notes = self.seats[number].notes
        for kind, text in notes:
            if kind == "sent" and text.startswith("setoption "):
                text = option_text(text, self.match.header.version)
            self.match.unwritten.append(note_line(kind, number, text))
        notes.clear()
