cimport cython

from mexican_train.engine cimport board as boards
from mexican_train.engine cimport tiles as dominoes
from mexican_train.engine.board cimport Board, Switches
from mexican_train.engine.codes cimport MAX_LEGAL, MAX_SEATS, MAX_TILES, NUMBERS
from mexican_train.engine.events cimport Event, Journal
from mexican_train.engine.past cimport PastRound
from mexican_train.engine.tiles cimport Move
from mexican_train.engine.view cimport View

cdef object _END
cdef list MOVES


@cython.final
@cython.no_gc
cdef class Round(Board):
    cdef readonly int turn, must, to_move
    cdef readonly str end
    cdef Journal _journal, record
    cdef list _draws
    cdef int[MAX_SEATS * NUMBERS] _held
    cdef short[MAX_TILES] yard_codes
    cdef short[MAX_LEGAL] legal_codes
    cdef int legal_count, _penalty
    cdef bint _has_declined, _turn_is_over
    cdef Switches switches

    @cython.locals(size=int, seat=int, index=int, is_picked=bint, switches=Switches)
    cpdef void deal(self, object rules, int number, tuple totals, list order, bint record,
                    int used=*, int engine=*, bint keeps_events=*)
    @cython.locals(past=PastRound)
    cpdef void remember(self, Round last)
    cpdef int engines_used(self) except -1
    cpdef void assume(self, View view, object hidden)
    @cython.locals(used=int, seat=int)
    cdef void assume_codes(self, View view, list order)
    cdef void begin_unseen(self, View view, int engine, list counts, int starter)
    cpdef void copy_from(self, Round other)
    @cython.locals(high=int)
    cpdef tuple hand(self, int seat)
    cdef inline int held(self, int seat, int number) noexcept
    @cython.locals(view=View)
    cpdef View view(self, int seat)
    @cython.locals(moves=list)
    cpdef list legal_moves(self)
    cpdef bint is_choice(self) noexcept
    cpdef Move find(self, Move move)
    @cython.locals(total=int, mask=int, low=int, high=int, blanks=int)
    cpdef int score(self, int seat) except? -1
    cpdef tuple scores(self)
    cpdef tuple winners(self)
    cpdef void play(self, Move move, bint call=*)
    cpdef bint step(self) except -1
    cpdef bint advance(self) except -1

    # These raise nothing but MemoryError, and checking for it would slow every action.
    cdef void play_code(self, int code, bint call) noexcept
    @cython.locals(is_last=bint)
    cdef void _lay_double(self, int slot) noexcept
    cdef void draw(self) noexcept
    cdef void pass_turn(self) noexcept
    @cython.locals(may_end=bint)
    cdef void _settle(self) noexcept
    cdef inline bint _is_in_chain(self) noexcept
    cdef inline bint _may_end(self) noexcept
    cdef bint _may_pass(self) noexcept
    cdef inline bint _may_draw(self) noexcept
    @cython.locals(slots=int, slot=int, base=int, lowest=int, due=int, end=int)
    cdef inline void _list_moves(self) noexcept
    cdef inline int _eligible(self) noexcept
    @cython.locals(uncovered=int, eligible=int, index=int, slot=int, end=int)
    cdef void _list_covers_and_doubles(self) noexcept
    @cython.locals(count=int, mask=int)
    cdef inline void _list_train(self, int slot) noexcept
    cdef void _drop_doubles(self, int covered) noexcept
    cdef inline bint _is_exhausted(self, int value) noexcept
    cdef inline void _end_turn(self) noexcept
    cdef bint _is_stalled(self) noexcept
    cdef void _look_for_engine(self) noexcept
    cdef void _start(self) noexcept
    cdef inline void _begin_turn(self, int seat) noexcept
    cdef void _finish(self, str end) noexcept
    cdef inline void _set_marker(self, bint is_on) noexcept
    @cython.locals(found=int, legal=int, reverse=int)
    cdef int _find(self, Move move) except -2
    cdef void _reset(self)
    cdef void empty_hand(self, int seat) noexcept
    cdef void _fill_yard(self, list order, int dealt)
    cdef inline void give(self, int seat, int tile) noexcept
    cdef inline void _take(self, int seat, int near, int far) noexcept
    @cython.locals(draws=list, entry=int)
    cdef inline void _emit(self, int kind, int code) noexcept
    cdef inline int _check_seat(self, int seat) except -1
