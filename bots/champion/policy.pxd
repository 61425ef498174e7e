cimport cython

from mexican_train.bots.champion.budget cimport Budget
from mexican_train.bots.champion.network cimport Network
from mexican_train.bots.champion.plans cimport HandPlan, HandPlanner
from mexican_train.engine.codes cimport NUMBERS
from mexican_train.engine.round cimport Round
from mexican_train.engine.tiles cimport Move

cdef list MOVES


@cython.locals(last=int, is_known=bint)
cdef int _known_count(Round round) noexcept


@cython.final
cdef class Policy:
    cdef readonly HandPlanner plans
    cdef Network _network
    cdef int _threat, _public_ends, _shared_ends
    cdef int[NUMBERS] _unseen
    cdef int[NUMBERS] _unseen_count

    cpdef dict values(self, Round round, Budget budget)
    cpdef bytes inputs(self, Round round, Move move)
    cpdef Move choose(self, Round round)
    @cython.locals(best=int, index=int, best_value=double, value=double)
    cdef int best_code(self, Round round, Budget budget) except -1
    @cython.locals(seat=int, every=int, value=int, fewest=int, threat=int, total=int, marked=int,
                   shared=int, open_ends=int, other=int, count=int)
    cdef void _describe_position(self, Round round) noexcept
    @cython.locals(index=int, seat=int, slot=int, near=int, far=int, covers=bint, open_ends=int,
                   own_end=int, unseen=int, can_cover=bint)
    cdef void _describe_move(self, Round round, int code)
    @cython.locals(length=int, tail=int, turns=int, laid=int, in_time=int, near=int, far=int,
                   playable=int, heaviest=int, outlets=int, links=int, paired_doubles=int,
                   numbers=int, value=int, mask=int, plans=HandPlanner, network=Network)
    cdef void _describe_hand(self, HandPlan plan, int open_ends) noexcept
