"""A network of two hidden layers that gives a value in points from the counts in inputs.py.

Weights and inputs are small whole numbers, so the result is the same compiled or not.
"""

from collections.abc import Sequence
from operator import mul

from mexican_train.bots.champion.inputs import ROW, SIZE
from mexican_train.bots.champion.sizes import (
    LEVEL,
    MAX_INPUT,
    MAX_LEVEL,
    MAX_UNITS,
    MAX_WEIGHT,
    SCALE,
)
from mexican_train.engine.board import zeros
from mexican_train.engine.codes import NEEDS_LISTS

#: For each unit, its bias and then its weights.
Layer = Sequence[Sequence[int]]


class Network:
    def __init__(self, first: Layer, second: Layer, output: Layer) -> None:
        if max(len(first), len(second)) > MAX_UNITS:
            raise ValueError(f"a layer has at most {MAX_UNITS} units")
        weights = [abs(weight) for row in (*first, *second) for weight in row[1:]]
        if max(weights, default=0) > MAX_WEIGHT:
            raise ValueError(f"a weight is at most {MAX_WEIGHT}")
        if NEEDS_LISTS:
            self.inputs, self._levels = zeros(SIZE), zeros(MAX_UNITS)
            self._first, self._second = zeros(MAX_UNITS * SIZE), zeros(MAX_UNITS * MAX_UNITS)
            self._first_biases, self._second_biases = zeros(MAX_UNITS), zeros(MAX_UNITS)
            self._position_sums, self._output = zeros(MAX_UNITS), zeros(MAX_UNITS + 1)
        self._first_units, self._second_units = len(first), len(second)
        for unit, row in enumerate(first):
            self._first_biases[unit] = row[0]
            for index in range(SIZE):
                self._first[unit * SIZE + index] = row[index + 1]
        for unit, row in enumerate(second):
            self._second_biases[unit] = row[0] * LEVEL
            for index in range(self._first_units):
                self._second[unit * MAX_UNITS + index] = row[index + 1]
        for index in range(self._second_units + 1):
            self._output[index] = output[0][index]

    def read_position(self) -> None:
        """Take in the inputs that all rows of a position share."""
        self._cut_off(0, ROW)
        for unit in range(self._first_units):
            self._position_sums[unit] = self._first_biases[unit] + self._first_sum(unit, 0, ROW)

    def clear_row(self) -> None:
        for index in range(ROW, SIZE):
            self.inputs[index] = 0

    def value(self) -> float:
        self._cut_off(ROW, SIZE)
        for unit in range(self._first_units):
            level = self._position_sums[unit] + self._first_sum(unit, ROW, SIZE)
            self._levels[unit] = min(max(level, 0) // (SCALE // LEVEL), MAX_LEVEL)
        total = self._output[0] * LEVEL
        for unit in range(self._second_units):
            level = self._second_biases[unit] + self._second_sum(unit)
            total += max(level, 0) // SCALE * self._output[unit + 1]
        return float(total) / (SCALE * LEVEL)

    def input_bytes(self) -> bytes:
        return bytes([min(self.inputs[index], MAX_INPUT) for index in range(SIZE)])

    def _cut_off(self, first: int, last: int) -> None:
        for index in range(first, last):
            self.inputs[index] = min(self.inputs[index], MAX_INPUT)

    def _first_sum(self, unit: int, first: int, last: int) -> int:
        row, total = unit * SIZE, 0
        if NEEDS_LISTS:
            return _dot(self.inputs, self._first, row, first, last)
        for index in range(first, last):  # Compiled, this takes eight inputs at a time.
            total += self.inputs[index] * self._first[row + index]
        return total

    def _second_sum(self, unit: int) -> int:
        row, total = unit * MAX_UNITS, 0
        if NEEDS_LISTS:
            return _dot(self._levels, self._second, row, 0, self._first_units)
        for index in range(self._first_units):
            total += self._levels[index] * self._second[row + index]
        return total


def _dot(levels: list[int], weights: list[int], row: int, first: int, last: int) -> int:
    """Uncompiled, this is several times as fast as a loop."""
    return sum(map(mul, levels[first:last], weights[row + first : row + last]))
