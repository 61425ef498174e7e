cimport cython

from mexican_train.bots.champion.network cimport Network
from mexican_train.bots.champion.rivals cimport Rival
from mexican_train.engine.codes cimport MAX_SEATS, NUMBERS
from mexican_train.engine.round cimport Round


@cython.final
cdef class Outlook:
    cdef Network _network
    cdef int _open_ends
    cdef int[MAX_SEATS] _paces, _turns, _spare_counts
    cdef int[NUMBERS] _in_yard

    @cython.locals(rival=Rival, network=Network, every=int, value=int, markers=int, seat=int,
                   end=int, turns=int, index=int, spares=int)
    cpdef void look_at(self, Round round, list rivals)
    cpdef double score(self, Round round, Rival rival) noexcept
    cpdef bytes inputs_for(self, Round round, Rival rival)
    @cython.locals(nearest=int, pace=int, second=int, total=int, step=int, other=int, wait=int,
                   their_wait=int)
    cdef int _describe_race(self, Round round, int seat) noexcept
    @cython.locals(network=Network, seat=int, pips=int, late=int, very_late=int, numbers=int,
                   turns=int, index=int, near=int, far=int, weight=int, length=int, tail=int)
    cdef void _describe_chain(self, Round round, Rival rival, int horizon) noexcept
    @cython.locals(network=Network, seat=int, numbers=int, ends=int, doubles=int, lone_doubles=int,
                   playable=int, stuck=int, outlets=int, dead=int, value=int, mask=int, doubled=int,
                   unlaid=int, count=int, tail=int, blanks=int, pips=int)
    cdef void _describe_spares(self, Round round, Rival rival) noexcept
    @cython.locals(known=int)
    cdef inline int _outlets(self, Round round, int seat, int value) noexcept
    @cython.locals(reached=int, ends=int, end=int)
    cdef int _near_outlets(self, Round round, int seat, int numbers) noexcept
