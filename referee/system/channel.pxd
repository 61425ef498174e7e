cimport cython

cdef int KEPT_LINE_BYTES, MAX_LINE_BYTES, MAX_OUTPUT_BYTES, MAX_OUTPUT_LINES
cdef object read, write, _READ_SIZE, _FIRST_READ_SIZE


@cython.final
cdef class Channel:
    cdef readonly object child
    cdef object _on_stderr, _trace, _poller, _wait, _stdin, _stdout, _stderr
    cdef list _lines
    cdef Py_ssize_t _lines_taken, _bytes_read, _lines_read, _error_bytes
    cdef readonly bytearray partial
    cdef bytes _partial_error
    cdef readonly bytes unsent
    cdef readonly bint input_closed, output_closed
    cdef readonly str flood

    cpdef void send(self, bytes data)
    cpdef bytes next_line(self)
    @cython.locals(ready=list)
    cpdef bint wait(self, int milliseconds) except -1
    cpdef void reset_limits(self) noexcept
    @cython.locals(written=Py_ssize_t)
    cdef void _write(self, bytes data)
    @cython.locals(data=bytes, lines=list, rest=bytes)
    cdef void _read_output(self)
    cdef void _count(self, Py_ssize_t size, Py_ssize_t lines)
