"""Plays a transcript through the rules again, and compares every record with what must be."""

from collections.abc import Iterator
from hashlib import sha256
from itertools import chain

from mexican_train.engine.events import SILENT_MOVES
from mexican_train.engine.round import Round
from mexican_train.engine.rulebook import IllegalMove
from mexican_train.engine.tiles import Move
from mexican_train.protocol.match import Match
from mexican_train.protocol.timing import Timing, in_milliseconds
from mexican_train.protocol.transcript import (
    DamagedHeader,
    FaultKind,
    KeptProcess,
    numbered_lines,
    read_header,
)
from mexican_train.referee.common.files import decode, read_bytes
from mexican_train.referee.signing.games import MOST_LINES, NOTE, SIGNER_TAG, game_signer
from mexican_train.referee.signing.sshsig import BadSignature
from mexican_train.referee.transcripts.discrepancy import Discrepancy, mismatch, objection_to_record
from mexican_train.referee.transcripts.mail import unpack
from mexican_train.referee.transcripts.notes import Asked, BadNote, NoteReader
from mexican_train.referee.transcripts.status import Status

MAX_TRANSCRIPT = 128 << 20

_HEADER_RECORDS = ("players", "rules", "seed", "commit")
#: The faults that can leave a bot without a process.
_FATAL_FAULTS = (FaultKind.TIMEOUT, FaultKind.EXIT, FaultKind.FLOOD)
#: The microseconds that an answer in the referee's last two looks at the pipe can be charged.
_LAST_LOOKS = 24_000


def read_log(path: str) -> str:
    data = read_bytes(path, MAX_TRANSCRIPT)
    if data.startswith(b"mtlog"):
        # A crash may cut the last line inside a character, and the rest is still UTF-8.
        data = data.rstrip(b"\0").rstrip(bytes(range(0x80, 0x100)))
    return decode(data, path)


