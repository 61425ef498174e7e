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


@cython.final
cdef class History:
    cdef readonly Journal journal
    cdef list _draws

    cdef int add(self, int entry) except -1
    cpdef void show_in(self, View view)


@cython.final
@cython.no_gc
cdef class Draft:
    cdef View _view
    cdef int _hand_size

    cdef int hold(self, int high, int low) except -1
    cdef int lay(self, int code) except -1
    @cython.locals(size=int, found=int, owner=int)
    cdef int count(self, int seat, object counts, object yard) except -1
    cdef int set_turn(self, bint is_opening, int starter, object owed) except -1
    @cython.locals(owner=int, slot=int)
    cdef View finish(self, object markers, object doubles, object totals, object further)
    cdef inline int _check_tile(self, int near, int far) except -1


cdef int _bounded(object count) except -1
cdef View _blank_view()
cdef void _read_further_keys(View view, object words)
