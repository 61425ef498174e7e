cimport cython

from mexican_train.engine.events cimport Event
from mexican_train.engine.tiles cimport Move
from mexican_train.engine.view cimport View
from mexican_train.protocol cimport formatter
from mexican_train.protocol.listener cimport Listener

cdef object BestMove, Go


@cython.final
cdef class Responder:
    cdef readonly bint has_quit
    cdef object _bot
    cdef tuple _handshake
    cdef Listener _listener
    cdef dict _offered, _settings

    cpdef tuple replies_to(self, bytes line)
    cdef object _answer(self, View view, object go)
    cdef tuple _obey(self, object message)
