cimport cython

from mexican_train.engine.round cimport Round
from mexican_train.protocol.match cimport Match


@cython.final
cdef class NoteReader:
    cdef readonly list asked, limits, wire, is_open, kept, earlier_games
    cdef readonly object notes
    cdef public bytes question
    cdef readonly bint is_taken_over
    cdef Match _match
    cdef dict _seats
    cdef list _last_id
    cdef frozenset _kinds
    cdef long long _wire_size, _sent_notes

    @cython.locals(words=list, mark=str, kind=str)
    cpdef void read(self, object number, str line)
    @cython.locals(round=Round)
    cdef int _question(self, int seat, str text) except -1
    cdef int _check_size(self) except -1
