"""Messages to lines. Each line ends in LF."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from mexican_train.engine.codes import (
    CALLED,
    DREW,
    END_CODE,
    HIDDEN_TILE,
    HIGHEST_BIT,
    MEXICAN_SLOT,
    NO_SLOT,
    NUMBERS,
    OPENING,
    PLAYED,
)
from mexican_train.engine.events import KINDS, Event
from mexican_train.engine.rules import Rules
from mexican_train.engine.tiles import Move, Tile
from mexican_train.engine.view import Clock, View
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
_BUFFERED = (Event, View, Go, Hand, RoundOver)
_EVENT_WORDS = [f"{kind} ".encode() for kind in KINDS]


def format_message(message: Command | Reply) -> bytes:
    """The line for any message.

    >>> format_message(BestMove(Move.parse("12-5@m"), id=3))
    b'bestmove 12-5@m id 3\\n'
    """
    if not isinstance(message, _BUFFERED):
        return _plain_text(message).encode() + b"\n"
    out = Buffer()
    if isinstance(message, Event):
        write_event(out, message._entry())
    elif isinstance(message, View):
        write_position(out, message)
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
    kind, code = entry >> 20, entry & 0xFFFF
    out.text(_EVENT_WORDS[kind])
    out.number(entry >> 16 & 15)
    if kind in (PLAYED, CALLED):
        out.byte(_SPACE)
        out.pair(code >> 5 & 31, code & 31, _AT)
        _write_slot(out, code >> 10)
        if kind == CALLED:
            out.text(b" last")
    elif kind == DREW and code != HIDDEN_TILE:
        out.byte(_SPACE)
        out.pair(code >> 5, code & 31, _LF)
        return
    out.byte(_LF)


def write_position(out: Buffer, view: View) -> None:
    out.text(b"position seat ")
    out.number(view.seat)
    out.text(b" round ")
    out.number(view.round)
    out.text(b" engine ")
    out.number(view.engine)
    out.text(b" hand ")
    _write_hand(out, view)
    out.text(b" counts ")
    for seat in range(view.players):
        out.number(view._counts[seat])
        out.byte(_COMMA)
    out.close_list()
    out.text(b" yard ")
    out.number(view.yard)
    out.text(b" ends ")
    for seat in range(view.players):
        out.number(view._ends[seat])
        out.byte(_COMMA)
    out.number(view._ends[MEXICAN_SLOT])
    out.text(b" markers ")
    for seat in range(view.players):
        if view._marked >> seat & 1:
            out.number(seat)
            out.byte(_COMMA)
    out.close_list()
    out.text(b" doubles ")
    _write_doubles(out, view)
    out.text(b" trains ")
    for seat in range(view.players):
        _write_train(out, view, seat)
        out.byte(_SLASH)
    _write_train(out, view, MEXICAN_SLOT)
    out.text(b" totals ")
    write_numbers(out, view.totals)
    out.text(b" phase opening starter " if view._phase == OPENING else b" phase normal starter ")
    out.number(view.starter)
    out.text(b" owed ")
    _write_slot(out, view._owed)
    out.byte(_LF)


def write_go(out: Buffer, question: int, clock: Clock | None, legal: list[Move]) -> None:
    out.text(b"go id ")
    out.number(question)
    if clock is not None:
        limit, increment = clock[0], clock[1]  # Compiled, this is faster than unpacking.
        out.text(b" movetime " if increment is None else b" time ")
        out.number(limit)
        if increment is not None:
            out.text(b" inc ")
            out.number(increment)
    out.text(b" legal")
    for move in legal:
        out.byte(_SPACE)
        if move._code == END_CODE:
            out.text(b"end")
        else:
            out.pair(move.near, move.far, _AT)
            _write_slot(out, move._code >> 10)
    out.byte(_LF)


def write_numbers(out: Buffer, numbers: tuple[int, ...]) -> None:
    for number in numbers:
        out.number(number)
        out.byte(_COMMA)
    out.close_list()


def write_tiles(out: Buffer, tiles: Sequence[Tile]) -> None:
    for tile in tiles:
        out.pair(tile[0], tile[1], _COMMA)
    out.close_list()


def comma_list(items: Iterable[object]) -> str:
    return ",".join([str(item) for item in items]) or "-"


def _write_slot(out: Buffer, slot: int) -> None:
    if slot == NO_SLOT:
        out.byte(_DASH)
    elif slot == MEXICAN_SLOT:
        out.byte(_M)
    else:
        out.number(slot)


def _write_hand(out: Buffer, view: View) -> None:
    for high in range(NUMBERS - 1, -1, -1):
        mask = view._held[high] & ((2 << high) - 1)
        while mask:
            low = 10 + HIGHEST_BIT[mask >> 10] if mask >> 10 else HIGHEST_BIT[mask]
            mask ^= 1 << low
            out.pair(high, low, _COMMA)
    out.close_list()


def _write_doubles(out: Buffer, view: View) -> None:
    count = view._double_count
    newest_first = count > 1 and view.rules.double_order == "newest"
    for index in range(count):
        _write_slot(out, view._doubles[count - 1 - index if newest_first else index])
        out.byte(_COMMA)
    out.close_list()


def _write_train(out: Buffer, view: View, slot: int) -> None:
    for index in range(view._laid_count):
        code = view._laid[index]
        if code >> 10 == slot:
            out.pair(code >> 5 & 31, code & 31, _COMMA)
    out.close_list()


def _write_roundover(out: Buffer, message: RoundOver) -> None:
    out.text(b"roundover %d end %s winners " % (message.number, message.end.encode()))
    write_numbers(out, message.winners)
    out.text(b" scores ")
    write_numbers(out, message.scores)
    out.text(b" totals ")
    write_numbers(out, message.totals)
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
    words = [f"option name {option.name} type {option.type} default {option.default}"]
    if option.min is not None:
        words.append(f"min {option.min}")
    if option.max is not None:
        words.append(f"max {option.max}")
    return " ".join(words + [f"var {choice}" for choice in option.choices])


def _bestmove_text(answer: BestMove) -> str:
    question = "" if answer.id is None else f" id {answer.id}"
    return f"bestmove {answer.move}{question}" + (" last" if answer.last else "")


def _fault_text(notice: FaultNotice) -> str:
    # Every key that a bot is sent takes one value, and in ASCII.
    reason = re.sub(r"[^!-~]+", "_", notice.reason)[:300] or "-"
    return f"fault {notice.kind} id {notice.id} reason {reason}"


_TEXTS: dict[type, Any] = {
    Signal: lambda signal: signal.value,
    Hello: lambda hello: f"mti {hello.version}",
    SetOption: lambda option: f"setoption name {option.name} value {option.value}",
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
    BestMove: _bestmove_text,
}
