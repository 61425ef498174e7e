"""Reads the short form in which a person types a game. docs/typed-games.md describes it."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import dropwhile, islice, pairwise, takewhile
from typing import NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.engine.rules import MAX_PLAYERS, preset_names, read_rule
from mexican_train.engine.tiles import Tile
from mexican_train.protocol.text import printable
from mexican_train.protocol.transcript import TranscriptError, numbered_lines
from mexican_train.referee.common.spelling import (
    MEXICAN_WORDS,
    find_train,
    is_number,
    join_names,
    read_tile,
    words_of,
)

MAX_TYPED, MAX_LINE, MAX_NAME = 1 << 20, 2000, 64
_MAX_TITLE_LINES, _MAX_ERRORS = 1000, 10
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
    r"\b(?:can['\u2019]?t|cannot|could(?:n['\u2019]?t| not)) "
    r"(?:go|(?:play|cover)(?: it| the double(?![- ]\w))?)\b",
    re.IGNORECASE,
)
#: `double-9` on the `rules` line, which `words_of` has made a tile.
_SET = re.compile(r"\b(?:set )?([0-9]+)-\1\b(?: set\b(?! [0-9]))?")

_ACTIONS = {
    "played": "play plays played",
    "drew": "draw draws drew",
    "passed": "pass passes passed knock knocks knocked",
    "marked": "mark marks marked",
    "ended": "end ends ended",
    "declined": "declines declined",
    "out": "out",
}
_STATEMENTS = {
    "marked": "marker",
    "unmarked": "unmark unmarks unmarked",
    "starts": "start starts started starter begins began first",
    "score": "score scores scored",
    "total": "total totals",
    "wins": "win wins won winner winners",
}
_VERBS = {
    word: kind
    for kind, words in (*_ACTIONS.items(), *_STATEMENTS.items())
    for word in words.split()
}
#: The kinds that are about a round as a whole, and not about a moment of it.
_CLAIMS = ("starts", "score", "total", "wins", "trails")
_ON = ("@", "on", "onto", "to")
_FILLERS = {"and", "then", "the", "train", "a", "one", "tile", "is", "goes", "went"}
_FILLERS |= {"his", "her", "their", "point", "points"}
#: Below a game, these say something of it that is not understood, and so cannot be checked.
_TELLING = {"lost", "loses", "leads", "beat", "beats", "tie", "tied", "last"}
_TELLING |= {"blocked", "stalled", "domino", "champion"}
_REMARK = "if the line is a remark, begin it with #"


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


class Action(NamedTuple):
    """`kind` is an event's, or that of a claim, such as `out`. What was not typed is None."""

    line: int
    text: str
    seat: int | None
    kind: str
    tile: Tile | None = None
    train: int | None = None
    call: bool = False
    #: Whether it goes on from an action on the same line.
    follows: bool = False
    points: int | None = None
    #: What a win is of: `game`, `round`, or as in `round 3`.
    prize: str | None = None


class TypedHand(NamedTuple):
    line: int
    text: str
    tiles: list[Tile]
    #: With the tiles that are not known. It is 0 for a lone `?`, which stands for a whole hand.
    size: int


@dataclass
class TypedRound:
    line: int
    number: int | None = None
    engine: int | None = None
    #: A seat that has none has an unknown hand.
    hands: dict[int, TypedHand] = field(default_factory=dict)
    actions: list[Action] = field(default_factory=list)
    #: The claims of who starts.
    starters: list[Action] = field(default_factory=list)
    #: The claims about its end: who wins, and the scores and totals, one for each seat.
    claims: list[Action] = field(default_factory=list)
    scores: dict[int | None, Action] = field(default_factory=dict)
    #: Whether more is typed than the hunt for the engine and its laying.
    is_under_way: bool = False

    @property
    def has_begun(self) -> bool:
        return bool(self.hands or self.actions or self.scores)

    @property
    def is_blank(self) -> bool:
        """Whether it has no hand and no move."""
        return not self.hands and all(action.kind == "out" for action in self.actions)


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
        if words := _hand_first(words_of(_NO_PLAY.sub("passes", rest))):
            yield Line(number, line, words, _as_hand(rest, words))


