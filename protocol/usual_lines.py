"""Short cuts past `parse_command`, for the lines of a round as the referee itself spells them.

Each reads what `parse_command` would from a part of a line after its first word, or raises
ValueError. That says only that the line is not a usual one: `parse_command` may still read it,
and words any error.
"""

from mexican_train.engine import codes
from mexican_train.engine.board import switches_of
from mexican_train.engine.rules import Rules, checked_rules
from mexican_train.engine.tiles import END, MEXICAN, MOVES, PASS, TILES, Move, Tile
from mexican_train.engine.view import MAX_TOTAL, Clock, Draft, View, further_key_names
from mexican_train.protocol.scanner import Scanner

_COMMA, _DASH, _SLASH, _AT, _SPACE, _M = b",-/@ m"
_LARGE = 10**15
_NO_KEYS: dict[str, str] = {}


class UsualLines:
    """Reads the lines whose shape depends on the rules."""

    def __init__(self, rules: Rules) -> None:
        self._rules = checked_rules(rules)
        self._top, self._players = rules.set, rules.players
        self._switches = switches_of(self._rules)
        self._further_names = further_key_names(rules)
        self._clock, self._limit, self._increment = Clock(0), 0, -1

    def position(self, line: Scanner) -> View:
        seat = _number(line, b"seat ", self._players - 1)
        number = _number(line, b" round ", self._top + 1)
        engine = _number(line, b" engine ", self._top)
        switches = self._switches
        if number == 0 or not (switches.deal_picks_engine or engine == switches.engines[number]):
            raise ValueError("the round has another engine")
        draft = Draft(self._rules, number, engine)
        _read_hand(line, b" hand ", draft)
        counts = self._by_seat(line, b" counts ", 0, codes.MAX_TILES)
        yard = _number(line, b" yard ", codes.MAX_TILES)
        self._skip_ends(line, b" ends ")
        markers = self._trains_named(line, b" markers ", False)
        doubles = self._trains_named(line, b" doubles ", True)
        self._read_trains(line, b" trains ", draft)
        totals = self._by_seat(line, b" totals ", -MAX_TOTAL, MAX_TOTAL)
        is_opening = line.skip_text(b" phase opening")
        if not is_opening:
            line.expect_text(b" phase normal")
        starter = _number(line, b" starter ", self._players - 1)
        line.expect_text(b" owed ")
        owed = None if line.skip(_DASH) else self._train(line, True)
        draft.count(seat, counts, yard)
        draft.set_turn(is_opening, starter, owed)
        return draft.finish(markers, doubles, totals, self._further_keys(line))

    def clock(self, line: Scanner) -> Clock:
        """The part of `go` between its id and its moves. It is seldom other than the last one."""
        if line.skip_text(b" movetime "):
            limit, increment = line.number(_LARGE), -1
        else:
            limit, increment = _number(line, b" time ", _LARGE), _number(line, b" inc ", _LARGE)
        if limit != self._limit or increment != self._increment:
            self._limit, self._increment = limit, increment
            self._clock = Clock(limit, None if increment < 0 else increment)
        return self._clock

    def hands_of_roundover(self, line: Scanner) -> list[list[Tile]]:
        line.number(_LARGE)
        if not line.skip_text(b" end out") and not line.skip_text(b" end stalled"):
            line.expect_text(b" end yard")
        self._trains_named(line, b" winners ", False)
        self._by_seat(line, b" scores ", -MAX_TOTAL, MAX_TOTAL)
        self._by_seat(line, b" totals ", -MAX_TOTAL, MAX_TOTAL)
        line.expect_text(b" hands ")
        hands = [tiles(line)]
        while line.skip(_SLASH):
            hands.append(tiles(line))
        return hands

    def _by_seat(self, line: Scanner, key: bytes, least: int, most: int) -> list[int]:
        line.expect_text(key)
        numbers = []
        for seat in range(self._players):
            if seat:
                line.expect(_COMMA)
            is_negative = least < 0 and line.skip(_DASH)
            numbers.append(-line.number(-least) if is_negative else line.number(most))
        return numbers

    def _skip_ends(self, line: Scanner, key: bytes) -> None:
        """A view's ends follow from its trains."""
        _number(line, key, self._top)
        while line.skip(_COMMA):
            line.number(self._top)

    def _read_trains(self, line: Scanner, key: bytes, draft: Draft) -> None:
        line.expect_text(key)
        for seat in range(self._players):
            _read_train(line, seat, draft)
            line.expect(_SLASH)
        _read_train(line, codes.MEXICAN_SLOT, draft)

    def _trains_named(self, line: Scanner, key: bytes, or_mexican: bool) -> list[int]:
        line.expect_text(key)
        trains: list[int] = []
        goes_on = not line.skip(_DASH)
        while goes_on:
            train = self._train(line, or_mexican)
            if train in trains:
                raise ValueError("a train is named twice")
            trains.append(train)
            goes_on = line.skip(_COMMA)
        return trains

    def _train(self, line: Scanner, or_mexican: bool) -> int:
        return MEXICAN if or_mexican and line.skip(_M) else line.number(self._players - 1)

    def _further_keys(self, line: Scanner) -> dict[str, str]:
        if not self._further_names:
            return _NO_KEYS
        line.expect(_SPACE)
        words = line.rest().decode().split()
        if words[::2] != self._further_names:
            raise ValueError("the line has other keys")
        return dict(zip(words[::2], words[1::2], strict=True))


