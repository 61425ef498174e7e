cimport cython

from mexican_train.bots.champion.plans cimport HandPlanner
from mexican_train.bots.champion.rivals cimport Rival
from mexican_train.engine.codes cimport MAX_TILES, SLOTS
from mexican_train.engine.round cimport Round


@cython.final
cdef class Plays:
    cdef readonly Rival rival
    cdef readonly int count, places, choices
    cdef short[MAX_TILES] tiles, held_since, _moves, _own_ends, _must_unmark
    cdef short[MAX_TILES + 1] _first_open
    cdef short[MAX_TILES * SLOTS] _open

    cdef void add_place(self) noexcept
    @cython.locals(play=int, seat=int, last=int, index=int)
    cdef void add(self, Round round, int code, int place) noexcept
    @cython.locals(rival=Rival, plans=HandPlanner, place=int, slips=int, play=int)
    cdef int slips(self, Round round, int most) except -1
    @cython.locals(moves=int, index=int)
    cdef bint _is_choice(self, int play) noexcept
    @cython.locals(rival=Rival, must_unmark=bint, made=int, index=int, slot=int, near=int, far=int,
                   mask=int)
    cdef bint _is_slip(self, int play) noexcept
