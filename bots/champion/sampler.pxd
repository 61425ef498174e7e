cimport cython

from mexican_train.bots.champion.budget cimport Budget
from mexican_train.bots.champion.clues cimport Clues, Plays
from mexican_train.bots.champion.sizes cimport SPARE_KINDS
from mexican_train.bots.deals cimport Dice
from mexican_train.engine.codes cimport MAX_TILES, NUMBERS
from mexican_train.engine.round cimport Round
from mexican_train.engine.view cimport View


cdef int _BLIND_PICKS, _EVEN, _NODES_A_HAND


@cython.final
cdef class Guesser:
    cdef Clues _clues
    cdef Dice _dice
    cdef int count, _pool_size, _tail, _chain_numbers
    cdef int _double_chance, _slip_chance, _tries, _fewest_slips
    cdef int[MAX_TILES] tiles, barred, _trial, _places, _pool, _sums, _length_chances
    cdef int[SPARE_KINDS] _spare_chances
    cdef int[NUMBERS] free, _left, _link_odds, _tail_odds, _spare_odds, _fars

    @cython.locals(plays=Plays, best=int, slips=int, index=int, is_taken=bint)
    cdef void guess(self, Round deal, Budget budget)
    cdef bint _forgives(self, int slips) noexcept
    @cython.locals(luck=int, length=int, is_whole=bint, index=int, tile=int)
    cdef bint _make_up(self, Round deal) noexcept
    @cython.locals(index=int, numbers=int, newest=int, choices=int, far=int, laid=int)
    cdef void _walk(self, int end, int length) noexcept
    @cython.locals(count=int, total=int, far=int, onward=int)
    cdef int _pick_link(self, int choices, int end, bint is_last) noexcept
    @cython.locals(tile=int, total=int, index=int)
    cdef int _pick_spare(self, int entry) noexcept
    @cython.locals(luck=int, index=int)
    cdef int _pick_by_sums(self, int count) noexcept
    @cython.locals(passed=int, chance=int, odds=int)
    cdef inline int _chance_of(self, int tile, int entry) noexcept
    cdef inline void _take(self, int entry, int near, int far) noexcept


@cython.locals(count=int, high=int, low=int, mask=int)
cdef int list_tiles(int *masks, int top, int *tiles) noexcept
@cython.locals(high=int, low=int, shared=int)
cpdef int spare_kind(int tile, int tail, int chain_numbers, int passed) noexcept
cdef bint fits(int tile, int barred) noexcept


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
