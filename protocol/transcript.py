"""The parts of a transcript, to and from lines, as specified in spec/TRANSCRIPT.md."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mexican_train.engine.rules import KEYS, Rules, make_rules
from mexican_train.engine.view import Clock
from mexican_train.protocol.formatter import format_message
from mexican_train.protocol.messages import SetOption
from mexican_train.protocol.parser import read_clock, read_number
from mexican_train.protocol.text import escape, printable, unescape

FORMAT_VERSION = 1
POLICIES = ("strikes", "forfeit", "abort")
FAULT_KINDS = ("illegal", "unreadable", "timeout", "exit", "flood")


class TranscriptError(ValueError):
    """Text that is not a transcript that this version can read."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message if line is None else f"line {line}: {message}")
        self.line = line


class Player(NamedTuple):
    name: str
    #: The BOT argument, without its name. Only `resume` ever runs it.
    bot: str
    options: tuple[SetOption, ...] = ()


class Header(NamedTuple):
    """All that is settled before the first deal."""

    rules: Rules
    seed: str
    players: tuple[Player, ...]
    clock: Clock = Clock(1000)
    on_fault: str = "strikes"
    #: Facts about the game that play does not depend on. Each key is one word.
    tags: Mapping[str, str] = {}


class Fault(NamedTuple):
    """A fault and its evidence, all printable. `id` is 0 for a bot that did not start."""

    seat: int
    round: int
    turn: int
    kind: str
    id: int
    reason: str = ""
    #: The `go` line. The transcript does not repeat it, since replay rebuilds it.
    sent: str = ""
    got: str = ""
    hint: str = ""
    stderr: tuple[str, ...] = ()


def note_line(kind: str, seat: int, text: str) -> bytes:
    """A note about a seat. `text` must be printable."""
    return f"~ {kind} {seat} {text}".rstrip().encode() + b"\n"


def header_notes(header: Header) -> list[bytes]:
    """The lines before the first record."""
    lines = [f"mtlog {FORMAT_VERSION}"]
    lines += [f"~ tag {key} {escape(value)}".rstrip() for key, value in header.tags.items()]
    for seat, player in enumerate(header.players):
        lines.append(f"~ player {seat} {escape(player.name)}")
        lines.append(f"~ bot {seat} {escape(player.bot)}".rstrip())
        lines += [f"~ option {seat} {name} {value}" for name, value in player.options]
    limit, increment = header.clock
    clock = f"movetime {limit}" if increment is None else f"time {limit} inc {increment}"
    lines += [f"~ clock {clock}", f"~ on-fault {header.on_fault}"]
    return [line.encode() + b"\n" for line in lines]


def header_records(header: Header, commit: str) -> list[bytes]:
    return [
        b"players %d\n" % header.rules.players,
        format_message(header.rules),
        f"seed {escape(header.seed)}\n".encode(),
        f"commit {commit}\n".encode(),
    ]


def evidence_notes(fault: Fault) -> list[bytes]:
    parts = [("reason", fault.reason), ("got", fault.got), ("hint", fault.hint)]
    parts += [("tail", line) for line in fault.stderr]
    return [note_line(kind, fault.seat, text) for kind, text in parts if text]


def read_header(lines: Sequence[tuple[int, str]]) -> tuple[Header, int]:
    """Read the header from numbered, trimmed lines, or raise TranscriptError.

    Also returns the index of the first record, which is `players`.
    """
    _check_version(*lines[0])
    reader = _HeaderReader()
    for index in range(1, len(lines)):
        number, line = lines[index]
        try:
            if line.startswith("~"):
                reader.note(line)
            else:
                reader.first_record = reader.first_record or index
                header = reader.record(line)
                if header is not None:
                    return header, reader.first_record
        except (ValueError, KeyError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            shown = printable(line[:60])
            raise TranscriptError(f"cannot read `{shown}`: {cause}", number) from None
    raise TranscriptError("the file was cut short in its header, before the seed", lines[-1][0])


def _check_version(number: int, line: str) -> None:
    words = line.split()
    if len(words) != 2 or words[0] != "mtlog" or not words[1].isdigit():
        raise TranscriptError("this is not a transcript, which begins with `mtlog 1`", number)
    if words[1] != str(FORMAT_VERSION):
        raise TranscriptError(
            f"this is format version {printable(words[1][:20])}, and this mt-referee reads "
            f"version {FORMAT_VERSION}; upgrade mt-referee",
            number,
        )


class _HeaderReader:
    def __init__(self) -> None:
        self.first_record = 0
        self._tags: dict[str, str] = {}
        self._players: list[Player] = []
        self._clock: Clock | None = None
        self._on_fault: str | None = None
        self._count: int | None = None
        self._rules: Rules | None = None

    def note(self, line: str) -> None:
        kind, word, rest = [*line[1:].split(None, 2), "", "", ""][:3]
        if kind == "tag":
            self._tags[word] = unescape(rest)
        elif kind == "player" and read_number(word) == len(self._players) and rest:
            self._players.append(Player(printable(unescape(rest)), ""))
        elif kind == "bot" and read_number(word) == len(self._players) - 1:
            self._players[-1] = self._players[-1]._replace(bot=unescape(rest))
        elif kind == "option" and read_number(word) == len(self._players) - 1:
            if len(rest.split()) != 2:
                raise ValueError("an option has a name and a value")
            player = self._players[-1]
            self._players[-1] = player._replace(options=(*player.options, SetOption(*rest.split())))
        elif kind == "clock":
            words = [word, *rest.split()]
            self._clock = read_clock(dict(zip(words[::2], words[1::2], strict=False)))
        elif kind == "on-fault" and word in POLICIES:
            self._on_fault = word
        else:
            raise ValueError("no such note belongs here")

    def record(self, line: str) -> Header | None:
        kind, rest = [*line.split(None, 1), ""][:2]
        due = "players" if self._count is None else "rules" if self._rules is None else "seed"
        if kind != due:
            raise ValueError(f"the `{due}` record belongs here")
        if self._count is None:
            self._count = read_number(rest)
        elif self._rules is None:
            words = rest.split()
            values = dict(zip(words[::2], words[1::2], strict=False))
            self._rules = make_rules(self._count, changes={key: values[key] for key in KEYS})
        elif len(self._players) != self._count:
            raise ValueError(f"{len(self._players)} players are named, not {self._count}")
        elif self._clock is None or self._on_fault is None:
            raise ValueError("the `clock` and `on-fault` notes must come first")
        else:
            players = tuple(self._players)
            seed = unescape(rest)
            seed.encode("utf-8", "surrogateescape")
            return Header(self._rules, seed, players, self._clock, self._on_fault, self._tags)
        return None
