"""A network of one hidden layer that values a move from a few dozen counts.

Weights and inputs are small whole numbers, so every sum is exact even in single precision, and
the result is the same compiled or not.
"""

from collections.abc import Sequence

from mexican_train.bots.champion.weights import INPUTS, MAX_INPUT, POSITION_INPUTS, SCALE, UNITS
from mexican_train.engine.board import COMPILED, zeros

_NEEDS_LISTS = not COMPILED


class Network:
    def __init__(self, hidden: Sequence[Sequence[int]], output: Sequence[int]) -> None:
        """`hidden` has a row of UNITS weights for each input."""
        if _NEEDS_LISTS:
            self._inputs = zeros(INPUTS)
            self._hidden = zeros(INPUTS * UNITS)
            self._output = zeros(UNITS)
            self._position_sums = zeros(UNITS)
            self._sums = zeros(UNITS)
        for unit in range(UNITS):
            self._output[unit] = output[unit]
            for index in range(INPUTS):
                self._hidden[index * UNITS + unit] = hidden[index][unit]

    def _read_position(self) -> None:
        """Take in the inputs that all moves of a position share."""
        for unit in range(32):
            self._sums[unit] = 0
        self._add(0, POSITION_INPUTS)
        self._position_sums[:] = self._sums

    def _value(self) -> float:
        """What the move in the inputs is worth in points, give or take a constant."""
        self._sums[:] = self._position_sums
        self._add(POSITION_INPUTS, INPUTS)
        total = 0
        for unit in range(32):
            level = int(self._sums[unit])
            total += max(level, 0) * self._output[unit]
        return float(total) / (SCALE * SCALE)

    def _add(self, first: int, last: int) -> None:
        # Four inputs a pass, and no test for zeros: branches would cost more than they save.
        for index in range(first, last, 4):
            a, b = min(self._inputs[index], MAX_INPUT), min(self._inputs[index + 1], MAX_INPUT)
            c, d = min(self._inputs[index + 2], MAX_INPUT), min(self._inputs[index + 3], MAX_INPUT)
            row = index * 32
            for unit in range(32):
                self._sums[unit] += (
                    a * self._hidden[row + unit] + b * self._hidden[row + 32 + unit]
                ) + (c * self._hidden[row + 64 + unit] + d * self._hidden[row + 96 + unit])
