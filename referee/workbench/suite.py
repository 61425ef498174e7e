"""Reads and writes the suite file of spec/SUITE.md: positions with best or forbidden moves."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, cast

from mexican_train.engine.errors import InputError
from mexican_train.engine.events import Event
from mexican_train.engine.round import Round
from mexican_train.engine.rules import Rules, make_rules, preset_names
from mexican_train.engine.tiles import Move, Tile
from mexican_train.engine.view import View
from mexican_train.protocol.formatter import format_message
from mexican_train.protocol.messages import Command, Go, Hand, NewGame, NewRound, RoundOver
from mexican_train.protocol.parser import parse_command
from mexican_train.protocol.text import printable
from mexican_train.referee.common.files import read_text, write_file
from mexican_train.referee.common.game_options import MAX_MILLISECONDS
from mexican_train.referee.common.plural import counted
from mexican_train.referee.common.spelling import is_number, read_move_option
from mexican_train.referee.replay.position import Position
from mexican_train.referee.system.files import updating
from mexican_train.referee.transcripts.pasted_position import is_position

FORMAT_VERSION = 1
MAX_SUITE = 32 << 20

_MOST_PROBLEMS = 50
_MAX_STATEMENT = 10_000
_MOST_STATEMENTS = 20_000
_MAX_ID = 999_999_999
_BEGINNING = re.compile(r"(?:\s*+#[^\n]*+)*+\s*+mtsuite\b", re.IGNORECASE)
_CASE = re.compile(r"^[ \t]*+case\b.*+\n(?:.*+\n){0,40}?[ \t]*+(?:best|avoid)\b", re.I | re.M)
_LINE = re.compile(r"^[^\S\n]*+>?+(?:[^\S\n]|;)*+([^#\n]+)", re.MULTILINE)
_NAME = re.compile(r"case:?(?!\S)", re.IGNORECASE)
_PART = re.compile(r"[^;\s][^;]*")
_ONE_WORD_MOVE = re.compile(r"\S+@\S+|end|pass")
_MARKS = ("best", "avoid")
_ONCE = ("newgame", "rules", "position", "go")
# A bot's own log has these among the lines that matter.
_PASSED_OVER = ("mti", "isready")


class Case(NamedTuple):
    name: str
    position: Position
    #: If there are any, the answer must be one of them.
    best: tuple[Move, ...]
    avoid: tuple[Move, ...]
    #: Written above its moves, and not read back.
    comment: str = ""

    @classmethod
    def of(cls, name: str, position: Position, best: Iterable[str], avoid: Iterable[str]) -> "Case":
        """With moves as people type them. Raises InputError unless a bot can pass and can fail."""
        round = position.round
        good, bad = _moves("best", best, round), _moves("avoid", avoid, round)
        case = cls(name, position, good, bad)
        passing = [move for move in position.go.legal if case.accepts(move)]
        if both := [move for move in good if move in bad]:
            raise InputError(f"{both[0]} is both best and to be avoided")
        if not good and not bad:
            raise InputError(
                f"a case needs a `best` move, or one to `avoid`; {_legal_in_words(round)}"
            )
        if len(passing) in (0, len(position.go.legal)):
            outcome = "pass" if passing else "fail"
            raise InputError(f"every legal move would {outcome}, so this tests nothing")
        return case

    def accepts(self, move: Move | None) -> bool:
        return move is not None and move not in self.avoid and (not self.best or move in self.best)

    def expectation(self) -> list[str]:
        """Its `best` and `avoid` lines."""
        marks = zip(_MARKS, (self.best, self.avoid), strict=True)
        return [f"{word} {' '.join(map(str, moves))}" for word, moves in marks if moves]


class _Statement(NamedTuple):
    line: int
    word: str
    rest: str

    def parsed(self, rules: Rules | None = None) -> Command | None:
        text = re.sub(r" ?, ?", ",", f"{self.word} {self.rest.lower()}")
        return parse_command(text.encode(), rules.players if rules else 0, rules)


def is_suite(text: str) -> bool:
    """Also with its first line wrong, since it would then be taken for one pasted position."""
    start = text[: 1 << 16]
    return bool(_BEGINNING.match(text) or (is_position(start) and _CASE.search(start)))


def read_suite(path: str, text: str) -> list[Case]:
    """One InputError names the first problem of every case."""
    if len(text) > MAX_SUITE:
        raise InputError(f"{path} is larger than a suite's limit of {MAX_SUITE >> 20} MiB")
    groups = _groups(path, text)
    _check_heading(path, next(groups))
    cases, problems = [], []
    for group in groups:
        try:
            cases.append(_read_case(group))
        except InputError as problem:
            problems.append(printable(f"{path}, {problem}"))
            if len(problems) == _MOST_PROBLEMS:
                problems.append("The rest of the file was not read.")
                break
    if problems:
        raise InputError("\n".join(problems))
    return cases


def find_case(cases: Sequence[Case], text: str) -> tuple[int, Case]:
    if not is_number(text) or not 1 <= int(text) <= len(cases):
        raise InputError(f"in this suite --at takes 1 to {len(cases)}, not {text[:40]!r}")
    return int(text), cases[int(text) - 1]


def open_suite(path: str) -> tuple[str, list[Case]]:
    """The text and cases of a suite that is to be added to. It need not exist."""
    if path == "-":
        raise InputError("--save takes the name of a suite file")
    if not os.path.isdir(os.path.dirname(path) or "."):
        raise InputError(f"cannot write {path}: there is no such folder")
    text = read_text(path, MAX_SUITE) if os.path.isfile(path) else ""
    if not text.strip():
        return f"mtsuite {FORMAT_VERSION}\n", []
    if not is_suite(text):
        raise InputError(f"{path} exists and is not a suite; give --save another name")
    return text, read_suite(path, text)


def save_cases(path: str, cases: Iterable[Case]) -> tuple[int, int]:
    """Add the cases that a suite lacks, unless it says the opposite of that position.

    Returns how many were added, and how many it now has.
    """
    cases = list(cases)
    with updating(path):
        text, old = open_suite(path)
        known = set(map(_essence, old))
        by_position = {case.position.lines(): case for case in old}
        new = {
            essence: case
            for case in cases
            if (essence := _essence(case)) not in known
            and not _contradicts(case, by_position.get(case.position.lines()))
        }
        if new:
            added = "\n".join(map(_written, new.values()))
            # A pasted position is taken on trust, and one bad case would spoil the whole file.
            read_suite("the new case", f"mtsuite {FORMAT_VERSION}\n{added}")
            data = f"{text.rstrip()}\n\n{added}".encode()
            if len(data) > MAX_SUITE:
                limit = f"{MAX_SUITE >> 20} MiB"
                raise InputError(f"{path} would pass {limit}; give --save another name")
            write_file(path, data)
    return len(new), len(old) + len(new)


def _contradicts(case: Case, other: Case | None) -> bool:
    legal = case.position.go.legal
    return other is not None and not any(case.accepts(m) and other.accepts(m) for m in legal)


def _essence(case: Case) -> object:
    return case.position.lines(), frozenset(case.best), frozenset(case.avoid)


def _written(case: Case) -> str:
    greeting, story, question = [each.decode() for each in case.position.lines()]
    # Each round is one line, so that a case stays short enough to find one's way in.
    story = re.sub(r"\n(?!round |$)", "; ", story) if case.position.story else ""
    lines = [f"case {' '.join(printable(case.name).replace('#', ' ').split())}".rstrip()]
    lines += [f"# {printable(case.comment)}"] * bool(case.comment) + case.expectation()
    return "\n".join([*lines, greeting + story + question])


def _groups(path: str, text: str) -> Iterator[list[_Statement]]:
    """The statements before the first case, and then those of each case."""
    group: list[_Statement] = []
    for statement in _statements(text.replace("\x1a", "")):
        if statement.word == "case":
            yield group
            group = []
        group.append(statement)
        if len(group) > _MOST_STATEMENTS:
            limit = f"a case has at most {_MOST_STATEMENTS:,} statements"
            raise InputError(f"{path}, line {statement.line}: {limit}")
    yield group


def _statements(text: str) -> Iterator[_Statement]:
    number, counted_to = 1, 0
    for found in _LINE.finditer(text):
        number += text.count("\n", counted_to, found.start())
        counted_to, line = found.start(), found[1]
        for part in [line] if _NAME.match(line) else (each[0] for each in _PART.finditer(line)):
            word, *rest = part.split(None, _MAX_STATEMENT)
            yield _Statement(number, word.lower().removesuffix(":"), " ".join(rest))


def _check_heading(path: str, heading: Sequence[_Statement]) -> None:
    if not heading or heading[0].word != "mtsuite":
        raise InputError(f"{path}: a suite begins with the line `mtsuite {FORMAT_VERSION}`")
    if heading[0].rest != str(FORMAT_VERSION):
        raise InputError(
            f"{path} is a suite of version {printable(heading[0].rest[:20]) or '(none)'}, and this "
            f"mt-referee reads version {FORMAT_VERSION}; upgrade mt-referee"
        )
    if len(heading) > 1:
        raise InputError(f"{path}, line {heading[1].line}: a `case` line must come before this")


@contextmanager
def _blaming(statement: _Statement) -> Iterator[None]:
    try:
        if len(statement.rest) > _MAX_STATEMENT:
            raise ValueError(f"a statement has at most {_MAX_STATEMENT} characters")
        yield
    except (ValueError, InputError) as error:
        raise InputError(f"line {statement.line}: {error}") from None


def _read_case(statements: Sequence[_Statement]) -> Case:
    heading, *body = statements
    once: dict[str, _Statement] = {}
    marks: dict[str, list[str]] = {word: [] for word in _MARKS}
    story: list[tuple[_Statement, Command]] = []
    for each in body:
        with _blaming(each):
            if each.word in once:
                raise ValueError(f"a case has one `{each.word}`; begin another with `case`")
            if each.word in _ONCE:
                once[each.word] = each
            elif each.word in marks:
                marks[each.word].append(each.rest)
            # Suites that were joined end to end have a heading after a case.
            elif each.word not in _PASSED_OVER and each[1:] != ("mtsuite", str(FORMAT_VERSION)):
                message = each.parsed()
                if not isinstance(message, NewRound | Hand | Event | RoundOver):
                    raise ValueError(f"`{each.word[:20]}` is not a kind of line that a case has")
                story.append((each, message))
    for word in ("rules", "position"):
        if word not in once:
            raise InputError(f"line {heading.line}: this case lacks its `{word}` line")
    position = _read_position(once, story)
    with _blaming(next((each for each in body if each.word in marks), heading)):
        return Case.of(heading.rest, position, marks["best"], marks["avoid"])


def _read_position(
    once: dict[str, _Statement], story: Sequence[tuple[_Statement, Command]]
) -> Position:
    with _blaming(once["position"]):
        counts = re.search(r"\bcounts ([0-9, ]+)", once["position"].rest.lower())
        if counts is None:
            raise ValueError("the position line lacks 'counts'")
    with _blaming(once["rules"]):
        rules = _read_rules(once["rules"].rest, counts[1].count(",") + 1)
    with _blaming(once["position"]):
        view = cast(View, once["position"].parsed(rules))
        _check_agreement(once["position"].rest, view)
        position = Position.of(view, [message for _, message in story])
        if len(position.go.legal) < 2:
            raise ValueError(f"this is no choice: {_legal_in_words(position.round)}")
    for statement, message in story:
        with _blaming(statement):
            _check_is_seen(message, view)
    with _blaming(once["position"]):
        _check_story(position.story, view)
    game = go = None
    if "newgame" in once:
        with _blaming(once["newgame"]):
            game = cast(NewGame, once["newgame"].parsed())
            if game[:3] != position.game[:3] or not re.fullmatch("[0-9a-f]+", game.commit):
                raise ValueError("its seat, players, rounds or commit do not fit this case")
    if "go" in once:
        with _blaming(once["go"]):
            go = cast(Go, once["go"].parsed())
            if set(go.legal) != set(position.go.legal):
                raise ValueError(f"it does not fit the position: {_legal_in_words(position.round)}")
            if not 0 < go.id <= _MAX_ID or (go.clock and go.clock.limit > MAX_MILLISECONDS):
                raise ValueError("its id or its time is out of range")
    return Position.of(view, position.story, game, go)


def _read_rules(text: str, players: int) -> Rules:
    words = text.lower().replace("=", " ").split()
    has_preset = words and (words[0] in preset_names() or len(words) == 1)
    preset = words.pop(0) if has_preset else "classic"
    if len(words) % 2:
        raise ValueError("`rules` takes a preset, and then keys with a value each")
    return make_rules(players, preset, dict(zip(words[::2], words[1::2], strict=True)))


def _check_agreement(text: str, view: View) -> None:
    """The parser works these keys out for itself, so an edit to one would be lost in silence."""
    given, due = [
        dict(zip(words[::2], words[1::2], strict=False))
        for words in (
            re.sub(r" ?, ?", ",", text.lower()).split(),
            format_message(view).decode().split()[1:],
        )
    ]
    for key in ("engine", "ends", "phase"):
        if given.get(key, due[key]) != due[key]:
            raise ValueError(f"`{key}` does not fit the rest of the line, which gives {due[key]}")
    for train in view.trains:
        ends = [view.engine, *[move.far for move in train]]
        for move, end in zip(train, ends, strict=False):
            if move.near != end:
                raise ValueError(f"{move} does not touch the {end} before it")


def _check_is_seen(message: Command, view: View) -> None:
    if not isinstance(message, Event):
        return
    if message.seat >= view.players:
        raise ValueError(f"there is no seat {message.seat}")
    if message.kind == "drew" and message.seat != view.seat and message.tile is not None:
        raise ValueError(f"seat {view.seat} cannot see the tile that seat {message.seat} drew")
    if message.kind == "drew" and message.seat == view.seat and message.tile is None:
        raise ValueError(f"seat {view.seat} is told which tile it drew")


def _check_story(story: Sequence[Command], view: View) -> None:
    if not story:
        return
    start = max([at for at, each in enumerate(story) if isinstance(each, NewRound)], default=0)
    padded: list[Command | None] = [*story[start:], None]
    first, hand, *rest = padded
    events = [each for each in rest if isinstance(each, Event)]
    own = [each for each in events if each.seat == view.seat]
    fits = first == NewRound(view.round, view.engine) and len(events) == len(rest) - 1
    if fits and isinstance(hand, Hand):
        held = {*hand.tiles, *[each.tile for each in own if each.tile]}
        held -= {Tile(view.engine, view.engine), *[each.move.tile for each in own if each.move]}
        played = sorted([str(each.move) for each in events if each.move])
        laid = sorted([str(move) for train in view.trains for move in train])
        if held == set(view.hand) and played == laid:
            return
    raise ValueError(
        "the round's events do not lead to this hand and these trains; mend them, or delete "
        "every line that begins with `round` or holds events"
    )


def _moves(word: str, texts: Iterable[str], round: Round) -> tuple[Move, ...]:
    moves = []
    for part in [part for text in texts for part in text.lower().split(",") if part.strip()]:
        is_list = all(map(_ONE_WORD_MOVE.fullmatch, part.split()))
        for text in part.split() if is_list else [part]:
            move = read_move_option(word, text, (), round)
            if (legal := round.find(move)) is None:
                raise InputError(f"{word}: {move} is not legal there; {_legal_in_words(round)}")
            moves.append(legal)
    return tuple(dict.fromkeys(moves))


def _legal_in_words(round: Round) -> str:
    return "the legal moves are " + (" ".join(map(str, round.legal_moves())) or "none")


def save_to_suite(path: str, cases: Sequence[Case]) -> tuple[list[str], dict[str, Any]]:
    """Does `--save`, and returns what it did as lines and as JSON."""
    added, total = save_cases(path, cases)
    line = f"Added {counted(added, 'case')} to {path}, which now has {total}."
    line = line if added else f"There was nothing new to add to {path}."
    return [line], {"suite": path, "added": added, "total": total}
