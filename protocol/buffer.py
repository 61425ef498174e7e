"""A place to put lines together without making an object for each piece."""

_COMMA, _DASH, _ZERO = b",-0"


class Buffer:
    """Bytes written one piece after another, until `take` empties it."""

    def __init__(self) -> None:
        self._data = bytearray(2048)
        self._size = 0

    def byte(self, value: int) -> None:
        if self._size == len(self._data):
            self._data.extend(bytes(self._size))
        self._data[self._size] = value
        self._size += 1

    def text(self, text: bytes) -> None:
        for value in text:
            self.byte(value)

    def number(self, number: int) -> None:
        """Write a number that is not negative."""
        if number >= 10:
            self.number(number // 10)
        self.byte(_ZERO + number % 10)

    def close_list(self) -> None:
        """End a list whose items were each followed by a comma. An empty one becomes `-`."""
        if self._size and self._data[self._size - 1] == _COMMA:
            self._size -= 1
        else:
            self.byte(_DASH)

    def take(self) -> bytes:
        size, self._size = self._size, 0
        return bytes(self._data[:size])
