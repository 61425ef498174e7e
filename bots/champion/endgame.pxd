cimport cython

from mexican_train.bots.champion.budget cimport Budget
from mexican_train.bots.champion.goal cimport Goal
from mexican_train.engine.round cimport Round
from mexican_train.engine.tiles cimport Move

cdef int _NODES_A_BRANCH


@cython.final
cdef class Endgame:
    cdef list _goals, _rounds
    cdef Budget _budget
    cdef long long _last_node

    cpdef object after(self, Round deal, Move move, long long most_nodes)
    @cython.locals(round=Round, goal=Goal, best=list, worths=list)
    cdef list _solve(self, Round before, int code, int depth, double floor, double ceiling)
