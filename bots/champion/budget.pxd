cimport cython

cdef int _QUESTIONS_A_LOOK


@cython.final
cdef class Budget:
    cdef readonly long long nodes
    cdef long long _most_nodes
    cdef double _seconds, _began
    cdef int _countdown
    cdef bint _is_timed, _has_run_out

    cpdef bint is_late(self) except -1
    cdef bint charge(self, int nodes) except -1
