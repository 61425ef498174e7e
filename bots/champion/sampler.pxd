cimport cython

from mexican_train.bots.champion cimport guesser as guessers
from mexican_train.bots.champion.budget cimport Budget
from mexican_train.bots.champion.dice cimport Dice
from mexican_train.bots.champion.guesser cimport Guesser
from mexican_train.engine.codes cimport MAX_TILES, NUMBERS
from mexican_train.engine.round cimport Round
from mexican_train.engine.view cimport View


@cython.final
cdef class Sampler:
    cdef readonly Round deal
    cdef Dice _dice
    cdef list _seats, _guessers
    cdef int _entries, _pool_size
    cdef int[MAX_TILES] _tiles, _barred, _owners, _visited, _pool
    cdef int[NUMBERS] _unseen, _left

    @cython.locals(entry=int, other=int, seat=int, index=int)
    cpdef void shuffle(self, Budget budget)
    @cython.locals(deal=Round, last=int, other=int, tile=int)
    cpdef void shuffle_yard(self) noexcept
    @cython.locals(guesser=Guesser, count=int, offset=int, turn=int, seat=int, index=int, entry=int,
                   tile=int)
    cdef void _guess_hands(self, Budget budget)
    @cython.locals(chosen=int, fitting=int, index=int, other=int)
    cdef bint _find_tile(self, int entry) noexcept
    cdef inline int _take(self, int index) noexcept
