cimport cython

from mexican_train.engine cimport view as views
from mexican_train.engine.round cimport Round
from mexican_train.engine.view cimport View


@cython.final
cdef class Game:
    cdef readonly object rules
    cdef readonly str seed
    cdef readonly bint record
    cdef public Round round
    cdef public list results, answered
    cdef public tuple totals
    cdef readonly list bot_seeds
    cdef bytes _key
    cdef bint _keeps_events

    cpdef list deal(self)
    cpdef View question(self, object clock=*)
    cpdef void count_answer(self)
    cpdef object score_round(self)


cpdef object result_of(Round round)
