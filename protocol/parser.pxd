cimport cython

cdef dict _MOVES_READ, _IDS_READ
cdef object _new_tuple, BestMove
cdef int _SPACE


@cython.locals(words=list, gap=Py_ssize_t)
cpdef object parse_reply(bytes line)

@cython.locals(word=bytes, last=bint)
cdef object _bestmove(list words)
