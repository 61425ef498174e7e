"""Plays a transcript through the rules again, and compares every record with what must be."""

from collections.abc import Iterator
from hashlib import sha256
from typing import NamedTuple

from mexican_train.engine.rulebook import IllegalMove
from mexican_train.engine.tiles import END, Move
from mexican_train.protocol.formatter import format_message
from mexican_train.protocol.match import Match
from mexican_train.protocol.messages import Signal
from mexican_train.protocol.parser import read_number
from mexican_train.protocol.text import printable
from mexican_train.protocol.transcript import FAULT_KINDS, TranscriptError, read_header
from mexican_train.referee.files import read_text

MAX_TRANSCRIPT = 128 << 20

#: The notes that hold a bot's own output, or say what became of it.
OUTPUT_NOTES = ("id", "info", "stdout", "stderr", "ignored", "dropped", "restart")
_EVIDENCE_NOTES = ("reason", "got", "hint", "tail")


class Asked(NamedTuple):
    """A question, with its times in microseconds."""

    seat: int
    id: int
    round: int
    turn: int
    at: int
    until: int
    took: int


class Note(NamedTuple):
    """A bot's output, and the id of that seat's last question before it."""

    line: int
    kind: str
    seat: int
    id: int
    text: str


class Discrepancy(Exception):
    """The first line that is not what the rules and the seed require."""

    def __init__(self, line: int, found: str, reason: str, rule: int | None = None) -> None:
        super().__init__(f"line {line}: {reason}")
        self.line = line
        self.found = printable(found[:200])
        self.reason = printable(reason)
        self.rule = rule


