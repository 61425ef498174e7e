cimport cython

from mexican_train.bots.champion.plans cimport Plans
from mexican_train.engine.round cimport Round
from mexican_train.engine.tiles cimport Move

cdef int END_CODE, MAX_TILES, NUMBERS
cdef bint _NEEDS_LISTS
cdef list MOVES


@cython.final
cdef class Rival:
    cdef Plans _plans
    cdef bint _has_plan
    cdef int _laid, _length
    cdef int[19] _spare
    cdef signed char[191] _ends

    cpdef Move choose(self, Round round)
    @cython.locals(seat=int, best=int, best_rank=int, rank=int, index=int, code=int, slot=int,
                   near=int, far=int)
    cdef int _choose(self, Round round) except -1
    cdef void _follow(self, int seat, int code) noexcept
    cdef inline bint _is_next(self, int seat, int code) noexcept
    @cython.locals(index=int, first=int, second=int)
    cdef int _place_of(self, int near, int far) noexcept
