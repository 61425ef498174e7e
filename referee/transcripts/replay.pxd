cimport cython

from mexican_train.engine.round cimport Round
from mexican_train.protocol.match cimport Match
from mexican_train.referee.transcripts.notes cimport NoteReader


@cython.final
cdef class Replay:
    cdef readonly str text
    cdef readonly object header, notes, status, discrepancy, last_line, signed_by
    cdef readonly Match match
    cdef readonly list asked, limits, wire, kept
    cdef tuple _unended
    cdef list _signature, _names
    cdef object _lines, _sealed
    cdef NoteReader _reader
    cdef Round _before
    cdef bint _has_before

    @cython.locals(words=list)
    cdef void _act(self, object number, str line)
    cdef void _choose(self, object number, str line, list words)


cdef bytes _encoded(str text)