def _hand_first(words: list[str]) -> list[str]:
    """`Ann's hand: 6-5` is `hand Ann 6-5`, and `my hand` is that of the player called Me."""
    at = next((at for at, word in enumerate(words) if _is_tile(word)), 0)
    if at < 2 or _key(words, at - 1) != "hand" or not all(map(_is_tile, words[at:])):
        return words
    owner = " ".join(words[: at - 1])
    if owner.casefold() == "my":
        return ["hand", "Me", *words[at:]]
    return ["hand", *owner[:-2].split(), *words[at:]] if owner.endswith("'s") else words


def lines_among(text: str, numbers: Collection[int]) -> Iterator[Line]:
    """Only the lines with these numbers."""
    lines = enumerate(text[:MAX_TYPED].split("\n") if numbers else (), 1)
    return read_lines("\n".join([line[:MAX_LINE] if at in numbers else "" for at, line in lines]))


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


def is_typed(text: str) -> bool:
    """Whether a text begins as a typed game does, or has a hand or scores below a title."""
    lines = islice(numbered_lines(text[:MAX_TYPED]), _MAX_TITLE_LINES)
    beginning = [line[:MAX_LINE] for _, line in lines]
    for index, line in enumerate(read_lines("\n".join(beginning))):
        is_hand = line.words[0].casefold() == "hand" and bool(TILE_LIKE.match(line.words[-1]))
        # Such a line lacks only its colon, which the reader will say.
        is_hand = is_hand or (len(line.words) > 3 and all(map(TILE_LIKE.match, line.words[1:])))
        is_pad = line.words[0].casefold() in ("score", "scores", "round") and len(line.words) > 2
        is_pad = is_pad and _is_points(line.words[-1])
        if is_hand or is_pad or line.as_hand or (line.is_heading and not index):
            return True
    return False


