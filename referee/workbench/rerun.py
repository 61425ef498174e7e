"""Feeds a bot what a seat was sent, and compares its answers with those on record."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.engine.events import Event, is_call, move_of
from mexican_train.protocol.formatter import format_message
from mexican_train.protocol.messages import Hello, Signal
from mexican_train.protocol.transcript import Fault, FaultKind, Header
from mexican_train.referee.common.seat_names import find_seats
from mexican_train.referee.programs.program import Program
from mexican_train.referee.replay.verdict import Unreadable, Verdict
from mexican_train.referee.table.process_seat import ProcessSeat
from mexican_train.referee.table.seat import BotDidNotStart, SeatFault, close_seats
from mexican_train.referee.transcripts.moments import Moment, moments_of
from mexican_train.referee.transcripts.process_history import earlier_games
from mexican_train.referee.transcripts.replay import Replay
from mexican_train.referee.workbench.candidate import Candidate, reply_to

_ISREADY = format_message(Signal.ISREADY)
_STOP = format_message(Signal.STOP)


class Outcome(StrEnum):
    SAME = "same"
    DIFFERENT = "different"
    FAULT = "fault"
    #: A legal answer where there was a fault.
    RECOVERED = "recovered"
    #: Of a whole rerun: nothing went wrong, but that shows nothing.
    INCONCLUSIVE = "inconclusive"


class Answer(NamedTuple):
    """What the bot did this time."""

    outcome: Outcome
    moment: Moment
    go: str
    recorded: str
    now: str = ""
    fault: Fault | None = None
    #: The bot's other output during the question, as kinds and texts.
    output: Sequence[tuple[str, str]] = ()

    @property
    def differs(self) -> bool:
        return self.outcome in (Outcome.DIFFERENT, Outcome.FAULT)

    def as_json(self) -> dict[str, Any]:
        return {
            "at": self.moment.place,
            "recorded": self.recorded,
            "now": self.now or None,
            "fault": self.fault and self.fault.as_dict(),
        }


class Rerun(NamedTuple):
    #: That of the game in which the rerun ended, with the bot's name in its seat.
    header: Header
    seat: int
    #: One for each question of that game, as far as the rerun went.
    answers: list[Answer]
    #: How many games the process was sent first. None if it had played some that are not at hand.
    earlier_games: int | None = 0
    #: How many choices in those games were not as on record.
    earlier_differences: int = 0
    #: The number of an earlier game in which a fault ended the rerun, if one did.
    ended_in: int | None = None
    #: Whether it went on past differences.
    is_full: bool = False
    #: Whether a fault then ended the process, and so the rerun.
    is_cut_short: bool = False

    @property
    def outcome(self) -> Outcome:
        if self.difference is not None:
            return self.difference.outcome
        faults = [each.moment.fault for each in self.answers if each.moment.fault]
        lacks_cause = self.earlier_games is None and any(f.earlier_games != 0 for f in faults)
        return Outcome.INCONCLUSIVE if lacks_cause or not self.answers else Outcome.SAME

    def having(self, outcome: Outcome) -> list[Answer]:
        return [answer for answer in self.answers if answer.outcome == outcome]

    @property
    def differences(self) -> list[Answer]:
        return [each for each in self.answers if each.differs]

    @property
    def difference(self) -> Answer | None:
        return next(iter(self.differences), None)

    def as_json(self) -> dict[str, Any]:
        first = self.difference
        return {
            "outcome": self.outcome,
            "earlier_games": self.earlier_games,
            "earlier_differences": self.earlier_differences,
            "ended_in": self.ended_in,
            "same": len(self.having(Outcome.SAME)),
            "recovered": len(self.having(Outcome.RECOVERED)),
            **(first.as_json() if first else dict.fromkeys(["at", "recorded", "now", "fault"])),
            "differences": [each.as_json() for each in self.differences],
            "cut_short": self.is_cut_short,
        }


@dataclass
class RerunTotals:
    """Reruns in all. A game in which the seat was asked nothing is not counted."""

    games: int = 0
    #: The games with a difference or a fault.
    differing: int = 0
    inconclusive: int = 0
    #: The answers that were compared, and those of them that were as on record.
    compared: int = 0
    same: int = 0

    def add(self, rerun: Rerun) -> None:
        if rerun.answers:
            self.games += 1
            self.differing += rerun.difference is not None
            self.inconclusive += rerun.outcome == Outcome.INCONCLUSIVE
            self.compared += len(rerun.answers)
            self.same += len(rerun.having(Outcome.SAME))

    @property
    def is_same(self) -> bool:
        return self.games > 0 and not self.differing and not self.inconclusive


def rerun_bot(
    verdict: Verdict,
    seat: int,
    candidate: Candidate,
    versions_of: Callable[[int], Iterable[str]],
    in_full: bool = False,
) -> Rerun:
    """`versions_of` is as for `earlier_games`. With `in_full`, it goes on past differences."""
    replay = verdict.replay_for("--bot")
    history = earlier_games(replay, seat, versions_of)
    process, limit = candidate.seat(replay.header.players[seat]), candidate.limit
    process.margin, program = replay.header.margin, process.program
    differences, is_cut_short = 0, False
    try:
        for count, (game, number, text) in enumerate(history or ()):
            earlier = Replay(text).run()
            answers = _catch_up(earlier, number, process, limit, count)
            if answers and _is_new_or_fatal(answers[-1], process):
                header = _with_bot(earlier.header, number, program)
                return Rerun(header, number, answers, count, differences, game)
            differences += sum([each.outcome == Outcome.DIFFERENT for each in answers])
        answers, games = [], len(history or ())
        pieces = replay.wire[seat] or [format_message(Hello())]
        for answer in _answers(replay, verdict.moments, pieces, seat, process, limit, games):
            answers.append(answer)
            is_cut_short = in_full and answer.fault is not None and not process.is_open
            if is_cut_short or (answer.differs and not in_full):
                break
    except SeatFault as failure:
        raise BotDidNotStart.of(program.name, failure) from None
    finally:
        close_seats([process], politely=True)
    header, sent = _with_bot(replay.header, seat, program), None if history is None else games
    return Rerun(header, seat, answers, sent, differences, None, in_full, is_cut_short)


def rerun_each(
    games: Iterable[Verdict | Unreadable],
    seat: str,
    candidate_for: Callable[[Verdict, int], Candidate],
    in_full: bool,
) -> Iterator[tuple[Verdict, Rerun] | Unreadable]:
    """Each seat of the bot gets a new process, which is sent no earlier game."""
    for verdict in games:
        if isinstance(verdict, Unreadable):
            yield verdict
            continue
        try:
            if verdict.match is None:
                raise InputError(f"its header cannot be read: {verdict.discrepancy}")
            numbers = find_seats(seat, verdict.match.header.names)
            verdict.replay_for("--bot")
        except InputError as error:
            yield Unreadable(verdict.path, InputError(f"{verdict.name}: {error}"))
        else:
            for number in numbers:
                candidate = candidate_for(verdict, number)
                yield verdict, rerun_bot(verdict, number, candidate, lambda game: (), in_full)


def _with_bot(header: Header, seat: int, program: Program) -> Header:
    players = list(header.players)
    # Beside a seat called v1/bot, plain `bot` would not say which version is meant.
    is_vague = players[seat].name.endswith(f"/{program.name}")
    players[seat] = program.as_player()._replace(name=program.text if is_vague else program.name)
    return header._replace(players=tuple(players))


def _catch_up(
    replay: Replay, number: int, seat: ProcessSeat, limit: int | None, games: int
) -> list[Answer]:
    """Send an earlier game, whatever the bot chooses. Only a fault can end it early."""
    wire, moments = replay.wire[number], moments_of(replay.text)
    # What came before a restart went to another process.
    first = max([index for index, piece in enumerate(wire) if piece.startswith(b"mti ")], default=0)
    answers = []
    for answer in _answers(replay, moments, wire[first:], number, seat, limit, games):
        answers.append(answer)
        if _is_new_or_fatal(answer, seat):
            return [each for each in answers if each.outcome == Outcome.SAME] + [answer]
    return answers


def _is_new_or_fatal(answer: Answer, seat: ProcessSeat) -> bool:
    recorded, fault = answer.moment.fault, answer.fault
    return fault is not None and not (recorded and recorded.kind == fault.kind and seat.is_open)


def _answers(
    replay: Replay,
    moments: Sequence[Moment],
    pieces: Sequence[bytes],
    number: int,
    seat: ProcessSeat,
    limit: int | None,
    games: int,
) -> Iterator[Answer]:
    """`games` is how many the process has been sent before these pieces of a seat's input."""
    asked = {
        each.asked[0].id: each for each in moments if each.asked and each.asked[0].seat == number
    }
    has_been_stopped = False
    seat.new_game()
    for piece, following in zip(pieces, [*pieces[1:], b""], strict=True):
        go = piece[piece.rfind(b"\n", 0, -1) + 1 : -1].decode()
        if has_been_stopped and piece in (_STOP, _ISREADY):
            continue
        if not go.startswith("go "):
            games = 0 if piece.startswith(b"mti ") else games
            try:
                _pass_on(seat, piece)
            except SeatFault:
                # The table too replaces a process that has not outlived its last game.
                if not following.startswith(b"mti "):
                    raise
            continue
        if not seat.is_open:  # A person's seat has no handshake on record.
            seat.join(replay.match.greeting(number), b"")
        moment = asked.get(int(go.split()[2]))
        if moment is None or not (moment.events or moment.fault):
            return
        answer = _ask(seat, piece, go, moment, limit, games)
        has_been_stopped = answer.fault is not None and answer.fault.kind == FaultKind.TIMEOUT
        yield answer


