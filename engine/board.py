"""The part of a round that everyone at the table can see."""

from mexican_train.engine import codes
from mexican_train.engine.past import PastRound
from mexican_train.engine.rules import KEYS, Rules, deal_picks_engine, engine_of
from mexican_train.engine.tiles import MOVES, Move, train_in

COMPILED = not __file__.endswith(".py")


class Switches:
    """The rule keys that play asks about, as plain fields, which are quick to read."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.players = rules.players
        self.top = rules.set
        self.hand = rules.hand
        self.blank = rules.blank
        self.blank_half = rules.blank_half
        self.out_bonus = rules.out_bonus
        self.engine_aside = rules.engine == "aside"
        self.deal_picks_engine = deal_picks_engine(rules)
        #: By round, from 1, the engine that a deal does not pick.
        self.engines = [engine_of(rules, number) for number in range(rules.set + 2)]
        self.engine_once = rules.engine == "unused"
        self.hunt_stops = rules.hunt == "turns"
        self.opening_chain = rules.opening == "chain"
        self.opening_draw = rules.opening_draw
        self.no_double_end = rules.opening_end == "no_double"
        self.own_first = rules.own_first
        self.mexican = list(KEYS["mexican"].values).index(rules.mexican)
        self.may_pass = list(KEYS["may_pass"].values).index(rules.may_pass)
        self.one_draw = rules.draws == "once"
        self.unmark_any = rules.unmark == "any"
        self.after_double = list(KEYS["after_double"].values).index(rules.after_double)
        self.doubles_bind = rules.open_double == "binds"
        self.newest_first = rules.double_order == "newest"
        self.out_on_double = rules.out_on_double
        self.yard_ends = rules.empty_yard == "end"
        self.player_calls = rules.announce == "player"
        #: Whether a position has any of `view.further_keys`.
        self.has_further_keys = bool(
            self.mexican or self.may_pass or self.one_draw or self.engine_once
        )


_last_switches: list[Switches] = []


def switches_of(rules: Rules) -> Switches:
    """Round after round has the same rules, and hashing them for a cache would take too long."""
    for switches in _last_switches:
        if switches.rules is rules:
            return switches
    switches = Switches(rules)
    _last_switches[:] = [switches]
    return switches


class Board:
    """Trains, markers and counts. Lists by train run through the seats, then the Mexican train.

    The underscored fields hold the state as codes (see codes.py) for the hot paths. Other
    packages read them through fast.py.
    """

    rules: Rules
    players: int
    #: The round's number, from 1.
    round: int
    #: The number on the engine.
    engine: int
    #: Each seat's total over the finished rounds.
    totals: tuple[int, ...]
    #: How many tiles the yard holds.
    yard: int
    #: The seat that began the round.
    starter: int

    _phase: int
    _owed: int
    _marked: int  # a bit for each slot
    _started: int  # a bit for each slot
    _double_count: int
    _laid_count: int
    _mexican: int  # the Mexican train's bit, once it is open
    _used: int  # a bit for the engine of each earlier round, under `engine unused`
    _has_drawn: bool  # whether the seat on turn has had the draw that it is allowed
    _just_drew: bool
    _idle: int  # turns in a row with an empty yard and no tile
    _switches: Switches
    _past: PastRound | None  # the round before this one

    def _allocate_board(self) -> None:
        if codes.NEEDS_LISTS:
            self._ends = zeros(codes.SLOTS)
            self._counts = zeros(codes.MAX_SEATS)
            self._doubles = zeros(codes.SLOTS)  # slots, oldest double first
            self._laid = zeros(codes.MAX_TILES)  # move codes
            self._on_table = zeros(codes.NUMBERS)  # a hand's masks, for the tiles that lie face up

    def _clear_board(self, rules: Rules, number: int, engine: int, totals: tuple[int, ...]) -> None:
        self._switches = switches_of(rules)
        self.rules = rules
        self.players = self._switches.players
        self.round = number
        self.engine = engine
        self.totals = totals
        self._owed = codes.NO_SLOT
        self._marked = self._started = self._double_count = self._laid_count = 0
        self._mexican = (self._switches.mexican == codes.AT_ONCE) << codes.MEXICAN_SLOT
        self._used = self._idle = 0
        self._past = None
        self._has_drawn = self._just_drew = False
        for slot in range(codes.SLOTS):
            self._ends[slot] = self.engine
        for value in range(codes.NUMBERS):
            self._on_table[value] = 0

    def _copy_board(self, other: "Board") -> None:
        self.rules = other.rules
        self.players = other.players
        self.round = other.round
        self.engine = other.engine
        self.totals = other.totals
        self.yard = other.yard
        self.starter = other.starter
        self._phase = other._phase
        self._owed = other._owed
        self._marked = other._marked
        self._started = other._started
        self._double_count = other._double_count
        self._laid_count = other._laid_count
        self._mexican = other._mexican
        self._used = other._used
        self._has_drawn = other._has_drawn
        self._just_drew = other._just_drew
        self._idle = other._idle
        self._switches = other._switches
        self._past = other._past
        self._ends[:] = other._ends
        self._counts[:] = other._counts
        self._doubles[:] = other._doubles
        self._laid[:] = other._laid
        self._on_table[:] = other._on_table

    def _put(self, code: int) -> None:
        """Extend a train by a move."""
        slot, near, far = codes.slot(code), codes.near(code), codes.far(code)
        self._laid[self._laid_count] = code
        self._laid_count += 1
        self._ends[slot] = far
        self._started |= 1 << slot
        self._on_table[near] |= 1 << far
        self._on_table[far] |= 1 << near

    @property
    def counts(self) -> tuple[int, ...]:
        """How many tiles each seat holds."""
        return tuple([self._counts[seat] for seat in range(self.players)])

    @property
    def ends(self) -> tuple[int, ...]:
        """The open number of each train."""
        ends = [self._ends[seat] for seat in range(self.players)]
        ends.append(self._ends[codes.MEXICAN_SLOT])
        return tuple(ends)

    @property
    def trains(self) -> tuple[tuple[Move, ...], ...]:
        """The moves that make up each train, from the engine outwards."""
        trains: list[list[Move]] = [[] for _ in range(self.players + 1)]
        for index in range(self._laid_count):
            move = MOVES[self._laid[index]]
            trains[move.train].append(move)
        return tuple([tuple(train) for train in trains])

    @property
    def markers(self) -> tuple[int, ...]:
        """The seats whose trains carry a marker."""
        return tuple([seat for seat in range(self.players) if codes.has(self._marked, seat)])

    @property
    def doubles(self) -> tuple[int, ...]:
        """The trains that end in a double still to be covered, in the order of covering."""
        trains = [train_in(self._doubles[index]) for index in range(self._double_count)]
        if self.rules.double_order == "newest":
            trains.reverse()
        return tuple(trains)

    @property
    def owed(self) -> int | None:
        """The train of the double just laid, if this turn goes on because of it."""
        return None if self._owed == codes.NO_SLOT else train_in(self._owed)

    @property
    def phase(self) -> str:
        """`opening` in an opening lap, else `normal`."""
        return "opening" if self._phase == codes.OPENING else "normal"


def call_is_due(board: Board, seat: int) -> bool:
    """Whether the next tile that a seat lays needs a call of its last one (rule 19)."""
    return codes.call_is_due(board._switches.player_calls, board._counts[seat])


def mexican_is_open(board: Board) -> bool:
    """Whether the key `mexican` lets the Mexican train take a tile yet (rule 8)."""
    return board._mexican != 0


def last_round(board: Board) -> PastRound | None:
    """The round before this one, if the board comes from a game that was followed from there."""
    return board._past


def zeros(count: int) -> list[int]:
    """What stands for a C array when uncompiled. Cython takes no `[0] * count` in its place."""
    return [0] * count
