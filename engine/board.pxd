cimport cython

cdef int MAX_SEATS, MAX_TILES, MEXICAN_SLOT, NO_SLOT, NUMBERS, OPENING, SLOTS
cdef bint _NEEDS_LISTS


@cython.no_gc
cdef class Board:
    cdef readonly object rules
    cdef readonly tuple totals
    cdef readonly int players, round, engine, yard, starter
    cdef int _phase, _mover, _owed, _marked, _started, _double_count, _laid_count
    cdef short[17] _ends
    cdef short[16] _counts
    cdef short[17] _doubles
    cdef short[190] _laid
    cdef int[19] _on_table

    cdef int _allocate_board(self) except -1
    cdef void _clear_board(self, object rules, int number, tuple totals)
    cdef void _copy_board(self, Board other) noexcept
    cdef void _put(self, int code) noexcept


@cython.locals(mask=int, high=int, low=int)
cpdef tuple tiles_in(list masks)
