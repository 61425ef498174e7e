cimport cython

from mexican_train.engine cimport view as views
from mexican_train.engine.events cimport Event
from mexican_train.engine.view cimport History, View
from mexican_train.protocol cimport usual_lines
from mexican_train.protocol.scanner cimport Scanner
from mexican_train.protocol.usual_lines cimport UsualLines


@cython.final
cdef class Listener:
    cdef readonly object game, rules
    cdef readonly long long question
    cdef readonly list legal
    cdef long long _seed
    cdef UsualLines _usual
    cdef History _history
    cdef View _view
    cdef object _engine, _past

    cpdef object hear(self, bytes line)
    cpdef object hear_next(self, Scanner lines)
    cpdef View view_for(self, object go)
    cdef View _ask(self, long long question, object clock, list legal)
    cdef bint _follow_round(self, Scanner lines, UsualLines usual) except -1
    cdef int _keep_view(self, View view) except -1
    cdef int _begin_round(self, object engine) except -1
    cdef int _end_round(self, object hands) except -1
