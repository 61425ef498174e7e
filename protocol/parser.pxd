cimport cython

cdef dict _MOVES_READ
cdef int _ZERO


@cython.locals(end=Py_ssize_t)
cpdef object usual_answer(bytes line, long long question)

@cython.locals(words=list)
cpdef object parse_reply(bytes line)

@cython.locals(word=bytes, last=bint)
cdef object _bestmove(list words)