class TypedText:
    """Raises TranscriptError, with the line, for what cannot be read."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_TYPED:
            raise TranscriptError(f"a typed game has at most {MAX_TYPED >> 20} MiB")
        self.names: list[str] = []
        self.preset = "classic"
        self.changes: dict[str, object] = {}
        self.rounds: list[TypedRound] = []
        self._seats: dict[str, int] = {}
        #: Whether a `round` or `engine` line began the last round.
        self._is_headed = False
        lines = list(read_lines(text))
        for number, name in find_names(lines, {*_VERBS, *_FILLERS}):
            self._add_player(number, name)
        # Where a player is called by a number, numbers are names.
        if not any(is_number(name) and name != str(at) for at, name in enumerate(self.names)):
            self._seats |= {str(seat): seat for seat in range(len(self.names))}
        if "me" in self._seats:
            self._seats.setdefault("i", self._seats["me"])
        if len(self.names) > MAX_PLAYERS:
            raise TranscriptError(f"a game seats at most {MAX_PLAYERS} players", number)
        lines = [line._replace(words=join_names(line.words, self.names)) for line in lines]
        begins = (at for at, line in enumerate(lines) if line.begins_game or self._is_plain(line))
        first = next(begins, 0)
        last = next((at for at in reversed(range(len(lines))) if self._tells(lines[at])), 0)
        #: The numbers of the lines that were taken for a title or a closing remark.
        self.left_out = [line.number for line in lines[:first] + lines[last + 1 :]]
        self._read_all(lines[first : last + 1])
        if not self.rounds:
            raise TranscriptError(
                "there is no round; begin one with a line like `hand Ann 6-2 5-1`"
            )
        # A pad may end in the heading of a round that was never played.
        end = self.rounds[-1]
        is_pad = any(each.is_blank and each.scores for each in self.rounds)
        if is_pad and not (end.has_begun or end.claims or end.starters):
            self.rounds.pop()

    def refuse_any_part(self, outside: Iterable[Line]) -> None:
        """Raise TranscriptError if one of the lines around a quoted game goes on with it."""
        for line in outside:
            if self._is_plain(line._replace(words=join_names(line.words, self.names))):
                reason = "this line is of the game, but is not quoted like the rest"
                raise TranscriptError(f"{reason}; quote it, or begin it with #", line.number)

    def _keys(self, line: Line) -> list[str]:
        return [word.casefold() for word in self._without_fillers(line.words)]

    def _is_plain(self, line: Line) -> bool:
        """Whether a line reads as a part of the game, even mistyped, and so is no title."""
        keys = self._keys(line)
        first, second = _key(keys, 0), _key(keys, 1)
        is_named = first.removesuffix("'s") in self._seats and not is_number(first)
        # `Ann played well` is a title.
        has_tile = any(map(TILE_LIKE.match, keys[1:3]))
        if is_named and (has_tile or (_is_like(second, _VERBS) and not second.startswith("play"))):
            return True
        presets = set(preset_names())
        is_value = second in self._seats or second in presets or _is_points(second)
        if is_value and _is_like(first, (*HEADINGS, "totals", "winner", "starter", "first")):
            return True
        is_rules = bool(presets & {*keys}) and {*keys} <= {*presets, "house", "rules"}
        return is_rules or self._count_scores(keys) > 1

    def _tells(self, line: Line) -> bool:
        """Whether a line says anything of the play, and so is no closing remark."""
        keys = [key.removesuffix("'s") for key in self._keys(line)]
        names = [key for key in keys if key in self._seats and not is_number(key)]
        # `Mark` or `Drew` here may be a writer's name, and not the verb.
        kinds = [None if key in names else _VERBS.get(key) for key in keys]
        if (line.is_heading and keys[1:]) or any(map(TILE_LIKE.match, keys)) or line.as_hand:
            return True
        if any(kind in _ACTIONS for kind in kinds[:2]) or any(map(str.isdigit, line.words[:2])):
            return True
        has_number = any(map(_is_points, keys))
        has_claim = any(kind in (*_STATEMENTS, "out", "passed") for kind in kinds)
        has_claim = has_claim and (bool(names) or "starts" not in kinds)
        if (has_claim or _TELLING.intersection(keys)) and (names or has_number or not keys[1:]):
            return True
        is_counted = has_number and keys[0] in names
        return is_counted or self._count_scores(keys) > 0 or self._is_plain(line)

    def _count_scores(self, keys: list[str]) -> int:
        named = {name.casefold() for name in self.names}
        return sum([name in named and _is_points(points) for name, points in pairwise(keys)])

    def _without_fillers(self, words: list[str]) -> list[str]:
        """A word such as `A` is kept where it can be a player's name."""
        kept: list[str] = []
        for at, word in enumerate(words):
            before, key, after = words[at - 1].casefold(), word.casefold(), _key(words, at + 1)
            is_placed = not kept or before in _ON or _is_points(after)
            is_placed = is_placed or _VERBS.get(after) in _CLAIMS or before.startswith("winner")
            is_placed = is_placed or (len(kept) == 1 and before in _VERBS.keys() - self._seats)
            is_filler = key in _FILLERS or (key, after) == ("to", "start")
            # In `wins the round with 0`, the number is not the round's.
            is_filler = is_filler or (key == "with" and not _is_points(after))
            if not is_filler or (key in self._seats and is_placed):
                kept.append(word)
        return kept

    def _read_all(self, lines: Sequence[Line]) -> None:
        """Goes on past a line that cannot be read, to report each cause with its first line."""
        causes: dict[str, int] = {}
        for line in lines:
            try:
                self._read(line)
            except (ValueError, InputError) as error:
                causes.setdefault(printable(str(error)), line.number)
                if len(causes) == _MAX_ERRORS:
                    break
        if causes:
            (cause, number), *others = causes.items()
            more = [f"line {at}: {other}" for other, at in others]
            raise TranscriptError("\n".join([cause, *more]), number)

    def _read(self, line: Line) -> None:
        words, as_hand = line.words, line.as_hand
        heading, rest = words[0].casefold(), words[1:]
        second = _key(self._keys(line), 1)
        is_deed = second not in self._seats and (second in _VERBS or TILE_LIKE.match(second))
        if heading in self._seats and (is_deed or as_hand):
            heading = ""  # A player may be called Round or Hand.
        if heading in ("players", "rules") and any(each.has_begun for each in self.rounds):
            raise ValueError(f"the `{heading}` line belongs before the first round")
        if heading == "rules":
            self._read_rules([word.casefold() for word in rest])
        elif heading in ("round", "engine"):
            self._read_round(line)
        elif heading == "hand":
            self._read_hand(line, rest)
        elif as_hand and self._lacks_hand(as_hand[0]):
            self._read_hand(line, as_hand)
        elif _VERBS.get(heading) in ("score", "total"):
            self._read_scores(line, _VERBS[heading], rest)
        elif heading == "points" and heading not in self._seats:
            self._read_scores(line, "score", rest)
        elif heading == "final" and _VERBS.get(second) in ("score", "total"):
            self._read_scores(line, "total", rest[1:])
        elif heading in ("winner", "winners") and rest:
            rest = self._without_fillers(words)[1:] or rest
            more = list(dropwhile(lambda word: word.casefold() != "with", rest))
            for name in rest[: len(rest) - len(more)] or rest:
                self._read_actions(line, [name, "wins", *more])
        elif heading != "players":
            self._read_actions(line, words)

    def _lacks_hand(self, name: str) -> bool:
        """Whether `Ann: 6-5 5-5` gives a hand here, and not two plays."""
        seat = self._seats.get(name.casefold())
        if seat is None and " " in name:
            return False
        if not self.rounds or self.rounds[-1].scores:
            return True
        return not self.rounds[-1].actions and seat not in self.rounds[-1].hands

    def _read_scores(self, line: Line, kind: str, words: list[str]) -> None:
        """In the order of the players, or each after its player's name."""
        self._require_players()
        words = self._without_fillers(words)
        seats: Iterable[int] = range(len(self.names))
        if len(words) != len(self.names) or not all(map(_is_points, words)):
            is_named = len(words) == 2 * len(self.names) or not all(map(_is_points, words))
            if not words or len(words) % 2 or not is_named:
                raise ValueError(f"give {len(self.names)} scores, in the order of the players")
            seats, words = list(map(self._seat, words[::2])), words[1::2]
            if len(set(seats)) < len(words):
                raise ValueError("a player has two scores on this line")
        for seat, word in zip(seats, words, strict=True):
            self._add(Action(line.number, line.text, seat, kind, points=_points(word)))

    def _read_actions(self, line: Line, words: list[str]) -> None:
        words = self._without_fillers(words)
        is_claim = any(_VERBS.get(word.casefold()) in ("starts", "score") for word in words[:2])
        if not self.rounds and not is_claim:
            raise ValueError(f"the hands come first, on lines like `Ann: 6-2 5-1`; {_REMARK}")
        self._require_players()
        actions = self._actions(line, words)
        if actions[0].kind in ("out", "unmarked"):  # As in `Ann goes out with 1-3`.
            actions.append(actions.pop(0))
        if actions[0].kind == "starts" and self.rounds and self.rounds[-1].is_under_way:
            if actions[1:]:
                raise ValueError("`starts` says who has the first turn of a round; leave it out")
            self._begin_round(line.number)
        for action in actions:
            self._add(action)

    def _add(self, action: Action) -> None:
        if not self.rounds:
            self._begin_round(action.line)
        round = self.rounds[-1]
        if action.kind == "score":
            earlier = round.scores.get(action.seat)
            if earlier and round.is_blank and not self._is_headed:
                round = self._begin_round(action.line)
            elif earlier and earlier.points != action.points:
                reason = f"line {earlier.line} gives this round other scores; delete one of the two"
                raise ValueError(f"{reason}, or begin the next round with a line like `round 2`")
            round.scores[action.seat] = action
        if action.kind in ("score", "played"):
            round.is_under_way |= action.tile is None or not action.tile.is_double
        claims = round.starters if action.kind == "starts" else round.claims
        (claims if action.kind in _CLAIMS else round.actions).append(action)

    def _begin_round(self, number: int) -> TypedRound:
        self.rounds.append(TypedRound(number))
        self._is_headed = False
        return self.rounds[-1]

    def _require_players(self) -> None:
        if len(self.names) < 2:
            raise ValueError(
                "a game needs at least 2 players; if their hands are not known, name them all in "
                "their order, on a line like `players Ann Bob` above the hands"
            )

    def _add_player(self, number: int, name: str) -> None:
        key = name.casefold()
        if key in self._seats:
            raise TranscriptError(printable(f"two players are called {name[:40]}"), number)
        if key == "@" or TILE_LIKE.match(key) or len(name) > MAX_NAME:
            reason = f"`{name[:40]}` cannot be a player's name; a name comes first here"
            raise TranscriptError(printable(reason), number)
        self._seats[key] = len(self.names)
        self.names.append(printable(name))

    def _read_rules(self, words: list[str]) -> None:
        words = _SET.sub(r"set \1", " ".join(words)).split()
        if words and words[0] in preset_names():
            self.preset = words.pop(0)
        if len(words) % 2:
            raise ValueError(
                "the rules are classic or hub or another preset, then any changes, such as set=9"
            )
        self.changes.update(map(read_rule, words[::2], words[1::2]))

    def _read_round(self, line: Line) -> None:
        if not self.rounds or self.rounds[-1].has_begun:
            self._begin_round(line.number)
        round, words, self._is_headed = self.rounds[-1], line.words, True
        while words:
            key, value = _key(words, 0), _key(words, 1)
            if key == "round" and is_number(value):
                round.number = int(value)
            elif key == "engine" and is_number(value):
                round.engine = int(value)
            elif key == "engine" and TILE_LIKE.match(value) and read_tile(value).is_double:
                round.engine = read_tile(value).high
            elif words is not line.words and words[1:] and _is_points(words[-1]):
                self._read_scores(line, "score", words[key in ("score", "scores") :])
                return
            elif words is not line.words and key in self._seats:
                if value in _VERBS:
                    self._read_actions(line, words)
                else:
                    self._read_scores(line, "score", words)
                return
            else:
                raise ValueError("a round begins with a line like `round 3` or `engine 10-10`")
            words = words[2:]

    def _read_hand(self, line: Line, words: list[str]) -> None:
        if len(words) < 2:
            raise ValueError("a hand is a name and its tiles, as in `hand Ann 6-2 5-1`")
        last = self.rounds[-1] if self.rounds else None
        # Under a `round` line, the scores may stand above the hands.
        if last is None or last.actions or (last.scores and not self._is_headed):
            self._begin_round(line.number)
        seat = self._seat(words[0])
        if seat in self.rounds[-1].hands:
            raise ValueError(f"{self.names[seat]} already has a hand in this round")
        tiles = [_tile(word) for word in words[1:] if word.casefold() not in UNKNOWN_WORDS]
        size = len(words) - 1 if tiles or words[2:] else 0
        self.rounds[-1].hands[seat] = TypedHand(line.number, line.text, tiles, size)

    def _actions(self, line: Line, words: list[str]) -> list[Action]:
        first, second = _key(words, 0), _key(words, 1)
        seat = None
        # A player's name wins over a verb that is spelled the same, as with Mark and Drew.
        if first in self._seats or (first and first not in _VERBS and not TILE_LIKE.match(first)):
            seat = self._seat(words.pop(0))
        elif first in _VERBS and second in self._seats:  # As in a transcript: `played 0 12-5@0`.
            seat = self._seat(words.pop(1))
        actions: list[Action] = []
        while words:
            word = words.pop(0)
            key, following = word.casefold(), _key(words, 0)
            kind = _VERBS.get(key, "played")
            action = Action(line.number, line.text, seat, kind, follows=bool(actions))
            last = actions[-1] if actions else None
            if key == "to" and last and last.kind == "wins" and len(self.names) == 2:
                other = 1 - (last.seat or 0)  # As in `Ann wins 0 to 8`.
                actions.append(_claim(last._replace(seat=other, kind="trails"), word, words))
            elif key in (*_ON, "last") or (key in MEXICAN_WORDS and key not in self._seats):
                if last is None or last.tile is None:
                    raise ValueError(f"`{word}` belongs after a tile")
                if last.kind == "drew":  # `draws 9-3@m` draws the tile and plays it.
                    actions.append(last := action._replace(tile=last.tile))
                if key == "last":
                    actions[-1] = last._replace(call=True)
                else:
                    train = self._train(words if key in _ON else [key], seat, key != "@")
                    actions[-1] = last._replace(train=train)
            elif actions and key in self._seats and _VERBS.get(following) in ("score", "total"):
                seat = self._seats[key]
            elif key not in _VERBS:
                if _is_points(key):
                    raise ValueError(f"'{key}' is not a tile; write 6-5, or `Ann scores {key}`")
                if not any(map(str.isdigit, key)):
                    raise ValueError(self._stray(word, line))
                actions.append(action._replace(tile=_tile(word)))
            elif kind in _CLAIMS:
                actions.append(_claim(action, word, words))
            elif key == "marker" and following in ("on", "off"):
                actions.append(action._replace(kind="marked" if following == "on" else "unmarked"))
                del words[0]
            elif kind == "drew" and (not words or following in _VERBS):
                actions.append(action)
            elif key.startswith("play") and following == "first":
                continue
            elif kind in ("played", "drew"):
                if not words:
                    raise ValueError(f"name the tile, as in `{word} 9-3`")
                tile = words.pop(0)
                is_unknown = kind == "drew" and following in UNKNOWN_WORDS
                actions.append(action._replace(tile=None if is_unknown else _tile(tile)))
            else:
                actions.append(action)
        if not actions:
            raise ValueError("say what was done: a tile, `draws` and a tile, or `passes`")
        return actions

    def _stray(self, word: str, line: Line) -> str:
        """What is wrong with a word that has no place in a move."""
        if seat := self._seats.get(word.casefold().removesuffix("'s")):
            name = " ".join(self.names[seat - 1 : seat + 1])
            if name.casefold() in line.text.casefold():
                listed = ", ".join([*self.names[: seat - 1], name, *self.names[seat + 1 :]])
                return f"if {name} is one player, write `players {listed}`, with commas"
        return f"`{word[:40]}` is no tile and no action; {_REMARK}"

    def _seat(self, word: str) -> int:
        key = word.casefold()
        seat = self._seats.get(key, self._seats.get(key.removesuffix("'s")))
        if seat is None:
            known = ", ".join(self.names)
            remedy = "write your name" if key in ("i", "me", "my") else _REMARK
            raise ValueError(f"`{word[:40]}` is not a player; they are {known}; {remedy}")
        return seat

    def _train(self, words: list[str], seat: int | None, is_named: bool) -> int:
        word = words.pop(0) if words else "its"  # As in `on her train`, without its fillers.
        if is_named and is_number(word) and word in self._seats:
            return self._seats[word]
        key = word.casefold()
        is_mine = key in ("my", "mine") and key not in self._seats
        if is_mine and self._seats.get("me", seat) != seat:
            raise ValueError(f"`{word}` could mean two trains here; write `on Me` or `on own`")
        train = find_train(word, self.names, seat)
        if train is None:
            raise ValueError(f"`{word[:40]}` is not a train; give m or {', '.join(self.names)}")
        return train


