cimport cython

from mexican_train.engine.codes cimport MAX_SEATS
from mexican_train.engine.round cimport Round

cdef list _ODDS


@cython.final
cdef class Goal:
    cdef readonly int seat
    cdef readonly double spread
    cdef double _lead_weight, _win_weight
    cdef double[MAX_SEATS] scores

    @cython.locals(seat=int)
    cpdef double worth(self, Round round)
    @cython.locals(others=double, seat=int, lead=double, chance=double)
    cdef double worth_of_scores(self, Round round)
    @cython.locals(own=int, theirs=int, seat=int, step=int, behind=double, odds=double,
                   against=double)
    cdef double _chance_to_win(self, tuple totals, double spread)
