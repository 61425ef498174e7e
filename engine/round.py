"""One round, from the deal to the scores. The numbers in comments are those of docs/rules.md."""

from collections.abc import Sequence

from mexican_train.engine import board as boards
from mexican_train.engine import codes
from mexican_train.engine import tiles as dominoes
from mexican_train.engine.board import Board, Switches, zeros
from mexican_train.engine.codes import HUNT, MEXICAN_SLOT, NO_SLOT, NORMAL, NUMBERS, OPENING, OVER
from mexican_train.engine.deal import pick_engine
from mexican_train.engine.events import Event, Journal
from mexican_train.engine.past import PastRound
from mexican_train.engine.rulebook import ENDING_RULES, Explanation, IllegalMove, explain, seat_name
from mexican_train.engine.rules import Rules
from mexican_train.engine.tiles import MOVES, TILES, Move, Tile, tile_code, tile_count
from mexican_train.engine.view import View

_END = MOVES[codes.END_CODE]


class Round(Board):
    """The whole state of a round, hidden tiles included.

    `must` says what the seat on turn has to do. `advance` does all that is forced, up to the
    next choice, and `play` makes that choice; `step` does one forced action at a time.

    A compiled search may skip the checks and work in codes (see codes.py): it reads `legal_codes`,
    `held` and `yard_codes`, does what `must` says by `play_code`, `draw` or `pass_turn`, and deals
    the hands again by `empty_hand` and `give`.
    """

    #: Turns count from 1 in each round. A turn is all that one seat does before the next.
    turn: int
    #: MUST_PLAY, MUST_DRAW, MUST_PASS or NOTHING.
    must: int
    #: `out`, `stalled` or `yard`, once the round is over.
    end: str | None

    #: The seat on turn.
    to_move: int
    switches: Switches
    #: Every event, hidden ones included, if the round is recorded.
    record: Journal | None
    #: How many of `legal_codes` are the legal moves now.
    legal_count: int

    _journal: Journal | None  # the events that all can see
    _draws: list[list[int]] | None  # each seat's entries
    _penalty: int
    _has_declined: bool
    _turn_is_over: bool

    def __init__(self) -> None:
        """A blank round, for `deal`, `assume` or `copy_from` to fill."""
        self._allocate_board()
        if codes.NEEDS_LISTS:
            self._held = zeros(codes.MAX_SEATS * NUMBERS)
            self.yard_codes = zeros(codes.MAX_TILES)  # the top is the last
            self.legal_codes = zeros(codes.MAX_LEGAL)

    def deal(
        self,
        rules: Rules,
        number: int,
        totals: tuple[int, ...],
        order: list[int],
        record: bool,
        used: int = 0,
        engine: int = -1,
        keeps_events: bool = True,
    ) -> None:
        """Begin round `number` with these tile codes: each hand in turn, then the yard.

        `used` is the last round's `engines_used`. `engine` is for a deal that is only partly known.
        Without `keeps_events`, which spares work, views have no `events`.
        """
        if engine < 0:
            switches = boards.switches_of(rules)
            is_picked = switches.deal_picks_engine
            engine = pick_engine(rules, order, used) if is_picked else switches.engines[number]
        self._clear_board(rules, number, engine, totals)
        self._used = used
        self._reset()
        if keeps_events:
            self._journal = Journal()
            self._draws = [[] for _ in range(self.players)]
            self.record = Journal() if record else None
        size = self.switches.hand
        for seat in range(self.players):
            for index in range(seat * size, seat * size + size):
                self.give(seat, order[index])
        self._fill_yard(order, self.players * size)
        self._phase = HUNT
        self.to_move = self.starter = (number - 1) % self.players
        if self.switches.engine_aside:
            self._start()
        else:
            self._look_for_engine()
        self._settle()

    def remember(self, last: "Round") -> None:
        """Let this round's views look back on what all have seen of the one before."""
        past = PastRound(last.engine, last._journal or Journal(), last._past)
        past._held[:] = last._held
        self._past = past

    def assume(self, view: View, hidden: Sequence[Tile]) -> None:
        """Become the round behind the view of the seat on turn.

        `hidden` is `view.unseen` in the order to assume: the other hands by seat, then the yard.
        """
        if sorted(hidden) != sorted(view.unseen):
            raise ValueError("the hidden tiles must be the view's unseen ones, in any order")
        self.assume_codes(view, [tile_code(tile) for tile in hidden])

    def assume_codes(self, view: View, order: list[int]) -> None:
        """As `assume`, given codes that are known to be those of the unseen tiles."""
        if not view._is_on_turn or view._phase in (HUNT, OVER):
            raise ValueError("only the view of the seat on turn can be completed to a round")
        self._copy_board(view)
        self._reset()
        self.to_move = view.seat
        self._counts[view.seat] = view._counts[view.seat]
        for value in range(NUMBERS):
            self._held[view.seat * NUMBERS + value] = view._held[value]
        used = 0
        for seat in range(self.players):
            if seat != view.seat:
                for _ in range(view._counts[seat]):
                    self.give(seat, order[used])
                    used += 1
        self._fill_yard(order, used)
        self._settle()

    def begin_unseen(self, view: View, engine: int, counts: list[int], starter: int) -> None:
        """Become a view's round as its engine was laid, for following it without seeing a hand.

        Every hand then matches every number with a JOKER, so `legal_codes` names the open trains.
        The follower says what each seat did, by `play_code`, `draw` and `pass_turn`.
        """
        self._clear_board(view.rules, view.round, engine, view.totals)
        self._reset()
        self.yard = tile_count(view.rules.set) - 1 - sum(counts)
        for seat in range(self.players):
            self._counts[seat] = counts[seat]
            for value in range(NUMBERS):
                self._held[seat * NUMBERS + value] = 1 << codes.JOKER
        self.to_move = self.starter = starter
        self._start()
        self._settle()

    def copy_from(self, other: "Round") -> None:
        """Become `other`, without its history. A search reuses one round this way."""
        self._copy_board(other)
        self._held[:] = other._held
        self.yard_codes[:] = other.yard_codes
        self.legal_codes[:] = other.legal_codes
        self.legal_count = other.legal_count
        self.switches = other.switches
        self.to_move = other.to_move
        self._penalty = other._penalty
        self._has_declined = other._has_declined
        self._turn_is_over = other._turn_is_over
        self.turn = other.turn
        self.must = other.must
        self.end = other.end
        self.record = self._journal = self._draws = None

    def copy(self) -> "Round":
        """An independent round with the same state and history."""
        twin = Round()
        twin.copy_from(self)
        if self.record is not None:
            twin.record = self.record.copy()
        if self._journal is not None and self._draws is not None:
            twin._journal = self._journal.copy()
            twin._draws = [list(draws) for draws in self._draws]
        return twin

    # What can be seen

    @property
    def is_over(self) -> bool:
        return self._phase == OVER

    @property
    def events(self) -> list[Event] | None:
        """A fresh list of every event so far, hidden ones included, if the round is recorded."""
        return None if self.record is None else self.record.first(self.record.count)

    @property
    def yard_tiles(self) -> tuple[Tile, ...]:
        """The yard from its top."""
        return tuple([TILES[self.yard_codes[index]] for index in range(self.yard - 1, -1, -1)])

    def engines_used(self) -> int:
        """The mask of the doubles that cannot be the next round's engine (3)."""
        return self._used | 1 << self.engine if self.switches.engine_once else 0

    def hand(self, seat: int) -> tuple[Tile, ...]:
        self._check_seat(seat)
        tiles: list[Tile] = []
        for high in range(self.switches.top, -1, -1):
            dominoes.add_tiles(tiles, high, self.held(seat, high))
        return tuple(tiles)

    def held(self, seat: int, number: int) -> int:
        """The mask of the other ends of a seat's tiles that have this number."""
        return self._held[seat * NUMBERS + number]

    def view(self, seat: int) -> View:
        self._check_seat(seat)
        view = View.__new__(View)
        view._allocate()
        view._copy_board(self)
        view.seat = seat
        view._is_on_turn = seat == self.to_move
        for value in range(NUMBERS):
            view._held[value] = self._held[seat * NUMBERS + value]
        if self._journal is not None and self._draws is not None:
            view._journal = self._journal
            view._event_count = self._journal.count
            view._own_draws = self._draws[seat]
        view._finish()
        return view

    def legal_moves(self) -> list[Move]:
        """By train, the Mexican last; on a train the higher far end first; then END or PASS."""
        moves = [_END] * self.legal_count
        for index in range(self.legal_count):
            moves[index] = MOVES[self.legal_codes[index]]
        return moves

    def is_choice(self) -> bool:
        """Whether the seat on turn has to be asked."""
        if self.legal_count == 1:
            return codes.call_is_due(self.switches.player_calls, self._counts[self.to_move])
        return self.legal_count > 1

    def find(self, move: Move) -> Move | None:
        """The legal move that lays this tile on this train, whichever end was named first."""
        code = self._find(move)
        return None if code < 0 else MOVES[code]

    def explain(self, move: Move, names: Sequence[str] = ()) -> Explanation:
        """Why the seat on turn may or may not make a move."""
        if self.end is not None:
            return Explanation(False, ENDING_RULES[self.end], "the round is over")
        if self._phase == HUNT:
            return Explanation(False, 4, "the hunt for the engine is not over, so everyone draws")
        if self._penalty:
            who = seat_name(self.to_move, names)
            return Explanation(False, 19, f"{who} did not call its last tile, so it draws")
        return explain(self.view(self.to_move), self.find(move), move, names)

    def score(self, seat: int) -> int:
        """What a seat's hand counts now (23)."""
        self._check_seat(seat)
        if self._phase == OVER and self._counts[seat] == 0:
            return -self.switches.out_bonus
        blanks = self.held(seat, 0)
        total = self.switches.blank * (blanks & 1) + self.switches.blank_half * codes.size(
            blanks >> 1
        )
        for high in range(1, self.switches.top + 1):
            mask = self.held(seat, high) & codes.up_to(high)
            while mask:
                low = codes.highest(mask)
                mask ^= 1 << low
                total += high + low
        return total

    def scores(self) -> tuple[int, ...]:
        return tuple([self.score(seat) for seat in range(self.players)])

    def winners(self) -> tuple[int, ...]:
        if self.end == "out":
            return tuple([seat for seat in range(self.players) if self._counts[seat] == 0])
        scores = self.scores()
        least = min(scores)
        return tuple([seat for seat in range(self.players) if scores[seat] == least])

    # What can be done

    def play(self, move: Move, call: bool = True) -> None:
        """Make a move or raise IllegalMove. `call` matters only under `announce player`."""
        code = self._find(move)
        if code < 0:
            raise IllegalMove(move, self.explain(move))
        self.play_code(code, call)

    def step(self) -> bool:
        """Draw, pass or play a lone move. Returns False at a choice or the round's end."""
        if self.must == codes.MUST_DRAW:
            self.draw()
        elif self.must == codes.MUST_PASS:
            self.pass_turn()
        elif self.must == codes.MUST_PLAY and not self.is_choice():
            self.play_code(self.legal_codes[0], True)
        else:
            return False
        return True

    def advance(self) -> bool:
        """Do all that is forced. Returns True at a choice and False at the round's end."""
        while self.step():
            pass
        return self._phase != OVER

    def rearrange(self, hands: Sequence[Sequence[Tile]], yard: Sequence[Tile]) -> None:
        """Say which tiles the hands and the yard hold, for a game that is followed from notes.

        No count changes. A hand may list fewer tiles than it has, and the rest then match nothing.
        The yard takes as many of its tiles as it has room for, from its top.
        """
        for seat in range(self.players):
            count = self._counts[seat]
            self.empty_hand(seat)
            for tile in hands[seat]:
                self.give(seat, tile_code(tile))
            self._counts[seat] = count
        self._fill_yard([tile_code(tile) for tile in yard[: self.yard]], 0)
        if not self.is_over:
            self._settle()

    # The rules

    def play_code(self, code: int, call: bool) -> None:
        """Make a move that is known to be legal."""
        if code >= codes.END_CODE:
            self._turn_is_over = code == codes.END_CODE
            self._has_declined = code == codes.PASS_CODE
            self._emit(codes.DECLINED if self._has_declined else codes.ENDED, 0)
            self._settle()
            return
        seat = self.to_move
        slot, near, far = codes.slot(code), codes.near(code), codes.far(code)
        call_is_due = codes.call_is_due(self.switches.player_calls, self._counts[seat])
        self._take(seat, near, far)
        self._put(code)
        left = self._counts[seat]
        self._emit(codes.CALLED if call_is_due and call else codes.PLAYED, code)
        if codes.has(self._marked, seat) and (slot == seat or self.switches.unmark_any):  # 13
            self._set_marker(False)
        if call_is_due and not call and self.yard:  # 19
            self._penalty = min(2, self.yard)
        elif left == 1:
            self._emit(codes.LASTTILE, 0)

        if self._mexican == 0 and self.switches.mexican == codes.ALL_STARTED:  # 8
            self._mexican = (self._started == codes.up_to(self.players - 1)) << MEXICAN_SLOT
        self._has_drawn &= self.switches.one_draw  # 11
        self._just_drew = False
        self._idle = 0

        if self._double_count:
            self._drop_doubles(slot)
        self._owed = NO_SLOT
        if near == far:
            self._lay_double(slot)
        self._turn_is_over = self._phase == NORMAL and self._owed == NO_SLOT
        self._settle()

    def _lay_double(self, slot: int) -> None:
        """Note a double that has just been put on a train, and whether the turn goes on (14)."""
        if not self._is_exhausted(self._ends[slot]):  # 17
            self._doubles[self._double_count] = slot
            self._double_count += 1
        if self._phase != NORMAL or self.switches.after_double == codes.OWES_NOTHING:
            return
        # An older double would have been covered first, so any that are left are of this turn.
        if self._double_count or self.switches.after_double == codes.ANYWHERE:
            self._owed = slot
        is_last = self._counts[self.to_move] == 0
        if is_last and (self.switches.out_on_double or not self._may_draw()):  # 20
            self._owed = NO_SLOT

    def draw(self) -> None:
        self.yard -= 1
        tile = self.yard_codes[self.yard]
        self.give(self.to_move, tile)
        self._emit(codes.DREW, tile)
        if self._phase == HUNT:  # 4
            self.to_move = (self.to_move + 1) % self.players
            if self.to_move == self.starter or self.yard == 0 or self.switches.hunt_stops:
                self._look_for_engine()
        elif self._penalty:
            self._penalty -= 1
        else:
            self._has_drawn = self._just_drew = True
            self._has_declined = False
        self._settle()

    def pass_turn(self) -> None:
        self._emit(codes.PASSED, 0)
        if self.yard == 0 and not self._has_drawn and self._owed == NO_SLOT:  # 22
            self._idle += not self._is_in_chain()
        if not codes.has(self._marked, self.to_move):  # 12
            self._set_marker(True)
        self._turn_is_over = True
        self._settle()

    def _settle(self) -> None:
        """Pass the turn on if it is over, and work out what the seat on turn must do."""
        self.legal_count = 0
        if self._phase == HUNT or self._penalty:
            self.must = codes.MUST_DRAW
            return
        if self._turn_is_over:
            self._end_turn()
        if self._phase == OVER:
            self.must = codes.NOTHING
            return
        if not self._has_declined:
            self._list_moves()
        may_end = self._may_end()
        if self.legal_count:
            if may_end or (self.switches.may_pass and self._may_pass()):
                self.legal_codes[self.legal_count] = codes.END_CODE if may_end else codes.PASS_CODE
                self.legal_count += 1
            self.must = codes.MUST_PLAY  # 10
        elif may_end:
            self._turn_is_over = True
            self._settle()
        else:  # 11, 12
            self.must = codes.MUST_DRAW if self._may_draw() else codes.MUST_PASS

    def _is_in_chain(self) -> bool:
        return self._phase == OPENING and codes.has(self._started, self.to_move) != 0

    def _may_end(self) -> bool:
        """Whether the turn may stop here, with no draw, pass or marker."""
        if self._phase == NORMAL:  # 14
            return self._owed != NO_SLOT and self.switches.after_double == codes.OPTIONAL
        if not self._is_in_chain():  # 18
            return False
        if self.switches.no_double_end and self._double_count:
            return self._doubles[self._double_count - 1] != self.to_move
        return True

    def _may_pass(self) -> bool:  # 10
        if self.switches.may_pass == codes.WHEN_DRAWN:
            return self._just_drew
        if self.switches.may_pass == codes.WHEN_OPENING:
            return self._phase == OPENING and not self._is_in_chain()
        return self.switches.may_pass == codes.ALWAYS

    def _may_draw(self) -> bool:
        if self.yard == 0 or self._has_drawn:  # 11
            return False
        return self._phase == NORMAL or (self.switches.opening_draw and not self._is_in_chain())

    def _list_moves(self) -> None:
        seat = self.to_move
        if self._phase == OPENING:  # 18
            end = self._ends[seat]
            if not self.switches.no_double_end or self.held(seat, end) != 1 << end:
                self._list_train(seat)
        elif self._owed != NO_SLOT and self.switches.after_double == codes.DOUBLES:  # 14
            self._list_covers_and_doubles()
        elif self._owed != NO_SLOT and self.switches.after_double != codes.ANYWHERE:  # 14
            self._list_train(self._owed)
        elif self._owed == NO_SLOT and self._double_count:  # 15, 16
            due = self._double_count - 1 if self.switches.newest_first else 0
            self._list_train(self._doubles[due])
        else:
            # Gathering the matches in a mask spares a hard-to-predict branch for each train.
            slots = (self.held(seat, self._ends[MEXICAN_SLOT]) != 0) << MEXICAN_SLOT
            base = seat * NUMBERS
            for slot in range(self.players):
                slots |= (self._held[base + self._ends[slot]] != 0) << slot
            slots &= self._eligible()
            while slots:
                lowest = slots & -slots
                self._list_train(codes.highest(lowest))
                slots ^= lowest

    def _eligible(self) -> int:
        """The mask of the slots that the seat on turn may play on, doubles apart."""
        if self.switches.own_first and not codes.has(self._started, self.to_move):  # 9
            return 1 << self.to_move
        return self._marked | 1 << self.to_move | self._mexican  # 8

    def _list_covers_and_doubles(self) -> None:
        uncovered = 0
        for index in range(self._double_count):
            uncovered |= 1 << self._doubles[index]
        eligible = self._eligible()
        for slot in range(codes.SLOTS):
            end = self._ends[slot]
            if codes.has(uncovered, slot):
                self._list_train(slot)
            elif codes.has(eligible, slot) and codes.has(self.held(self.to_move, end), end):
                self.legal_codes[self.legal_count] = codes.pack_move(slot, end, end)
                self.legal_count += 1

    def _list_train(self, slot: int) -> None:
        near, count = self._ends[slot], self.legal_count
        mask = self.held(self.to_move, near)  # 6, 7
        while mask:
            far = codes.highest(mask)
            mask ^= 1 << far
            self.legal_codes[count] = codes.pack_move(slot, near, far)
            count += 1
        self.legal_count = count

    def _drop_doubles(self, covered: int) -> None:
        """Forget the double just covered and any that can no longer be (17)."""
        kept = 0
        for index in range(self._double_count):
            slot = self._doubles[index]
            if slot != covered and not self._is_exhausted(self._ends[slot]):
                self._doubles[kept] = slot
                kept += 1
        self._double_count = kept

    def _is_exhausted(self, value: int) -> bool:
        return self._on_table[value] == codes.up_to(self.switches.top)

    def _end_turn(self) -> None:
        following = self.to_move + 1 if self.to_move + 1 < self.players else 0  # 5
        self._owed = NO_SLOT
        if not self.switches.doubles_bind:  # 15
            self._double_count = 0
        if self._mexican == 0 and self.switches.mexican == codes.SECOND_LAP:  # 8
            self._mexican = (following == self.starter) << MEXICAN_SLOT
        if self._phase == NORMAL:
            if self._counts[self.to_move] == 0:
                self._finish("out")
            elif self.yard == 0 and self.switches.yard_ends:  # 21
                self._finish("yard")
        elif following == self.starter:
            self._phase = NORMAL
            for seat in range(self.players):
                if self._counts[seat] == 0:
                    self._finish("out")
        if self._phase == NORMAL and self.yard == 0 and self._is_stalled():
            self._finish("stalled")
        if self._phase != OVER:
            self._begin_turn(following)

    def _is_stalled(self) -> bool:
        """Whether no tile can be played again, given that the yard is empty (22).

        A Mexican train that waits for another to be started needs no test of its own: a tile that
        matches it matches that train too.
        """
        if self._idle >= 2 * self.players:
            return True
        if self._double_count:
            return False
        for seat in range(self.players):
            if self.switches.own_first and not codes.has(self._started, seat):
                # This hand's other matches can never be played, so they keep no round alive.
                if self.held(seat, self.engine):
                    return False
                continue
            if self.held(seat, self._ends[MEXICAN_SLOT]):
                return False
            for slot in range(self.players):
                if self.held(seat, self._ends[slot]):
                    return False
        return True

    def _look_for_engine(self) -> None:
        for seat in range(self.players):
            if codes.has(self.held(seat, self.engine), self.engine):  # 3
                self._take(seat, self.engine, self.engine)
                self.to_move = self.starter = seat
                self._start()
                return

    def _start(self) -> None:
        self._on_table[self.engine] = 1 << self.engine
        self._phase = OPENING if self.switches.opening_chain else NORMAL
        self._emit(codes.START, 0)
        left = self._counts[self.to_move]
        if left == 0:
            self._finish("out")
            return
        if left == 1 and not self.switches.engine_aside:
            self._emit(codes.LASTTILE, 0)
        self._begin_turn(self.to_move)

    def _begin_turn(self, seat: int) -> None:
        self.to_move = seat
        self.turn += 1
        self._has_drawn = self._just_drew = self._has_declined = self._turn_is_over = False
        if self.record is not None:
            self._emit(codes.TURN, 0)

    def _finish(self, end: str) -> None:
        self._phase = OVER
        self.end = end

    # Bookkeeping

    def _set_marker(self, is_on: bool) -> None:
        self._marked = self._marked & ~(1 << self.to_move) | is_on << self.to_move
        self._emit(codes.MARKED if is_on else codes.UNMARKED, 0)

    def _find(self, move: Move) -> int:
        """The code of what `find` gives, or -1."""
        code = move._code
        reverse = codes.pack_move(codes.slot(code), move.far, move.near)
        found = -1
        for index in range(self.legal_count):
            legal = self.legal_codes[index]
            found = legal if (legal == code) | (legal == reverse) else found
        return found

    def _reset(self) -> None:
        self.switches = self._switches
        self.turn = self._penalty = 0
        self._has_declined = self._turn_is_over = False
        self.end = self.record = self._journal = self._draws = None
        for seat in range(self.players):
            self.empty_hand(seat)

    def empty_hand(self, seat: int) -> None:
        self._counts[seat] = 0
        for value in range(NUMBERS):
            self._held[seat * NUMBERS + value] = 0

    def _fill_yard(self, order: list[int], dealt: int) -> None:
        self.yard = len(order) - dealt
        for index in range(self.yard):
            self.yard_codes[self.yard - 1 - index] = order[dealt + index]

    def give(self, seat: int, tile: int) -> None:
        high, low = codes.near(tile), codes.far(tile)
        self._held[seat * NUMBERS + high] |= 1 << low
        self._held[seat * NUMBERS + low] |= 1 << high
        self._counts[seat] += 1

    def _take(self, seat: int, near: int, far: int) -> None:
        self._held[seat * NUMBERS + near] &= ~(1 << far)
        self._held[seat * NUMBERS + far] &= ~(1 << near)
        self._counts[seat] -= 1

    def _emit(self, kind: int, code: int) -> None:
        if self._journal is not None:
            entry = codes.pack_event(kind, self.to_move, code)
            self._journal.add_public(entry)
            if self.record is not None:
                self.record.add(entry)
            if kind == codes.DREW and self._draws is not None:
                draws = self._draws[self.to_move]
                draws.append(entry)

    def _check_seat(self, seat: int) -> None:
        if not 0 <= seat < self.players:
            raise ValueError(f"there is no seat {seat}; seats run from 0 to {self.players - 1}")
