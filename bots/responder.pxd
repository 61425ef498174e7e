cimport cython

from mexican_train.engine.tiles cimport Move
from mexican_train.engine.view cimport View
from mexican_train.protocol cimport formatter
from mexican_train.protocol.listener cimport Listener
from mexican_train.protocol.scanner cimport Scanner

cdef object BestMove, Go, _new_tuple


@cython.final
cdef class Responder:
    cdef readonly bint has_quit
    cdef object _bot
    cdef tuple _handshake
    cdef Listener _listener
    cdef Scanner _lines
    cdef dict _offered, _settings

    @cython.locals(text=bytes, unfinished=bytes, end=Py_ssize_t)
    cpdef void converse(self, object source, object output)
    cpdef void hear(self, bytes lines)
    cpdef tuple next_replies(self)
    cdef object _answer(self, View view, object go)
    cdef tuple _obey(self, object message)
