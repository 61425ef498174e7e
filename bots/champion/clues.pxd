cimport cython

from mexican_train.bots.champion.plans cimport HandPlanner
from mexican_train.bots.champion.rivals cimport Rival
from mexican_train.bots.champion.sizes cimport TILE_CODES
from mexican_train.engine.codes cimport MAX_TILES, SLOTS
from mexican_train.engine.round cimport Round
from mexican_train.engine.view cimport View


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


@cython.final
cdef class Clues:
    cdef readonly Plays plays
    cdef readonly list barred, places
    cdef readonly int shed, own, own_in_a_row, covers, passes
    cdef readonly bint was_blocked, has_opened
    cdef int _settled_since, _kept, _shed_once, _shed_twice, _shed_doubles, _shed_earlier
    cdef short[TILE_CODES] _last_passed

    cdef void drew(self)
    cdef void had_none_of(self, int numbers)
    cdef void unsettle(self) noexcept
    @cython.locals(rival=Rival, place=int, numbers=int)
    cdef bint laid(self, Round round, int code) except -1
    cpdef int passed_over(self, int tile, int place) noexcept
    cpdef int number_kind(self, int value) noexcept
    @cython.locals(top=int, barred=int, place=int, free=int, earlier=int, high=int, low=int,
                   seen=int, mask=int, passed=int)
    cpdef list spare_counts(self, View view)
    @cython.locals(high=int, low=int, tile=int, place=int)
    cpdef int slips_with(self, Round round, object hand) except -2
    @cython.locals(rival=Rival, index=int, code=int, least=int, near=int, far=int, tile=int)
    cdef void _pass_over(self, Round round, int made) noexcept
    @cython.locals(oldest=int, likeliest=int, index=int)
    cdef int _strike_off(self, int near, int far, int slot) except -2
    @cython.locals(index=int)
    cdef int _oldest_fit(self, int near, int far) except -1
