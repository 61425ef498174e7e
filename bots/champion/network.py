"""A network of one hidden layer that values a move from a few dozen counts.

Weights and inputs are small whole numbers, so the result is the same compiled or not.
"""

from collections.abc import Sequence

from mexican_train.bots.champion import inputs
from mexican_train.bots.champion.sizes import MAX_INPUT, SCALE, UNITS
from mexican_train.engine.board import zeros
from mexican_train.engine.codes import NEEDS_LISTS


class Network:
    def __init__(self, hidden: Sequence[Sequence[int]], output: Sequence[int]) -> None:
        """`hidden` has a row of UNITS weights for each input."""
        if NEEDS_LISTS:
            self.inputs, self._levels = zeros(inputs.PADDED), zeros(inputs.PADDED)
            self._hidden = zeros(UNITS * inputs.PADDED)
            self._biases, self._output = zeros(UNITS), zeros(UNITS)
            self._position_sums = zeros(UNITS)
        self.inputs[inputs.BIAS] = 1
        for unit in range(UNITS):
            self._output[unit] = output[unit]
            self._biases[unit] = hidden[inputs.BIAS][unit]  # These need more than 16 bits.
            for index in range(inputs.BIAS + 1, inputs.COUNT):
                self._hidden[unit * inputs.PADDED + index] = hidden[index][unit]

    def read_position(self) -> None:
        """Take in the inputs that all moves of a position share."""
        self._cut_off(0, inputs.FIRST_OF_MOVE)
        for unit in range(UNITS):
            self._position_sums[unit] = self._biases[unit] + self._sum(
                unit, 0, inputs.FIRST_OF_MOVE
            )

    def value(self) -> float:
        """What the move in the inputs is worth in points, give or take a constant."""
        self._cut_off(inputs.FIRST_OF_MOVE, inputs.PADDED)
        total = 0
        for unit in range(UNITS):
            level = self._position_sums[unit] + self._sum(unit, inputs.FIRST_OF_MOVE, inputs.PADDED)
            total += max(level, 0) * self._output[unit]
        return float(total) / (SCALE * SCALE)

    def input_bytes(self) -> bytes:
        return bytes([min(self.inputs[index], MAX_INPUT) for index in range(inputs.COUNT)])

    def _cut_off(self, first: int, last: int) -> None:
        for index in range(first, last):
            self._levels[index] = min(self.inputs[index], MAX_INPUT)

    def _sum(self, unit: int, first: int, last: int) -> int:
        # Compiled, this takes eight inputs at a time.
        row, total = unit * inputs.PADDED, 0
        for index in range(first, last):
            total += self._levels[index] * self._hidden[row + index]
        return total
