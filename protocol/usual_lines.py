"""Short cuts past `parse_command`, for the lines of a question as the referee itself spells them.

Each gives what `parse_command` would, or raises ValueError. That says only that the line is not
a usual one: `parse_command` may still read it, and words any error.
"""

from mexican_train.engine import codes
from mexican_train.engine.rules import Rules, checked_rules, deal_picks_engine, engine_of
from mexican_train.engine.tiles import END, MEXICAN, MOVES, PASS, Move
from mexican_train.engine.view import MAX_TOTAL, Clock, Draft, View, further_key_names
from mexican_train.protocol.messages import Go
from mexican_train.protocol.scanner import Scanner

_COMMA, _DASH, _SLASH, _AT, _SPACE, _M = b",-/@ m"
_LARGE = 10**15


class PositionReader:
    """Reads the `position` lines of one set of rules."""

    def __init__(self, rules: Rules) -> None:
        self._rules = checked_rules(rules)
        self._top, self._last_seat = rules.set, rules.players - 1
        self._deal_picks_engine = deal_picks_engine(rules)
        self._engines = [engine_of(rules, number) for number in range(rules.set + 2)]
        self._further_names = further_key_names(rules)

    def read(self, line: Scanner) -> View:
        seat = _number(line, b"position seat ", self._last_seat)
        number = _number(line, b" round ", self._top + 1)
        engine = _number(line, b" engine ", self._top)
        if number == 0 or not (self._deal_picks_engine or engine == self._engines[number]):
            raise ValueError("the round has another engine")
        draft = Draft(self._rules, number, engine)
        self._read_hand(line, b" hand ", draft)
        counts = _numbers(line, b" counts ", self._last_seat + 1, 0, codes.MAX_TILES)
        yard = _number(line, b" yard ", codes.MAX_TILES)
        _numbers(line, b" ends ", self._last_seat + 2, 0, self._top)
        markers = self._trains_named(line, b" markers ")
        doubles = self._trains_named(line, b" doubles ")
        self._read_trains(line, b" trains ", draft)
        totals = _numbers(line, b" totals ", self._last_seat + 1, -MAX_TOTAL, MAX_TOTAL)
        is_opening = line.skip_text(b" phase opening")
        if not is_opening:
            line.expect_text(b" phase normal")
        starter = _number(line, b" starter ", self._last_seat)
        line.expect_text(b" owed ")
        owed = None if line.skip(_DASH) else self._train(line)
        if MEXICAN in markers:
            raise ValueError("the Mexican train takes no marker")
        draft.count(seat, counts, yard)
        draft.set_turn(is_opening, starter, owed)
        return draft.finish(markers, doubles, totals, self._further_keys(line))

    def _read_hand(self, line: Scanner, key: bytes, draft: Draft) -> None:
        line.expect_text(key)
        goes_on = not line.skip(_DASH)
        while goes_on:
            tile = _tile(line)
            draft.hold(codes.near(tile), codes.far(tile))
            goes_on = line.skip(_COMMA)

    def _read_trains(self, line: Scanner, key: bytes, draft: Draft) -> None:
        line.expect_text(key)
        for seat in range(self._last_seat + 1):
            _read_train(line, seat, draft)
            line.expect(_SLASH)
        _read_train(line, codes.MEXICAN_SLOT, draft)

    def _trains_named(self, line: Scanner, key: bytes) -> list[int]:
        line.expect_text(key)
        trains: list[int] = []
        goes_on = not line.skip(_DASH)
        while goes_on:
            train = self._train(line)
            if train in trains:
                raise ValueError("a train is named twice")
            trains.append(train)
            goes_on = line.skip(_COMMA)
        return trains

    def _train(self, line: Scanner) -> int:
        return MEXICAN if line.skip(_M) else line.number(self._last_seat)

    def _further_keys(self, line: Scanner) -> dict[str, str]:
        if line.is_at_end() and not self._further_names:
            return {}
        line.expect(_SPACE)
        words = line.rest().decode().split()
        if words[::2] != self._further_names:
            raise ValueError("the line has other keys")
        return dict(zip(words[::2], words[1::2], strict=True))


def read_go(line: Scanner) -> Go:
    question = _number(line, b"go id ", _LARGE)
    if line.skip_text(b" movetime "):
        limit, increment = line.number(_LARGE), None
    else:
        limit, increment = _number(line, b" time ", _LARGE), _number(line, b" inc ", _LARGE)
    line.expect_text(b" legal ")
    legal = [_move(line)]
    while not line.is_at_end():
        line.expect(_SPACE)
        legal.append(_move(line))
    # A named tuple's own constructor is written in Python.
    return tuple.__new__(Go, (question, tuple.__new__(Clock, (limit, increment)), legal))


def _move(line: Scanner) -> Move:
    if line.skip_text(b"end"):
        return END
    if line.skip_text(b"pass"):
        return PASS
    tile = _tile(line)
    line.expect(_AT)
    slot = codes.MEXICAN_SLOT if line.skip(_M) else line.number(codes.MAX_SEATS - 1)
    return MOVES[codes.pack_move(slot, codes.near(tile), codes.far(tile))]


def _read_train(line: Scanner, slot: int, draft: Draft) -> None:
    goes_on = not line.skip(_DASH)
    while goes_on:
        tile = _tile(line)
        draft.lay(codes.pack_move(slot, codes.near(tile), codes.far(tile)))
        goes_on = line.skip(_COMMA)


def _tile(line: Scanner) -> int:
    near = line.number(codes.NUMBERS - 1)
    line.expect(_DASH)
    return codes.pack_tile(near, line.number(codes.NUMBERS - 1))


def _number(line: Scanner, key: bytes, most: int) -> int:
    line.expect_text(key)
    return line.number(most)


def _numbers(line: Scanner, key: bytes, count: int, least: int, most: int) -> list[int]:
    line.expect_text(key)
    numbers = []
    for index in range(count):
        if index:
            line.expect(_COMMA)
        is_negative = least < 0 and line.skip(_DASH)
        numbers.append(-line.number(-least) if is_negative else line.number(most))
    return numbers
