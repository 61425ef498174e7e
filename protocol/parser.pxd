cimport cython

cdef dict _MOVES_READ, _IDS_READ
cdef object _new_tuple


@cython.locals(words=list)
cpdef object parse_reply(bytes line)

@cython.locals(word=bytes, last=bint)
cdef object _bestmove(list words)
