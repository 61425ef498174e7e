"""A seat with a bot's process behind it: the handshake, the clock and the faults."""

import sys
from collections.abc import Callable
from contextlib import suppress
from time import perf_counter_ns

from mexican_train.engine.tiles import Move
from mexican_train.protocol import parser
from mexican_train.protocol.formatter import format_message
from mexican_train.protocol.messages import (
    BestMove,
    Hello,
    Id,
    Info,
    Option,
    ProtocolError,
    SetOption,
    Signal,
)
from mexican_train.protocol.timing import MARGIN, in_milliseconds
from mexican_train.protocol.transcript import FaultKind
from mexican_train.referee.common.limits import MOST_FOR_A_SLICE, TIMEOUTS, Timeouts
from mexican_train.referee.programs.program import Program
from mexican_train.referee.system.channel import Channel, Trace
from mexican_train.referee.system.child import DEBUGGER, CannotRun, Child
from mexican_train.referee.system.placement import SLOW_ANSWER, PlacedBot
from mexican_train.referee.system.proc import CpuReading
from mexican_train.referee.table import diagnosis
from mexican_train.referee.table.bot_output import BotOutput, shorten
from mexican_train.referee.table.seat import Seat, SeatFault

#: Starts a bot's process, or raises CannotRun for the bot's trouble, RefereeError for ours, and
#: ProgramChanged if it has been edited.
Launch = Callable[[Program], Child]

_MILLISECOND = 1_000_000
# The referee waits in slices and charges no slice much more than its length. So if the referee
# itself is held up, the bot does not pay for it.
_SLICE = 10
_MAX_OPTIONS = 200


