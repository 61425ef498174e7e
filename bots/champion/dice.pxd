cimport cython


@cython.final
cdef class Dice:
    cdef unsigned long long _state, _multiplier, _mask

    cdef int below(self, int limit) noexcept
