cimport cython

from mexican_train.bots.champion.clues cimport Clues
from mexican_train.bots.champion.rivals cimport Rival
from mexican_train.bots.champion.tells cimport Tells
from mexican_train.engine.events cimport Event
from mexican_train.engine.round cimport Round
from mexican_train.engine.view cimport View


@cython.locals(history=_History, round=Round)
cpdef tuple read_clues(View view, list rivals)

@cython.locals(history=_History, clues=Clues, seat=int, slips=int)
cpdef list count_slips(View view, object past, list rivals)


@cython.final
cdef class _History:
    cdef Round round
    cdef Tells tells
    cdef list clues, _rivals

    @cython.locals(round=Round, event=Event, fits=bint)
    cdef bint replay(self, View view, int engine, tuple events) except -1
    @cython.locals(round=Round, event=Event, rival=Rival)
    cdef int _begin(self, View view, int engine, tuple events) except -2
    @cython.locals(clues=Clues)
    cdef bint _could_not_play(self, bint draws) except -1
    @cython.locals(clues=Clues, owner=Clues, seat=int, slot=int, near=int, far=int, is_open=bint)
    cdef bint _played(self, int code, bint was_called) except -1
    @cython.locals(numbers=int, code=int)
    cdef int _open_numbers(self, int but_slot) noexcept
    cdef bint _is_legal(self, int code) except -1
