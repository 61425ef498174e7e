cimport cython

from mexican_train.engine cimport view as views
from mexican_train.engine.events cimport Event
from mexican_train.engine.view cimport History, View
from mexican_train.protocol cimport usual_lines
from mexican_train.protocol.scanner cimport Scanner
from mexican_train.protocol.usual_lines cimport PositionReader

cdef dict _EVENTS_READ
cdef Py_ssize_t _MOST_REMEMBERED, _LONGEST_EVENT
cdef object Go


@cython.final
cdef class Listener:
    cdef readonly object game, rules
    cdef PositionReader _positions
    cdef Scanner _scanner
    cdef History _history
    cdef View _view
    cdef object _engine, _past

    cpdef object hear(self, bytes line)
    cpdef View view_for(self, object go)
    cdef object _parse(self, bytes line)
    cdef int _follow(self, object message) except -1
