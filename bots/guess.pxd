cimport cython

from mexican_train.bots cimport deals as dealing
from mexican_train.bots.deals cimport Deals, Dice
from mexican_train.engine.round cimport Round
from mexican_train.engine.view cimport View

cdef object index
cdef dict _latest


@cython.locals(round=Round, deals=Deals)
cpdef Round guess_round(View view, object random, list held)

@cython.locals(round=Round)
cpdef Round any_round(View view)

cpdef list draw_seeds(object random, int count)
