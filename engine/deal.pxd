cimport cython

cdef list _COUNTERS
cdef object sha256


@cython.locals(tiles=tuple, store=bytearray, places=cython.p_uchar, block=bytes, prefix=bytes,
               counter=bytes, blocks=int, used=int, last=int, word=int, other=int)
cpdef list shuffled(bytes key, object rules, int number)
