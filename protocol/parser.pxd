cimport cython

cdef dict _MOVES_READ


@cython.locals(words=list)
cpdef object parse_reply(bytes line)

@cython.locals(word=bytes, last=bint)
cdef object _bestmove(list words)