class ProcessSeat(Seat):
    """One bot, over any number of games. After a fault that leaves it dead or stuck, the seat
    is no longer open, and `join` starts a new process."""

    def __init__(
        self,
        program: Program,
        launch: Launch,
        timeouts: Timeouts = TIMEOUTS,
        trace: Trace | None = None,
    ) -> None:
        Seat.__init__(self)
        self.program = program
        #: The options that the bot offered in its handshake, by name in lower case.
        self.offered: dict[str, Option] = {}
        #: Whether this process has put an id in any answer.
        self.sends_ids = False
        self._launch = launch
        self._timeouts = timeouts
        self._untimed = program.untimed
        self._cpu_before: CpuReading | None = None
        self._trace = trace
        self._output = BotOutput(self.notes)
        self._channel: Channel | None = None
        self._dismissed_at = 0
        self._answer_line = self._stray = b""
        self._hint = ""
        self._question = self._spent = self._waited = self._ignored_at = 0
        self._owes_answer = self._pauses = self._is_slow = False

    def follow(self, follower: Callable[[str, str], None]) -> None:
        """Pass on the kind and text of all that the bot writes besides its answers, as it comes."""
        self._output.follower = follower

    # What the table calls

    def start(self) -> None:
        with suppress(CannotRun):  # `handshake` tries again, and reports it.
            self._start_process()

    def handshake(self) -> None:
        """Have a process that has said `mtiok` and been sent its options, or raise SeatFault."""
        if self.is_open:
            return
        try:
            self._start_process()
        except CannotRun as error:
            hint = diagnosis.hint_for_launch(error.number)
            raise SeatFault(FaultKind.EXIT, f"could not be run: {error}", "", hint) from None
        self._expect(Signal.MTIOK, "mti")
        for option in self.options_to_send():
            self._say(format_message(option))
        self.is_open = True

    def options_to_send(self) -> list[SetOption]:
        """The options for every bot that this one offers and does not override, then its own."""
        own = self.program.options
        wanted = self.offered.keys() - {option.name.lower() for option in own}
        shared = [each for each in self.program.options_if_offered if each.name.lower() in wanted]
        offer, program = self.offered.get, self.program
        return [program.as_sent(each, offer(each.name.lower())) for each in (*shared, *own)]

    def new_game(self) -> None:
        self._output.new_game()
        self._owes_answer = False

    def join(self, greeting: bytes, story: bytes) -> None:
        self.handshake()
        for name, lines in (("newgame", greeting), ("story", story)):
            if lines:
                self.notes.append(("sent", name))
                self._open_channel().send(lines + format_message(Signal.ISREADY))
                self._expect(Signal.READYOK, "isready")

    def ask(self, lines: bytes, question: int, limit: int) -> Move:
        channel = self._open_channel()
        if self._pauses:
            channel.child.resume()
        self._question = 0
        self._drop_early_answers(channel)
        self._question = question
        self._stray, self._hint = b"", ""
        # `_await` reads the CPU time after one slice, which costs a quick bot nothing.
        is_brief = limit + self.margin <= 2 * _SLICE
        self._cpu_before = CpuReading(channel.child.pid) if is_brief else None
        # On a shared core the bot may do all its thinking before the write returns.
        self.asked_at = perf_counter_ns()
        channel.send(lines)
        try:
            try:
                answer = self._await(channel, None, limit + self.margin, self.asked_at)
            finally:
                self.answered_at = perf_counter_ns()
                self.took = self._spent
            if answer is None:
                raise self._timeout(channel, limit)
        except SeatFault as fault:
            channel.child.rule_out_shortage()
            if self._channel is not None:
                fault.stderr = self._last_words(channel)
                if fault.kind in (FaultKind.EXIT, FaultKind.FLOOD):
                    self._abandon()
            raise
        finally:
            self._rest()
        assert isinstance(answer, Move)
        return answer

    def tell(self, lines: bytes) -> None:
        self._open_channel().send(lines)

    def evidence(self) -> tuple[str, tuple[str, ...]]:
        return shorten(self._answer_line, 300), self._output.tail()

    def dismiss(self) -> None:
        if self._channel is not None and not self._dismissed_at:
            self._leave_core()
            self._channel.child.resume()
            self._say(format_message(Signal.QUIT))
            if not self._channel.unsent:
                self._channel.close_input()
            self._dismissed_at = perf_counter_ns()

    def close(self) -> None:
        channel = self._channel
        if channel is None:
            return
        try:
            self._leave_core()
            if self._dismissed_at:
                while self._untimed and channel.child.is_debugged():
                    if self._await_exit(channel, self._timeouts.farewell):
                        break
                waited = (perf_counter_ns() - self._dismissed_at) // _MILLISECOND
                if not self._await_exit(channel, self._timeouts.farewell - waited):
                    channel.child.terminate()
                    self._await_exit(channel, self._timeouts.farewell)
        finally:
            self._channel = None
            self.is_open = self._is_slow = False
            channel.finish_errors()
            channel.child.kill()

    # Waiting

    def _await(self, channel: Channel, signal: Signal | None, limit: int, before: int) -> object:
        """Wait for a signal, or for None the open question's answer. None when time is up.

        The time counts from `before`.
        """
        self._spent = 0
        allowed = limit * _MILLISECOND
        quiet = last_look = False
        while True:
            line = channel.next_line()
            while line is not None:
                reply = self._hear(line)
                wanted = type(reply) is Move if signal is None else reply is signal
                if wanted and not channel.unsent and channel.flood is None:
                    return reply
                line = channel.next_line()
            if channel.flood is not None:
                raise SeatFault(FaultKind.FLOOD, channel.flood, shorten(self._stray, 100))
            if channel.output_closed or channel.input_closed:
                raise self._exit(channel)
            # A child of the bot may hold the pipes open after the bot itself has gone.
            if (quiet or last_look) and channel.child.ending() is not None:
                if not last_look and channel.wait(0):
                    quiet = False
                    continue
                raise self._exit(channel)
            if last_look:
                return None
            # What is in the pipe when time is up is on time, so look once more.
            if self._untimed:
                allowed = self._spent + _SLICE * _MILLISECOND
            elif self._spent >= _SLICE * _MILLISECOND and self._cpu_before is None:
                self._cpu_before = CpuReading(channel.child.pid)
            is_quick = self._spent < SLOW_ANSWER * _MILLISECOND
            if not is_quick and self.placed is not None:
                if not self._is_slow:
                    self.placed.keeps_us_waiting(for_a_move=signal is None)
                elif quiet:
                    self.placed.free_latecomers()
                self._is_slow = True
            last_look = self._spent >= allowed
            left = (allowed - self._spent + _MILLISECOND - 1) // _MILLISECOND
            left = min(left, SLOW_ANSWER if is_quick else _SLICE)
            quiet = not channel.wait(0 if last_look else left)
            now = perf_counter_ns()
            self._spent += min(now - before, MOST_FOR_A_SLICE)
            before = now

    def _hear(self, line: bytes) -> object:
        """Deal with one line. Returns a signal, or the move that answers the open question."""
        move = parser.usual_answer(line, self._question)
        if move is not None:
            self._answer_line, self.sends_ids, self.called = line, True, False
            return move
        try:
            reply = parser.parse_reply(line)
        except ProtocolError as error:
            # A mangled answer has often lost its id too, and waiting would hide the real fault.
            guess = self._question if error.id is None and self.sends_ids else error.id
            if self._is_for_open_question(guess, line):
                hint = diagnosis.hint_for_unreadable(line)
                reason = f"gave an answer that cannot be read: {error}"
                raise SeatFault(FaultKind.UNREADABLE, reason, shorten(line, 300), hint) from None
            return None
        if isinstance(reply, BestMove):
            if not self._is_for_open_question(reply.id, line):
                return None
            self.called = reply.last
            return reply.move
        if isinstance(reply, Signal):
            return reply
        if b"bestmove" not in self._stray and line.strip():
            self._stray = line
        if isinstance(reply, Info):
            self._output.keep("info", line.lstrip(b"\xef\xbb\xbf \t")[4:].lstrip())
        elif isinstance(reply, Id):
            self._output.keep("id", f"{reply.key} {reply.text}".encode())
        elif isinstance(reply, Option) and len(self.offered) < _MAX_OPTIONS and len(line) < 9999:
            self.offered[reply.name.lower()] = reply
        else:
            self._output.keep("stdout", line)
        return None

    def _is_for_open_question(self, id: int | None, line: bytes) -> bool:
        self._answer_line = line
        question = self._question
        if id is None:
            if question and not self.sends_ids and not self._owes_answer:
                return True
            self._owes_answer = False
            self._hint = diagnosis.NO_ID
        else:
            self.sends_ids = True
            if question and id == question:
                return True
            if question and id > question:
                reason = f"answered with id {id}, but the open question is id {question}"
                raise SeatFault(FaultKind.UNREADABLE, reason, shorten(line, 300))
            self._hint = diagnosis.OLD_ID
        self._stray, self._ignored_at = line, perf_counter_ns()
        self._output.keep("ignored", line)
        return False

    def _drop_early_answers(self, channel: Channel) -> None:
        """Without ids, only its timing tells a doubled answer from the next one."""
        self._hear_all(channel)
        if not self.sends_ids and channel.wait(0):
            self._hear_all(channel)

    def _hear_all(self, channel: Channel) -> None:
        line = channel.next_line()
        while line is not None:
            self._hear(line)
            line = channel.next_line()

    def _expect(self, signal: Signal, request: str) -> None:
        """Wait off the clock for the reply to a request, or close and raise SeatFault."""
        channel = self._open_channel()
        channel.child.resume()
        self._question, self._stray = 0, b""
        try:
            if self._await(channel, signal, self._timeouts.startup, perf_counter_ns()) is None:
                seconds = self._timeouts.startup / 1000
                reason = f"did not answer `{request}` with `{signal.value}` in {seconds:g} s"
                fault = self._silence(channel, signal.value.encode(), reason)
                self._check_flushing(channel, signal.value.encode(), fault)
                raise fault
        except SeatFault as fault:
            channel.child.rule_out_shortage()
            if fault.kind == FaultKind.EXIT:
                fault.reason += f" before it answered `{request}` with `{signal.value}`"
            fault.stderr = self._last_words(channel)
            self._abandon()
            raise
        self._rest()

    def _await_exit(self, channel: Channel, limit: int) -> bool:
        self._question = 0
        for line in channel.lines_until_exit(limit):
            self._hear(line)
        return channel.child.status() is not None

    # Faults

    def _timeout(self, channel: Channel, limit: int) -> SeatFault:
        """Stop the bot, give it time off the clock to get ready, and name what went wrong."""
        before = self._cpu_before
        cpu = None if before is None else CpuReading(channel.child.pid).since(before)
        reason = f"did not answer in {limit} ms and the margin of {self.margin} ms"
        fault = self._silence(channel, b"bestmove", reason)
        fault.cpu = cpu
        if self._hint and fault.hint != diagnosis.NOT_READING:
            fault.hint = self._hint
        # If an answer was dropped as an old one, no further one is owed.
        self._owes_answer = self._hint != diagnosis.NO_ID and not fault.hint
        self._question, self._answer_line = 0, b""
        self._say(format_message(Signal.STOP))
        try:
            is_idle = not fault.hint and cpu is not None and not cpu.was_at_work
            reads_on = is_idle and self._reads_on_in_silence(channel)
            self._say(format_message(Signal.ISREADY))
            ready = self._await(channel, Signal.READYOK, self._timeouts.grace, perf_counter_ns())
        except SeatFault as later:
            if later.kind == FaultKind.FLOOD:
                return later
            fault.reason += f", and then {later.reason}"
        else:
            if self._answer_line and not fault.hint:
                fault.got = shorten(self._answer_line, 300)
                fault.late = (self._ignored_at - self.asked_at) // 1000
                fault.reason += f"; its answer came after {in_milliseconds(fault.late)} ms"
                if reads_on and self._spent < max(self.margin, MARGIN) * _MILLISECOND:
                    fault.hint = diagnosis.FLUSHED_LATER
            if ready is not None:
                return fault
            fault.reason += f", and was still not ready {self._timeouts.grace} ms after `stop`"
            self._check_flushing(channel, b"bestmove", fault)
        fault.stderr = self._last_words(channel)
        self._abandon()
        return fault

    def _reads_on_in_silence(self, channel: Channel) -> bool:
        """Whether the bot takes the line just sent and says nothing. One that is merely late has
        not come back to its input, or else answers."""
        deadline = perf_counter_ns() + max(self.margin, 2 * MARGIN) * _MILLISECOND
        while not channel.output_closed and channel.flood is None and perf_counter_ns() < deadline:
            channel.wait(_SLICE)
            if channel.has_line():
                return False
        return not channel.has_unread_input()

    def _silence(self, channel: Channel, word: bytes, reason: str) -> SeatFault:
        partial = bytes(channel.partial)
        hint = diagnosis.hint_for_silence(word, self._stray, partial, self._output.tail())
        hint = diagnosis.NOT_READING if channel.unsent else hint
        return SeatFault(FaultKind.TIMEOUT, reason, shorten(partial or self._stray, 300), hint)

    def _check_flushing(self, channel: Channel, word: bytes, fault: SeatFault) -> None:
        """End a stuck bot's input: if it exits and the answer appears, it was in a buffer."""
        if fault.hint or fault.got.lower().startswith(word.decode()):
            return
        # A bot that is only slow also answers as it exits, so it must first be seen to be idle.
        before = CpuReading(channel.child.pid)
        channel.send(format_message(Signal.STOP))
        is_silent = self._reads_on_in_silence(channel)
        since = CpuReading(channel.child.pid).since(before)
        if not is_silent or (since is not None and since.was_at_work):
            return
        channel.close_input()
        deadline = perf_counter_ns() + self._timeouts.farewell * _MILLISECOND
        while not channel.output_closed and channel.flood is None and perf_counter_ns() < deadline:
            channel.wait(_SLICE)
            for line in iter(channel.next_line, None):
                if line.lower().startswith(word):
                    fault.got, fault.hint = shorten(line, 300), diagnosis.UNFLUSHED

    def _exit(self, channel: Channel) -> SeatFault:
        pipe = "output" if channel.output_closed else "input"
        self._await_exit(channel, self._timeouts.farewell)
        ending = channel.child.ending() or f"closed its standard {pipe}"
        words, code = self._last_words(channel), dict(self.program.watched)
        hint = diagnosis.hint_for_exit(ending, words, code, confined=self._pauses)
        return SeatFault(FaultKind.EXIT, ending, shorten(self._stray, 300), hint)

    def _last_words(self, channel: Channel) -> tuple[str, ...]:
        channel.finish_errors()
        return self._output.tail()

    def _abandon(self) -> None:
        self.close()
        self.notes.append(("closed", ""))

    # Plumbing

    def _start_process(self) -> None:
        if self._channel is not None:
            return
        self.kept = None
        child = self._launch(self.program)
        self._output.new_process()
        self._channel = Channel(child, self._output.keep_error, self._trace)
        self.sends_ids = self._owes_answer = False
        self._dismissed_at = 0
        self._pauses = child.pauses
        # A sandbox gives its bots their core.
        self.placed = None if child.pauses else PlacedBot(child, lambda: self._waited)
        if self._untimed:
            _show(f"{self.program.name} is process {child.pid}, and is never timed out.")
            if self.program.awaits_debugger:
                attach = f"{DEBUGGER} {child.pid}"
                _show(f"Waiting for a debugger, as in `{attach}`. Press Enter to go on.")
                child.await_debugger()
        self._say(format_message(Hello()))

    def _rest(self) -> None:
        """The wait for this bot is over."""
        self._waited += self._spent
        if self._channel is not None:
            self._channel.reset_limits()
            self._output.new_question()
            if self._pauses:
                self._channel.child.pause()
            if self._is_slow and self.placed is not None:
                self._is_slow = False
                self.placed.has_answered()

    def _leave_core(self) -> None:
        placed, self.placed = self.placed, None
        if placed is not None:
            placed.leave()

    def _say(self, line: bytes) -> None:
        self.notes.append(("sent", line.decode().rstrip()))
        self._open_channel().send(line)

    def _open_channel(self) -> Channel:
        if self._channel is None:
            raise RuntimeError("the seat has no process")
        return self._channel


def _show(line: str) -> None:
    # A table may run in a worker process, which has no reporter but shares standard error.
    sys.stderr.write(line + "\n")
    sys.stderr.flush()
