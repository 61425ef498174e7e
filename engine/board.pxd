cimport cython

from mexican_train.engine.codes cimport MAX_SEATS, MAX_TILES, NUMBERS, SLOTS
from mexican_train.engine.past cimport PastRound


@cython.final
@cython.no_gc
cdef class Switches:
    cdef object rules
    cdef list engines
    cdef int players, top, hand, blank, blank_half, out_bonus, mexican, may_pass, after_double
    cdef bint engine_aside, deal_picks_engine, engine_once, hunt_stops
    cdef bint opening_chain, opening_draw
    cdef bint no_double_end, own_first, one_draw, unmark_any, doubles_bind, newest_first
    cdef bint out_on_double, yard_ends, player_calls, has_further_keys


cdef list _last_switches, MOVES


@cython.locals(switches=Switches)
cpdef Switches switches_of(object rules)


@cython.no_gc
cdef class Board:
    cdef readonly object rules
    cdef readonly tuple totals
    cdef readonly int players, round, engine, yard, starter
    cdef int _phase, _owed, _marked, _started, _double_count, _laid_count, _mexican, _used, _idle
    cdef bint _has_drawn, _just_drew
    cdef Switches _switches
    cdef PastRound _past
    cdef short[SLOTS] _ends
    cdef short[MAX_SEATS] _counts
    cdef short[SLOTS] _doubles
    cdef short[MAX_TILES] _laid
    cdef int[NUMBERS] _on_table

    cdef int _allocate_board(self) except -1
    cdef void _clear_board(self, object rules, int number, int engine, tuple totals)
    cdef void _copy_board(self, Board other) noexcept
    cdef void _put(self, int code) noexcept


cpdef bint call_is_due(Board board, int seat) except -1
cpdef bint mexican_is_open(Board board) noexcept
cpdef PastRound last_round(Board board)
