cimport cython

cdef int _ZERO, _NINE, _DASH, _LF


@cython.final
cdef class Scanner:
    cdef bytes _text
    cdef unsigned char *_data
    cdef Py_ssize_t _line_start, _at, _size

    cpdef void start(self, bytes text)
    cpdef bint has_line(self) noexcept
    cdef int end_line(self) except -1
    cdef bytes take_line(self)
    cdef bytes rest(self)
    cdef bint skip(self, int byte) noexcept
    @cython.locals(data=cython.p_uchar, wanted=cython.p_uchar, index=Py_ssize_t)
    cdef bint skip_text(self, bytes text) except -1
    cdef int expect(self, int byte) except -1
    cdef int expect_text(self, bytes text) except -1
    @cython.locals(data=cython.p_uchar, at=Py_ssize_t, number=cython.longlong)
    cdef long long number(self, long long most)
    cdef int tile(self) except -1
    @cython.locals(data=cython.p_uchar, at=Py_ssize_t, number=int, second=int, is_long=int)
    cdef inline int _end_of_tile(self) except -1
