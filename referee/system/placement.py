"""Gathers a table of quick bots on one core, and lets it go when that would hold a bot back.

The referee and the bots take turns, and waking another core for each line can cost several times
what the line does. README.md beside this gives the rules. Where anything here fails, the table
is left to the kernel.
"""

import math
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from time import perf_counter_ns, thread_time_ns

from mexican_train.referee.system.child import Child
from mexican_train.referee.system.cores import hold_free_core
from mexican_train.referee.system.proc import CpuReading, family
from mexican_train.referee.system.sweep import all_processes, marked_processes

#: After this many milliseconds without its answer, a bot is slow.
SLOW_ANSWER = 4
#: A bot can lose a few milliseconds before its table is let go, and the margin must cover them.
LEAST_MARGIN = 20

# How many answers a table gives before a bot may be gathered: a new one, and one that has thought.
_PROBATION = 128
_PROBATION_AFTER_THOUGHT = 8192
# These three are nanoseconds. Above a millisecond an answer, there is little to gain.
_QUICK_ON_AVERAGE = 1_000_000
_THOUGHT = 1_000_000
_BETWEEN_REVIEWS = 50_000_000
# The share of a bot's work that one thread must do, and of a core that its table must use.
_MOST = 0.75


class PlacedBot:
    """What is known of how one bot's process uses cores.

    `waited` gives the nanoseconds for which its seat has waited for it so far.
    """

    def __init__(self, child: Child, waited: Callable[[], int]) -> None:
        self.child = child
        #: The answers that its tables must still give before it may be gathered.
        self.probation: float = _PROBATION
        #: The one thread that may be moved: it does most of the work, and only when asked.
        self.thread: int | None = None
        #: The nanoseconds that each of its threads had run when it was last measured.
        self.threads: dict[int, int] = {}
        self.placement: Placement | None = None
        self._waited = waited
        self._measured_at, self._waited_then = perf_counter_ns(), waited()
        self._ran_then = 0
        self._when_slow: CpuReading | None = None
        self._left: _HeldCore | None = None

    def keeps_us_waiting(self, for_a_move: bool) -> None:
        """Call when a reply turns out to be slow, and `has_answered` when the wait is over."""
        self._left = self.leave()
        # Starting up is no thought, and a bot that always thinks need not be read at every move.
        if self._left or (for_a_move and self.probation < _PROBATION_AFTER_THOUGHT / 2):
            self._when_slow = CpuReading(self.child.pid)

    def free_latecomers(self) -> None:
        """A thread or child that was being made as the table was let go has been missed."""
        if self._left is not None:
            self._left.free([self])

    def has_answered(self) -> None:
        """A bot is also slow when the machine is, so what counts is whether it was at work."""
        self.free_latecomers()
        before, left = self._when_slow, self._left
        self._when_slow = self._left = None
        cpu = None if before is None else CpuReading(self.child.pid).since(before)
        if cpu is not None and 1000 * cpu.ran > _THOUGHT:
            self.has_thought()
            if left is not None:
                self.probation = math.inf  # We have held it back once.

    def has_thought(self) -> None:
        self.probation = max(self.probation, _PROBATION_AFTER_THOUGHT)

    def leave(self) -> "_HeldCore | None":
        """Let its table go, if it is gathered. Call before the process is sent away."""
        return None if self.placement is None else self.placement.scatter()

    def measure(self) -> int:
        """Find its working thread anew. Returns the nanoseconds that it has run since last time."""
        reading = CpuReading(self.child.pid)
        in_all = reading.ran - self._ran_then
        by_thread = {each: ran - self.threads.get(each, 0) for each, ran in reading.on_core.items()}
        self._ran_then, self.threads = reading.ran, reading.on_core
        now, waited = perf_counter_ns(), self._waited()
        off_turn, span = in_all - (waited - self._waited_then), now - self._measured_at
        self._measured_at, self._waited_then = now, waited
        if off_turn > (1 - _MOST) * span:
            self.thread = None
        elif in_all or not by_thread:
            working = [thread for thread, ran in by_thread.items() if ran > _MOST * in_all]
            self.thread = working[0] if working else None
        return in_all


