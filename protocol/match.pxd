cimport cython

from mexican_train.engine.events cimport Journal
from mexican_train.engine.game cimport Game
from mexican_train.engine.round cimport Round
from mexican_train.engine.tiles cimport Move
from mexican_train.protocol cimport formatter
from mexican_train.protocol.buffer cimport Buffer
from mexican_train.protocol.formatter cimport TrainLists

cdef int _COMMA, _COLON, _SPACE


@cython.final
cdef class Match:
    cdef public object header, seal_hash
    cdef readonly Game game
    cdef readonly list faults, forfeits, unwritten
    cdef readonly bint in_round, fallback_due, aborted
    cdef public str digest, seal
    cdef list _records, _stories, _told, _clocks, _banks, _pays
    cdef int _events_seen, _turn
    cdef str _commit
    cdef Buffer _buffer, _stamp
    cdef TrainLists _trains

    @cython.locals(story=Buffer)
    cpdef void deal(self)
    @cython.locals(story=Buffer)
    cpdef object score_round(self)
    @cython.locals(story=Buffer)
    cpdef void finish(self)
    cpdef bint step(self) except -1
    cpdef bint advance(self) except -1
    cpdef void answer(self, Move move, bint call)
    cpdef bint needs_fallback(self) except -1
    cpdef object limit_of(self, int seat)
    cdef object _clock_of(self, int seat)
    cpdef void charge(self, int seat, long long took)
    cpdef void note_question(self, int seat, long long asked, long long answered, long long took)
    cpdef bytes news(self, int seat)
    cpdef bytes question(self)
    cpdef bytes take_text(self)
    @cython.locals(record=Journal, story=Buffer, index=int, seat=int)
    cdef int _absorb(self) except -1
    cdef int _begin_turn(self, int turn) except -1
    @cython.locals(story=Buffer)
    cdef int _write_news(self, int seat) except -1
    @cython.locals(code=int)
    cdef bytes _tile_list(self, list tiles)
    cdef int _record_now(self, bytes line) except -1
    cdef int _record(self, bytes line) except -1
