cimport cython

cdef int MAX_TILES, NUMBERS, _MAX_STEPS
cdef const unsigned char *HIGHEST_BIT


@cython.final
cdef class ChainFinder:
    cdef int[19] _held
    cdef short[190] _path
    cdef short[190] _best
    cdef int _best_length, _best_pips, _steps

    @cython.locals(high=int, low=int)
    cpdef list longest(self, object hand, int start)
    @cython.locals(mask=int, far=int)
    cdef void _extend(self, int end, int length, int pips) noexcept
