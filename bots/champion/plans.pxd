cimport cython

from mexican_train.bots.champion.sizes cimport TILE_CODES, TRIED_CHAINS
from mexican_train.engine.codes cimport MAX_TILES, NUMBERS
from mexican_train.engine.round cimport Round

cdef int _REMEMBERED
cdef int _STEPS, _LARGE_HAND, _LARGE_HAND_STEPS


@cython.final
@cython.no_gc
cdef class HandPlan:
    cdef long long key
    cdef bint is_best
    cdef int length, pips, doubles, numbers
    cdef int spare_count, spare_pips, spare_doubles, spare_numbers
    cdef int[NUMBERS] spare
    cdef signed char[MAX_TILES + 1] ends


@cython.final
cdef class HandPlanner:
    cdef int[NUMBERS] held
    cdef long long[NUMBERS + 2] _salts
    cdef unsigned char[TILE_CODES] weights
    cdef short[MAX_TILES + 1] _path
    cdef long long[TRIED_CHAINS] _tried, _tried_in
    cdef list _known
    cdef HandPlan _found
    cdef long long key, _searches
    cdef int _tile_worth, _double_worth, _top, _blank, _half, _count, _steps, _best

    cpdef HandPlan of(self, Round round, int seat)
    @cython.locals(key=cython.longlong, value=int)
    cdef void take_up(self, Round round, int seat) noexcept
    @cython.locals(blank=int, half=int, near=int, far=int, weight=int, value=int)
    cdef void empty_hand(self, Round round) noexcept
    cdef void add(self, int near, int far) noexcept
    cdef void remove(self, int near, int far) noexcept
    @cython.locals(key=cython.longlong)
    cdef HandPlan from_end(self, int start)
    @cython.locals(key=cython.longlong, is_next=bint, is_spare=bint, index=int)
    cdef HandPlan without(self, int near, int far, int before, int start)
    cdef inline int weight(self, int near, int far) noexcept
    @cython.locals(key=cython.longlong)
    cdef inline long long _key_of(self, int near, int far) noexcept
    @cython.locals(slot=int, plan=HandPlan)
    cdef inline HandPlan _plan_at(self, long long key)
    cdef void _search(self, HandPlan plan, int start) noexcept
    @cython.locals(here=int, doubled=int, exits=int, mask=int, far=int, index=int, slot=int,
                   key=cython.longlong)
    cdef void _extend(self, int end, int length, int worth, long long laid) noexcept
    @cython.locals(index=int, near=int, far=int, value=int, doubled=int)
    cdef void _sum_up(self, HandPlan plan, long long key) noexcept
