cimport cython

from mexican_train.engine cimport board
from mexican_train.engine.tiles cimport Move
from mexican_train.engine.view cimport View
from mexican_train.protocol cimport formatter
from mexican_train.protocol.buffer cimport Buffer
from mexican_train.protocol.listener cimport Listener
from mexican_train.protocol.scanner cimport Scanner

cdef int _LF
cdef object _READ_SIZE


@cython.final
cdef class Responder:
    cdef readonly bint has_quit
    cdef object _bot
    cdef list _handshake
    cdef Buffer _out
    cdef Listener _listener
    cdef Scanner _lines
    cdef dict _offered, _settings

    @cython.locals(unfinished=bytearray)
    cpdef void converse(self, bytes text, object read, object write)
    cpdef void hear(self, bytes lines)
    cpdef bytes next_reply(self)
    @cython.locals(reply=bytes, written=Py_ssize_t)
    cdef int _reply_to(self, bytes lines, object write) except -1
    @cython.locals(calls=bint)
    cdef bytes _answer(self, View view)
    cdef bytes _obey(self, object message)
