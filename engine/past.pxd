cimport cython

from mexican_train.engine cimport tiles
from mexican_train.engine.codes cimport MAX_SEATS, NUMBERS
from mexican_train.engine.events cimport Event, Journal


@cython.final
@cython.no_gc
cdef class PastRound:
    cdef readonly int engine
    cdef readonly PastRound earlier
    cdef Journal _journal
    cdef int[MAX_SEATS * NUMBERS] _held

    @cython.locals(high=int)
    cpdef list hand(self, int seat)


@cython.locals(past=PastRound, seat=int, high=int, low=int)
cpdef PastRound heard_round(int engine, Journal journal, object hands, PastRound earlier)
@cython.locals(event=Event)
cpdef PastRound past_round(int engine, object events, object hands, PastRound earlier)
