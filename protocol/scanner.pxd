cimport cython

cdef int _ZERO, _NINE


@cython.final
cdef class Scanner:
    cdef bytes _line
    cdef unsigned char *_data
    cdef Py_ssize_t _at

    cdef int start(self, bytes line) except -1
    cdef bint skip(self, int byte) noexcept
    @cython.locals(wanted=cython.p_uchar, index=Py_ssize_t)
    cdef bint skip_text(self, bytes text) except -1
    cdef int expect(self, int byte) except -1
    cdef int expect_text(self, bytes text) except -1
    @cython.locals(data=cython.p_uchar, at=Py_ssize_t, number=cython.longlong)
    cdef long long number(self, long long most)
    cdef bint is_at_end(self) except -1
    cdef bytes rest(self)
