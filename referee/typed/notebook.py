"""Turns a game that was written as in a notebook into the plain lines of a typed game."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from mexican_train.engine.rules import MAX_PLAYERS
from mexican_train.protocol.transcript import TranscriptError, numbered_lines
from mexican_train.referee.common.spelling import join_names, words_of

MAX_LINE, MAX_NAME = 2000, 64
HEADINGS = ("players", "rules", "round", "engine", "hand", "scores")
TILE_LIKE = re.compile(r"[0-9]+[-|:/][0-9]")
#: Each stands for one tile that is not known, or alone for a whole hand.
UNKNOWN_WORDS = ("?", "??", "?-?", "unknown")

_BULLET = re.compile(r"[-*\u2022\u2013]\s+")
_COUNTED = re.compile(r"(?:(turn|move)\s+)?([0-9]+)[.):]\s+(?=(\S))", re.IGNORECASE)
_HOLDS = ("hand", "has", "had", "holds")
_NUMERIC = re.compile(r"[0-9].")
_BETWEEN_NAMES = re.compile(r"[,;]? (?:and|&) (?!,)|[,;]", re.IGNORECASE)
_QUOTED = re.compile(r'["\u201c]([^"\u201d]+)["\u201d]')
_SCORES = re.compile(
    r"^(?:round [0-9]+(?: scores?)?|scores?) (?!engine|scores? )(?=\D.* -?[0-9]+$)", re.I
)
_SCORER = re.compile(r"(?:and )?(\S.*?) -?[0-9]+(?: |$)")
_PAD_LINE = re.compile(r"(?i)round|score|total|final")
#: A dash that only separates, as in `Round 3 - Ann - 40, Bob-0`. In `Ann -40` it is a sign.
_PAD_DASH = re.compile(
    r"\s[-\u2013\u2014]\s(?=[^\W\d])"
    r"|(?<=[^\W\d])(?:\s?[-\u2013\u2014]\s(?=-?\d)|[-\u2013\u2014](?=\d+\s*(?:[,;]|$)))"
)
_NO_PLAY = re.compile(
    r"\b(?:can['\u2019]?t|cannot|could(?:n['\u2019]t| not)) (?:play|go)\b", re.IGNORECASE
)


class Line(NamedTuple):
    number: int
    text: str
    words: list[str]
    #: A name and tiles, if the line could be a hand such as `Ann: 6-5 5-5`.
    as_hand: list[str] | None

    @property
    def is_heading(self) -> bool:
        return self.words[0].casefold() in HEADINGS

    @property
    def begins_game(self) -> bool:
        """Anything above the first such line is a title. A mistyped heading is not."""
        tiles = sum(TILE_LIKE.match(word) is not None for word in self.words)
        return self.is_heading or self.as_hand is not None or tiles > 1 or "=" in self.text


def read_lines(text: str) -> Iterator[Line]:
    """The lines that have words, without bullets and the numbers of a numbered list."""
    # Seats count from 0 and lists from 1, so `1. 6-4` is a seat's play only beside a `0.` line.
    names_seats = re.search(r"^\s*0[.):]", text, re.MULTILINE) is not None
    for number, line in numbered_lines(text):
        if len(line) > MAX_LINE:
            raise TranscriptError(f"a line has at most {MAX_LINE} characters", number)
        rest = line[found.end() :] if (found := _BULLET.match(line)) else line
        counted = _COUNTED.match(rest)
        if counted and (counted[1] or not (names_seats or counted[0].rstrip().endswith(":"))):
            rest = rest[counted.end() :]
        if _PAD_LINE.match(rest):
            rest = _PAD_DASH.sub(" ", rest)
        if words := words_of(_NO_PLAY.sub("passes", rest)):
            yield Line(number, line, words, _as_hand(rest, words))


def _as_hand(text: str, words: list[str]) -> list[str] | None:
    at = next((at for at, word in enumerate(words) if _is_tile(word)), 0)
    name, tiles = words[:at], words[at:]
    has_verb = len(name) > 1 and name[-1].casefold() in _HOLDS
    is_labelled = has_verb or (":" in text and words_of(text.partition(":")[0]) == name)
    name = name[:-1] if has_verb else name
    is_whole = len(tiles) > 1 or tiles[0].casefold() in UNKNOWN_WORDS
    if not (name and is_labelled and is_whole and all(map(_is_tile, tiles))):
        return None
    if name[1:] and name[0].casefold() in HEADINGS:
        return None
    return [" ".join(name).removesuffix("'s" * has_verb), *tiles]


def _is_tile(word: str) -> bool:
    return word.casefold() in UNKNOWN_WORDS or TILE_LIKE.match(word) is not None


def _goes_on_a_name(word: str) -> bool:
    """`Player 2` is a name, but in `Ann 65` a tile is mistyped."""
    return not (_is_tile(word) or _NUMERIC.match(word) or word.casefold() in _HOLDS)


def find_names(lines: Sequence[Line], keywords: Collection[str]) -> list[tuple[int, str]]:
    """The players, each with its line: those of `players`, the first hands or the first scores."""
    listings: list[Line] = []
    dealt: dict[str, tuple[int, str]] = {}
    for line in lines:
        first, *rest = line.words
        name = line.as_hand[0] if line.as_hand else ""
        # `Ann plays: 6-5 5-5` brings in no new player.
        if " ".join([word for word in name.casefold().split() if word not in keywords]) in dealt:
            name = ""
        if first.casefold() == "hand" and rest:
            name = " ".join([rest[0], *takewhile(_goes_on_a_name, rest[1:])])
        if name:
            dealt.setdefault(name.casefold(), (line.number, name))
        elif first.casefold() == "players" and not dealt:
            listings.append(line)
        elif dealt and not line.is_heading and any(map(_is_tile, line.words)):
            break
        if len(dealt) + len(listings) > MAX_PLAYERS * 2:
            break
    if listings:
        return [(line.number, name) for line in listings for name in _listed(line, lines, dealt)]
    if "hand" in dealt:
        reason = "a player who is called Hand needs a line like `players Hand Bob` above the hands"
        raise TranscriptError(reason, dealt["hand"][0])
    found = (_SCORES.match(" ".join(line.words)) and line for line in lines if not dealt)
    if pad := next(filter(None, found), None):
        return [
            (pad.number, name) for name in _SCORER.findall(_SCORES.sub("", " ".join(pad.words)))
        ]
    return list(dealt.values())


def _listed(listing: Line, lines: Sequence[Line], dealt: Collection[str]) -> list[str]:
    """Quotation marks, commas and the hands show where a name of several words ends."""
    text = listing.text.partition("#")[0]
    pieces = _BETWEEN_NAMES.split(re.sub(r"(?i)^.*?players[\s:]*", "", text))
    marked = _QUOTED.findall(text) or pieces * (len(pieces) > 1)
    names = {" ".join(words_of(each)).casefold() for each in marked[: MAX_PLAYERS + 1]}
    # Commas need not stand between all names, as in `players Ann, Bob Cy` above `Bob 6-5`.
    others = "".join([f"\n {' '.join(line.words)} " for line in lines if line is not listing])
    others = others.casefold().replace("\n hand ", "\n ")
    for name in list(names):
        is_split = any(f"\n {word} " in others for word in {*name.split()[:9]} - names)
        if is_split and f" {name} " not in others:
            names.remove(name)
    names.update(dealt)
    return [
        name
        for piece in pieces
        for name in join_names(words_of(piece), [each for each in names if len(each) <= MAX_NAME])
    ]
