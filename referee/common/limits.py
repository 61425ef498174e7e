"""The limits on a bot that spec/PROTOCOL.md states."""

from typing import NamedTuple

#: Output of both streams from one answer to the next. More is a `flood` fault.
MAX_OUTPUT_BYTES = 4 << 20
MAX_OUTPUT_LINES = 50_000
MAX_LINE_BYTES = 1 << 20

#: What the transcript keeps of a seat's output. More is dropped, with no fault.
KEPT_LINE_BYTES = 4096
KEPT_QUESTION_BYTES = 256 << 10
KEPT_GAME_BYTES = 4 << 20

#: The nanoseconds that one wait for an answer can cost a bot. Any more is the referee's delay.
MOST_FOR_A_SLICE = 12_000_000

#: How many lines of standard error a fault's report shows, besides `...` for gaps.
TAIL_LINES = 12


class Timeouts(NamedTuple):
    """How long the referee waits, in milliseconds."""

    #: For `mtiok`, and for the `readyok` after `newgame` or after catching up.
    startup: int = 15_000
    #: For the `readyok` after `stop`.
    grace: int = 3000
    #: For a bot to exit after `quit`, and again after SIGTERM.
    farewell: int = 1000


TIMEOUTS = Timeouts()
