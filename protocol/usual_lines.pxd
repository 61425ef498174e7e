cimport cython

from mexican_train.engine.board cimport Switches
from mexican_train.engine.view cimport Draft, View
from mexican_train.protocol.scanner cimport Scanner

cdef int _COMMA, _DASH, _SLASH, _AT, _SPACE, _M, MAX_TOTAL
cdef long long _LARGE
cdef list MOVES, TILES
cdef object MEXICAN, Clock
cdef dict _NO_KEYS


@cython.final
cdef class UsualLines:
    cdef object _rules, _clock
    cdef long long _limit, _increment
    cdef int _top, _players
    cdef Switches _switches
    cdef list _further_names

    @cython.locals(draft=Draft)
    cdef View position(self, Scanner line)
    @cython.locals(limit=cython.longlong, increment=cython.longlong)
    cdef object clock(self, Scanner line)
    cdef list hands_of_roundover(self, Scanner line)
    @cython.locals(seat=int, is_negative=bint)
    cdef list _by_seat(self, Scanner line, bytes key, int least, int most)
    cdef int _skip_ends(self, Scanner line, bytes key) except -1
    @cython.locals(seat=int)
    cdef int _read_trains(self, Scanner line, bytes key, Draft draft) except -1
    @cython.locals(goes_on=bint)
    cdef list _trains_named(self, Scanner line, bytes key, bint or_mexican)
    cdef object _train(self, Scanner line, bint or_mexican)
    cdef dict _further_keys(self, Scanner line)


cdef int event_kind(Scanner line) except -2
@cython.locals(seat=int, code=int)
cdef int event(Scanner line, int kind) except -1
cdef long long question(Scanner line)
cdef list legal(Scanner line)
cdef object engine_of_round(Scanner line)
@cython.locals(goes_on=bint)
cdef list tiles(Scanner line)
@cython.locals(goes_on=bint)
cdef int _read_hand(Scanner line, bytes key, Draft draft) except -1
@cython.locals(goes_on=bint)
cdef int _read_train(Scanner line, int slot, Draft draft) except -1
cdef object _move(Scanner line)
@cython.locals(slot=int)
cdef int _play(Scanner line) except -1
cdef long long _number(Scanner line, bytes key, long long most)
