cimport cython

from mexican_train.bots.champion.budget cimport Budget
from mexican_train.bots.champion.endgame cimport Endgame
from mexican_train.bots.champion.goal cimport Goal
from mexican_train.bots.champion.playouts cimport Playouts
from mexican_train.bots.champion.sampler cimport Sampler
from mexican_train.bots.champion.sizes cimport MAX_MOVES

cdef int _PARTS, _MOST_SOLVER_NODES


@cython.final
cdef class Race:
    cdef readonly list moves
    cdef readonly long long deals
    cdef public Endgame endgame
    cdef Sampler _sampler
    cdef Playouts _playouts
    cdef Goal _goal
    cdef Budget _budget
    cdef public int yards
    cdef long long[MAX_MOVES] _worths, _sums
    cdef long long[MAX_MOVES * MAX_MOVES] _squares

    @cython.locals(index=int, other=int, gap=cython.longlong)
    cpdef void run(self, list live, int deals)
    @cython.locals(index=int, yards=int, worth=double)
    cdef void _play_out(self, list live)
    @cython.locals(index=int)
    cdef bint _solve(self, list live) except -1
