cimport cython

from mexican_train.engine.events cimport Event
from mexican_train.engine.tiles cimport Move
from mexican_train.engine.view cimport View
from mexican_train.protocol.buffer cimport Buffer

cdef list _EVENT_WORDS
cdef int _COMMA, _DASH, _SLASH, _AT, _SPACE, _M, _LF


@cython.final
cdef class TrainLists:
    cdef list _lists
    cdef int _laid

    @cython.locals(tiles=Buffer)
    cdef int clear(self) except -1
    @cython.locals(tiles=Buffer, index=int, code=int)
    cdef int write(self, Buffer out, View view) except -1


cpdef bytes format_message(object message)
@cython.locals(kind=int, code=int)
cdef void write_event(Buffer out, int entry)
cdef int write_position(Buffer out, View view, TrainLists trains) except -1
@cython.locals(move=Move)
cdef int write_go(Buffer out, long long question, object clock, list legal) except -1
cpdef void write_tiles(Buffer out, object tiles)
cdef int _write_slot(Buffer out, int slot) except -1
cdef int _write_move(Buffer out, int code) except -1
cdef int _write_choice(Buffer out, Move move) except -1
cdef int write_bestmove(Buffer out, Move move, object question, bint last) except -1
cdef int _write_number(Buffer out, bytes key, unsigned long long number) except -1
cdef int _write_numbers(Buffer out, bytes key, tuple numbers) except -1
@cython.locals(high=int, low=int, mask=int)
cdef int _write_hand(Buffer out, bytes key, View view) except -1
cdef int _write_counts(Buffer out, bytes key, View view) except -1
cdef int _write_ends(Buffer out, bytes key, View view) except -1
cdef int _write_markers(Buffer out, bytes key, View view) except -1
@cython.locals(newest_first=bint)
cdef int _write_doubles(Buffer out, bytes key, View view) except -1
cdef int _write_roundover(Buffer out, object message) except -1
