"""Reads tiles, trains and moves however people type them: in a seat, a typed game or an option."""

import re
import unicodedata
from collections.abc import Sequence

from mexican_train.engine.errors import InputError
from mexican_train.engine.round import Round
from mexican_train.engine.tiles import END, MEXICAN, PASS, Move, Tile, train_word
from mexican_train.referee.seat_names import folded

MEXICAN_WORDS = ("m", "mex", "mexican")
END_WORDS = ("end", "done", "stop")
_OWN_WORDS = ("own", "mine", "me", "my", "my own", "his", "her", "their", "its")
# A last tile is called for whoever types a single move, so `last` adds nothing.
_FILLERS = ("play", "lay", "put", "@", "on", "onto", "to", "at", "the", "train", "seat", "last")

_DASHES = dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-")
_TYPOGRAPHY: dict[int, str] = _DASHES | {0x2019: "'", 0x200B: "", 0xFEFF: ""}
_BRACKETED = re.compile(r"[(\[] ?([0-9]+) ?[-|:/, ] ?([0-9]+) ?[)\]]")
_SPACED_TILE = re.compile(r"(?<![^ ,;])([0-9]+) ([-|/]) ([0-9]+)")
_SEAT_LABEL = re.compile(r"^((?:hand )?[0-9]+):(?=[0-9]+[-|/])", re.IGNORECASE)
_WORD = re.compile(r"@|[0-9]+[-|:/][0-9][^\s,;@]*|[^\s,;:=@]+")
_NUMBER_WORDS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen"),
)
_ENDS = {word: str(number) for number, word in enumerate(_NUMBER_WORDS)} | {"blank": "0"}
_END = f"([0-9]{{1,2}}|{'|'.join(_ENDS)})"
_SPELLED_OUT = re.compile(rf"\b(?:double[- ]|{_END}[-|/]){_END}\b(?![-|/:])", re.I | re.A)
_DOTTED = re.compile(r"([0-9]{1,2})[.x]([0-9]{1,2})")


def words_of(line: str) -> list[str]:
    """A line's words without its comment and punctuation, and with each tile as one word."""
    line = unicodedata.normalize("NFKC", line).translate(_TYPOGRAPHY).partition("#")[0]
    line = _SEAT_LABEL.sub(r"\1 ", _SPELLED_OUT.sub(_in_digits, " ".join(line.split())))
    line = _SPACED_TILE.sub(r"\1-\3", _BRACKETED.sub(r" \1-\2 ", line))
    return [word for found in _WORD.findall(line) if (word := found.rstrip(".!"))]


def _in_digits(tile: re.Match[str]) -> str:
    """`2-blank`, `six-five` and `double six`."""
    return "-".join([_ENDS.get(end.lower(), end) for end in (tile[1] or tile[2], tile[2])])


def is_number(word: str) -> bool:
    return word.isascii() and word.isdigit() and len(word) < 9


def move_words(text: str, names: Sequence[str]) -> list[str]:
    """The words of one move that carry meaning, in lower case."""
    words = [word.casefold() for word in words_of(text)]
    named = {folded(name) for name in names}
    return [word for word in words if word not in _FILLERS or word in named or len(words) == 1]


def read_tile(word: str) -> Tile:
    """Raises ValueError."""
    dotted = _DOTTED.fullmatch(word)
    return Tile.parse(dotted.expand(r"\1-\2") if dotted else word)


def split_move(words: list[str]) -> tuple[Tile, str]:
    """The tile that a move's words begin with, and what names its train. Raises ValueError."""
    first, second = [*words, "", ""][:2]
    if is_number(first) and is_number(second):
        return read_tile(f"{first}-{second}"), " ".join(words[2:])
    if first.endswith("m") and not second:  # As in 12-5m.
        return read_tile(first[:-1]), "m"
    return read_tile(first), " ".join(words[1:])


def find_train(word: str, names: Sequence[str], mover: int | None) -> int | None:
    """A seat's number is surest, then a name, and only then a word that could be one."""
    trains = dict.fromkeys(_OWN_WORDS, mover) | dict.fromkeys(MEXICAN_WORDS, MEXICAN)
    trains |= {folded(name): owner for owner, name in enumerate(names)}
    trains |= {train_word(train): train for train in (*range(len(names)), MEXICAN)}
    word = word.casefold()
    return trains.get(word, trains.get(word.removesuffix("'s")))


def laying(tile: Tile, train: int) -> Move:
    return Move.parse(f"{tile}@{train_word(train)}")


def read_move_option(option: str, text: str, names: Sequence[str], round: Round) -> Move:
    """The move that an option names for the seat on turn. It need not be legal."""
    names = names or [str(seat) for seat in range(round.players)]
    try:
        return Move.parse("".join(text.split()))
    except ValueError:
        words = move_words(text, names)
    if words and words[0] in END_WORDS:
        return END
    if words == ["pass"]:
        return PASS
    try:
        tile, place = split_move(words)
    except ValueError:
        raise InputError(
            f'{option}: {text[:40]!r} is not a move; write one like 12-5@m or "12-5 on {names[0]}"'
        ) from None
    trains: Sequence[int | None] = _trains_for(tile, round)
    if place:
        trains = [find_train(place, names, round.to_move)]
    if len(trains) != 1 or trains[0] is None:
        cause = f"there is no train {place[:40]!r}" if place else f"say where {tile} goes"
        raise InputError(f"{option}: {cause}; give m or {', '.join(names)}")
    return laying(tile, trains[0])


def _trains_for(tile: Tile, round: Round) -> list[int]:
    """The trains that a tile typed without one may mean: those that take it, or else match it."""
    legal = [move.train for move in round.legal_moves() if move.is_play and move.tile == tile]
    matching = [train for train in (*range(round.players), MEXICAN) if round.ends[train] in tile]
    return legal or matching or [round.to_move]
