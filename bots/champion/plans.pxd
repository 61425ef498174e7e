cimport cython

from mexican_train.engine.round cimport Round

cdef int MAX_TILES, NUMBERS, _SLOTS, _TILE_WORTH, _DOUBLE_WORTH, _HEAVIEST_BLANK
cdef int _STEPS, _LARGE_HAND, _LARGE_HAND_STEPS
cdef bint _NEEDS_LISTS


@cython.final
@cython.no_gc
cdef class Plan:
    cdef long long _key
    cdef int _length, _pips, _doubles, _numbers
    cdef int _spare_count, _spare_pips, _spare_doubles, _spare_numbers
    cdef int[19] _spare
    cdef signed char[191] _ends


@cython.final
cdef class Plans:
    cdef int[19] _held
    cdef long long[21] _salts
    cdef short[191] _path
    cdef short[1024] _highest_bit
    cdef short[1024] _bit_count
    cdef list _known
    cdef Plan _found
    cdef long long _key
    cdef int _top, _blank, _count, _steps, _best

    cpdef Plan of(self, Round round, int seat)
    @cython.locals(key=cython.longlong, base=int, value=int)
    cdef void _take_up(self, Round round, int seat) noexcept
    @cython.locals(key=cython.longlong)
    cdef Plan _without(self, int near, int far, int start)
    @cython.locals(key=cython.longlong, slot=int, plan=Plan)
    cdef Plan _from(self, int start)
    @cython.locals(mask=int, far=int, gain=int, index=int)
    cdef void _extend(self, int end, int length, int worth) noexcept
    @cython.locals(index=int, near=int, far=int, value=int, doubled=int)
    cdef void _sum_up(self, Plan plan) noexcept
    @cython.locals(other=int)
    cdef inline void _flip(self, int near, int far) noexcept
    cdef inline int _weight(self, int near, int far) noexcept
    cdef inline int _highest(self, int mask) noexcept
    cdef inline int _size(self, int mask) noexcept
