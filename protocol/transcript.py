"""The parts of a transcript, to and from lines, as specified in spec/TRANSCRIPT.md."""

from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import Any, NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.engine.rules import KEYS, LATER_KEYS, Rules, make_rules
from mexican_train.engine.view import Clock
from mexican_train.protocol.formatter import format_message
from mexican_train.protocol.messages import SetOption, check_option
from mexican_train.protocol.parser import read_clock, read_number
from mexican_train.protocol.text import escape, printable, unescape
from mexican_train.protocol.timing import MARGIN, Timing

#: The format of a new game. Every earlier one is still read, and a game keeps its own.
FORMAT_VERSION = 2
#: The tag of a game's number in a tournament or a comparison.
GAME_TAG = "game"
#: The tag of a game that took over the beginning of another.
FROM_TAG = "from"

_MAX_HEADER_LINES = 10_000
_MAX_LINE = 1 << 20
_MAX_NAME = 1000
_MAX_CLOCK = 10**12
_BLOCK = 1 << 16
#: The header's notes about a seat, each with the first format that has it.
_SEAT_NOTES = {
    "player": 1,
    "bot": 1,
    "option": 1,
    "option-if-offered": 2,
    "own-clock": 2,
    "untimed": 2,
}


class FaultKind(StrEnum):
    ILLEGAL = "illegal"
    UNREADABLE = "unreadable"
    TIMEOUT = "timeout"
    EXIT = "exit"
    FLOOD = "flood"


class FaultPolicy(StrEnum):
    """What a fault leads to: a forfeit at the third, a forfeit at once, or the end of the game."""

    STRIKES = "strikes"
    FORFEIT = "forfeit"
    ABORT = "abort"


class TranscriptError(InputError, ValueError):
    """Text that is not a transcript that this version can read."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message if line is None else f"line {line}: {message}")
        self.line = line


class DamagedHeader(TranscriptError):
    """A transcript of a known version whose header cannot be read."""

    def __init__(self, reason: str, line: int, found: str = "", cut_short: bool = False) -> None:
        super().__init__(reason, line)
        self.reason = reason
        self.found = found
        self.cut_short = cut_short


class Player(NamedTuple):
    name: str
    #: The BOT argument, without its name. Only `resume` ever runs it.
    bot: str
    options: tuple[SetOption, ...] = ()
    #: Each of these is sent only if the bot's handshake offers it.
    options_if_offered: tuple[SetOption, ...] = ()
    #: None where it is the table's clock.
    clock: Clock | None = None
    #: Whether it is told its limit but never held to it.
    untimed: bool = False


class Header(NamedTuple):
    """All that is settled before the first deal."""

    rules: Rules
    seed: str
    players: tuple[Player, ...]
    clock: Clock = Clock(1000)
    on_fault: FaultPolicy = FaultPolicy.STRIKES
    #: Facts about the game that play does not depend on. Each key is one word.
    tags: Mapping[str, str] = {}
    #: The milliseconds beyond its limit in which an answer is still on time.
    margin: int = MARGIN
    version: int = FORMAT_VERSION

    @property
    def names(self) -> list[str]:
        return [player.name for player in self.players]

    def clock_of(self, seat: int) -> Clock:
        return self.players[seat].clock or self.clock


class KeptProcess(NamedTuple):
    """A bot's process that comes to a game of a competition from earlier ones."""

    #: How many it has played.
    games: int
    #: The last of them: its number, the process's seat in it, and its seal.
    game: int
    seat: int
    seal: str


class Fault(NamedTuple):
    """A fault and its evidence, all printable. `id` is 0 for a bot that did not start."""

    seat: int
    round: int
    turn: int
    kind: FaultKind
    id: int
    reason: str = ""
    #: The `go` line. The transcript does not repeat it, since replay rebuilds it.
    sent: str = ""
    got: str = ""
    hint: str = ""
    stderr: tuple[str, ...] = ()
    #: None for a bot that did not start.
    time: Timing | None = None
    #: How many games the process had played before this one. Format 1 may not say.
    earlier_games: int | None = 0

    def as_dict(self) -> dict[str, Any]:
        return self._asdict() | {"time": self.time and self.time.as_dict()}


def note_line(kind: str, seat: int, text: str) -> bytes:
    """A note about a seat. `text` must be printable."""
    return f"~ {kind} {seat} {text}".rstrip().encode() + b"\n"


