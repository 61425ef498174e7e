cimport cython

from mexican_train.bots cimport in_process
from mexican_train.engine.encoding cimport Layout
from mexican_train.engine.game cimport Game
from mexican_train.engine.round cimport Round
from mexican_train.engine.tiles cimport Move

cdef list MOVES


cpdef object reward_for(object scores, object seat)


@cython.final
cdef class AgentGame:
    cdef readonly bint is_over
    cdef double reward
    cdef Game game
    cdef int seat
    cdef object _seed
    cdef bint _keeps_events
    cdef list _moves, _bots
    cdef Py_ssize_t _marked

    cdef void play(self, Move move)
    cdef inline void mark(self) noexcept
    @cython.locals(seat=int)
    cdef void _make(self, Move move)
    @cython.locals(game=Game)
    cdef void _go_on(self)
    cdef void _deal(self)


@cython.locals(each=AgentGame)
cpdef void mark_all(list games)

@cython.locals(each=AgentGame, round=Round, row=Py_ssize_t, action=int, chosen=int, index=int)
cpdef void step_all(list games, Layout layout, int[::1] actions, double[::1] rewards,
                    unsigned char[::1] terminated, unsigned char[::1] illegal)

@cython.locals(each=AgentGame, round=Round, row=Py_ssize_t, action=int, index=int)
cpdef void observe_all(list games, Layout layout, float[::1] observations, signed char[::1] masks,
                       long long[::1] totals)
