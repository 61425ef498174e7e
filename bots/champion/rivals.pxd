cimport cython

from mexican_train.bots.champion.plans cimport HandPlanner
from mexican_train.bots.champion.sizes cimport TILE_CODES
from mexican_train.engine.codes cimport MAX_TILES, NUMBERS
from mexican_train.engine.round cimport Round
from mexican_train.engine.tiles cimport Move

cdef list MOVES
cdef int _NO_TILE, _FROM_CHAIN, _SPARE_ON_OWN, _NEXT, _SPARE, _NEXT_AND_UNMARK


@cython.final
cdef class Rival:
    cdef readonly HandPlanner plans
    cdef readonly int seat, habit
    cdef public bint has_plan
    cdef int _drawn, laid, length
    cdef int[NUMBERS] spare
    cdef signed char[MAX_TILES + 1] ends
    cdef unsigned char[TILE_CODES] _places

    cpdef Move choose(self, Round round)
    @cython.locals(end=int, must_unmark=bint, best=int, best_rank=int, rank=int, index=int)
    cdef int choose_code(self, Round round) except -1
    cdef bint must_unmark(self, Round round) noexcept
    cdef bint needs_plan(self, int end) noexcept
    @cython.locals(index=int, near=int, far=int)
    cdef void plan(self, int end)
    cdef int rank(self, int code, bint must_unmark) noexcept
    cdef int spare_rank(self, int slot) noexcept
    cdef int highest_rank(self, int code, bint must_unmark) noexcept
    cdef void drew(self, int tile) noexcept
    cdef void follow(self, int code) noexcept
    cdef inline int _rank_as_spare(self, int code) noexcept
    cdef inline bint _is_next(self, int code) noexcept
