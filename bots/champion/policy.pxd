cimport cython

from mexican_train.bots.champion.budget cimport Budget
from mexican_train.bots.champion.describer cimport Describer
from mexican_train.bots.champion.inputs cimport WATCHED
from mexican_train.bots.champion.network cimport Network
from mexican_train.bots.champion.plans cimport HandPlan, HandPlanner
from mexican_train.bots.champion.sizes cimport NEWEST
from mexican_train.bots.champion.tells cimport Tells
from mexican_train.engine.codes cimport MAX_SEATS
from mexican_train.engine.round cimport Round
from mexican_train.engine.tiles cimport Move

cdef list MOVES


@cython.final
cdef class Policy:
    cdef readonly HandPlanner plans
    cdef Network _network
    cdef Describer _describer
    cdef int _safe_numbers, _public_ends, _shared_ends
    cdef int[WATCHED] _watched
    cdef int[MAX_SEATS] _sheds, _fits, _rooms
    cdef int[MAX_SEATS * NEWEST] _pools

    cpdef dict values(self, Round round, Tells tells, Budget budget)
    @cython.locals(move=Move)
    cpdef bytes inputs(self, Round round, Tells tells, list moves)
    @cython.locals(best=int, index=int, best_value=double, value=double)
    cdef int best_code(self, Round round, Tells tells, Budget budget) except -1
    @cython.locals(seat=int, threat=int, total=int, shared=int, open_ends=int, nearest=int,
                   step=int, other=int, turns=int, place=int, room=int, end=int,
                   barred=int, pool=int, entry=int, value=int, whole=HandPlan)
    cdef void _describe_position(self, Round round, Tells tells)
    @cython.locals(seat=int, slot=int, near=int, far=int, open_ends=int, own_end=int,
                   is_marked=bint, their_ends=int, threat=int, wanted=int, plan=HandPlan)
    cdef void _describe_move(self, Round round, Tells tells, int code)
    @cython.locals(index=int, seat=int, slot=int, near=int, far=int, covers=int, unseen=int,
                   can_cover=bint, cover=int, place=int, chance=int, nearest=int)
    cdef void _describe_tile(self, Round round, Tells tells, HandPlan plan, int code) noexcept
    @cython.locals(seat=int, draws=int, stuck=int, threat=int, safe=int, safe_later=int,
                   other=int, count=int, fits=int, turns=int, place=int)
    cdef int _describe_rivals(self, Round round, Tells tells, int ends, int pips) noexcept
    @cython.locals(feeds=int, shedding=int, other=int, matches=int, useful=int, numbers=int,
                   value=int, fars=int, place=int)
    cdef void _describe_shedding(self, Round round, Tells tells, int ends, int wanted) noexcept
    @cython.locals(dry=int, private=int, plays=int, safe=int, safe_weight=int, doubles=int,
                   ends=int, end=int, fars=int, is_dry=bint)
    cdef void _describe_plays(self, int open_ends, int own_end, int code) noexcept
    @cython.locals(count=int, value=int)
    cdef inline int _matches(self, int numbers, int barred) noexcept
    @cython.locals(all_miss=int, misses=int, barred=int, tile=int, entry=int)
    cdef int _holds(self, Round round, Tells tells, int seat, int numbers) noexcept
