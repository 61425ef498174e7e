"""Lines to messages. An unknown line gives None, and unknown keys are passed over."""

from collections.abc import Callable
from functools import cache
from itertools import pairwise

from mexican_train.engine import fast
from mexican_train.engine.codes import CALLED, DREW, HIDDEN_TILE, MAX_SEATS, PLAYED
from mexican_train.engine.events import EVENTS, KINDS, Event
from mexican_train.engine.rules import KEYS, Rules, make_rules
from mexican_train.engine.tiles import MEXICAN, Move, Tile, tile_code, train_word
from mexican_train.engine.view import Clock, View, build_view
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
    ProtocolError,
    Reply,
    RoundOver,
    SetOption,
    Signal,
    read_decimal,
)
from mexican_train.protocol.text import readable

_BOM = b"\xef\xbb\xbf"
_WIRE_EVENTS = ("start", "played", "drew", "passed", "marked", "unmarked", "lasttile")
_ZERO = ord("0")
_MOVES_READ: dict[bytes, Move] = {}
_MOST_REMEMBERED = 20_000
# There are only a few thousand ways to spell a tile.
_read_tile = cache(Tile.parse)


def usual_answer(line: bytes, question: int) -> Move | None:
    """The move, if the line is just `bestmove MOVE id QUESTION` and MOVE has been read before.

    This is a short cut past `parse_reply`, which reads the same from such a line.
    """
    end = len(line)
    if question < 1 or not line.startswith(b"bestmove "):
        return None
    while question:
        end -= 1
        if line[end] != _ZERO + question % 10:
            return None
        question //= 10
    return _MOVES_READ.get(line[9 : end - 4]) if line.startswith(b" id ", end - 4) else None


def parse_reply(line: bytes) -> Reply | None:
    """Read a bot's line. Only a `bestmove` can be wrong, and raises ProtocolError.

    >>> parse_reply(b"BestMove 5|12@M  id 3\\r\\n")
    BestMove(move=Move.parse('5-12@m'), id=3, last=False)
    """
    line = line.removeprefix(_BOM).strip()
    words = line.split()
    if not words:
        return None
    kind = words[0].lower()
    if kind == b"bestmove":
        return _bestmove(words)
    if kind == b"info":
        return Info(readable(line[4:].lstrip()))
    if kind == b"id" and len(words) > 2:
        return Id(readable(words[1].lower()), readable(line.split(None, 2)[2]))
    if kind == b"option":
        return _option(line)
    if kind in (b"mtiok", b"readyok"):
        return Signal(kind.decode())
    return None


def parse_command(line: bytes, players: int = 0, rules: Rules | None = None) -> Command | None:
    """Read a referee's line, or raise ProtocolError.

    `rules` needs the `players` of `newgame`, and `position` needs the `rules`.
    """
    words = line.removeprefix(_BOM).decode("utf-8", "replace").split()
    if not words:
        return None
    kind = words[0]
    try:
        if kind in _WIRE_EVENTS:
            return _event(words)
        if kind == "position":
            return _position(_keys(words[1:]), rules)
        if kind == "setoption":
            return _setoption(line, words)
        if kind == "rules":
            known = {key: value for key, value in _keys(words[1:]).items() if key in KEYS}
            return make_rules(players, changes=known)
        return _COMMANDS[kind](words) if kind in _COMMANDS else None
    except KeyError as error:
        raise ProtocolError(f"the {kind} line lacks {error}") from None
    except IndexError:
        raise ProtocolError(f"the {kind} line is too short") from None
    except ValueError as error:
        raise ProtocolError(f"cannot read the {kind} line: {error}") from None


def _bestmove(words: list[bytes]) -> BestMove:
    question = None
    last = False
    count = len(words)
    for index in range(1, count):
        word = words[index].lower()
        if word == b"last":
            last = True
        elif word == b"id" and question is None:
            if index + 1 == count or not words[index + 1].isdigit() or len(words[index + 1]) > 9:
                raise ProtocolError("`id` must be followed by the number from the `go` line")
            question = int(words[index + 1])
    if count == 1 or words[1] == b"id":
        raise ProtocolError("the answer names no move", question)
    move = _MOVES_READ.get(words[1])
    if move is None:
        try:
            move = Move.parse(readable(words[1][:60]))
        except ValueError as error:
            raise ProtocolError(str(error), question) from None
        if len(_MOVES_READ) < _MOST_REMEMBERED:
            _MOVES_READ[words[1]] = move
    return BestMove(move, question, last)


def _setoption(line: bytes, words: list[str]) -> SetOption:
    """The value runs to the end of the line, and every space in it counts. It may be empty."""
    if "value" not in words[1::2]:
        raise KeyError("value")
    value_at = 1 + 2 * words[1::2].index("value")
    parts = line.removeprefix(_BOM).decode("utf-8", "replace").split(None, value_at + 1)
    value = "".join(parts[value_at + 1 :]).rstrip()
    return SetOption(_keys(words[1:value_at])["name"], value)


def _option(line: bytes) -> Option | None:
    words = [readable(word) for word in line.split()]
    if words[1:2] != ["name"] or "type" not in words[3:-1]:
        return None
    name_end = words.index("type", 3)
    pairs = list(pairwise(words[name_end:]))
    values = dict(reversed(pairs))
    kind, default = values["type"].lower(), values.get("default", "")
    if kind == "string" and "default" in values:
        default = readable(line.split(None, words.index("default", name_end) + 1)[-1])
    low, high = [_bound(values.get(key, ""), kind) for key in ("min", "max")]
    choices = tuple([value for key, value in pairs if key == "var"])
    # `_make` takes any type. One that we do not know is no fault of the bot's, and takes any value.
    return Option._make((" ".join(words[2:name_end]), kind, default, low, high, choices))


