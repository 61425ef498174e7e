cimport cython

cdef object sha256


@cython.locals(tiles=tuple, store=bytearray, places=cython.p_uchar, block=bytes, label=bytes,
               labels=tuple, blocks=int, used=int, last=int, word=int, other=int)
cpdef list shuffled(bytes key, object rules, int number)
