"""Reads a transcript's notes: the times, the bots' output and what each seat was sent."""

import re
from array import array
from collections.abc import Sequence
from typing import Any, NamedTuple, overload

from mexican_train.engine.errors import InputError
from mexican_train.protocol.formatter import format_message
from mexican_train.protocol.match import Match
from mexican_train.protocol.messages import BestMove, ProtocolError, SetOption, Signal, check_option
from mexican_train.protocol.parser import parse_reply
from mexican_train.protocol.text import printable, unescape
from mexican_train.protocol.timing import CpuTime, Timing
from mexican_train.protocol.transcript import (
    FROM_TAG,
    GAME_TAG,
    Fault,
    FaultKind,
    KeptProcess,
    TranscriptError,
)
from mexican_train.referee.common.timestamps import timestamp

#: The notes that hold a bot's own output, or say what became of it.
OUTPUT_NOTES = ("id", "info", "stdout", "stderr", "ignored", "dropped", "restart")
_EVIDENCE_NOTES = ("reason", "got", "hint", "tail")
_MAX_TAIL = 100
# A short note can expand to many lines, so the limit on the file's size does not bound them.
_MAX_WIRE = 64 << 20
# Far more than a game has. Each costs more memory than its line.
_MAX_SENT_NOTES = 250_000

_NUMBER = "([0-9]{1,18})"
_TIMES = re.compile(f"id {_NUMBER} at {_NUMBER} until {_NUMBER} took {_NUMBER}")
_CPU = f"ran {_NUMBER} queued {_NUMBER} span {_NUMBER}"
_KEPT = f"games {_NUMBER} game {_NUMBER} seat {_NUMBER} seal ([0-9a-f]{{64}})"
_SENT = re.compile(r"stop|isready|quit|(mti|setoption|fault) [ -~]+")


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


class Notes(Sequence[Note]):
    """Notes in order, packed, since a game may have millions that are each a few bytes long.

    A slice shares the store, and does not grow with it.
    """

    def __init__(self) -> None:
        #: For each note: its line, its question's id, and where its bytes end.
        self.numbers = array("I")
        #: For each note: a byte for its seat and kind, and then its text.
        self.data = bytearray()
        self.part: range | None = None

    def add(self, line: int, kind: str, seat: int, id: int, text: str) -> None:
        self.data.append(seat * len(OUTPUT_NOTES) + OUTPUT_NOTES.index(kind))
        self.data += text.encode("utf-8", "surrogatepass")
        self.numbers.extend((line, id, len(self.data)))

    def __len__(self) -> int:
        return len(self.numbers) // 3 if self.part is None else len(self.part)

    @overload
    def __getitem__(self, index: int) -> Note: ...
    @overload
    def __getitem__(self, index: slice) -> "Notes": ...
    def __getitem__(self, index: int | slice) -> "Note | Notes":
        found = (range(len(self)) if self.part is None else self.part)[index]
        if isinstance(found, range):
            notes = Notes()
            notes.numbers, notes.data, notes.part = self.numbers, self.data, found
            return notes
        line, id, end = [self.numbers[3 * found + each] for each in range(3)]
        start = self.numbers[3 * found - 1] if found else 0
        seat, kind = divmod(self.data[start], len(OUTPUT_NOTES))
        text = self.data[start + 1 : end].decode("utf-8", "surrogatepass")
        return Note(line, OUTPUT_NOTES[kind], seat, id, printable(text))


class BadNote(InputError):
    """A note that cannot be read, or that does not fit the game."""


def resumed_note() -> bytes:
    return f"~ resumed {timestamp()}\n".encode()