class Replay:
    """Raises TranscriptError for text that is not a transcript. `run` or `steps` replays it."""

    def __init__(self, text: str) -> None:
        self.text = text
        lines = numbered_lines(text)
        self.header, taken = read_header(lines)
        # A crash can leave zeros at the end of a file, and some editors a Ctrl-Z.
        unended = text[text.rfind("\n") + 1 :].strip().strip("\0\x1a")
        #: The number that a last line without a line end has. It may have been cut short.
        self._unended = text.count("\n") + 1, unended
        following = next(lines, None)
        if following is None:
            raise DamagedHeader("the file was cut short in its header", *taken[-1], cut_short=True)
        body = len(taken) - _HEADER_RECORDS.index("commit")
        self._lines = chain(taken[body:], [following], lines)
        self._names = self.header.names
        self.match = Match(self.header)
        del self.match.unwritten[: -len(_HEADER_RECORDS)]
        self._sealed = sha256(_encoded("".join([line + "\n" for _, line in taken[:body]])))
        self.match.seal_hash = self._sealed
        self.status = Status.UNFINISHED
        #: Why it failed; or, if it is unfinished, a last line that has an end but is not whole.
        self.discrepancy: Discrepancy | None = None
        #: The number of the last line that was found to be right.
        self.last_line = 0
        self._reader = NoteReader(self.match)
        self.asked: list[Asked] = self._reader.asked
        #: The milliseconds that each of `asked` allowed.
        self.limits: list[int] = self._reader.limits
        self.notes = self._reader.notes
        #: What each seat was sent, in pieces.
        self.wire: list[list[bytes]] = self._reader.wire
        #: For each seat, where its process came from if it was not new.
        self.kept: list[KeptProcess | None] = self._reader.kept
        #: The round before the action whose records are being checked, if `_has_before`.
        self._before = Round()
        self._has_before = False
        #: The fingerprint of the key whose signature is right. It need not be the organiser's.
        self.signed_by: str | None = None
        self._signature: list[tuple[int, str]] = []

    @classmethod
    def of_file(cls, path: str) -> "Replay":
        return cls(unpack(read_log(path)).text)

    def run(self) -> "Replay":
        for _ in self.steps():
            pass
        return self

    def steps(self) -> Iterator[int]:
        """Replay, yielding the line number of each action just before `match` takes it."""
        match = self.match
        unwritten, seal = match.unwritten, self._sealed.update
        unended = self._unended[0]
        line = ""
        try:
            for number, line in self._lines:
                if number == unended:
                    self._read_unended_line()
                elif match.seal is not None:
                    self._after_seal(number, line)
                # A question cannot come between an action's records, so one of those is missing.
                elif line[0] == "~" and not (unwritten and line.startswith("~ asked ")):
                    try:
                        self._reader.read(number, line)
                    except BadNote as error:
                        raise Discrepancy(number, line, str(error)) from None
                    seal(_encoded(line + "\n"))
                    self.last_line = number
                elif not unwritten and (match.aborted or match.digest is not None):
                    self._check_seal(number, line)
                else:
                    if not unwritten:
                        yield number
                        self._act(number, line)
                    if unwritten[0] != _encoded(line + "\n"):
                        self._check_words(number, line)
                    seal(unwritten.pop(0))
                    self.last_line = number
            if self._signature:
                self._check_signature()
        except Discrepancy as discrepancy:
            self._conclude(discrepancy, line)

    def _after_seal(self, number: int, line: str) -> None:
        if self.header.version == 1:
            raise Discrepancy(number, line, "nothing may follow the seal")
        if not line.startswith(NOTE) or len(self._signature) == MOST_LINES:
            raise Discrepancy(number, line, "nothing may follow the seal but a signature")
        self._signature.append((number, line))

    def _check_signature(self) -> None:
        number, line = self._signature[0]
        try:
            key = game_signer(self.match.seal or "", [each[1] for each in self._signature])
        except BadSignature as error:
            raise Discrepancy(number, line, f"the signature {error}") from None
        if self.header.tags.get(SIGNER_TAG, key) != key:
            raise Discrepancy(number, line, "the signature is not by the key of the `signer` tag")
        self.signed_by, self.last_line = key, self._signature[-1][0]

    def _conclude(self, discrepancy: Discrepancy, line: str) -> None:
        match = self.match
        self.status = Status.FAILED
        if match.seal is None and next(self._lines, None) is None and self._is_part(line):
            self.status = Status.UNFINISHED
            discrepancy = Discrepancy(discrepancy.line, line, "this last line is not whole")
        if match.unwritten and self._has_before:
            discrepancy.position = self._before
        elif match.in_round:
            discrepancy.position = match.game.round
        self.discrepancy = discrepancy

    def _is_part(self, line: str) -> bool:
        """Whether the file's last line could be the beginning of a right one."""
        match = self.match
        if line[0] == "~":
            return True
        whole = [due.decode() for due in match.unwritten[:1]]
        whole.append(f"seal {self._sealed.hexdigest()}")
        whole += [f"0:0 fault {seat} {kind} id 0" for seat in range(16) for kind in FaultKind]
        round = match.game.round
        if match.in_round:
            before = self._before if match.unwritten and self._has_before else round
            seat, stamp = before.to_move, f"{before.round}:{before.turn}"
            question = match.game.answered[seat] + 1
            whole += [f"{stamp} played {seat} {move} last" for move in before.legal_moves()]
            whole += [f"{stamp} fault {seat} {kind} id {question}" for kind in FaultKind]
            whole += [f"{stamp} ended {seat}", f"{stamp} forfeit {seat}"]
        return any(each.startswith(line) and each != line for each in whole)

    def _read_unended_line(self) -> None:
        """Only the seal shows whether it is whole; any other line without an end is left out."""
        number, line = self._unended
        match = self.match
        if match.seal is not None:
            if line:
                self._after_seal(number, line)
            return
        is_due = not match.unwritten and (match.aborted or match.digest is not None)
        if is_due and line.startswith("seal") and len(line) >= len("seal ") + 64:
            self._check_seal(number, line)

    def _check_seal(self, number: int, line: str) -> None:
        seal = self._sealed.hexdigest()
        if line.split(None, 2) != ["seal", seal]:
            reason = "the seal does not match: a name, a time or a bot's output was changed"
            raise Discrepancy(
                number, line, reason if line.startswith("seal") else "the seal is due"
            )
        self.match.seal = seal
        self.last_line = number
        self.status = Status.ABORTED if self.match.aborted else Status.VERIFIED

    def _check_words(self, number: int, line: str) -> None:
        """A record may differ from the one that is due in its white space alone."""
        due = self.match.unwritten[0].decode().strip()
        wanted = due.split()
        if line.split(None, len(wanted)) != wanted:
            before = self._before if self._has_before else None
            raise Discrepancy(number, line, *mismatch(line, due, before, self._names))

    def _act(self, number: int, line: str) -> None:
        """Take the match one action on. Only a choice, fault or forfeit is read from the line."""
        match = self.match
        round = match.game.round
        self._has_before = match.in_round
        if match.in_round:
            self._before.copy_from(round)
            if match.step():
                return
        words = line.split(None, 6)
        kind = words[1] if len(words) > 1 else ""
        if not match.in_round:
            if match.game.is_over:
                match.finish()
                self._reader.tell_all()
            elif kind == "fault" and not match.game.results:
                self._fault(number, line, words)
            else:
                match.deal()
        elif round.is_over:
            match.score_round()
            self._reader.tell_all()
        elif match.needs_fallback():
            if kind == "forfeit" and round.to_move not in match.forfeits:
                self._forfeit(number, line)
            else:
                match.play_fallback()
        elif kind == "fault":
            self._fault(number, line, words)
        else:
            self._choose(number, line, words)

    def _choose(self, number: int, line: str, words: list[str]) -> None:
        round = self.match.game.round
        seat = round.to_move
        if words[2:3] != [str(seat)] or words[1] not in ("played", *SILENT_MOVES):
            explanation = objection_to_record(round, words[1:], self._names)
            if explanation is None:
                raise Discrepancy(number, line, f"a move by {self._names[seat]} is due", 10)
            raise Discrepancy.of(number, line, explanation)
        try:
            move = SILENT_MOVES.get(words[1]) or Move.parse("".join(words[3:4]))
            self.match.answer(move, words[4:] == ["last"])
        except IllegalMove as error:
            explanation = round.explain(error.move, self._names)
            raise Discrepancy.of(number, line, explanation) from None
        except ValueError as error:
            raise Discrepancy(number, line, str(error)) from None
        if self._reader.question is None and not self._reader.is_taken_over:
            raise Discrepancy(number, line, "this choice has no `asked` note, with its times")
        if self._reader.question is not None and self.asked[-1].took > self.limits[-1] * 1000:
            self._check_on_time(number, line, seat)
        self._reader.question = None

    def _check_on_time(self, number: int, line: str, seat: int) -> None:
        header, time = self.header, self._reader.last_timing()
        is_bound = header.version > 1 and not header.players[seat].untimed
        if is_bound and time.took > time.limit + time.margin + _LAST_LOOKS:
            raise Discrepancy(number, line, f"{self._names[seat]} was late: {_charged(time)}")

    def _check_timed_out(self, number: int, line: str, seat: int) -> None:
        header, time = self.header, self._reader.last_timing()
        if header.players[seat].untimed:
            raise Discrepancy(
                number, line, f"{self._names[seat]} is untimed, so it cannot time out"
            )
        # Format 1 does not state its margin, so it is not held to one.
        if time.took < time.limit + (time.margin if header.version > 1 else 0):
            raise Discrepancy(number, line, f"{self._names[seat]} was on time: {_charged(time)}")

    def _fault(self, number: int, line: str, words: list[str]) -> None:
        match, reader = self.match, self._reader
        seats = [str(seat) for seat in range(len(self.wire))]
        if len(words) != 6 or words[2] not in seats or words[3] not in list(FaultKind):
            raise Discrepancy(number, line, "a fault is written `R:T fault SEAT KIND id N`")
        seat = match.game.round.to_move if match.in_round else int(words[2])
        kind, sent, time = FaultKind(words[3]), "", None
        if seat in match.forfeits:
            raise Discrepancy(number, line, f"{self._names[seat]} has already forfeited")
        if not match.in_round:
            if kind not in _FATAL_FAULTS:
                raise Discrepancy(number, line, "no move was asked for before the first deal")
        elif reader.question is None:
            raise Discrepancy(number, line, "this fault has no `asked` note, with its times")
        else:
            if kind == FaultKind.TIMEOUT:
                self._check_timed_out(number, line, seat)
            sent, time = reader.question.splitlines()[-1].decode(), reader.last_timing()
        reader.question = None
        # A bot that does not start is always a new process.
        games = reader.earlier_games[seat] if match.in_round else 0
        fault = match.new_fault(seat, kind)._replace(sent=sent, time=time, earlier_games=games)
        match.record_fault(fault)

    def _forfeit(self, number: int, line: str) -> None:
        """One that the policy does not call for is right only if a restart failed."""
        match = self.match
        seat = match.game.round.to_move
        if match.faults[-1].kind not in _FATAL_FAULTS or self._reader.is_open[seat]:
            reason = f"{self._names[seat]} has strikes left and no restart failed, so no forfeit"
            raise Discrepancy(number, line, reason)
        match.forfeit(seat)


def _charged(time: Timing) -> str:
    allowed = f"{time.limit // 1000} ms and the margin of {time.margin // 1000} ms"
    return f"it took {in_milliseconds(time.took)} of {allowed}"


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")
