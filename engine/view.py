"""One seat's view of a round: the only way that hidden tiles reach a player."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from mexican_train.engine import tiles as dominoes
from mexican_train.engine.board import Board, zeros
from mexican_train.engine.codes import (
    DREW,
    NEEDS_LISTS,
    NUMBERS,
    OVER,
)
from mexican_train.engine.events import EVENTS, Event, Journal
from mexican_train.engine.past import PastRound
from mexican_train.engine.read_only import lock, make_read_only, unlock
from mexican_train.engine.rules import Rules
from mexican_train.engine.tiles import Tile

if TYPE_CHECKING:
    from random import Random

_LOW_32 = 0xFFFFFFFF


class Clock(NamedTuple):
    """Time to think, in milliseconds: a limit for each move, or a bank and its increment."""

    limit: int
    increment: int | None = None


class View(Board):
    """What one seat knows at one moment. It holds no other seat's tiles and never changes."""

    seat: int
    #: The time for this choice, or None when no clock runs.
    clock: Clock | None
    #: A number below 2**32 for this choice's randomness. It reveals nothing of the deal. It follows
    #: from the seat's seed and the question's id, so a bot that uses no other randomness makes the
    #: same choices in process, over the protocol and after a restart.
    seed: int

    # The round's records only grow, so a view shares them and remembers how far they went.
    _journal: Journal | None
    _own_draws: list[int] | None
    _event_count: int
    _is_on_turn: bool
    _bot_seed: int
    _question: int
    _random: "Random | None"

    def __init__(self, *arguments: object, **keywords: object) -> None:
        raise TypeError("a View comes from a game, from State.view() or from read_choices")

    def _allocate(self) -> None:
        """Begin to make a view. It can be written to until `_finish`."""
        if NEEDS_LISTS:
            unlock(self)
            self._allocate_board()
            self._held = zeros(NUMBERS)
            self.clock = self._random = self._journal = self._own_draws = None
            self._event_count = self._bot_seed = self._question = self.seed = 0

    def _finish(self) -> None:
        if NEEDS_LISTS:
            lock(self)

    @property
    def hand(self) -> tuple[Tile, ...]:
        """This seat's tiles, highest first."""
        return self._tiles(False)

    @property
    def unseen(self) -> tuple[Tile, ...]:
        """The tiles in the other hands and the yard, highest first."""
        return self._tiles(True)

    def _tiles(self, are_unseen: bool) -> tuple[Tile, ...]:
        tiles: list[Tile] = []
        for high in range(self._switches.top if self.players else -1, -1, -1):
            mask = ~(self._held[high] | self._on_table[high]) if are_unseen else self._held[high]
            dominoes.add_tiles(tiles, high, mask)
        return tuple(tiles)

    @property
    def events(self) -> tuple[Event, ...]:
        """What this seat has seen happen in the round, oldest first."""
        events = [] if self._journal is None else self._journal.first(self._event_count)
        if self._own_draws:
            draws = iter(self._own_draws)
            for index, event in enumerate(events):
                if event._kind == DREW and event.seat == self.seat:
                    events[index] = EVENTS.of_entry(next(draws))
        return tuple(events)

    @property
    def random(self) -> "Random":
        """A `random.Random` seeded with `seed`."""
        if self._random is None:
            from random import Random

            self._random = Random(self.seed)
        return self._random

    def __repr__(self) -> str:
        hand = ",".join([str(tile) for tile in self.hand])
        return f"<View seat {self.seat} round {self.round} hand {hand} ends {self.ends}>"

    def __reduce__(self) -> tuple[Any, ...]:
        table = (self.rules, self.seat, self.round, self.hand, self.counts, self.yard, self.trains)
        state = (self.markers, self.doubles, self.totals, self.phase, self.starter, self.owed)
        is_on_turn = self._is_on_turn and self._phase != OVER
        asked = (self._bot_seed, self._question, self.clock, is_on_turn, self._past)
        further = {"engine": str(self.engine)} | further_keys(self)
        return build_view, (*table, *state, self.events, further), asked

    def __setstate__(self, asked: tuple[Any, ...]) -> None:
        bot_seed, question, clock = asked[:3]
        numbers = [bot_seed, question]
        if clock is not None:
            if type(clock) is not Clock:
                raise TypeError("a view's clock must be a Clock")
            numbers += [clock.limit, 0 if clock.increment is None else clock.increment]
        check_types(numbers, int)
        if min(numbers) < 0 or max(numbers).bit_length() > 64:
            raise ValueError("a view's seed, question or clock is out of range")
        # Older pickles do not say whether the seat is on turn, and have no earlier rounds.
        self._is_on_turn = all(asked[3:4])
        look_back(self, asked[4] if asked[4:] else None)
        ask(self, bot_seed, question, clock)


if NEEDS_LISTS:
    make_read_only(View)


def ask(view: View, bot_seed: int, question: int, clock: Clock | None) -> None:
    """Make a view the one for a seat's question number `question`."""
    if NEEDS_LISTS:
        unlock(view)
    view._bot_seed = bot_seed
    view._question = question
    view.clock = clock
    view.seed = seed_of(bot_seed, question)
    view._finish()


def seed_of(bot_seed: int, question: int) -> int:
    """The `seed` of the view for a seat's question number `question`."""
    mixed = (bot_seed + question * 0x1E3779B9) & _LOW_32
    mixed = (mixed ^ mixed >> 16) * 0x21F0AAAD & _LOW_32
    mixed = (mixed ^ mixed >> 15) * 0x735A2D97 & _LOW_32
    return mixed ^ mixed >> 15


def look_back(view: View, past: PastRound | None) -> None:
    """Give a view that was built from its parts the round before its own."""
    if past is not None and type(past) is not PastRound:
        raise TypeError("a view's earlier round must be a PastRound")
    view._past = past


def further_key_names(rules: Rules) -> list[str]:
    """The keys at the end of a `position` line: what only some rules need to have remembered."""
    is_needed = {
        "used": rules.engine == "unused",
        "mexican": rules.mexican != "open",
        "drawn": rules.draws == "once" or rules.may_pass != "no",
        "idle": rules.may_pass == "always",
    }
    return [key for key in is_needed if is_needed[key]]


def further_keys(view: View) -> dict[str, str]:
    used = [str(value) for value in range(view.rules.set, -1, -1) if view._used >> value & 1]
    words = {
        "used": ",".join(used) or "-",
        "mexican": "open" if view._mexican else "closed",
        "drawn": "now" if view._just_drew else "earlier" if view._has_drawn else "no",
        "idle": str(view._idle),
    }
    return {key: words[key] for key in further_key_names(view.rules)}


def build_view(*parts: Any) -> View:
    """Pickles name this function, so it has to stay in this module."""
    from mexican_train.engine.draft import view_from_parts

    return view_from_parts(*parts)


def check_types(values: Sequence[object], kind: type) -> None:
    for value in values:
        if type(value) is not kind:
            raise TypeError(f"a view needs {kind.__name__} here, not {type(value).__name__}")
