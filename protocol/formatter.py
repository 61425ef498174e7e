"""Messages to lines. Each line ends in LF."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from mexican_train.engine import codes, fast
from mexican_train.engine.events import KINDS, Event
from mexican_train.engine.rules import Rules
from mexican_train.engine.tiles import Move, Tile
from mexican_train.engine.view import Clock, View, further_keys
from mexican_train.protocol.buffer import Buffer
from mexican_train.protocol.messages import (
    BestMove,
    Command,
    FaultNotice,
    GameOver,
    Go,
    Hand,
    Hello,
    Id,
    Info,
    NewGame,
    NewRound,
    Option,
    Reply,
    RoundOver,
    SetOption,
    Signal,
)
from mexican_train.protocol.text import printable

_COMMA, _DASH, _SLASH, _AT, _SPACE, _M, _LF = b",-/@ m\n"
_BUFFERED = (BestMove, Event, View, Go, Hand, RoundOver)
_EVENT_WORDS = [f"{kind} ".encode() for kind in KINDS]


class TrainLists:
    """The `trains` of `position`. In a round they only grow, so each tile is spelled only once."""

    def __init__(self, players: int) -> None:
        #: By seat, and then the Mexican train.
        self._lists = [Buffer() for _ in range(players + 1)]
        self._laid = 0

    def clear(self) -> None:
        self._laid = 0
        for tiles in self._lists:
            tiles.size = 0

    def write(self, out: Buffer, view: View) -> None:
        """Until `clear`, each view must be of the same round, and no earlier than the last."""
        for index in range(self._laid, fast.laid_count(view)):
            code = fast.laid_move(view, index)
            tiles = self._lists[min(codes.slot(code), view.players)]
            tiles.pair(codes.near(code), codes.far(code), _COMMA)
        self._laid = fast.laid_count(view)
        for index in range(view.players + 1):
            if index:
                out.byte(_SLASH)
            out.rest_of(self._lists[index], 0)
            out.close_list()


def format_message(message: Command | Reply) -> bytes:
    """The line for any message.

    >>> format_message(BestMove(Move.parse("12-5@m"), id=3))
    b'bestmove 12-5@m id 3\\n'
    """
    if not isinstance(message, _BUFFERED):
        return _plain_text(message).encode() + b"\n"
    out = Buffer()
    if isinstance(message, BestMove):
        write_bestmove(out, message.move, message.id, message.last)
    elif isinstance(message, Event):
        write_event(out, fast.entry_of(message))
    elif isinstance(message, View):
        write_position(out, message, TrainLists(message.players))
    elif isinstance(message, Go):
        write_go(out, message.id, message.clock, message.legal)
    elif isinstance(message, Hand):
        out.text(b"hand ")
        write_tiles(out, message.tiles)
        out.byte(_LF)
    else:
        _write_roundover(out, message)
    return out.take()


def write_event(out: Buffer, entry: int) -> None:
    kind, code = codes.kind(entry), codes.move_or_tile(entry)
    _write_number(out, _EVENT_WORDS[kind], codes.seat(entry))
    if kind in (codes.PLAYED, codes.CALLED):
        _write_move(out, code)
        if kind == codes.CALLED:
            out.text(b" last")
    elif kind == codes.DREW and code != codes.HIDDEN_TILE:
        out.byte(_SPACE)
        out.pair(codes.near(code), codes.far(code), _LF)
        return
    out.byte(_LF)


def write_position(out: Buffer, view: View, trains: TrainLists) -> None:
    _write_number(out, b"position seat ", view.seat)
    _write_number(out, b" round ", view.round)
    _write_number(out, b" engine ", view.engine)
    _write_hand(out, b" hand ", view)
    _write_counts(out, b" counts ", view)
    _write_number(out, b" yard ", view.yard)
    _write_ends(out, b" ends ", view)
    _write_markers(out, b" markers ", view)
    _write_doubles(out, b" doubles ", view)
    out.text(b" trains ")
    trains.write(out, view)
    _write_numbers(out, b" totals ", view.totals)
    out.text(b" phase opening" if fast.is_opening(view) else b" phase normal")
    _write_number(out, b" starter ", view.starter)
    out.text(b" owed ")
    _write_slot(out, fast.owed_slot(view))
    if fast.has_further_keys(view):
        for key, word in further_keys(view).items():
            out.text(f" {key} {word}".encode())
    out.byte(_LF)


def write_go(out: Buffer, question: int, clock: Clock | None, legal: list[Move]) -> None:
    _write_number(out, b"go id ", question)
    if clock is not None:
        limit, increment = clock.limit, clock.increment
        _write_number(out, b" movetime " if increment is None else b" time ", limit)
        if increment is not None:
            _write_number(out, b" inc ", increment)
    out.text(b" legal")
    for move in legal:
        _write_choice(out, move)
    out.byte(_LF)


def write_bestmove(out: Buffer, move: Move, question: int | None, last: bool) -> None:
    out.text(b"bestmove")
    _write_choice(out, move)
    if question is not None:
        _write_number(out, b" id ", question)
    out.text(b" last\n" if last else b"\n")


def write_tiles(out: Buffer, tiles: Sequence[Tile]) -> None:
    for high, low in tiles:
        out.pair(high, low, _COMMA)
    out.close_list()


def comma_list(items: Iterable[object]) -> str:
    return ",".join([str(item) for item in items]) or "-"


def _write_slot(out: Buffer, slot: int) -> None:
    if slot == codes.NO_SLOT:
        out.byte(_DASH)
    elif slot == codes.MEXICAN_SLOT:
        out.byte(_M)
    else:
        out.number(slot)


def _write_move(out: Buffer, code: int) -> None:
    out.byte(_SPACE)
    out.pair(codes.near(code), codes.far(code), _AT)
    _write_slot(out, codes.slot(code))


def _write_choice(out: Buffer, move: Move) -> None:
    if move.is_play:
        _write_move(out, fast.code_of(move))
    else:
        out.text(b" end" if move.is_end else b" pass")


def _write_number(out: Buffer, key: bytes, number: int) -> None:
    out.text(key)
    out.number(number)


def _write_numbers(out: Buffer, key: bytes, numbers: tuple[int, ...]) -> None:
    out.text(key)
    for number in numbers:
        out.item(number)
    out.close_list()


def _write_hand(out: Buffer, key: bytes, view: View) -> None:
    out.text(key)
    for high in range(codes.NUMBERS - 1, -1, -1):
        mask = fast.held(view, high) & codes.up_to(high)
        while mask:
            low = codes.highest(mask)
            mask ^= 1 << low
            out.pair(high, low, _COMMA)
    out.close_list()


def _write_counts(out: Buffer, key: bytes, view: View) -> None:
    out.text(key)
    for seat in range(view.players):
        out.item(fast.count_of(view, seat))
    out.close_list()


def _write_ends(out: Buffer, key: bytes, view: View) -> None:
    out.text(key)
    for seat in range(view.players):
        out.item(fast.end_of(view, seat))
    out.number(fast.end_of(view, codes.MEXICAN_SLOT))


def _write_markers(out: Buffer, key: bytes, view: View) -> None:
    out.text(key)
    for seat in range(view.players):
        if fast.is_marked(view, seat):
            out.item(seat)
    out.close_list()


def _write_doubles(out: Buffer, key: bytes, view: View) -> None:
    out.text(key)
    count = fast.double_count(view)
    newest_first = count > 1 and view.rules.double_order == "newest"
    for index in range(count):
        _write_slot(out, fast.double_slot(view, count - 1 - index if newest_first else index))
        out.byte(_COMMA)
    out.close_list()


def _write_roundover(out: Buffer, message: RoundOver) -> None:
    out.text(b"roundover %d end %s" % (message.number, message.end.encode()))
    _write_numbers(out, b" winners ", message.winners)
    _write_numbers(out, b" scores ", message.scores)
    _write_numbers(out, b" totals ", message.totals)
    out.text(b" hands ")
    for seat, hand in enumerate(message.hands):
        if seat:
            out.byte(_SLASH)
        write_tiles(out, hand)
    out.byte(_LF)


def _plain_text(message: Any) -> str:
    text: str = _TEXTS[type(message)](message)
    return text


def _rules_text(rules: Rules) -> str:
    return "rules" + "".join([f" {key} {value}" for key, value in rules.as_dict().items()])


def _option_text(option: Option) -> str:
    words = [f"option name {option.name} type {option.type} default {option.default}".rstrip(" ")]
    if option.min is not None:
        words.append(f"min {option.min}")
    if option.max is not None:
        words.append(f"max {option.max}")
    return " ".join(words + [f"var {choice}" for choice in option.choices])


def _fault_text(notice: FaultNotice) -> str:
    # Every key that a bot is sent takes one value, and in ASCII.
    reason = re.sub(r"[^!-~]+", "_", notice.reason)[:300] or "-"
    return f"fault {notice.kind} id {notice.id} reason {reason}"


_TEXTS: dict[type, Any] = {
    Signal: lambda signal: signal.value,
    Hello: lambda hello: f"mti {hello.version}",
    SetOption: lambda option: f"setoption name {option.name} value {option.value}".rstrip(" "),
    NewGame: lambda game: "newgame seat {} players {} rounds {} seed {} commit {}".format(*game),
    Rules: lru_cache(_rules_text),
    NewRound: lambda start: f"round {start.number} engine {start.engine}",
    FaultNotice: _fault_text,
    GameOver: lambda over: (
        f"gameover totals {comma_list(over.totals)} ranks {comma_list(over.ranks)} "
        f"digest {over.digest}"
    ),
    Id: lambda id: f"id {id.key} {printable(id.text)}",
    Option: _option_text,
    Info: lambda info: f"info {printable(info.text)}",
}
