cimport cython

from mexican_train.engine.board cimport Board
from mexican_train.engine.events cimport Journal

cdef int DREW, NO_SLOT, NORMAL, NUMBERS, OPENING
cdef bint _NEEDS_LISTS
cdef unsigned long long _LOW_32


@cython.final
@cython.no_gc
cdef class View(Board):
    cdef readonly int seat
    cdef readonly object clock
    cdef readonly unsigned long long seed
    cdef int[19] _held
    cdef Journal _journal
    cdef list _own_draws
    cdef int _event_count
    cdef unsigned long long _bot_seed, _question
    cdef object _random

    cdef int _allocate(self) except -1
    @cython.locals(mixed=cython.ulonglong)
    cpdef void _ask(self, unsigned long long bot_seed, unsigned long long question,
                    object clock) noexcept
