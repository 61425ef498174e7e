"""What the table needs of a seat, whether a process or a person is behind it."""

from collections.abc import Sequence
from contextlib import ExitStack

from mexican_train.engine.errors import BotError, InputError
from mexican_train.engine.tiles import Move
from mexican_train.protocol.text import printable
from mexican_train.protocol.timing import MARGIN, CpuTime, Timing
from mexican_train.protocol.transcript import Fault, FaultKind, KeptProcess
from mexican_train.referee.system.placement import PlacedBot


class SeatFault(BotError):
    """A seat broke the protocol. The reason reads on from the bot's name: "exited with..."."""

    def __init__(self, kind: FaultKind, reason: str, got: str = "", hint: str = "") -> None:
        super().__init__(reason)
        self.kind = kind
        self.reason = reason
        self.got = got
        self.hint = hint
        #: For a timeout, as in `Timing`.
        self.late: int | None = None
        self.cpu: CpuTime | None = None
        #: The end of the bot's standard error.
        self.stderr: tuple[str, ...] = ()

    def as_evidence_for(self, fault: Fault) -> Fault:
        time = fault.time and fault.time._replace(late=self.late, cpu=self.cpu)
        return fault._replace(
            reason=printable(self.reason),
            got=self.got,
            hint=self.hint,
            stderr=self.stderr,
            time=time,
        )


class BotDidNotStart(BotError):
    """A bot failed its first handshake, so there is no game to charge the fault to."""

    @classmethod
    def of(cls, name: str, failure: SeatFault) -> "BotDidNotStart":
        lines = [f"{name} did not start: it {failure.reason}."]
        if failure.got:
            lines.append(f"It wrote: {failure.got}")
        if failure.hint:
            lines.append(failure.hint)
        if failure.stderr:
            lines += ["The end of its standard error:", *[f"  | {each}" for each in failure.stderr]]
        return cls("\n".join(lines))


class SeatLeft(InputError):
    """A person has left the table. It is no fault: the game stops, and can be resumed."""


class Seat:
    """A seat gets protocol lines and nothing else, so it learns only what its view shows."""

    def __init__(self) -> None:
        #: Whether anyone is listening. A seat that is not open gets `join` before anything else.
        self.is_open = False
        #: Kinds and printable texts of notes for the transcript. The table empties the list.
        self.notes: list[tuple[str, str]] = []
        #: The last question's times: two of `time.perf_counter_ns`, and the nanoseconds to charge.
        self.asked_at = self.answered_at = self.took = 0
        #: Whether the last answer called the last tile.
        self.called = True
        #: The milliseconds beyond its limit in which an answer is on time. The table sets it.
        self.margin = MARGIN
        #: The games that the seat's process has behind it. Whoever keeps a seat for another game
        #: sets it, and a new process clears it.
        self.kept: KeptProcess | None = None
        #: The seat's process, if it has one that the table may move between cores.
        self.placed: PlacedBot | None = None

    def timing(self, began: int, limit: int) -> Timing:
        """The last question's times, in a game that `began` at that `time.perf_counter_ns`."""
        at, until = (self.asked_at - began) // 1000, (self.answered_at - began) // 1000
        took = min(self.took // 1000, until - at)
        return Timing(at, until, took, limit * 1000, self.margin * 1000)

    def start(self) -> None:
        """Begin to get ready without waiting, so that all seats do so at once."""

    def new_game(self) -> None:
        """Forget the last game's counts."""

    def join(self, greeting: bytes, story: bytes) -> None:
        """Take a place in a game and catch up on its story, or raise SeatFault."""
        raise NotImplementedError

    def ask(self, lines: bytes, question: int, limit: int) -> Move:
        """Put a question with a limit in milliseconds. Sets the times, even on a SeatFault."""
        raise NotImplementedError

    def tell(self, lines: bytes) -> None:
        """Pass on lines that need no answer, without waiting."""
        raise NotImplementedError

    def evidence(self) -> tuple[str, tuple[str, ...]]:
        """The last answer as it was written, and the end of standard error."""
        return "", ()

    def dismiss(self) -> None:
        """Ask the seat to leave, without waiting."""

    def close(self) -> None:
        """Wait a little for a dismissed seat, and free all that the seat holds."""
        self.is_open = False


def close_seats(seats: Sequence[Seat], *, politely: bool) -> None:
    with ExitStack() as stack:  # A second Ctrl-C must not leave the later seats running.
        for seat in reversed(seats):
            stack.callback(seat.close)
        if politely:
            for seat in seats:
                seat.dismiss()