class Replay:
    """Raises TranscriptError for text that is not a transcript. `run` or `steps` replays it."""

    def __init__(self, text: str) -> None:
        lines = [(n, line.strip()) for n, line in enumerate(text.split("\n"), 1)]
        #: The last line, if it has no line end. It may have been cut short.
        self._unended = lines.pop()
        self.lines = [(number, line) for number, line in lines if line]
        if not self.lines:
            self.lines = [self._unended]
        self.header, self._body = read_header(self.lines)
        self.match = Match(self.header)
        del self.match.unwritten[: -len(("players", "rules", "seed", "commit"))]
        #: `verified`, `aborted`, `unfinished` or `failed`, once the replay has run.
        self.status = "unfinished"
        self.discrepancy: Discrepancy | None = None
        self.asked: list[Asked] = []
        self.notes: list[Note] = []
        #: What each seat was sent, in pieces.
        self.wire: list[list[bytes]] = [[] for _ in self.header.players]
        self._is_open = [False] * len(self.header.players)
        self._last_id = [0] * len(self.header.players)
        self._last_go = ""

    @classmethod
    def of_file(cls, path: str) -> "Replay":
        return cls(read_text(path, MAX_TRANSCRIPT))

    def run(self) -> "Replay":
        for _ in self.steps():
            pass
        return self

    def steps(self) -> Iterator[int]:
        """Replay, yielding the line number of each action just before `match` takes it."""
        match = self.match
        sealed = [line.encode() + b"\n" for _, line in self.lines[: self._body]]
        lines = self.lines[self._body :]
        try:
            for number, line in lines:
                if match.seal is not None:
                    raise Discrepancy(number, line, "nothing may follow the seal")
                if line[0] == "~":
                    self._read_note(number, line)
                    sealed.append(line.encode() + b"\n")
                    continue
                if not match.unwritten:
                    if match.aborted or match.digest is not None:
                        self._check_seal(number, line, sealed)
                        continue
                    yield number
                    self._act(number, line)
                sealed.append(self._check_record(number, line))
            self._read_unended_line(sealed)
        except Discrepancy as discrepancy:
            self.status, self.discrepancy = "failed", discrepancy
        match.seal_hash = sha256(b"".join(sealed))

    def _read_unended_line(self, sealed: list[bytes]) -> None:
        """Only the seal shows whether it is whole; any other line without an end is left out."""
        number, line = self._unended
        match = self.match
        if line and match.seal is not None:
            raise Discrepancy(number, line, "nothing may follow the seal")
        is_due = not match.unwritten and (match.aborted or match.digest is not None)
        if is_due and line.startswith("seal") and len(line) >= len("seal ") + 64:
            self._check_seal(number, line, sealed)

    def _check_seal(self, number: int, line: str, sealed: list[bytes]) -> None:
        seal = sha256(b"".join(sealed)).hexdigest()
        if line.split() != ["seal", seal]:
            reason = "the seal does not match: a name, a time or a bot's output was changed"
            raise Discrepancy(
                number, line, reason if line.startswith("seal") else "the seal is due"
            )
        self.match.seal = seal
        self.status = "aborted" if self.match.aborted else "verified"

    def _check_record(self, number: int, line: str) -> bytes:
        due = self.match.unwritten.pop(0)
        if due[:-1] != line.encode() and due.decode().split() != line.split():
            raise Discrepancy(number, line, f"this line should be `{due.decode().strip()}`")
        return due

    def _act(self, number: int, line: str) -> None:
        """Take the match one action on. Only a choice, fault or forfeit is read from the line."""
        match = self.match
        words = line.split()
        kind = words[1] if len(words) > 1 else ""
        if match.game.is_over:
            match.finish()
            self._tell_all()
        elif not match.in_round:
            if kind == "fault" and not match.game.results:
                self._fault(number, line, words)
            else:
                match.deal()
        elif match.game.round.is_over:
            match.score_round()
            self._tell_all()
        elif match.step():
            return
        elif match.needs_fallback():
            seat = match.game.round.to_move
            if kind == "forfeit" and seat not in match.forfeits:
                match.forfeit(seat)
            else:
                match.play_fallback()
        elif kind == "fault":
            self._fault(number, line, words)
        else:
            self._choose(number, line, words)

    def _choose(self, number: int, line: str, words: list[str]) -> None:
        seat = self.match.game.round.to_move
        if words[1:3] not in (["played", str(seat)], ["ended", str(seat)]):
            raise Discrepancy(number, line, f"seat {seat} is on turn and can play", 10)
        try:
            move = END if words[1] == "ended" else Move.parse("".join(words[3:4]))
            self.match.answer(move, words[4:] == ["last"])
        except IllegalMove as error:
            raise Discrepancy(number, line, error.reason, error.rule) from None
        except ValueError as error:
            raise Discrepancy(number, line, str(error)) from None

    def _fault(self, number: int, line: str, words: list[str]) -> None:
        match = self.match
        if len(words) != 6 or words[3] not in FAULT_KINDS:
            raise Discrepancy(number, line, "a fault is written `R:T fault SEAT KIND id N`")
        seat = match.game.round.to_move if match.in_round else self._seat(number, words[2])
        if seat in match.forfeits:
            raise Discrepancy(number, line, f"seat {seat} has already forfeited")
        sent = self._last_go if match.in_round else ""
        match.record_fault(match.new_fault(seat, words[3])._replace(sent=sent))

    def _read_note(self, number: int, line: str) -> None:
        kind, word, text = [*line[1:].split(" ", 3)[1:], "", "", ""][:3]
        if kind == "resumed":
            self._is_open = [False] * len(self._is_open)
            return
        seat = self._seat(number, word)
        if kind == "asked":
            self._question(number, line, seat, text.split())
        elif kind == "sent":
            self._sent(seat, text)
        elif kind == "closed":
            self._is_open[seat] = False
        elif kind in OUTPUT_NOTES:
            self.notes.append(Note(number, kind, seat, self._last_id[seat], printable(text)))
        elif kind in _EVIDENCE_NOTES and self.match.faults:
            fault, text = self.match.faults[-1], printable(text)
            evidence = {"stderr": (*fault.stderr, text)[-100:]} if kind == "tail" else {kind: text}
            self.match.faults[-1] = fault._replace(**evidence)
        else:
            raise TranscriptError(f"`{printable(line[:60])}` is not a known note", number)

    def _question(self, number: int, line: str, seat: int, words: list[str]) -> None:
        match = self.match
        try:
            if words[::2] != ["id", "at", "until", "took"]:
                raise ValueError("it is written `~ asked SEAT id N at T until T took T`")
            id, at, until, took = [read_number(word) for word in words[1::2]]
        except ValueError as error:
            raise TranscriptError(f"cannot read the `asked` note: {error}", number) from None
        round = match.game.round
        if match.unwritten or not match.in_round or not round.is_choice() or match.needs_fallback():
            raise Discrepancy(number, line, "no question was due here")
        if (seat, id) != (round.to_move, match.game.answered[round.to_move] + 1):
            due = f"seat {round.to_move}'s id {match.game.answered[round.to_move] + 1}"
            raise Discrepancy(number, line, f"the question due here is {due}")
        lines = match.question()
        self.wire[seat].append(lines)
        self._last_go = lines[lines.rindex(b"go id") : -1].decode()
        self._last_id[seat] = id
        self.asked.append(Asked(seat, id, round.round, round.turn, at, until, took))
        match.charge(seat, took)

    def _sent(self, seat: int, text: str) -> None:
        if text == "newgame":
            self._is_open[seat] = True
            lines = self.match.greeting(seat) + format_message(Signal.ISREADY)
        elif text == "story":
            lines = self.match.story(seat) + format_message(Signal.ISREADY)
        else:
            lines = printable(text).encode() + b"\n"
        self.wire[seat].append(lines)

    def _tell_all(self) -> None:
        for seat, is_open in enumerate(self._is_open):
            if is_open:
                self.wire[seat].append(self.match.news(seat))

    def _seat(self, number: int, word: str) -> int:
        if word not in map(str, range(len(self.wire))):
            raise TranscriptError(f"`{printable(word[:20])}` is not a seat at this table", number)
        return int(word)
