cimport cython

from mexican_train.engine.tiles cimport Move
from mexican_train.engine.view cimport View

cdef int _ABSENT
cdef list MOVES


@cython.final
cdef class Layout:
    cdef readonly int actions
    cdef readonly list lows, highs
    cdef object _rules
    cdef list _tiles
    cdef int _players, _numbers, _tile_count, _plays
    cdef int _hand, _trains, _ends, _engine, _markers, _doubles, _owed, _starter, _opening
    cdef int _counts, _yard, _totals, _used, _mexican, _drawn, _idle

    @cython.locals(seat=int, high=int, low=int, mask=int, index=int, other=int, place=int,
                   order=int, total=cython.longlong)
    cpdef void write(self, View view, float[::1] vector, Py_ssize_t at)
    cpdef int action(self, int seat, Move move) except -1
    @cython.locals(near=int, far=int, tile=int)
    cdef inline int action_of_code(self, int seat, int code) noexcept
    @cython.locals(place=int, tile=int, slot=int, high=int, low=int, near=int, far=int)
    cpdef Move move(self, View view, object action)
    cdef int _add_part(self, int length, object low, object high) except -1
    @cython.locals(place=int)
    cdef inline int _place(self, int seat, int slot) noexcept
    cdef inline int _tile_number(self, int high, int low) noexcept
