"""Reads tiles, trains and moves however people type them: in a seat, a typed game or an option."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from mexican_train.engine.errors import InputError
from mexican_train.engine.round import Round
from mexican_train.engine.tiles import END, MEXICAN, PASS, Move, Tile, train_word
from mexican_train.referee.common.seat_names import find_seat, folded

MEXICAN_WORDS = ("m", "mt", "mex", "mexican")
END_WORDS = ("end", "done", "stop")
_OWN_WORDS = ("own", "mine", "me", "my", "my own", "his", "her", "their", "its")
# A last tile is called for whoever types a single move, so `last` adds nothing.
_FILLERS = ("play", "lay", "put", "@", "on", "onto", "to", "at", "the", "train", "seat", "last")

_DASHES = dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-")
_QUOTES = dict.fromkeys([0x22, 0x201C, 0x201D], " ")
_TYPOGRAPHY: dict[int, str] = _DASHES | _QUOTES | {0x2019: "'", 0x200B: "", 0xFEFF: ""}
_BRACKETED = re.compile(r"[(\[] ?([0-9]+) ?[-|:/, ] ?([0-9]+) ?[)\]]")
_SPACED_TILE = re.compile(r"(?<![^ ,;])([0-9]+) ([-|/]) ([0-9]+)")
_SEAT_LABEL = re.compile(r"^((?:hand )?[0-9]+):(?=[0-9]+[-|/])", re.IGNORECASE)
_WORD = re.compile(
    r"@|[0-9]+[-|:/.x][0-9]+(?=[mM][tT]?\b)|[0-9]+[-|:/][0-9][^\s,;@]*"
    r"|(?:seat|name):[0-9]+(?![-|:/0-9])|[^\s,;:=@]+"
)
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


def join_names(words: list[str], names: Collection[str]) -> list[str]:
    """The words, with each name of several words as one. The longest name is taken."""
    long = {folded(name) for name in names if " " in name}
    sizes = sorted({name.count(" ") + 1 for name in long}, reverse=True)
    joined: list[str] = []
    at = 0
    while at < len(words):
        runs = [" ".join(words[at : at + size]) for size in sizes]
        found = [run for run in runs if {folded(run), folded(run).removesuffix("'s")} & long]
        joined.append([*found, words[at]][0])
        at += 1 + joined[-1].count(" ") * bool(found)
    return joined


def move_words(text: str, names: Sequence[str]) -> list[str]:
    """The words of one move that carry meaning, the first of them in lower case."""
    words = join_names(words_of(text), names)
    fillers = set(_FILLERS) if len(words) > 1 else set()
    kept = [word for word in words if folded(word) not in fillers]
    # In `6-5 on On`, only the last word is a name.
    if len(kept) == 1 and words[-1] != kept[0] and folded(words[-1]) in map(folded, names):
        kept.append(words[-1])
    return [word.casefold() for word in kept[:1]] + kept[1:]


def read_tile(word: str) -> Tile:
    """Raises ValueError."""
    dotted = _DOTTED.fullmatch(word)
    return Tile.parse(dotted.expand(r"\1-\2") if dotted else word)


def split_move(words: list[str]) -> tuple[Tile, str]:
    """The tile that a move's words begin with, and what names its train. Raises ValueError."""
    first, second = [*words, "", ""][:2]
    if is_number(first) and is_number(second):
        return read_tile(f"{first}-{second}"), " ".join(words[2:])
    return read_tile(first), " ".join(words[1:])


def find_train(word: str, names: Sequence[str], mover: int | None) -> int | None:
    """A name goes before a word such as `own`. Raises InputError if it could mean two trains."""
    key, named = folded(word), {folded(name) for name in names}
    if key == "m" and key in named:
        raise InputError(
            f"{word} could be the Mexican train or a player; write mexican or {word}'s"
        )
    if key not in named and key.endswith("'s"):
        key, word = key[:-2], word[:-2]
        word = f"name:{word}" if key in named else word
    if {key, key.partition(":")[2]} & {*filter(None, named), *map(str, range(len(names)))}:
        return find_seat(word, names)
    return (dict.fromkeys(_OWN_WORDS, mover) | dict.fromkeys(MEXICAN_WORDS, MEXICAN)).get(key)


def laying(tile: Tile, train: int) -> Move:
    return Move.parse(f"{tile}@{train_word(train)}")


def read_move_option(
    option: str, text: str, names: Sequence[str], round: Round, seat: int | None = None
) -> Move:
    """The move that an option names for `seat`, or the seat on turn. It need not be legal."""
    mover = round.to_move if seat is None else seat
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
    trains: Sequence[int | None] = _trains_for(tile, round, mover)
    if place:
        trains = [find_train(place, names, mover)]
    if len(trains) != 1 or trains[0] is None:
        cause = f"there is no train {place[:40]!r}" if place else f"say where {tile} goes"
        raise InputError(f"{option}: {cause}; give m or {', '.join(names)}")
    return laying(tile, trains[0])


def _trains_for(tile: Tile, round: Round, mover: int) -> list[int]:
    """The trains that a tile typed without one may mean: those that take it, or else match it."""
    legal = [move.train for move in round.legal_moves() if move.is_play and move.tile == tile]
    matching = [train for train in (*range(round.players), MEXICAN) if round.ends[train] in tile]
    return (legal if mover == round.to_move else []) or matching or [mover]
