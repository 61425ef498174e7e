cimport cython

cdef int CALLED, DREW, END_CODE, ENDED, HIDDEN_TILE, MAX_SEATS, PLAYED, TURN


@cython.final
@cython.no_gc
cdef class Event:
    cdef readonly int _kind, _code, seat
    cdef readonly str kind
    cdef readonly object move, tile
    cdef readonly Event _public
    cdef public bytes _line

    cpdef Event _seen_by(self, int seat)


@cython.final
cdef class EventTable:
    cdef list _rows

    @cython.locals(row=list, event=Event)
    cpdef Event get(self, int kind, int seat, int code)