def event_kind(line: Scanner) -> int:
    """Read an event's first word. For any other, read nothing and give UNSEEN."""
    if line.skip_text(b"played "):
        return codes.PLAYED
    if line.skip_text(b"drew "):
        return codes.DREW
    if line.skip_text(b"passed "):
        return codes.PASSED
    if line.skip_text(b"marked "):
        return codes.MARKED
    if line.skip_text(b"unmarked "):
        return codes.UNMARKED
    if line.skip_text(b"lasttile "):
        return codes.LASTTILE
    return codes.START if line.skip_text(b"start ") else codes.UNSEEN


def event(line: Scanner, kind: int) -> int:
    """An event's entry in a journal."""
    seat, code = line.number(codes.MAX_SEATS - 1), 0
    if kind == codes.PLAYED:
        line.expect(_SPACE)
        code = _play(line)
    elif kind == codes.DREW:
        code = codes.HIDDEN_TILE
        if line.skip(_SPACE):
            code = line.tile()
            if codes.near(code) < codes.far(code):
                raise ValueError("the tile is reversed")
    return codes.pack_event(kind, seat, code)


def question(line: Scanner) -> int:
    return _number(line, b"id ", _LARGE)


def legal(line: Scanner) -> list[Move]:
    line.expect_text(b" legal ")
    moves = [_move(line)]
    while line.skip(_SPACE):
        moves.append(_move(line))
    return moves


def engine_of_round(line: Scanner) -> int:
    line.number(_LARGE)
    return _number(line, b" engine ", _LARGE)


def tiles(line: Scanner) -> list[Tile]:
    found = []
    goes_on = not line.skip(_DASH)
    while goes_on:
        found.append(TILES[line.tile()])
        goes_on = line.skip(_COMMA)
    return found


def _read_hand(line: Scanner, key: bytes, draft: Draft) -> None:
    line.expect_text(key)
    goes_on = not line.skip(_DASH)
    while goes_on:
        tile = line.tile()
        draft.hold(codes.near(tile), codes.far(tile))
        goes_on = line.skip(_COMMA)


def _read_train(line: Scanner, slot: int, draft: Draft) -> None:
    goes_on = not line.skip(_DASH)
    while goes_on:
        tile = line.tile()
        draft.lay(codes.pack_move(slot, codes.near(tile), codes.far(tile)))
        goes_on = line.skip(_COMMA)


def _move(line: Scanner) -> Move:
    if line.skip_text(b"end"):
        return END
    return PASS if line.skip_text(b"pass") else MOVES[_play(line)]


def _play(line: Scanner) -> int:
    tile = line.tile()
    line.expect(_AT)
    slot = codes.MEXICAN_SLOT if line.skip(_M) else line.number(codes.MAX_SEATS - 1)
    return codes.pack_move(slot, codes.near(tile), codes.far(tile))


def _number(line: Scanner, key: bytes, most: int) -> int:
    line.expect_text(key)
    return line.number(most)
