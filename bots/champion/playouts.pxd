cimport cython

from mexican_train.bots.champion.budget cimport Budget
from mexican_train.bots.champion.goal cimport Goal
from mexican_train.bots.champion.outlook cimport Outlook
from mexican_train.bots.champion.policy cimport Policy
from mexican_train.bots.champion.rivals cimport Rival
from mexican_train.engine.codes cimport MAX_SEATS, MAX_TILES
from mexican_train.engine.round cimport Round
from mexican_train.engine.tiles cimport Move

cdef int _NODES_A_SCORE


@cython.final
cdef class Playouts:
    cdef Policy _policy
    cdef Round _round
    cdef list _rivals
    cdef Outlook _outlook
    cdef int _experts, _laps
    cdef int[MAX_SEATS] _cursors
    cdef char[MAX_TILES] _is_drawn

    @cython.locals(round=Round, rival=Rival, index=int, seat=int, code=int, last_turn=int)
    cpdef double after(self, Round deal, Move move, Goal goal, Budget budget)
    @cython.locals(round=Round, outlook=Outlook, seat=int)
    cdef double _guess_worth(self, Goal goal, Budget budget)
    @cython.locals(round=Round, index=int)
    cdef int _draw(self, Round deal) noexcept


cpdef bint is_quiet(Round round) noexcept
