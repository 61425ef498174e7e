"""What a compiled module outside the engine may read of a board, a view, a move or an event.

These are functions, since every public member of those classes is promised to the library's users.
They speak in the codes of codes.py and check no bounds. setup.py inlines them, and a module
without a .pxd cannot call them, since it cannot see a compiled object's fields.
"""

from mexican_train.engine import codes
from mexican_train.engine.board import Board
from mexican_train.engine.events import Event
from mexican_train.engine.tiles import Move
from mexican_train.engine.view import View


def end_of(board: Board, slot: int) -> int:
    return board._ends[slot]


def count_of(board: Board, seat: int) -> int:
    return board._counts[seat]


def is_marked(board: Board, slot: int) -> int:
    return board._marked >> slot & 1


def is_opening(board: Board) -> bool:
    return board._phase == codes.OPENING


def has_further_keys(board: Board) -> bool:
    return board._switches.has_further_keys


def owed_slot(board: Board) -> int:
    return board._owed


def double_count(board: Board) -> int:
    return board._double_count


def double_slot(board: Board, oldest_first: int) -> int:
    return board._doubles[oldest_first]


def laid_count(board: Board) -> int:
    return board._laid_count


def laid_move(board: Board, oldest_first: int) -> int:
    return board._laid[oldest_first]


def on_table(board: Board, number: int) -> int:
    return board._on_table[number]


def held(view: View, number: int) -> int:
    return view._held[number]


def code_of(move: Move) -> int:
    return move._code


def entry_of(event: Event) -> int:
    return event._entry()
