"""A place to put lines together without making an object for each piece."""

from __future__ import annotations

from typing import Any

_COMMA, _DASH, _ZERO = b",-0"
_MOST_DIGITS = 20


class Buffer:
    """Bytes written one piece after another, until `take` empties it."""

    def __init__(self, room: int = 256) -> None:
        """It grows past `room` as it must."""
        self.size, self._room = 0, room
        self._store = bytearray(room)
        # Compiled, this is a pointer into the store.
        self._data = self._store

    def byte(self, value: int) -> None:
        self._reserve(1)
        self._data[self.size] = value
        self.size += 1

    def text(self, text: bytes) -> None:
        length = len(text)
        self._reserve(length)
        data, source, start = self._data, text, self.size
        for index in range(length):
            data[start + index] = source[index]
        self.size = start + length

    def rest_of(self, other: Buffer, start: int) -> None:
        """Write what another buffer holds from `start` on."""
        length = other.size - start
        self._reserve(length)
        data, source, size = self._data, other._data, self.size
        for index in range(length):
            data[size + index] = source[start + index]
        self.size = size + length

    def number(self, number: int) -> None:
        """Write a number that is not negative."""
        self._reserve(_MOST_DIGITS)
        data, end = self._data, self.size + 1
        if number < 100:  # Nearly all are. As in `pair`, a leading 0 is written over.
            data[self.size] = _ZERO + number // 10
            end += number >= 10
            data[end - 1] = _ZERO + number % 10
        else:
            rest = number
            while rest >= 10:
                end, rest = end + 1, rest // 10
            for index in range(end - 1, self.size - 1, -1):
                data[index] = _ZERO + number % 10
                number //= 10
        self.size = end

    def item(self, number: int) -> None:
        """Write a number of a list, which `close_list` ends. It may be negative."""
        if number < 0:
            self.byte(_DASH)
            number = -number
        self.number(number)
        self.byte(_COMMA)

    def pair(self, first: int, second: int, after: int) -> None:
        """Write two numbers below 20 with a dash between, and one more byte."""
        self._reserve(6)
        data, size = self._data, self.size
        # A leading 1 is always written, and kept only where it belongs: no branch to mispredict.
        is_long = first >= 10
        data[size] = _ZERO + 1
        size += is_long
        data[size] = _ZERO + first - 10 * is_long
        data[size + 1] = _DASH
        is_long = second >= 10
        data[size + 2] = _ZERO + 1
        size += is_long
        data[size + 2] = _ZERO + second - 10 * is_long
        data[size + 3] = after
        self.size = size + 4

    def close_list(self) -> None:
        """End a list whose items were each followed by a comma. An empty one becomes `-`."""
        if self.size and self._data[self.size - 1] == _COMMA:
            self.size -= 1
        else:
            self.byte(_DASH)

    def take(self) -> bytes:
        size, self.size = self.size, 0
        text: Any = self._data[:size]
        # Compiled, the slice is bytes already, and converting it is slow.
        taken: bytes = text if type(text) is bytes else bytes(text)
        return taken

    def _reserve(self, length: int) -> None:
        if self.size + length > self._room:
            self._grow(length)

    def _grow(self, length: int) -> None:
        self._store.extend(bytes(self._room + length))
        self._room = len(self._store)
        self._data = self._store
