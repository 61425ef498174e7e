cimport cython

from mexican_train.bots.champion.network cimport Network
from mexican_train.bots.champion.plans cimport HandPlan, HandPlanner
from mexican_train.engine cimport board as boards
from mexican_train.engine.board cimport Switches
from mexican_train.engine.codes cimport NUMBERS
from mexican_train.engine.round cimport Round


@cython.final
cdef class Describer:
    cdef Network _network
    cdef HandPlanner _plans
    cdef int loose, unseen_total, _unseen_doubles
    cdef int[NUMBERS] unseen, unseen_count

    @cython.locals(rules=Switches, markers=int, seat=int)
    cdef void describe_table(self, Round round) noexcept
    @cython.locals(every=int, halves=int, doubles=int, value=int, mask=int)
    cdef void take_up(self, Round round, int seat) noexcept
    @cython.locals(length=int, head=int, tail=int, turns=int, soon=int, late=int, late_tiles=int,
                   very_late=int, crowded=int, weight=int, chain=int, index=int, near=int, far=int)
    cdef void describe_hand(self, HandPlan plan, int open_ends, int threat) noexcept
    @cython.locals(reached=int, joined=int, playable=int, heaviest_playable=int, heaviest=int,
                   outlets=int, hardest=int, hard_pips=int, links=int, paired=int,
                   reached_tiles=int, reached_pips=int, stranded=int, stranded_pips=int,
                   numbers=int, high=int, low=int, mask=int, weight=int, fits=int, ways=int,
                   hardness=int)
    cdef void _spares(self, HandPlan plan, int open_ends, int chain) noexcept
    @cython.locals(unseen=int, links=int, pairs=int, numbers=int, value=int)
    cdef void _loose_ends(self, int open_ends) noexcept


@cython.locals(waiting=int, value=int)
cdef int _spread(HandPlan plan, int numbers) noexcept
