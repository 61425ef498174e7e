"""A table as plain text."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from mexican_train.engine.board import Board, mexican_is_open
from mexican_train.engine.tiles import MEXICAN, Tile, train_word
from mexican_train.protocol.text import printable
from mexican_train.referee.reports.terminal import padded, shortened, width_of

WIDTH = 80


class TrainRow(NamedTuple):
    """What every picture shows of a train. `holds` and `total` are its owner's."""

    train: int
    holds: str
    total: str
    end: str
    #: Its tiles, then its marker and open double.
    words: list[str]

    def tail(self, room: int) -> list[str]:
        """The last of its words that fit."""
        words = self.words
        if len(" ".join(words)) <= room:
            return words
        while len(" ".join(["...", *words])) > room:
            words = words[1:]
        return ["...", *words]


def train_rows(board: Board) -> Iterator[TrainRow]:
    for train in (*range(board.players), MEXICAN):
        words = [f"{move.near}-{move.far}" for move in board.trains[train]] or ["-"]
        words += ["(marker)"] if train in board.markers else []
        words += ["(closed)"] if train == MEXICAN and not mexican_is_open(board) else []
        if train == board.owed:
            is_owed = board.rules.after_double != "optional"
            words.append("(owes a tile)" if is_owed else "(may be covered)")
        elif train in board.doubles:
            order = f" {board.doubles.index(train) + 1}" if len(board.doubles) > 1 else ""
            words.append(f"(open double{order})")
        holds, total = ("", "") if train == MEXICAN else (board.counts[train], board.totals[train])
        yield TrainRow(train, str(holds), str(total), str(board.ends[train]), words)


def engine_and_yard(board: Board) -> str:
    return f"engine {board.engine}-{board.engine}, {board.yard} in the yard"


def table_picture(
    board: Board, names: Sequence[str], hands: Mapping[int, Sequence[Tile]], *, short: bool = False
) -> list[str]:
    """Printable lines of at most 80 columns: every train, then the `hands` given, by seat.

    A long train goes on over several lines, or if `short` shows only its last tiles.
    """
    labels = _labels(names)
    lap = ", opening lap" if board.phase == "opening" else ""
    lines = [f"Round {board.round}, {engine_and_yard(board)}{lap}"]
    lines.append(f"{' ' * width_of(labels[0])} Holds  End  Train")
    for row in train_rows(board):
        start = f"{labels[row.train]} {row.holds:>5}  {row.end:>3}  "
        lines += wrapped(start, row.tail(WIDTH - width_of(start)) if short else row.words)
    for seat, hand in sorted(hands.items()):
        tiles = [*map(str, hand), *"?" * (board.counts[seat] - len(hand))]
        lines += wrapped(f"{labels[seat]} holds ", tiles or ["nothing"])
    return lines


def wrapped(start: str, words: Sequence[str]) -> list[str]:
    """`start` and the words, on as many lines as they need, indented to the first word."""
    lines = [start + words[0]]
    for word in words[1:]:
        if width_of(lines[-1]) + 1 + width_of(word) > WIDTH:
            lines.append(" " * width_of(start) + word)
        else:
            lines[-1] += " " + word
    return lines


def _labels(names: Sequence[str]) -> list[str]:
    """Each train's word and name, all of one width. The Mexican train's is last."""
    shown = [shortened(printable(name)) for name in (*names, "Mexican")]
    width = max(map(width_of, shown))
    return [
        f"{train_word(train):>2} {padded(shown[train], width)}"
        for train in (*range(len(names)), MEXICAN)
    ]