class _HeldCore:
    """A core that a table holds, and the cores that each of its threads had before."""

    def __init__(self, home: set[int]) -> None:
        self.home = home
        core, self.descriptor = hold_free_core()
        self.core = {core}
        #: The thread that was moved, for each bot. Some may be idle, kept for a later game.
        self.moved: dict[PlacedBot, int] = {}
        self._seen: set[int] = set()

    def admit(self, bot: PlacedBot) -> bool:
        if bot.probation > 0 or bot.thread is None:
            return False
        if any(_cores_of(thread) not in (self.home, None) for thread in bot.threads):
            bot.probation = math.inf  # It chooses its own cores.
            return False
        self.moved[bot] = bot.thread
        _move(bot.thread, self.core)
        return True

    def suits(self, bot: PlacedBot) -> bool:
        """Whether the bot still works on the thread that was moved, and only that one is here."""
        here = [thread for thread in bot.threads if _cores_of(thread) == self.core]
        return here == [bot.thread] == [self.moved[bot]]

    def free(self, bots: Sequence[PlacedBot]) -> None:
        """Free the threads and children that these bots have started here."""
        here = []
        with suppress(OSError):
            here = [pid for pid in all_processes() if _cores_of(pid) == self.core] if bots else []
        for bot in bots:
            pids = [bot.child.pid]
            with suppress(OSError):
                # A child whose parent has ended is known only by its mark.
                pids += marked_processes(bot.child.mark, here)
            found = {each for pid in pids for _, threads in family(pid) for each in threads}
            for thread in found - self._seen:
                self._seen.add(thread)
                if self.free_thread(thread):
                    bot.has_thought()

    def free_thread(self, thread: int) -> bool:
        """Whether it was here. If it is anywhere else, someone has chosen that since."""
        if _cores_of(thread) != self.core:
            return False
        with suppress(OSError):
            _move(thread, self.home)
        return True


class Placement:
    """Where one table runs, over any number of games. Closing its bots frees all that it holds."""

    def __init__(self) -> None:
        self._held: _HeldCore | None = None
        #: The cores of the thread that runs the table. Empty unless it is `playing`.
        self._home: set[int] = set()
        #: Since the last review: the answers, and the nanoseconds of play and of the thread's work.
        self._answers = self._played = self._ran = 0
        self._counted_at = self._ran_then = self._review_at = 0

    @contextmanager
    def playing(self, bots: Sequence[PlacedBot]) -> Iterator[None]:
        """Only in here is the calling thread ever moved."""
        self._home = (bots and _cores_of(0)) or set()
        self._counted_at, self._ran_then = perf_counter_ns(), thread_time_ns()
        try:
            if self._held is not None:
                self._gather(bots)
            yield
        finally:
            if self._held is not None and self._home:
                self._held.free_thread(0)
            self._home = set()
            self._count_time()

    def round_ended(self, bots: Sequence[PlacedBot], answers: int) -> None:
        if len(self._home) < 2:
            return
        for bot in bots:
            bot.probation -= answers
        self._answers += answers
        is_on_probation = not bots or any(bot.probation > 0 for bot in bots)
        if not is_on_probation and perf_counter_ns() >= self._review_at:
            self._review(bots)

    def scatter(self) -> _HeldCore | None:
        """Give every thread its cores back. Returns where they were."""
        held, self._held = self._held, None
        if held is not None:
            os.close(held.descriptor)
            for bot, thread in held.moved.items():
                bot.placement = None
                held.free_thread(thread)
            if self._home:
                held.free_thread(0)
            held.free(list(held.moved))
            self._review_at = 0
        return held

    def _review(self, bots: Sequence[PlacedBot]) -> None:
        held = self._held
        ran = sum([bot.measure() for bot in (bots if held is None else held.moved)])
        self._count_time()
        is_quick = self._played < self._answers * _QUICK_ON_AVERAGE
        if held is None:
            if is_quick:
                self._gather(bots)
        elif unsuited := [bot for bot in held.moved if not held.suits(bot)]:
            for bot in unsuited:
                bot.has_thought()
            self.scatter()
        elif not is_quick or self._ran + ran < _MOST * self._played:
            # Other work may want this core. By the next review the kernel has found us the best.
            self.scatter()
        self._answers = self._played = self._ran = 0
        self._review_at = perf_counter_ns() + _BETWEEN_REVIEWS

    def _gather(self, bots: Sequence[PlacedBot]) -> None:
        """Move the whole table to its core, or else none of it."""
        with suppress(OSError):
            if self._held is None:
                self._held = _HeldCore(self._home)
            held = self._held
            are_in = (bot in held.moved or held.admit(bot) for bot in bots)
            if held.home == self._home and all(are_in):
                for bot in bots:
                    bot.placement = self
                _move(0, held.core)
                return
        self.scatter()

    def _count_time(self) -> None:
        now, ran = perf_counter_ns(), thread_time_ns()
        self._played += now - self._counted_at
        self._ran += ran - self._ran_then
        self._counted_at, self._ran_then = now, ran


def _cores_of(thread: int) -> set[int] | None:
    """None if it has ended, or if this system does not say."""
    if sys.platform == "linux":
        with suppress(OSError):
            return os.sched_getaffinity(thread)
    return None


def _move(thread: int, cores: set[int]) -> None:
    if sys.platform == "linux":
        os.sched_setaffinity(thread, cores)
