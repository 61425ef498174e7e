cimport cython

from mexican_train.engine.codes cimport MAX_TILES, NUMBERS
from mexican_train.engine.tiles cimport Move
from mexican_train.engine.view cimport View

cdef int _MAX_STEPS
cdef list _latest


@cython.final
cdef class Chain:
    cdef readonly int length
    cdef readonly bint is_marked
    cdef int[NUMBERS] held
    cdef unsigned char[MAX_TILES + 1] ends
    cdef unsigned char[MAX_TILES + 1] _path
    cdef int _pips, steps

    cdef void find_for(self, View view, Chain earlier) noexcept
    @cython.locals(high=int, low=int)
    cdef list find_in(self, object hand, int start)
    cdef int place_of(self, Move move) noexcept
    cdef void _search(self, int start) noexcept
    @cython.locals(mask=int, far=int)
    cdef void _extend(self, int end, int length, int pips) noexcept
    @cython.locals(gained=int, laid=int, place=int)
    cdef bint _take_over(self, Chain earlier, int start) noexcept
    cdef inline int _holds(self, Chain chain, int place) noexcept


@cython.locals(chain=Chain)
cpdef Chain chain_of(View view)

@cython.locals(chain=Chain)
cpdef list longest_chain(object hand, int start)