def header_notes(header: Header) -> list[bytes]:
    """The lines before the first record."""
    lines = [f"mtlog {header.version}"]
    lines += [f"~ tag {key} {escape(value)}".rstrip() for key, value in header.tags.items()]
    for seat, player in enumerate(header.players):
        lines.append(f"~ player {seat} {escape(player.name)}")
        lines.append(f"~ bot {seat} {escape(player.bot)}".rstrip())
        options = {"option": player.options, "option-if-offered": player.options_if_offered}
        for kind, given in options.items():
            for name, value in given:
                lines.append(
                    f"~ {kind} {seat} {name} {option_text(value, header.version)}".rstrip()
                )
        if player.clock is not None:
            lines.append(f"~ own-clock {seat} {_clock_text(player.clock)}")
        if player.untimed:
            lines.append(f"~ untimed {seat}")
    lines.append(f"~ clock {_clock_text(header.clock)}")
    if header.version > 1:
        lines.append(f"~ margin {header.margin}")
    lines.append(f"~ on-fault {header.on_fault}")
    return [line.encode() + b"\n" for line in lines]


def option_text(text: str, version: int) -> str:
    """An option's value, or its `setoption` line, as a transcript of that format has it."""
    return escape(text) if version > 1 else text


def _clock_text(clock: Clock) -> str:
    limit, increment = clock
    return f"movetime {limit}" if increment is None else f"time {limit} inc {increment}"


def kept_note(seat: int, kept: KeptProcess) -> bytes:
    return note_line("kept", seat, "games {} game {} seat {} seal {}".format(*kept))


def header_records(header: Header, commit: str) -> list[bytes]:
    return [
        b"players %d\n" % header.rules.players,
        format_message(header.rules),
        f"seed {escape(header.seed)}\n".encode(),
        f"commit {commit}\n".encode(),
    ]