def _pass_on(seat: ProcessSeat, piece: bytes) -> None:
    """The seat itself sends the options, the `isready` that it waits on, and `quit`."""
    if piece.startswith(b"mti "):
        seat.close()
        seat.handshake()
    elif piece.endswith(b"\n" + _ISREADY):
        seat.join(piece.removesuffix(_ISREADY), b"")
    elif seat.is_open and not piece.startswith((b"setoption ", b"quit\n")):
        seat.tell(piece)


def _ask(
    seat: ProcessSeat, lines: bytes, go: str, moment: Moment, limit: int | None, games: int
) -> Answer:
    assert moment.asked is not None
    question, allowed = moment.asked
    recorded = recorded_answer(moment) or ""
    reply = reply_to(seat, lines, moment.round, question.id, limit or allowed)
    if reply.move is None:
        fault = reply.fault and reply.fault._replace(turn=question.turn, earlier_games=games)
        return Answer(Outcome.FAULT, moment, go, recorded, fault=fault, output=reply.output)
    # The move is played, since the rules say whether a transcript would have its call.
    round = moment.round.copy()
    done = len(round.events or [])
    round.play(reply.move, seat.called)
    now = _as_answer((round.events or [])[done])
    outcome = Outcome.SAME if now == recorded else Outcome.DIFFERENT
    outcome = Outcome.RECOVERED if moment.fault else outcome
    return Answer(outcome, moment, go, recorded, now, output=reply.output)


def recorded_answer(moment: Moment) -> str | None:
    """What the seat itself did there, if the game goes on that far."""
    if moment.fault:
        return f"a fault ({moment.fault.kind})"
    return _as_answer(moment.events[0]) if moment.events and not moment.is_fallback else None


def _as_answer(event: Event) -> str:
    return str(move_of(event)) + " last" * is_call(event)
