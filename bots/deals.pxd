cimport cython

from mexican_train.engine.codes cimport MAX_SEATS, MAX_TILES
from mexican_train.engine.events cimport Event
from mexican_train.engine.round cimport Round
from mexican_train.engine.view cimport View

cdef int _NEVER, _EMPTY, _RINGS_A_SWEEP, _MOST_SWEEPS


@cython.final
cdef class Dice:
    cdef unsigned long long _state, _multiplier, _mask

    cdef int below(self, int limit) noexcept


@cython.final
cdef class Deals:
    cdef View view
    cdef short[MAX_TILES] _first, _tile_at, _owners, _place_of, _until, _tiles, _codes, _visited
    cdef short[MAX_TILES] _starts, _spans
    cdef short[MAX_SEATS * MAX_TILES] _since, _places
    cdef short[MAX_SEATS] _counts, _ring
    cdef int _size, _known
    cdef bint _is_free
    cdef list _needs

    @cython.locals(tile=int, at=int, place=int)
    cpdef bint hold(self, int seat, int code) except -1
    @cython.locals(place=int, sweep=int, sweeps=int)
    cpdef list shuffled(self, Dice dice, int thoroughness)

    @cython.locals(view=View, round=Round, event=Event, start=int, index=int, code=int, laid=int,
                   legal=int)
    cdef bint _follow(self, tuple events) except -1
    @cython.locals(view=View, event=Event, start=int, index=int, seat=int, engine=int,
                   is_dealt=bint)
    cdef int _follow_deal(self, Round round, tuple events) except -2
    @cython.locals(seat=int, near=int, far=int, is_followed=bint)
    cdef void _laid(self, Round round, int code)
    @cython.locals(tile=int)
    cdef void _bar(self, int seat, int code) noexcept
    cdef void _was_held(self, int seat, int code) noexcept
    @cython.locals(other=int, start=int, end=int)
    cdef void _tie(self, int seat, int tile) noexcept
    cdef void _add_places(self, int seat, int count) noexcept
    cdef void _add_place(self, int seat) noexcept
    @cython.locals(seat=int, tile=int)
    cdef void _forget(self)

    @cython.locals(count=int, code=int, index=int)
    cdef bint _place_all(self) except -1
    @cython.locals(place=int)
    cdef bint _place(self, int tile) noexcept
    @cython.locals(may_evict=int, place=int, holder=int)
    cdef bint _find_place(self, int tile) noexcept
    @cython.locals(since=int)
    cdef inline bint _fits(self, int tile, int place) noexcept

    @cython.locals(index=int, tile=int, place=int, target=int, other=int)
    cdef void _sweep(self, Dice dice) noexcept
    @cython.locals(index=int, tile=int, earlier=int, first=int)
    cdef void _rotate(self, Dice dice, int length) noexcept
    cdef inline void _put(self, int tile, int place) noexcept
    @cython.locals(seat=int, count=int, place=int)
    cdef bint _meets_needs(self) except -1
    @cython.locals(hands=list, yard=list, order=list, seat=int, index=int, tile=int)
    cdef list _unseen(self)


@cython.locals(top=int, high=int, low=int, mask=int)
cpdef list unseen_codes(View view)

cdef list _possible_engines(View view)

@cython.locals(near=int, far=int, high=int)
cdef int _number(int move_or_tile) noexcept

@cython.locals(index=int)
cdef bint _offers(Round round, int code) noexcept
