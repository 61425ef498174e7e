cimport cython

from mexican_train.engine cimport board as boards
from mexican_train.engine.board cimport Switches

cdef object sha256


@cython.locals(tiles=tuple, store=bytearray, places=cython.p_uchar, block=bytes, label=bytes,
               labels=tuple, blocks=int, used=int, last=int, word=int, other=int,
               switches=Switches)
cpdef list shuffled(bytes key, object rules, int number)
