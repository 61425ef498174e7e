cimport cython

from mexican_train.engine.events cimport Event
from mexican_train.engine.tiles cimport Move
from mexican_train.engine.view cimport View
from mexican_train.protocol.buffer cimport Buffer

cdef int END_CODE, MEXICAN_SLOT, NO_SLOT, NUMBERS, OPENING
cdef const unsigned char *HIGHEST_BIT
cdef int _COMMA, _DASH, _SLASH, _AT, _SPACE, _M, _LF


cpdef bytes event_line(Event event)
cpdef void write_position(Buffer out, View view)
@cython.locals(move=Move)
cpdef void write_go(Buffer out, long long question, object clock, list legal)
cpdef void write_numbers(Buffer out, tuple numbers)
cpdef void write_tiles(Buffer out, object tiles)
cdef void _write_slot(Buffer out, int slot)
@cython.locals(high=int, low=int, mask=int)
cdef void _write_hand(Buffer out, View view)
@cython.locals(newest_first=bint)
cdef void _write_doubles(Buffer out, View view)
cdef void _write_train(Buffer out, View view, int slot)
cdef void _write_roundover(Buffer out, object message)
