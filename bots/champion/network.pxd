cimport cython

from mexican_train.bots.champion.inputs cimport SIZE
from mexican_train.bots.champion.sizes cimport MAX_UNITS


@cython.final
cdef class Network:
    cdef short[SIZE] inputs
    cdef short[MAX_UNITS] _levels
    cdef short[MAX_UNITS * SIZE] _first
    cdef short[MAX_UNITS * MAX_UNITS] _second
    cdef long long[MAX_UNITS] _first_biases, _second_biases, _position_sums
    cdef long long[MAX_UNITS + 1] _output
    cdef Py_ssize_t _first_units, _second_units

    @cython.locals(unit=Py_ssize_t)
    cdef void read_position(self) noexcept
    @cython.locals(index=Py_ssize_t)
    cdef void clear_row(self) noexcept
    @cython.locals(unit=Py_ssize_t, total=cython.longlong, level=cython.longlong)
    cdef double value(self) noexcept
    cdef bytes input_bytes(self)
    @cython.locals(index=Py_ssize_t)
    cdef inline void _cut_off(self, Py_ssize_t first, Py_ssize_t last) noexcept
    @cython.locals(index=Py_ssize_t, row=Py_ssize_t, total=int)
    cdef inline int _first_sum(self, Py_ssize_t unit, Py_ssize_t first, Py_ssize_t last) noexcept
    @cython.locals(index=Py_ssize_t, row=Py_ssize_t, total=int)
    cdef inline int _second_sum(self, Py_ssize_t unit) noexcept
