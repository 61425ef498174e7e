cimport cython

cdef int CALLED, DREW, END_CODE, ENDED, HIDDEN_TILE, MAX_SEATS, PLAYED, TURN
cdef bytes _BLANK_PAGE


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


@cython.final
@cython.no_gc
cdef class Journal:
    cdef readonly int count
    cdef int _room
    cdef bytearray _store
    cdef unsigned char *_data

    @cython.locals(data=cython.p_uchar, at=int)
    cdef void add(self, int kind, int seat, int code) noexcept
    @cython.locals(data=cython.p_uchar, at=int, code=int, events=list)
    cdef list first(self, int count)
    @cython.locals(twin=Journal)
    cdef Journal copy(self)
    cdef void _survey(self)


cdef bint _is_public(int kind) noexcept
cdef int _public_kind(int kind) noexcept
cdef int _public_code(int kind, int code) noexcept