def _claim(action: Action, verb: str, words: list[str]) -> Action:
    """Takes from `words` what belongs to it, as in `wins the game with 6 points`."""
    if action.seat is None:
        raise ValueError(f"say who, as in `Ann {verb}`; {_REMARK}")
    if action.kind == "wins" and _key(words, 0) in ("round", "hand", "game"):
        action = action._replace(prize="game" if words.pop(0).casefold() == "game" else "round")
        if action.prize == "round" and words and is_number(words[0]):
            action = action._replace(prize=f"round {int(words.pop(0))}")
    if words[1:] and words[0].casefold() == "with":
        del words[0]
    if action.kind in ("score", "total", "trails") or (action.kind == "wins" and words):
        action = action._replace(points=_points(words.pop(0) if words else verb))
    return action


def _tile(word: str) -> Tile:
    try:
        return read_tile(word)
    except ValueError:
        # Every set has this one.
        raise ValueError(f"`{word[:40]}` is not a tile; write one like 6-5") from None


def _key(words: list[str], at: int) -> str:
    """A word in lower case, or nothing past the last."""
    return words[at].casefold() if at < len(words) else ""


def _is_points(word: str) -> bool:
    return is_number(word.removeprefix("-"))


def _points(word: str) -> int:
    if not _is_points(word):
        raise ValueError(f"`{word[:40]}` is not a number of points; {_REMARK}")
    return int(word)


def _is_like(word: str, words: Iterable[str]) -> bool:
    return bool(get_close_matches(word[:20], words, 1, 0.8))
