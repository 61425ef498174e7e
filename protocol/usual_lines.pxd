cimport cython

from mexican_train.engine.view cimport Draft, View
from mexican_train.protocol.scanner cimport Scanner

cdef int _COMMA, _DASH, _SLASH, _AT, _SPACE, _M, MAX_TOTAL
cdef long long _LARGE
cdef object MEXICAN, MOVES, Clock, Go


@cython.final
cdef class PositionReader:
    cdef object _rules
    cdef int _top, _last_seat
    cdef bint _deal_picks_engine
    cdef list _engines, _further_names

    @cython.locals(draft=Draft)
    cdef View read(self, Scanner line)
    @cython.locals(goes_on=bint)
    cdef int _read_hand(self, Scanner line, bytes key, Draft draft) except -1
    @cython.locals(seat=int)
    cdef int _read_trains(self, Scanner line, bytes key, Draft draft) except -1
    @cython.locals(goes_on=bint)
    cdef list _trains_named(self, Scanner line, bytes key)
    cdef object _train(self, Scanner line)
    cdef dict _further_keys(self, Scanner line)


@cython.locals(increment=object)
cdef object read_go(Scanner line)
@cython.locals(slot=int)
cdef object _move(Scanner line)
@cython.locals(goes_on=bint)
cdef int _read_train(Scanner line, int slot, Draft draft) except -1
cdef int _tile(Scanner line) except -1
cdef long long _number(Scanner line, bytes key, long long most)
@cython.locals(index=int, is_negative=bint)
cdef list _numbers(Scanner line, bytes key, int count, int least, int most)
