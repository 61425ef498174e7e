"""The table, hand and moves of a person's seat, for rich to print. Names are never markup."""

from collections.abc import Sequence

from rich.columns import Columns
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from mexican_train.engine.advice import duty
from mexican_train.engine.tiles import Move, train_word
from mexican_train.engine.view import View
from mexican_train.protocol.messages import RoundOver
from mexican_train.referee.reports.commentary import move_in_words, train_in_words
from mexican_train.referee.reports.table_picture import engine_and_yard, train_rows
from mexican_train.referee.reports.terminal import width_of

_PLAYABLE = "bold green"
# What the columns beside the names and the tiles take, with their gaps.
_FIXED_WIDTH = len(" 0  ") + len("  Holds  Total  End  ")
_ENDINGS = {"out": "went out", "stalled": "won a stalled round", "yard": "won as the yard ran out"}


def heading(view: View) -> RenderableType:
    title = f"Round {view.round} of {view.rules.rounds}, {engine_and_yard(view)}"
    return Rule(Text(title, "bold"), style="dim")


def news(title: str, lines: Sequence[str]) -> RenderableType:
    if not lines:
        return Group()
    return Group(Text(title, "bold"), Padding(Text("\n".join(lines)), (0, 0, 1, 2), expand=False))


def trains(view: View, names: Sequence[str], width: int, *, whole: bool = False) -> RenderableType:
    """Unless `whole`, a train that is too long for its line shows only its last tiles."""
    labels = [name + " (you)" * (seat == view.seat) for seat, name in enumerate(names)]
    labels.append("Mexican")
    room = max(width - _FIXED_WIDTH - max(map(width_of, labels)), len("... (open double 1)"))
    table = _table("", "Train", "Holds", "Total", "End", "Tiles")
    for row in train_rows(view):
        tiles = Text(" ".join(row.words if whole else row.tail(room)))
        tiles.highlight_words(["(marker)"], "yellow")
        tiles.highlight_regex(r"\((open|owes).*\)", "bold red")
        label = Text(labels[row.train], "bold" if row.train == view.seat else "")
        end = Text(row.end, "bold cyan")
        table.add_row(train_word(row.train), label, row.holds, row.total, end, tiles)
    return table


def choice(view: View, legal: Sequence[Move], names: Sequence[str]) -> RenderableType:
    """The hand, with brackets round the tiles that can be played, and the moves by number."""
    playable = {move.tile for move in legal if move.is_play}
    tiles = [Text(f"[{t}]", _PLAYABLE) if t in playable else Text(str(t)) for t in view.hand]
    hand = Table.grid(padding=(0, 2))
    hand.add_column(no_wrap=True)
    hand.add_row(Text("Your hand", "bold"), Text(" ").join(tiles))
    moves = [
        Text.assemble((f"{number:>3}", _PLAYABLE), " ", move_in_words(move, names, view.seat))
        for number, move in enumerate(legal, 1)
    ]
    remark = duty(view, lambda train: train_in_words(train, names, view.seat))
    parts: list[RenderableType] = ["", hand, Text(remark, "bold yellow") if remark else ""]
    return Group(*parts, Columns(moves, padding=(0, 2), equal=True, column_first=True))


def round_end(over: RoundOver, names: Sequence[str]) -> RenderableType:
    winners = " and ".join([names[seat] for seat in over.winners])
    table = _table("", "Player", "Score", "Total", "Tiles left")
    for seat, name in enumerate(names):
        hand = " ".join(map(str, over.hands[seat])) or "-"
        figures = str(over.scores[seat]), str(over.totals[seat])
        style = _PLAYABLE if seat in over.winners else ""
        table.add_row(str(seat), Text(name), *figures, hand, style=style)
    return Group(
        Text(f"Round {over.number} is over: {winners} {_ENDINGS[over.end]}.", "bold"), table
    )


def _table(*headings: str) -> Table:
    """The second column holds names and the last tiles; the others hold numbers."""
    table = Table(box=None, pad_edge=False, header_style="bold")
    for index, title in enumerate(headings):
        is_last = index == len(headings) - 1
        is_text = is_last or index == 1
        table.add_column(title, justify="left" if is_text else "right", no_wrap=not is_last)
    return table
