"""The terms that a game is played on, and how the options for its seed and clock are read."""

import math
import os
from codecs import BOM_BE, BOM_LE
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.engine.rules import Rules
from mexican_train.engine.view import Clock
from mexican_train.protocol.timing import MARGIN
from mexican_train.protocol.transcript import FaultPolicy, Header, Player
from mexican_train.referee.common.files import decode, read_bytes

MAX_SEED = 4096
#: A seed with fewer characters may be found by trying seeds against one of its deals.
WEAK_SEED = 20
_A_DAY = 86_400
MAX_MILLISECONDS = _A_DAY * 1000


class Terms(NamedTuple):
    """A game's settings, apart from its seed and players. A competition's games share them."""

    rules: Rules
    clock: Clock = Clock(1000)
    on_fault: FaultPolicy = FaultPolicy.STRIKES
    #: The milliseconds beyond its limit in which an answer is still on time.
    margin: int = MARGIN
    #: Whether each game has new processes, which end with it.
    fresh: bool = False

    def header(self, seed: str, players: tuple[Player, ...], tags: Mapping[str, str]) -> Header:
        return Header(self.rules, seed, players, self.clock, self.on_fault, tags, self.margin)

    def are_those_of(self, header: Header) -> bool:
        due = self.header(header.seed, header.players, header.tags)
        return header == due._replace(version=header.version)

    def clock_flags(self) -> list[str]:
        """The options that ask for this clock and margin."""
        return clock_flag(self.clock) + ["--time-margin", str(self.margin)] * (
            self.margin != MARGIN
        )


def clock_flag(clock: Clock, whose: str = "") -> list[str]:
    """`whose` is a BOT with its colon."""
    if clock.increment is None:
        return ["--movetime", f"{whose}{clock.limit}"]
    return ["--time", f"{whose}{clock.limit / 1000:.10g}+{clock.increment / 1000:.10g}"]


def clock_in_words(clock: Clock) -> str:
    if clock.increment is None:
        return f"{clock.limit} ms a move"
    return f"{clock.limit / 1000:.10g} s a game, plus {clock.increment / 1000:.10g} s a move"


def choose_seed(seed: str | None, seed_file: str | None) -> str:
    if seed is not None and seed_file is not None:
        raise InputError("give --seed or --seed-file, not both")
    if seed_file is not None:
        seed = _read_seed(seed_file)
    if seed is None:
        return os.urandom(16).hex()
    if not 0 < len(seed) <= MAX_SEED:
        raise InputError(f"a seed has 1 to {MAX_SEED} characters, not {len(seed)}")
    return seed


def _read_seed(path: str) -> str:
    data = read_bytes(path, 64 << 10)
    # Random bytes are a seed too, and which one must never depend on a library's guess.
    if data.decode("utf-8", "ignore").encode() != data and data[:2] not in (BOM_LE, BOM_BE):
        data = data.decode("cp1252", "replace").encode()
    return decode(data, path).strip()


class Clocks(NamedTuple):
    """The options for the clock. A target is a bot's name or seat, as for `--option`."""

    #: The table's clock and margin, if they were given.
    common: Clock | None = None
    margin: int | None = None
    #: Targets, or seats by number, with clocks of their own. A later one wins.
    own: tuple[tuple[str | int, Clock], ...] = ()
    #: The targets of `--no-clock` and of `--wait-for-debugger`.
    untimed: tuple[str, ...] = ()
    debugged: tuple[str, ...] = ()

    @property
    def table_clock(self) -> Clock:
        return self.common or Clock(1000)

    def on(self, terms: Terms) -> Terms:
        """The `terms` with the table's clock and margin, where those were given."""
        margin = terms.margin if self.margin is None else self.margin
        return terms._replace(clock=self.common or terms.clock, margin=margin)

    def over(self, other: "Clocks") -> "Clocks":
        """These options, with `other` where they are silent."""
        return Clocks(
            self.common or other.common,
            other.margin if self.margin is None else self.margin,
            other.own + self.own,
            other.untimed + self.untimed,
            other.debugged + self.debugged,
        )


NO_CLOCKS = Clocks()


def read_clocks(movetimes: Sequence[str], banks: Sequence[str]) -> Clocks:
    """The values of `--movetime [BOT:]MS` and `--time [BOT:]BASE+INC`."""
    limits, timed = _by_target(movetimes, _read_movetime), _by_target(banks, _read_bank)
    for target in limits.keys() & timed.keys():
        raise InputError("give --movetime or --time, not both" + (target and f", for {target}"))
    clocks = limits | timed
    return Clocks(clocks.pop("", None), own=tuple(clocks.items()))


def _by_target(texts: Sequence[str], read: Callable[[str], Clock]) -> dict[str, Clock]:
    clocks: dict[str, Clock] = {}
    for text in texts:
        target, colon, value = text.rpartition(":")
        clocks.pop(target, None)
        clocks[target] = read(value if target or not colon else text)
    return clocks


def _read_movetime(text: str) -> Clock:
    try:
        limit = int(text)
    except ValueError:
        limit = 0
    if not 1 <= limit <= MAX_MILLISECONDS:
        raise InputError(
            f"--movetime takes 1 to {MAX_MILLISECONDS} milliseconds, such as 500 or ann:20, "
            f"not {text[:40]!r}"
        )
    return Clock(limit)


def _read_bank(bank: str) -> Clock:
    base, plus, increment = bank.partition("+")
    try:
        seconds = float(base), float(increment if plus else 0)
    except ValueError:
        seconds = math.nan, math.nan
    if not (0.001 <= seconds[0] <= _A_DAY and 0 <= seconds[1] <= _A_DAY):
        raise InputError(f"--time takes BASE+INC in seconds, such as 60+0.1, not {bank!r}")
    return Clock(round(seconds[0] * 1000), round(seconds[1] * 1000))
