cimport cython

from mexican_train.bots.champion.budget cimport Budget
from mexican_train.bots.champion.endgame cimport Endgame
from mexican_train.bots.champion.goal cimport Goal
from mexican_train.bots.champion.outlook cimport Outlook
from mexican_train.bots.champion.policy cimport Policy
from mexican_train.bots.champion.rivals cimport Rival
from mexican_train.bots.champion.sampler cimport Sampler
from mexican_train.bots.champion.sizes cimport MAX_MOVES
from mexican_train.bots.champion.tells cimport Tells
from mexican_train.engine.codes cimport MAX_SEATS, MAX_TILES
from mexican_train.engine.round cimport Round
from mexican_train.engine.tiles cimport Move

cdef int _NODES_A_SCORE, _NODES_A_MOVE


@cython.final
cdef class Playouts:
    cdef Policy _policy
    cdef Round _deal
    cdef Tells _tells_at_first
    cdef readonly Round round
    cdef readonly Tells tells
    cdef list _rivals
    cdef Outlook _outlook
    cdef int _experts, _laps
    cdef int[MAX_SEATS] _cursors
    cdef char[MAX_TILES] _is_drawn

    @cython.locals(round=Round, last_turn=int)
    cpdef double after(self, Round deal, Move move, Goal goal, Budget budget)
    @cython.locals(rival=Rival, index=int, seat=int)
    cpdef void begin(self, Round deal)
    @cython.locals(round=Round, rival=Rival)
    cpdef void step(self, Budget budget)
    @cython.locals(rival=Rival)
    cdef void play(self, int code)
    @cython.locals(round=Round, outlook=Outlook, seat=int)
    cdef double _guess_worth(self, Goal goal, Budget budget)
    @cython.locals(round=Round, deal=Round, index=int, tile=int, place=int)
    cdef int _draw(self) noexcept


cpdef bint is_quiet(Round round) noexcept


cdef int _PARTS, _MOST_SOLVER_NODES


@cython.final
cdef class Race:
    cdef readonly list moves
    cdef readonly long long deals
    cdef public Endgame endgame
    cdef Sampler _sampler
    cdef Playouts _playouts
    cdef Goal _goal
    cdef Budget _budget
    cdef public int yards
    cdef long long[MAX_MOVES] _worths, _sums
    cdef long long[MAX_MOVES * MAX_MOVES] _squares

    @cython.locals(index=int, other=int, gap=cython.longlong)
    cpdef void run(self, list live, int deals)
    @cython.locals(index=int, yards=int, worth=double)
    cdef void _play_out(self, list live)
    @cython.locals(index=int)
    cdef bint _solve(self, list live) except -1
