"""The layout of engine/encoding.py, in NumPy arrays."""

from collections.abc import Iterable
from functools import lru_cache
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from mexican_train.engine.encoding import Layout
from mexican_train.engine.rules import Rules, whole_number
from mexican_train.engine.tiles import Move
from mexican_train.engine.view import View


class Encoding:
    def __init__(self, rules: Rules) -> None:
        self.layout = Layout(rules)
        self.actions = self.layout.actions
        self.lows = np.array(self.layout.lows, np.float32)
        self.highs = np.array(self.layout.highs, np.float32)

    def observation(self, view: View) -> NDArray[np.float32]:
        vector = np.zeros(len(self.highs), np.float32)
        self.layout.write(view, vector, 0)
        return vector

    def mask(self, seat: int, legal: Iterable[Move]) -> NDArray[np.int8]:
        mask = np.zeros(self.actions, np.int8)
        for move in legal:
            mask[self.action(seat, move)] = 1
        return mask

    def action(self, seat: int, move: Move) -> int:
        if type(move) is not Move:
            raise TypeError(f"the legal moves must be Moves, not {type(move).__name__}")
        return self.layout.action(seat, move)

    def move(self, view: View, action: SupportsIndex) -> Move:
        return self.layout.move(view, whole_number("an action", action))


encoding_for = lru_cache(Encoding)
