from mexican_train.bots.responder cimport Responder
from mexican_train.protocol cimport parser
from mexican_train.referee.table.seat cimport Seat

cdef long long MOST_FOR_A_SLICE
cdef object perf_counter_ns


cdef class BuiltinSeat(Seat):
    cdef readonly object program
    cdef Responder _responder

    cpdef object ask(self, bytes lines, int question, long long limit)
    cpdef void tell(self, bytes lines)
