cimport cython

from mexican_train.engine.events cimport Event
from mexican_train.engine.game cimport Game
from mexican_train.engine.round cimport Round
from mexican_train.engine.tiles cimport Move
from mexican_train.protocol.buffer cimport Buffer

cdef int TURN, _COMMA
cdef object write_go, write_position


@cython.final
cdef class Match:
    cdef public object header, seal_hash
    cdef readonly Game game
    cdef readonly list faults, forfeits, unwritten
    cdef readonly bint in_round, fallback_due, aborted
    cdef public str digest, seal
    cdef list _records, _stories, _told, _banks
    cdef object _clock
    cdef bint _has_bank
    cdef int _events_seen, _turn
    cdef bytes _stamp
    cdef Buffer _buffer

    cpdef bint advance(self) except -1
    cpdef void answer(self, Move move, bint call)
    cpdef bint needs_fallback(self) except -1
    cpdef object clock_of(self, int seat)
    cpdef void charge(self, int seat, long long took)
    cpdef void note_question(self, int seat, long long asked, long long answered, long long took)
    cpdef bytes news(self, int seat)
    cpdef bytes question(self)
    cpdef bytes take_text(self)
    @cython.locals(event=Event, seen=Event, story=list, index=int, seat=int)
    cdef void _absorb(self)
    cdef void _begin_turn(self, int turn)
    @cython.locals(story=list, index=int)
    cdef void _write_news(self, int seat)
    @cython.locals(code=int)
    cdef bytes _tile_list(self, list codes)
    cdef void _record(self, bytes line)


cdef bytes _line_of(Event event)
