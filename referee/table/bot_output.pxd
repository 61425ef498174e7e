cimport cython


@cython.final
cdef class BotOutput:
    cdef public object follower
    cdef list _notes, _causes
    cdef object _tail
    cdef long long _kept_in_game, _kept_in_question

    cpdef void new_question(self) noexcept
