cimport cython


@cython.locals(order=list, block=bytes, prefix=bytes, blocks=int, used=int, last=int, word=int,
               other=int)
cpdef list shuffled(bytes key, object rules, int number)
