cimport cython

from mexican_train.bots.champion.describer cimport Describer
from mexican_train.bots.champion.network cimport Network
from mexican_train.bots.champion.plans cimport HandPlan, HandPlanner
from mexican_train.bots.champion.tells cimport Tells
from mexican_train.engine.codes cimport MAX_SEATS, NUMBERS
from mexican_train.engine.round cimport Round


@cython.final
cdef class Outlook:
    cdef Network _network
    cdef HandPlanner _plans
    cdef Describer _describer
    cdef int _keepers
    cdef int[MAX_SEATS] _paces, _turns, _spare_counts, _stuck, _spare_numbers, _open_ends
    cdef int[NUMBERS] _in_yard, _spares

    @cython.locals(plan=HandPlan, top=int, value=int, seat=int, ends=int, spares=int,
                   playable=int, stuck=int)
    cpdef void look_at(self, Round round, Tells tells)
    @cython.locals(plan=HandPlan, ends=int, threat=int, pips=int)
    cpdef double score(self, Round round, int seat)
    @cython.locals(nearest=int, second=int, total=int, step=int, other=int, wait=int,
                   their_wait=int, place=int, outlets=int, stuck=int, draws=int)
    cdef int _describe_race(self, Round round, int seat) noexcept
    @cython.locals(yard=int, head=int, tail=int, flow=int, reached=int, numbers=int, value=int,
                   fed=int, links=int)
    cdef void _describe_luck(self, Round round, HandPlan plan, int ends) noexcept


@cython.locals(count=int, value=int)
cdef int _ends_in(int *masks, int numbers) noexcept