def evidence_notes(fault: Fault, version: int) -> list[bytes]:
    parts = [("reason", fault.reason), ("got", fault.got), ("hint", fault.hint)]
    if version > 1 and (time := fault.time) is not None:
        if time.late is not None:
            parts.append(("late", str(time.late)))
        if time.cpu is not None:
            parts.append(("cpu", "ran {} queued {} span {}".format(*time.cpu)))
    parts += [("tail", line) for line in fault.stderr]
    return [note_line(kind, fault.seat, text) for kind, text in parts if text]


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, trimmed, without holding them all at once.

    Raises TranscriptError at a line that is too long.
    """
    start, number = 0, 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK)
        end = len(text) if end < 0 else end
        for line in text[start:end].split("\n"):
            number += 1
            if len(line) > _MAX_LINE:
                raise TranscriptError(f"a line has at most {_MAX_LINE:,} characters", number)
            if line := line.strip():
                yield number, line
        start = end + 1


def read_header(lines: Iterator[tuple[int, str]]) -> tuple[Header, list[tuple[int, str]]]:
    """Take `numbered_lines` through the `seed` record, or raise TranscriptError.

    Also returns the lines that were taken.
    """
    taken = [next(lines, (1, ""))]
    reader = _HeaderReader(_read_version(*taken[0]))
    for number, line in lines:
        taken.append((number, line))
        try:
            if len(taken) > _MAX_HEADER_LINES:
                raise ValueError(f"a header has at most {_MAX_HEADER_LINES} lines")
            if line.startswith("~"):
                reader.note(line)
            elif (header := reader.record(line)) is not None:
                return header, taken
        except (ValueError, KeyError) as error:
            if next(lines, None) is None:
                break
            cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
            reason = printable(f"cannot read `{line[:60]}`: {cause}")
            raise DamagedHeader(reason, number, line) from None
    raise DamagedHeader("the file was cut short in its header", *taken[-1], cut_short=True)


def _read_version(number: int, line: str) -> int:
    words = line.split(None, 2)
    if len(words) < 2 or words[0] != "mtlog" or not words[1].isdigit():
        raise TranscriptError("this is not a transcript, which begins with `mtlog`", number)
    if words[1] not in map(str, range(1, FORMAT_VERSION + 1)):
        raise TranscriptError(
            f"this is format version {printable(words[1][:20])}, and this mt-referee reads "
            f"up to version {FORMAT_VERSION}; upgrade mt-referee",
            number,
        )
    if len(words) > 2:
        problem = f"`mtlog {words[1]}` must be a line of its own; were line ends lost?"
        raise TranscriptError(problem, number)
    return int(words[1])


class _HeaderReader:
    def __init__(self, version: int) -> None:
        self._version = version
        # Format 1 has no note for the margin, which was always the same.
        self._margin = MARGIN if version == 1 else None
        self._tags: dict[str, str] = {}
        self._players: list[Player] = []
        self._clock: Clock | None = None
        self._on_fault: FaultPolicy | None = None
        self._count: int | None = None
        self._rules: Rules | None = None

    def note(self, line: str) -> None:
        kind, word, rest = [*line[1:].split(None, 2), "", "", ""][:3]
        if self._count is not None:
            raise ValueError("no note belongs between `players` and `commit`")
        if kind == "tag" and word:
            if word in self._tags:
                raise ValueError("this tag is given twice")
            self._tags[word] = unescape(rest)
        elif kind in _SEAT_NOTES and _SEAT_NOTES[kind] <= self._version:
            self._player_note(kind, read_number(word), rest)
        elif kind == "clock" and self._clock is None:
            self._clock = _read_clock([word, *rest.split(None, 4)])
        elif kind == "margin" and self._margin is None:
            self._margin = read_number(word)
            if rest or self._margin > _MAX_CLOCK:
                raise ValueError("the margin is a number, of at most 10^12 ms")
        elif kind == "on-fault" and self._on_fault is None:
            if word not in list(FaultPolicy) or rest:
                raise ValueError(f"the policy is one of {', '.join(FaultPolicy)}")
            self._on_fault = FaultPolicy(word)
        else:
            raise ValueError("no such note belongs here")

    def _player_note(self, kind: str, seat: int, rest: str) -> None:
        due = len(self._players) - (kind != "player")
        if seat != due:
            raise ValueError(f"the next `player` note is for seat {len(self._players)}")
        if kind == "player":
            if not 0 < len(name := unescape(rest)) <= _MAX_NAME:
                raise ValueError(f"a name has 1 to {_MAX_NAME} characters")
            self._players.append(Player(printable(name), ""))
            return
        player = self._players[-1]
        if kind == "bot":
            player = player._replace(bot=unescape(rest))
        elif kind == "option":
            player = player._replace(options=(*player.options, self._option(rest)))
        elif kind == "option-if-offered":
            options = (*player.options_if_offered, self._option(rest))
            player = player._replace(options_if_offered=options)
        elif kind == "own-clock" and player.clock is None:
            player = player._replace(clock=_read_clock(rest.split(None, 5)))
        elif kind == "untimed" and not player.untimed and not rest:
            player = player._replace(untimed=True)
        else:
            raise ValueError("no such note belongs here")
        self._players[-1] = player

    def _option(self, text: str) -> SetOption:
        if self._version > 1:
            name, _, value = text.partition(" ")
            return check_option(SetOption(name, unescape(value)))
        if len(words := text.split(None, 2)) == 2 and text.isascii() and text.isprintable():
            return SetOption(*words)
        raise ValueError("an option has a name and a value, each one ASCII word")

    def record(self, line: str) -> Header | None:
        kind, rest = [*line.split(None, 1), ""][:2]
        due = "players" if self._count is None else "rules" if self._rules is None else "seed"
        if kind != due:
            raise ValueError(f"the `{due}` record belongs here")
        if self._count is None:
            self._count = read_number(rest)
            if len(self._players) != self._count:
                raise ValueError(f"the `player` notes name {len(self._players)} players")
            if self._clock is None or self._on_fault is None:
                raise ValueError("the `clock` and `on-fault` notes must come first")
            if self._margin is None:
                raise ValueError("the `margin` note must come first")
        elif self._rules is None:
            words = rest.split(None, 2 * len(KEYS))
            values = dict(zip(words[::2], words[1::2], strict=False))
            keys = [key for key in KEYS if key in values or key not in LATER_KEYS]
            self._rules = make_rules(self._count, changes={key: values[key] for key in keys})
        else:
            assert self._clock is not None
            assert self._on_fault is not None
            assert self._margin is not None
            players = tuple(self._players)
            seed = unescape(rest)
            seed.encode("utf-8", "surrogateescape")
            header = Header(self._rules, seed, players, self._clock, self._on_fault, self._tags)
            return header._replace(margin=self._margin, version=self._version)
        return None


def _read_clock(words: list[str]) -> Clock:
    clock = None
    if words[::2] in (["movetime"], ["time", "inc"]):
        clock = read_clock(dict(zip(words[::2], words[1::2], strict=False)))
    if clock is None or max(clock.limit, clock.increment or 0) > _MAX_CLOCK:
        raise ValueError("a clock is `movetime MS` or `time MS inc MS`, of at most 10^12 ms")
    return clock
