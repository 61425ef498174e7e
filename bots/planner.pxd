cimport cython

from mexican_train.bots cimport arguments, chains
from mexican_train.bots.chains cimport Chain
from mexican_train.engine.tiles cimport Move
from mexican_train.engine.view cimport View


cpdef Move planner(object view, object legal)

@cython.locals(chain=Chain, move=Move, on_plan=Move, spare=Move, last=Move, place=int,
               last_place=int)
cdef Move _choose(View view, list legal)

cdef int _cost(View view, Move move) except -1
