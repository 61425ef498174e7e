cimport cython

from mexican_train.bots.champion.sizes cimport NEWEST
from mexican_train.engine.codes cimport MAX_SEATS
from mexican_train.engine.round cimport Round


@cython.final
cdef class Tells:
    cdef int keepers
    cdef int[MAX_SEATS * NEWEST] barred
    cdef int[MAX_SEATS] declined, own_in_a_row, shed, kept

    cdef void copy_from(self, Tells other) noexcept
    @cython.locals(seat=int, slot=int)
    cdef void note_play(self, Round round, int code) noexcept
    @cython.locals(seat=int, numbers=int, first=int, index=int)
    cdef void note_stuck(self, Round round, bint passes) noexcept
    @cython.locals(numbers=int, other=int)
    cdef int open_ends(self, Round round, int seat) noexcept
    @cython.locals(first=int, numbers=int, oldest=int, index=int)
    cdef void _strike_off(self, int seat, int count, int code) noexcept
