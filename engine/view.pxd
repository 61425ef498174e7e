cimport cython

from mexican_train.engine.board cimport Board

cdef int DREW, NO_SLOT, NORMAL, NUMBERS, OPENING
cdef bint _NEEDS_LISTS


@cython.final
@cython.no_gc
cdef class View(Board):
    cdef readonly int seat
    cdef readonly object clock
    cdef int[19] _held
    cdef list _public_events, _own_draws
    cdef int _event_count
    cdef unsigned long long _bot_seed, _question
    cdef object _random

    cdef void _allocate(self)
    cpdef void _ask(self, unsigned long long bot_seed, unsigned long long question, object clock)

    @cython.locals(mixed=cython.ulonglong)
    cdef unsigned long long _seed(self) noexcept
