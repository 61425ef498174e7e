"""One seat's view of a round: the only way that hidden tiles reach a player."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from mexican_train.engine import codes
from mexican_train.engine import tiles as dominoes
from mexican_train.engine.board import Board, zeros
from mexican_train.engine.codes import DREW, MAX_TILES, MEXICAN_SLOT, NEEDS_LISTS, NUMBERS, OVER
from mexican_train.engine.events import EVENTS, Event, Journal
from mexican_train.engine.past import PastRound
from mexican_train.engine.read_only import lock, make_read_only, unlock
from mexican_train.engine.rules import Rules, checked_rules, deal_picks_engine, engine_of
from mexican_train.engine.tiles import MEXICAN, Move, Tile, slot_of

if TYPE_CHECKING:
    from random import Random

# Far beyond any game's, and small enough for sums in C.
MAX_TOTAL = 10**7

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

    def __eq__(self, other: object) -> bool:
        """The same position, however it came about. The events, clock and seed do not count."""
        if not isinstance(other, View):
            return NotImplemented
        return self is other or self._position() == other._position()

    def __hash__(self) -> int:
        return hash((self.seat, self.hand, self.counts, self.ends))

    def _position(self) -> tuple[Any, ...]:
        table = (self.rules, self.seat, self.round, self.hand, self.counts, self.yard, self.trains)
        state = (self.markers, self.doubles, self.totals, self.phase, self.starter, self.owed)
        further = {"engine": str(self.engine)} | further_keys(self)
        return (*table, *state), further, bool(self._is_on_turn and self._phase != OVER)

    def __repr__(self) -> str:
        hand = ",".join([str(tile) for tile in self.hand])
        return f"<View seat {self.seat} round {self.round} hand {hand} ends {self.ends}>"

    def __reduce__(self) -> tuple[Any, ...]:
        parts, further, is_on_turn = self._position()
        asked = (self._bot_seed, self._question, self.clock, is_on_turn, self._past)
        return build_view, (*parts, self.events, further), asked

    def __setstate__(self, asked: tuple[Any, ...]) -> None:
        bot_seed, question, clock = asked[:3]
        numbers = [bot_seed, question]
        if clock is not None:
            if type(clock) is not Clock:
                raise TypeError("a view's clock must be a Clock")
            numbers += [clock.limit, 0 if clock.increment is None else clock.increment]
        _check_types(numbers, int)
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


# Views that are built from their parts, as a `position` line or a pickle gives them


class History:
    """The events of a round as one listener hears them. Its views share the records."""

    def __init__(self) -> None:
        self.journal = Journal()
        self._draws: list[list[int]] = [[] for _ in range(codes.MAX_SEATS)]

    def add(self, entry: int) -> None:
        self.journal.add_public(entry)
        if codes.kind(entry) == DREW:
            self._draws[codes.seat(entry)].append(entry)

    def show_in(self, view: View) -> None:
        """Give a view that was built from its parts the events so far."""
        view._journal, view._event_count = self.journal, self.journal.count
        view._own_draws = self._draws[view.seat]


class Draft:
    """Puts together the view of a seat on turn, or raises ValueError if it fits no round.

    It checks how the parts fit together. The caller answers for their shapes: checked rules, a
    count and a total for each seat, seats and trains that are at the table, and no double twice.
    """

    def __init__(self, rules: Rules, number: int, engine: int) -> None:
        self._view = view = _blank_view()
        view._allocate()
        view._clear_board(rules, number, engine, ())
        view._on_table[view.engine] = 1 << view.engine
        self._hand_size = 0

    def hold(self, high: int, low: int) -> None:
        self._check_tile(high, low)
        self._view._held[high] |= 1 << low
        self._view._held[low] |= 1 << high
        self._hand_size += 1

    def lay(self, code: int) -> None:
        self._check_tile(codes.near(code), codes.far(code))
        self._view._put(code)

    def count(self, seat: int, counts: Sequence[int], yard: int) -> None:
        """Say whose hand it is, and where the other tiles are. All that it sees must be in."""
        view = self._view
        size = dominoes.tile_count(view._switches.top)
        found = 1 + view._laid_count + _bounded(yard)
        for owner in range(view.players):
            view._counts[owner] = _bounded(counts[owner])
            found += view._counts[owner]
        if view._counts[seat] != self._hand_size or found != size:
            raise ValueError(f"the hand, trains, counts and yard do not add up to {size} tiles")
        view.seat, view.yard, view._is_on_turn = seat, yard, True

    def set_turn(self, is_opening: bool, starter: int, owed: int | None) -> None:
        self._view._phase = codes.OPENING if is_opening else codes.NORMAL
        self._view.starter = starter
        self._view._owed = codes.NO_SLOT if owed is None else slot_of(owed)

    def finish(
        self,
        markers: Sequence[int],
        doubles: Sequence[int],
        totals: Sequence[int],
        further: Mapping[str, str],
    ) -> View:
        view = self._view
        view.totals = tuple(totals)
        _read_further_keys(view, further)
        if view._switches.mexican == codes.ALL_STARTED:
            seats = codes.up_to(view.players - 1)
            if (view._started & seats == seats) != (view._mexican != 0):
                raise ValueError("`mexican` must be open exactly when every train is started")
        if codes.has(view._started, MEXICAN_SLOT) and not view._mexican:
            raise ValueError("the Mexican train has a tile, so it cannot be closed")
        for owner in markers:
            view._marked |= 1 << owner
        for double in doubles[::-1] if view._switches.newest_first else doubles:
            slot = slot_of(double)
            # Nobody could cover it, so the round would never end.
            if view._on_table[view._ends[slot]] == codes.up_to(view._switches.top):
                raise ValueError("doubles names a train on which no tile is left to play")
            view._doubles[view._double_count] = slot
            view._double_count += 1
        view._finish()
        return view

    def _check_tile(self, near: int, far: int) -> None:
        view = self._view
        is_in_set = max(near, far) <= view._switches.top
        if not is_in_set or codes.has(view._held[near] | view._on_table[near], far):
            raise ValueError("a tile is there twice, or is not in the set")


def _bounded(count: int) -> int:
    """A number of tiles, or one too many for any set if it cannot be that."""
    return count if 0 <= count <= MAX_TILES else MAX_TILES + 1


def build_view(
    rules: Rules,
    seat: int,
    number: int,
    hand: Sequence[Tile],
    counts: Sequence[int],
    yard: int,
    trains: Sequence[Sequence[Move]],
    markers: Sequence[int],
    doubles: Sequence[int],
    totals: Sequence[int],
    phase: str,
    starter: int,
    owed: int | None,
    events: Sequence[Event] = (),
    further: Mapping[str, str] | None = None,
) -> View:
    """The view of a seat that is on turn, from the parts of a `position` line.

    `further` has the words of its `further_keys`, and of `engine` if the deal picks that.
    Pickles call this too, so it stays in this module and trusts nothing. It raises TypeError,
    KeyError for a missing key, or ValueError for parts that fit no round under these rules.
    """
    rules = checked_rules(rules)
    _check_types(hand, Tile)
    _check_types(events, Event)
    ends = [end for tile in hand for end in tile]
    _check_types([seat, number, yard, starter, *counts, *markers, *doubles, *totals, *ends], int)
    _check_types([] if owed is None else [owed], int)
    further = further or {}
    engine = engine_of(rules, number)
    if deal_picks_engine(rules):
        engine = _read_number("engine", further["engine"], rules.set)
    if not 0 <= engine <= rules.set or not 1 <= number <= rules.set + 1:
        raise ValueError(f"the double-{rules.set} set has no round {number}")
    _check_shape(rules, counts, trains, totals, [seat, starter, *markers])
    _check_trains(trains, doubles, owed)
    if not all(0 <= low <= high for high, low in hand):
        raise ValueError("a tile's ends run from 0 up, and the higher comes first")
    draft = Draft(rules, number, engine)
    for high, low in hand:
        draft.hold(_bounded(high), _bounded(low))
    for train in trains:
        for move in train:
            draft.lay(move._code)
    draft.count(seat, counts, yard)
    draft.set_turn(phase == "opening", starter, owed)
    view = draft.finish(markers, doubles, totals, further)
    history = History()
    for event in events:
        history.add(event._entry())
    history.show_in(view)
    return view


def _blank_view() -> View:
    """Its declaration tells Cython the type, which `__new__` alone does not."""
    return View.__new__(View)


def _read_further_keys(view: View, words: Mapping[str, str]) -> None:
    for key in further_key_names(view.rules) if view._switches.has_further_keys else ():
        word = words[key]
        if key == "used":
            used = [] if word == "-" else word.split(",")
            view._used = sum({1 << _read_number(key, each, view.rules.set) for each in used})
            if view._used >> view.engine & 1 or len(used) >= view.round:
                raise ValueError("`used` can name only the engines of earlier rounds")
        elif key == "mexican" and word in ("open", "closed"):
            view._mexican = (word == "open") << MEXICAN_SLOT
        elif key == "drawn" and word in ("no", "now", "earlier"):
            view._has_drawn, view._just_drew = word != "no", word == "now"
        elif key == "idle":
            view._idle = _read_number(key, word, 2 * view.players)
        else:
            raise ValueError(f"`{key}` cannot be {str(word)[:40]!r}")


def _read_number(key: str, word: str, most: int) -> int:
    if word not in map(str, range(most + 1)):
        raise ValueError(f"`{key}` cannot be {str(word)[:40]!r}")
    return int(word)


def _check_shape(
    rules: Rules,
    counts: Sequence[int],
    trains: Sequence[Sequence[Move]],
    totals: Sequence[int],
    seats: list[int],
) -> None:
    if not len(counts) == len(totals) == len(trains) - 1 == rules.players:
        raise ValueError(f"counts, totals and trains do not fit {rules.players} players")
    if min(seats) < 0 or max(seats) >= rules.players:
        raise ValueError(f"seats run from 0 to {rules.players - 1}")
    if max(max(totals), -min(totals)) > MAX_TOTAL:
        raise ValueError(f"no total goes beyond {MAX_TOTAL:,}")


def _check_trains(
    trains: Sequence[Sequence[Move]], doubles: Sequence[int], owed: int | None
) -> None:
    at_table = [*range(len(trains) - 1), MEXICAN]
    if not {*doubles, MEXICAN if owed is None else owed}.issubset(at_table):
        raise ValueError("doubles or owed names a train that is not at the table")
    if len(set(doubles)) < len(doubles):
        raise ValueError("doubles names a train twice")
    for train, moves in zip(at_table, trains, strict=True):
        _check_types(moves, Move)
        for move in moves:
            if move.train != train:
                raise ValueError(f"{move} is not a move on the train that lists it")


def _check_types(values: Sequence[object], kind: type) -> None:
    for value in values:
        if type(value) is not kind:
            raise TypeError(f"a view needs {kind.__name__} here, not {type(value).__name__}")
