cimport cython

from mexican_train.protocol.match cimport Match
from mexican_train.referee.table.seat cimport Seat


@cython.final
cdef class Table:
    cdef readonly Match match
    cdef readonly list seats, thinking
    cdef object _observer, _placement, _write
    cdef long long _began

    cdef void _play_round(self)
    @cython.locals(seat=Seat, limit=cython.longlong)
    cdef void _ask(self)
    cdef void _note_question(self, int number, Seat seat)
    @cython.locals(seat=Seat)
    cdef void _tell_all(self)
