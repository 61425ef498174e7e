cimport cython

from mexican_train.engine.round cimport Round
from mexican_train.engine.view cimport View

cdef object index, Random


@cython.locals(round=Round)
cpdef Round guess_round(View view, object random)

@cython.locals(round=Round)
cpdef Round any_round(View view)

cpdef list draw_seeds(object random, int count)

@cython.locals(top=int, high=int, low=int, mask=int)
cdef list _unseen_codes(View view)

@cython.locals(last=int, other=int, bits=int)
cdef void _shuffle(list order, object random)
