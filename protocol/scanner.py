"""A way through a line that makes no object for each word: the reverse of a Buffer."""

_ZERO, _NINE = b"09"


class Scanner:
    """Reads a line from left to right. Where it is not as expected, ValueError is raised.

    Nothing steps past the line's LF, so there is always a next byte to look at.
    """

    def start(self, line: bytes) -> None:
        if not line.endswith(b"\n"):
            raise ValueError("the line has no end")
        # Compiled, `_data` is a pointer into the line.
        self._line = line
        self._data = line
        self._at = 0

    def skip(self, byte: int) -> bool:
        """Step past this byte if it is next. It must not be LF."""
        if self._data[self._at] != byte:
            return False
        self._at += 1
        return True

    def skip_text(self, text: bytes) -> bool:
        """Step past this text if it is next. It must have no LF."""
        wanted, at = text, self._at
        for index in range(len(text)):
            if self._data[at + index] != wanted[index]:
                return False
        self._at += len(text)
        return True

    def expect(self, byte: int) -> None:
        if not self.skip(byte):
            raise ValueError("the line has another byte here")

    def expect_text(self, text: bytes) -> None:
        if not self.skip_text(text):
            raise ValueError("the line has other text here")

    def number(self, most: int) -> int:
        """A number up to `most`, which is below 10**17. A leading zero is the whole number."""
        data, at = self._data, self._at
        if not _ZERO <= data[at] <= _NINE:
            raise ValueError("the line has no number here")
        number = data[at] - _ZERO
        at += 1
        while _ZERO <= data[at] <= _NINE and 0 < number <= most:
            number = 10 * number + data[at] - _ZERO
            at += 1
        if number > most:
            raise ValueError("the number is too large")
        self._at = at
        return number

    def is_at_end(self) -> bool:
        return self._at == len(self._line) - 1

    def rest(self) -> bytes:
        return self._line[self._at :]
