cimport cython

from mexican_train.engine cimport view as views
from mexican_train.engine.events cimport Journal
from mexican_train.engine.game cimport Game
from mexican_train.engine.round cimport Round
from mexican_train.engine.tiles cimport Move
from mexican_train.engine.view cimport View

cdef object greedy, planner, random


@cython.locals(seats=list, game=Game)
cpdef Game play_in_process(object bots, object rules, str seed)

cpdef bint may_read_events(list bots) except -1

# Division in 32 bits is much the faster on many processors.
@cython.locals(view=View, seed=cython.uint, count=cython.uint, code=int, seat=int,
               question=cython.longlong)
cpdef bint play_round(Round round, list bots, list bot_seeds, list answered,
                      Journal moves) except -1
