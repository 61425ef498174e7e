cimport cython

from mexican_train.engine cimport tiles
from mexican_train.engine.events cimport Journal
from mexican_train.engine.view cimport View


@cython.final
cdef class History:
    cdef readonly Journal journal
    cdef list _draws

    cdef int add(self, int entry) except -1
    cpdef void show_in(self, View view)


@cython.final
@cython.no_gc
cdef class Draft:
    cdef View _view
    cdef int _hand_size

    cdef int hold(self, int high, int low) except -1
    cdef int lay(self, int code) except -1
    @cython.locals(size=int, found=int, owner=int)
    cdef int count(self, int seat, object counts, object yard) except -1
    cdef int set_turn(self, bint is_opening, int starter, object owed) except -1
    @cython.locals(owner=int, slot=int)
    cdef View finish(self, object markers, object doubles, object totals, object further)
    cdef inline int _check_tile(self, int near, int far) except -1


cdef int _bounded(object count) except -1
cdef View _blank_view()
cdef void _read_further_keys(View view, object words)
