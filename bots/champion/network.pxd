cimport cython

from mexican_train.bots.champion.inputs cimport PADDED
from mexican_train.bots.champion.sizes cimport UNITS


@cython.final
cdef class Network:
    cdef short[PADDED] inputs, _levels
    cdef short[UNITS * PADDED] _hidden
    cdef int[UNITS] _biases, _output, _position_sums

    @cython.locals(unit=Py_ssize_t)
    cdef void read_position(self) noexcept
    @cython.locals(unit=Py_ssize_t, total=cython.longlong, level=cython.longlong)
    cdef double value(self) noexcept
    cdef bytes input_bytes(self)
    @cython.locals(index=Py_ssize_t)
    cdef inline void _cut_off(self, Py_ssize_t first, Py_ssize_t last) noexcept
    @cython.locals(index=Py_ssize_t, row=Py_ssize_t, total=int)
    cdef inline int _sum(self, Py_ssize_t unit, Py_ssize_t first, Py_ssize_t last) noexcept