class NoteReader:
    def __init__(self, match: Match) -> None:
        players = match.header.rules.players
        self.asked: list[Asked] = []
        #: The milliseconds that each of `asked` allowed.
        self.limits: list[int] = []
        self.notes = Notes()
        self.wire: list[list[bytes]] = [[] for _ in range(players)]
        self.is_open = [False] * players
        #: Where the process with which each seat began the game came from, if it was not new.
        self.kept: list[KeptProcess | None] = [None] * players
        #: How many games each seat's present process had played. None where format 1 does not say.
        is_unknown = match.header.version == 1 and GAME_TAG in match.header.tags
        self.earlier_games: list[int | None] = [None if is_unknown else 0] * players
        #: The lines of the question that awaits its choice or fault.
        self.question: bytes | None = None
        #: Whether the choices are still those that `play --from` took over, which had no question.
        self.is_taken_over = FROM_TAG in match.header.tags
        self._match = match
        self._seats = {str(seat): seat for seat in range(players)}
        self._kinds = _KINDS_OF_FORMAT_1 if match.header.version == 1 else _KINDS
        self._last_id = [0] * players
        self._wire_size = self._sent_notes = 0

    def read(self, number: int, line: str) -> None:
        """Take in one note, or raise BadNote."""
        words = line.split(" ", 3)
        mark, kind, word, text = words if len(words) == 4 else [*words, "", "", ""][:4]
        seat = self._seats.get(word)
        if mark != "~":
            raise BadNote("a note begins with `~` and one space")
        if kind == "resumed":
            self.is_open = [False] * len(self.is_open)
            self.question, self.is_taken_over = None, False
        elif kind not in self._kinds:
            raise BadNote(f"`{kind[:20]}` is not a kind of note that belongs here")
        elif seat is None:
            raise BadNote(f"`{word[:20]}` is not a seat at this table")
        elif kind == "asked":
            self._question(seat, text)
        elif kind == "sent":
            self._sent(seat, text)
        elif kind == "closed":
            self.is_open[seat] = False
        elif kind == "kept":
            self._kept(seat, text)
        elif kind in OUTPUT_NOTES:
            self.notes.add(number, kind, seat, self._last_id[seat], text)
        else:
            self._evidence(kind, seat, printable(text))

    def last_timing(self) -> Timing:
        asked, margin = self.asked[-1], self._match.header.margin
        return Timing(asked.at, asked.until, asked.took, self.limits[-1] * 1000, margin * 1000)

    def tell_all(self) -> None:
        for seat, is_open in enumerate(self.is_open):
            if is_open:
                self.wire[seat].append(self._match.news(seat))

    def _question(self, seat: int, text: str) -> None:
        match = self._match
        round = match.game.round
        times = _TIMES.fullmatch(text)
        if times is None:
            raise BadNote("this note is written `~ asked SEAT id N at T until T took T`")
        id, at, until, took = [int(digits) for digits in times.groups()]
        is_due = match.in_round and round.is_choice() and not match.needs_fallback()
        if not is_due or self.question is not None:
            raise BadNote("no question was due here: a line above was changed, added or lost")
        if self.is_taken_over:
            raise BadNote("a game with a `from` tag asks nothing before its `resumed` note")
        if seat != round.to_move or id != match.game.answered[seat] + 1:
            due = f"seat {round.to_move}'s id {match.game.answered[round.to_move] + 1}"
            raise BadNote(f"the question due here is {due}")
        if until < at or (self.asked and at < self.asked[-1].until):
            raise BadNote("the times run backwards")
        if took > until - at:
            raise BadNote("more time is charged than passed between question and answer")
        self.question = match.question()
        self.wire[seat].append(self.question)
        self._wire_size += len(self.question)
        self._last_id[seat] = id
        # A named tuple's own constructor is several times slower.
        self.asked.append(
            tuple.__new__(Asked, (seat, id, round.round, round.turn, at, until, took))
        )
        self.limits.append(match.limit_of(seat))
        match.charge(seat, took)
        self._check_size()

    def _sent(self, seat: int, text: str) -> None:
        if text == "newgame":
            self.is_open[seat] = True
            lines = self._match.greeting(seat) + format_message(Signal.ISREADY)
        elif text == "story":
            lines = self._match.story(seat) + format_message(Signal.ISREADY)
        elif text.startswith("setoption ") and self._match.header.version > 1:
            lines = _setoption_line(unescape(text))
        elif _SENT.fullmatch(text):
            lines = text.encode() + b"\n"
            if text.startswith("mti "):
                self.earlier_games[seat] = 0
        else:
            raise BadNote("the referee sends no such line")
        self.wire[seat].append(lines)
        self._wire_size += len(lines)
        self._sent_notes += 1
        if self._sent_notes > _MAX_SENT_NOTES:
            raise TranscriptError(f"it has more than the limit of {_MAX_SENT_NOTES:,} `sent` notes")
        self._check_size()

    def _kept(self, seat: int, text: str) -> None:
        found = re.fullmatch(_KEPT, text)
        if found is None or not int(found[1]):
            raise BadNote("this note is written `~ kept SEAT games N game N seat SEAT seal HASH`")
        if self.wire[seat] or self.kept[seat] is not None:
            raise BadNote("a seat's one `kept` note comes before all that it is sent")
        self.kept[seat] = KeptProcess(int(found[1]), int(found[2]), int(found[3]), found[4])
        self.earlier_games[seat] = int(found[1])

    def _check_size(self) -> None:
        if self._wire_size > _MAX_WIRE:
            raise TranscriptError(
                f"the seats were sent more than the limit of {_MAX_WIRE >> 20} MiB"
            )

    def _evidence(self, kind: str, seat: int, text: str) -> None:
        faults = self._match.faults
        if not faults or faults[-1].seat != seat:
            raise BadNote(f"this is evidence for a fault, and seat {seat} has not just made one")
        fault = faults[-1]
        if kind == "tail":
            faults[-1] = fault._replace(stderr=(*fault.stderr, text)[-_MAX_TAIL:])
            return
        if kind in ("late", "cpu"):
            faults[-1] = fault._replace(time=_timing_with(fault, kind, text))
            return
        if getattr(fault, kind):
            raise BadNote(f"the fault already has its `{kind}` note")
        if kind == "got" and fault.kind == FaultKind.ILLEGAL and self._is_legal_answer(text):
            raise BadNote("the fault is for an illegal move, but this answer is legal")
        evidence: dict[str, Any] = {kind: text}
        faults[-1] = fault._replace(**evidence)

    def _is_legal_answer(self, text: str) -> bool:
        try:
            reply = parse_reply(text.encode())
        except ProtocolError:
            return False
        if not self._match.fallback_due or not isinstance(reply, BestMove):
            return False
        return self._match.game.round.find(reply.move) is not None


