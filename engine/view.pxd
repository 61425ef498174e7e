cimport cython

from mexican_train.engine cimport tiles as dominoes
from mexican_train.engine.board cimport Board
from mexican_train.engine.codes cimport NUMBERS
from mexican_train.engine.events cimport Journal

cdef unsigned long long _LOW_32


@cython.final
@cython.no_gc
cdef class View(Board):
    cdef readonly int seat
    cdef readonly object clock
    cdef readonly unsigned long long seed
    cdef int[NUMBERS] _held
    cdef Journal _journal
    cdef list _own_draws
    cdef int _event_count
    cdef bint _is_on_turn
    cdef unsigned long long _bot_seed, _question
    cdef object _random

    cdef int _allocate(self) except -1
    cdef void _finish(self) noexcept
    @cython.locals(high=int, mask=int)
    cdef tuple _tiles(self, bint are_unseen)


cpdef void ask(View view, unsigned long long bot_seed, unsigned long long question,
               object clock) noexcept

@cython.locals(mixed=cython.ulonglong)
cdef unsigned long long seed_of(unsigned long long bot_seed, unsigned long long question) noexcept

cpdef void look_back(View view, object past)
cpdef dict further_keys(View view)
