cimport cython


@cython.final
cdef class Move:
    cdef readonly int _code, near, far, pips, train
    cdef readonly bint is_end, is_play, is_double

    cdef int _fill(self, int _code) except -1


@cython.locals(move=Move)
cdef Move _new_move(int code)


cpdef int tile_count(int top) noexcept
@cython.locals(low=int)
cdef void add_tiles(list tiles, int high, int mask)
