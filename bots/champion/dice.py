"""Random numbers that are the same compiled or not."""


class Dice:
    """The generator of drand48, whose arithmetic C and Python share."""

    def __init__(self, seed: int) -> None:
        self._multiplier, self._mask = 0x5DEECE66D, 0xFFFFFFFFFFFF
        self._state = (seed * 0x9E3779B97F4A7C15 >> 16) % 2**48

    def below(self, limit: int) -> int:
        self._state = (self._state * self._multiplier + 11) & self._mask
        return (self._state >> 16) * limit >> 32
