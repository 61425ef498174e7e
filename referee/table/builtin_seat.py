"""A seat for a quick built-in, which plays inside the referee's own process.

It is sent the very lines that a process would be, and reads them with the code of `serve`. So it
learns only what its view shows, and the transcript's notes of what it was sent are true.
"""

from time import perf_counter_ns

from mexican_train.bots.catalogue import load_builtin
from mexican_train.bots.responder import Responder
from mexican_train.engine.errors import RefereeError
from mexican_train.engine.tiles import Move
from mexican_train.protocol import parser
from mexican_train.protocol.formatter import format_message
from mexican_train.protocol.messages import BestMove, Hello, Id, Signal
from mexican_train.referee.common.limits import MOST_FOR_A_SLICE
from mexican_train.referee.programs.program import Program
from mexican_train.referee.table.seat import Seat


class BuiltinSeat(Seat):
    """It never faults. Its answer is there when the referee first looks, which is on time."""

    def __init__(self, program: Program) -> None:
        Seat.__init__(self)
        self.program = program
        self._responder = Responder(load_builtin(program.text), program.text)

    def join(self, greeting: bytes, story: bytes) -> None:
        if not self.is_open:
            self._say(format_message(Hello()))
            self.is_open = True
        for name, lines in (("newgame", greeting), ("story", story)):
            if lines:
                self.notes.append(("sent", name))
                self.tell(lines + format_message(Signal.ISREADY))

    def ask(self, lines: bytes, question: int, limit: int) -> Move:
        self.asked_at = perf_counter_ns()
        self._responder.hear(lines)
        line = self._responder.next_reply()
        self.answered_at = perf_counter_ns()
        # As with a process, the bot does not pay if the referee is held up.
        self.took = min(self.answered_at - self.asked_at, MOST_FOR_A_SLICE)
        move, self.called = parser.usual_answer(line[:-1], question), False
        if move is None:
            answer = parser.parse_reply(line)
            if not isinstance(answer, BestMove):
                raise RefereeError(f"{self.program.text} answered {line!r}")
            move, self.called = answer.move, answer.last
        return move

    def tell(self, lines: bytes) -> None:
        self._responder.hear(lines)
        while replies := self._responder.next_reply():
            for line in replies.splitlines():
                reply = parser.parse_reply(line)
                if isinstance(reply, Id):
                    self.notes.append(("id", f"{reply.key} {reply.text}"))
                elif not isinstance(reply, Signal):
                    raise RefereeError(f"{self.program.text} replied {line!r}")

    def dismiss(self) -> None:
        if self.is_open and not self._responder.has_quit:
            self._say(format_message(Signal.QUIT))

    def _say(self, line: bytes) -> None:
        self.notes.append(("sent", line.decode().rstrip()))
        self.tell(line)
