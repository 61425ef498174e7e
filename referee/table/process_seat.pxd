cimport cython

from mexican_train.engine.tiles cimport Move
from mexican_train.protocol cimport parser
from mexican_train.referee.system.channel cimport Channel
from mexican_train.referee.table.bot_output cimport BotOutput
from mexican_train.referee.table.seat cimport Seat

cdef long long _MILLISECOND, _SLICE, MOST_FOR_A_SLICE, SLOW_ANSWER
cdef object perf_counter_ns


cdef class ProcessSeat(Seat):
    cdef readonly object program
    cdef readonly dict offered
    cdef object _launch, _timeouts, _trace, _cpu_before
    cdef BotOutput _output
    cdef Channel _channel
    cdef bytes _answer_line, _stray
    cdef str _hint
    cdef long long _dismissed_at, _ignored_at, _question, _spent, _waited
    cdef readonly bint sends_ids
    cdef bint _owes_answer, _pauses, _untimed, _is_slow

    cpdef object ask(self, bytes lines, int question, long long limit)
    cpdef void tell(self, bytes lines)
    @cython.locals(now=cython.longlong, quiet=bint, last_look=bint,
                   wanted=bint, is_quick=bint)
    cdef object _await(self, Channel channel, object signal, long long limit, long long before)
    cdef object _hear(self, bytes line)
    cdef bint _is_for_open_question(self, object id, bytes line) except -1
    cdef int _drop_early_answers(self, Channel channel) except -1
    cdef int _hear_all(self, Channel channel) except -1
    cdef int _rest(self) except -1
    cdef Channel _open_channel(self)
