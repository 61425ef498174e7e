cimport cython

from mexican_train.bots cimport in_process
from mexican_train.engine.encoding cimport Layout
from mexican_train.engine.events cimport Journal
from mexican_train.engine.game cimport Game
from mexican_train.engine.round cimport Round
from mexican_train.engine.tiles cimport Move

cdef list MOVES


@cython.locals(total=cython.longlong, score=cython.longlong, own=cython.longlong)
cpdef double reward_for(tuple scores, int seat)


@cython.final
cdef class AgentGame:
    cdef readonly bint is_over
    cdef double reward
    cdef Game game
    cdef int seat
    cdef object _seed
    cdef list _bots
    cdef Journal _moves
    cdef int _marked

    cdef void play(self, int code)
    cdef inline void mark(self) noexcept
    cdef list _first(self, int count)
    @cython.locals(seat=int)
    cdef void _make(self, int code)
    @cython.locals(game=Game)
    cdef void _go_on(self)


@cython.locals(each=AgentGame)
cpdef void mark_all(list games)


@cython.final
cdef class Rows:
    cdef Layout _layout
    cdef float[::1] _observations
    cdef signed char[::1] _masks
    cdef long long[::1] _totals

    @cython.locals(round=Round, layout=Layout, action=int, index=int)
    cpdef void observe(self, Py_ssize_t row, AgentGame each)
    @cython.locals(each=AgentGame, round=Round, row=Py_ssize_t, wanted=int, action=int, chosen=int,
                   index=int)
    cpdef void step(self, list games, int[::1] actions, double[::1] rewards,
                    unsigned char[::1] ended, unsigned char[::1] illegal)