def _bound(word: str, kind: str) -> float | int | None:
    if kind == "float":
        return read_decimal(word)
    return int(word) if _is_number(word.removeprefix("-")) else None


def _event(words: list[str]) -> Event:
    kind = KINDS.index(words[0])
    seat = read_number(words[1])
    if seat >= MAX_SEATS:
        raise ValueError(f"there is no seat {seat}")
    code = 0
    if kind in (PLAYED, CALLED):
        move = Move.parse(words[2])
        if not move.is_play:
            raise ValueError(f"`{move}` is not a tile")
        code = fast.code_of(move)
    elif kind == DREW:
        # Keys come in pairs, so an odd word after the seat is the tile.
        code = tile_code(Tile.parse(words[2])) if len(words) % 2 else HIDDEN_TILE
    return EVENTS.get(kind, seat, code)


def _position(keys: dict[str, str], rules: Rules | None) -> View:
    if rules is None:
        raise ValueError("`newgame` and `rules` must come first")
    laid = keys["trains"].split("/")
    names = [train_word(train) for train in (*range(len(laid) - 1), MEXICAN)]
    trains = [
        [Move.parse(f"{tile}@{name}") for tile in _items(tiles)]
        for name, tiles in zip(names, laid, strict=True)
    ]
    return build_view(
        rules,
        read_number(keys["seat"]),
        read_number(keys["round"]),
        read_tiles(keys["hand"]),
        read_numbers(keys["counts"]),
        read_number(keys["yard"]),
        trains,
        read_numbers(keys["markers"]),
        [_train(word) for word in _items(keys["doubles"])],
        _scores(keys["totals"]),
        keys["phase"],
        read_number(keys["starter"]),
        None if keys["owed"] == "-" else _train(keys["owed"]),
        (),
        keys,
    )


def _go(words: list[str]) -> Go:
    if "legal" not in words[1:-1:2]:
        raise ValueError("it lists no legal moves")
    legal_at = 1 + 2 * words[1::2].index("legal")
    keys = _keys(words[1:legal_at])
    legal = [Move.parse(word) for word in words[legal_at + 1 :]]
    return Go(read_number(keys["id"]), read_clock(keys), legal)


def _newgame(words: list[str]) -> NewGame:
    keys = _keys(words[1:])
    seat, players, rounds, seed = [
        read_number(keys[key]) for key in ("seat", "players", "rounds", "seed")
    ]
    return NewGame(seat, players, rounds, seed, keys["commit"])


def _roundover(words: list[str]) -> RoundOver:
    keys = _keys(words)
    winners, scores, totals = (
        read_numbers(keys["winners"]),
        _scores(keys["scores"]),
        _scores(keys["totals"]),
    )
    hands = tuple([read_tiles(hand) for hand in keys["hands"].split("/")])
    return RoundOver(read_number(words[1]), keys["end"], winners, scores, totals, hands)


def _gameover(words: list[str]) -> GameOver:
    keys = _keys(words[1:])
    return GameOver(_scores(keys["totals"]), read_numbers(keys["ranks"]), keys["digest"])


def _fault(words: list[str]) -> FaultNotice:
    keys = _keys(words)
    return FaultNotice(words[1], read_number(keys["id"]), keys.get("reason", ""))


_COMMANDS: dict[str, Callable[[list[str]], Command]] = {
    "go": _go,
    "mti": lambda words: Hello(read_number(words[1])) if words[1:] else Hello(),
    "newgame": _newgame,
    "round": lambda words: NewRound(read_number(words[1]), read_number(_keys(words)["engine"])),
    "hand": lambda words: Hand(read_tiles(words[1])),
    "fault": _fault,
    "roundover": _roundover,
    "gameover": _gameover,
    "isready": lambda words: Signal.ISREADY,
    "stop": lambda words: Signal.STOP,
    "quit": lambda words: Signal.QUIT,
}


def read_clock(keys: dict[str, str]) -> Clock | None:
    if "movetime" in keys:
        return Clock(read_number(keys["movetime"]))
    if "time" in keys:
        return Clock(read_number(keys["time"]), read_number(keys["inc"]))
    return None


def read_number(word: str) -> int:
    if not _is_number(word):
        raise ValueError(f"{word[:40]!r} is not a number")
    return int(word)


def read_numbers(word: str) -> tuple[int, ...]:
    return tuple([read_number(item) for item in _items(word)])


def _scores(word: str) -> tuple[int, ...]:
    """Numbers that may be negative."""
    items = _items(word)
    return tuple(
        [-read_number(each[1:]) if each[:1] == "-" else read_number(each) for each in items]
    )


def read_tiles(word: str) -> tuple[Tile, ...]:
    return tuple([_read_tile(item) for item in _items(word)])


def _is_number(word: str) -> bool:
    return word.isascii() and word.isdigit() and len(word) <= 18


def _keys(words: list[str]) -> dict[str, str]:
    return dict(zip(words[::2], words[1::2], strict=False))


def _items(word: str) -> list[str]:
    return [] if word == "-" else word.split(",")


def _train(word: str) -> int:
    return MEXICAN if word == "m" else read_number(word)
