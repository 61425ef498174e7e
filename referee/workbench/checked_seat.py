"""Puts one process of a bot through staged games at a real table."""

import os
from collections import deque
from collections.abc import Callable, Mapping
from time import monotonic, monotonic_ns
from typing import NamedTuple

from mexican_train.bots.simple import greedy
from mexican_train.engine.board import call_is_due
from mexican_train.engine.errors import BotError
from mexican_train.engine.rules import make_rules
from mexican_train.engine.tiles import Move
from mexican_train.protocol.formatter import format_message
from mexican_train.protocol.match import Match
from mexican_train.protocol.messages import Signal
from mexican_train.protocol.transcript import Fault, FaultKind, FaultPolicy, Header, Player
from mexican_train.referee.common.game_options import Terms
from mexican_train.referee.programs.program import Program, ProgramKind
from mexican_train.referee.system.channel import Channel
from mexican_train.referee.system.child import Child
from mexican_train.referee.system.shell import command_line, path_word
from mexican_train.referee.table.bot_output import shorten
from mexican_train.referee.table.conditions import Conditions
from mexican_train.referee.table.process_seat import ProcessSeat
from mexican_train.referee.table.seat import Seat, SeatFault
from mexican_train.referee.table.seating import Seating
from mexican_train.referee.table.table import Observer

NO_IDS = "It answers without `id N`. That is allowed, but a late answer can then cost two faults."
NO_CALL = "It does not add `last` to its second-to-last tile, so under this rule it draws two."
IGNORES_QUIT = "It passes over `quit`. That is allowed if it exits at the end of its input."
DROPPED = "It wrote a `bestmove` that answered no open question. Answer each `go` once."

_RUNS = 4
_LINES_IN_A_RUN = 5
_LINE_BYTES = 600


class Exchange:
    """A `Trace` of the last lines to and from a bot, for a failure's report. It keeps the end of
    each run in one direction, so `info` cannot hide `go`."""

    def __init__(self) -> None:
        self._runs: deque[tuple[str, list[bytes]]] = deque(maxlen=_RUNS)

    def __call__(self, direction: str, data: bytes) -> None:
        if direction == "!":
            return
        if not self._runs or self._runs[-1][0] != direction:
            self._runs.append((direction, []))
        lines = self._runs[-1][1]
        lines += data.splitlines()
        if len(lines) > _LINES_IN_A_RUN + 1:
            lines[:-_LINES_IN_A_RUN] = [b"..."]

    def lines(self) -> tuple[str, ...]:
        """Printable lines, marked `>` to the bot and `<` from it."""
        return tuple(
            f"{direction} {shorten(line, _LINE_BYTES)}"
            for direction, lines in self._runs
            for line in lines
        )


class Scenario(NamedTuple):
    """A short game between the bot and `greedy` in every other seat."""

    seed: str
    players: int = 3
    seat: int = 1
    preset: str = "classic"
    changes: Mapping[str, object] = {}
    rounds: int = 1
    #: Changes the lines that the bot is sent.
    rewrite: Callable[[bytes], bytes] | None = None
    #: The table acts as if the bot's second answer of the last round were this fault.
    staged_fault: FaultKind | None = None

    def header(self, terms: Terms) -> Header:
        rules = make_rules(self.players, self.preset, {"rounds": self.rounds, **self.changes})
        # Play must go on after a staged fault, whatever the contest's policy is.
        terms = terms._replace(rules=rules, on_fault=FaultPolicy.STRIKES)
        return terms.header(self.seed, (Player("greedy", "greedy"),) * self.players, {})

    def command(self, seat: ProcessSeat, terms: Terms, conditions: Conditions) -> str:
        """The command that plays this game, if it is one that `play` can play."""
        if self.rewrite or self.staged_fault:
            return ""
        program, words = (
            seat.program,
            ["builtin:" * os.path.lexists("greedy") + "greedy"] * self.players,
        )
        is_shadowed = program.kind == ProgramKind.BUILTIN and os.path.lexists(program.text)
        words[self.seat] = "builtin:" * is_shadowed + path_word(program.text)
        words += ["--seed", self.seed, "--rules", self.preset]
        for key, value in {"rounds": self.rounds, **self.changes}.items():
            words += ["--rule", f"{key}={value}"]
        for name, value in seat.options_to_send():
            words += ["--option", f"{self.seat}:{name}={value}"]
        return command_line(*words, *terms.clock_flags(), *conditions.flags())


class CheckFailed(BotError):
    """Ends a check at the first fault. A table would handle a SeatFault and play on."""

    def __init__(self, fault: SeatFault | Fault) -> None:
        super().__init__(fault.reason)
        self.fault = fault


