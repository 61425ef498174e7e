"""A way through lines that makes no object for each word: the reverse of a Buffer."""

from mexican_train.engine import codes

_ZERO, _NINE, _DASH, _LF = b"09-\n"


class Scanner:
    """Reads lines from left to right. Where one is not as expected, ValueError is raised.

    Only `end_line` and `take_line` step past an LF, so while `has_line` there is a byte to read.
    """

    def __init__(self) -> None:
        self.start(b"")

    def start(self, text: bytes) -> None:
        self._text = text if not text or text[-1] == _LF else text + b"\n"
        # Compiled, this is a pointer into the text.
        self._data = self._text
        self._line_start = self._at = 0
        self._size = len(self._text)

    def has_line(self) -> bool:
        return self._line_start < self._size

    def end_line(self) -> None:
        self.expect(_LF)
        self._line_start = self._at

    def take_line(self) -> bytes:
        """The whole of the line, however much of it has been read."""
        self._at = self._line_start
        line = self.rest()
        self.end_line()
        return line

    def rest(self) -> bytes:
        """Read up to the line's end."""
        start = self._at
        while self._data[self._at] != _LF:
            self._at += 1
        return self._text[start : self._at]

    def skip(self, byte: int) -> bool:
        """Step past this byte if it is next."""
        if self._data[self._at] != byte:
            return False
        self._at += 1
        return True

    def skip_text(self, text: bytes) -> bool:
        """Step past this text if it is next."""
        data, wanted, at = self._data, text, self._at
        for index in range(len(text)):
            if data[at + index] != wanted[index]:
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

    def tile(self) -> int:
        """A tile's code, with its ends in the order written."""
        near = self._end_of_tile()
        self.expect(_DASH)
        return codes.pack_tile(near, self._end_of_tile())

    def _end_of_tile(self) -> int:
        data, at = self._data, self._at
        # A number that begins with 1 and goes on is read with no branch to mispredict.
        number = data[at] - _ZERO
        if not 0 <= number <= 9:
            raise ValueError("the line has no tile here")
        second = data[at + 1] - _ZERO
        is_long = (number == 1) & (second >= 0) & (second < codes.NUMBERS - 10)
        self._at = at + 1 + is_long
        return number + is_long * (9 + second)