def _setoption_line(text: str) -> bytes:
    found = re.fullmatch("setoption name ([^ ]+) value(?: (.+))?", text)
    try:
        return format_message(check_option(SetOption(*(found.groups("") if found else ("", "")))))
    except ValueError:
        raise BadNote("the referee sends no such line") from None


def _timing_with(fault: Fault, kind: str, text: str) -> Timing:
    """A timeout's times, with those of its `late` or `cpu` note."""
    time = fault.time
    if time is None or fault.kind != FaultKind.TIMEOUT:
        raise BadNote(f"only a timeout at a question has a `{kind}` note")
    if getattr(time, kind) is not None:
        raise BadNote(f"the fault already has its `{kind}` note")
    if kind == "cpu":
        if (found := re.fullmatch(_CPU, text)) is None:
            raise BadNote("this note is written `~ cpu SEAT ran T queued T span T`")
        return time._replace(cpu=CpuTime(*map(int, found.groups())))
    if not re.fullmatch(_NUMBER, text):
        raise BadNote("this note is written `~ late SEAT T`")
    if int(text) < time.waited:
        raise BadNote("this answer came while the referee was still waiting, so it was not late")
    return time._replace(late=int(text))


_KINDS_OF_FORMAT_1 = frozenset(("asked", "sent", "closed", *OUTPUT_NOTES, *_EVIDENCE_NOTES))
_KINDS = _KINDS_OF_FORMAT_1 | {"kept", "late", "cpu"}
