cdef class Seat:
    cdef public bint is_open, called
    cdef public list notes
    cdef public long long asked_at, answered_at, took, margin
    cdef public object kept, placed

    cpdef object ask(self, bytes lines, int question, long long limit)
    cpdef void tell(self, bytes lines)