class CheckedSeat(ProcessSeat):
    """The seat of the bot that is being checked. Its first real fault raises CheckFailed."""

    def __init__(self, program: Program, seating: Seating, terms: Terms) -> None:
        self.exchange = Exchange()
        #: What is allowed but unwise, in the order noticed.
        self.advice: dict[str, None] = {}
        self._children: list[Child] = []
        self._seating, self._terms = seating, terms
        self._scenario = Scenario("")
        self._match: Match | None = None
        self._asked_in_last_round = 0
        self._has_staged_fault = False

        def launch_and_keep(program: Program) -> Child:
            self._children.append(seating.launch(program))
            return self._children[-1]

        super().__init__(program, launch_and_keep, seating.timeouts, self.exchange)
        self.margin = terms.margin

    def command(self, scenario: Scenario) -> str:
        return scenario.command(self, self._terms, self._seating.conditions)

    def greet(self, scenario: Scenario) -> None:
        """Shake hands and begin a game, without a deal."""
        self.join(Match(scenario.header(Terms(self._terms.rules))).greeting(scenario.seat), b"")

    def play(self, scenario: Scenario) -> None:
        match = Match(scenario.header(self._terms))
        self._scenario, self._match, self._asked_in_last_round = scenario, match, 0
        seats: list[Seat] = [_GreedySeat(match) for _ in range(scenario.players)]
        seats[scenario.seat] = self
        table = self._seating.table(match, seats, _StopAtFault(self))
        table.seat_players(strict=True)
        table.play(self._read_transcript, live=False, dismiss=False)

    def expect_ready(self, lines: bytes) -> None:
        """Send lines, and see that the bot still answers `isready`."""
        self.join(lines, b"")

    def expect_exit(self, *, by_quit: bool) -> None:
        """A table sends `quit` and then ends the input. Here each comes alone at first."""
        child = self._children[-1]
        child.resume()
        channel = Channel(child, lambda line: None, self.exchange)
        if by_quit:
            # A bot that answers has passed over `quit`, so there is no need to wait for it.
            channel.send(format_message(Signal.QUIT) + format_message(Signal.ISREADY))
            if _await_exit(channel, self._seating.timeouts.farewell, or_ready=True):
                self.advice[IGNORES_QUIT] = None
        channel.close_input()
        _await_exit(channel, self._seating.timeouts.grace, or_ready=False)
        ending = child.ending()
        if ending is None:
            cue = "`quit`" if by_quit else "the end of its input"
            seconds = self._seating.timeouts.grace / 1000
            deed = "went on writing" if channel.flood else f"was still running {seconds:g} s"
            raise CheckFailed(SeatFault(FaultKind.TIMEOUT, f"{deed} after {cue}"))
        if child.status() != 0:
            self.advice[f"It {ending}. That does no harm here, but may hide a real crash."] = None

    def take_staged_fault(self) -> bool:
        """Whether the fault that the table has just recorded was the scenario's own."""
        staged, self._has_staged_fault = self._has_staged_fault, False
        return staged

    # What the table calls

    def join(self, greeting: bytes, story: bytes) -> None:
        try:
            super().join(self._rewritten(greeting), story)
        except SeatFault as fault:
            raise CheckFailed(fault) from None

    def ask(self, lines: bytes, question: int, limit: int) -> Move:
        try:
            move = super().ask(self._rewritten(lines), question, limit)
        except SeatFault as fault:
            raise CheckFailed(fault) from None
        assert self._match is not None
        round = self._match.game.round
        if not self.sends_ids:
            self.advice[NO_IDS] = None
        if call_is_due(round, round.to_move) and not self.called and move.is_play:
            self.advice[NO_CALL] = None
        self._asked_in_last_round += round.round == round.rules.rounds
        if self._scenario.staged_fault and self._asked_in_last_round == 2:
            raise self._stage_fault(self._scenario.staged_fault)
        return move

    def tell(self, lines: bytes) -> None:
        super().tell(self._rewritten(lines))

    def _stage_fault(self, kind: FaultKind) -> SeatFault:
        if kind == FaultKind.EXIT:
            self.close()
        else:
            self.expect_ready(format_message(Signal.STOP))
        self._has_staged_fault = True
        return SeatFault(kind, "staged by the check")

    def _rewritten(self, lines: bytes) -> bytes:
        return self._scenario.rewrite(lines) if self._scenario.rewrite and lines else lines

    def _read_transcript(self, text: bytes) -> None:
        if b"\n~ ignored " in text and not self._scenario.staged_fault:
            self.advice[DROPPED] = None


def _await_exit(channel: Channel, limit: int, *, or_ready: bool) -> bool:
    """Wait up to `limit` milliseconds for the process to end. True if it said `readyok`."""
    deadline = monotonic() + limit / 1000
    while channel.child.ending() is None and channel.flood is None and monotonic() < deadline:
        channel.wait(2)
        while (line := channel.next_line()) is not None:
            if or_ready and line.strip().lower() == b"readyok":
                return True
    return False


class _GreedySeat(Seat):
    """`greedy`, with no process."""

    def __init__(self, match: Match) -> None:
        super().__init__()
        self._game = match.game

    def join(self, greeting: bytes, story: bytes) -> None:
        pass

    def ask(self, lines: bytes, question: int, limit: int) -> Move:
        self.asked_at = self.answered_at = monotonic_ns()
        return greedy(self._game.question(), self._game.round.legal_moves())


class _StopAtFault(Observer):
    def __init__(self, seat: CheckedSeat) -> None:
        self._seat = seat

    def faulted(self, match: Match, fault: Fault) -> None:
        if not self._seat.take_staged_fault():
            raise CheckFailed(fault)
