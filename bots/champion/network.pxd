cimport cython

cdef int POSITION_INPUTS, INPUTS, UNITS, SCALE, MAX_INPUT
cdef bint _NEEDS_LISTS


@cython.final
cdef class Network:
    cdef int[60] _inputs
    cdef float[1920] _hidden
    cdef int[32] _output
    cdef float[32] _position_sums
    cdef float[32] _sums

    cdef void _read_position(self) noexcept
    @cython.locals(total=cython.longlong, level=cython.longlong)
    cdef double _value(self) noexcept
    @cython.locals(index=Py_ssize_t, row=Py_ssize_t, unit=Py_ssize_t,
                   a=cython.float, b=cython.float, c=cython.float, d=cython.float)
    cdef inline void _add(self, int first, int last) noexcept
