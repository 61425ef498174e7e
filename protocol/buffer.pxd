cimport cython

cdef int _COMMA, _DASH, _ZERO


@cython.final
cdef class Buffer:
    cdef bytearray _data
    cdef Py_ssize_t _size

    cpdef void byte(self, int value) noexcept
    @cython.locals(value=cython.uchar)
    cpdef void text(self, bytes text) noexcept
    cpdef void number(self, long long number) noexcept
    cpdef void close_list(self) noexcept
    cpdef bytes take(self)
