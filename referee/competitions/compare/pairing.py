"""Who sits where in the two games of each pair."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.game_options import Terms
from mexican_train.referee.competitions.compare.comparison import opponent_roles
from mexican_train.referee.competitions.compare.options import PairedOptions
from mexican_train.referee.programs.find import find_entrants
from mexican_train.referee.programs.program import Program
from mexican_train.referee.programs.roster import Entrant
from mexican_train.referee.results.jobs import Job, deal_seed


class Pairing(NamedTuple):
    """Pairs count from 0, and have the games 2 * pair + 1 and the next.

    With no opponents, NEW and OLD share the table, and the second game swaps their seats.
    Otherwise NEW has one seat in the first game, and OLD has it in the second.
    """

    new: Program
    old: Program
    #: One for each other seat.
    opponents: tuple[Program, ...]

    @property
    def programs(self) -> tuple[Program, ...]:
        return (self.new, self.old, *self.opponents)

    def jobs(self, terms: Terms, seed: str, pairs: range) -> Iterator[Job]:
        for pair in pairs:
            sides = sides_of(terms.rules.players, seed, pair)
            for id, bots in enumerate(((self.new, self.old), (self.old, self.new)), 2 * pair + 1):
                if self.opponents:
                    table = seated(bots[0], self.opponents, pair)
                else:
                    table = tuple([bots[side] for side in sides])
                yield Job.of(terms, id, table, seed, pair + 1)


def sides_of(players: int, seed: str, pair: int) -> list[int]:
    """A 0 for half of the seats and a 1 for the rest, by lot, since who follows whom can matter."""
    lots = [deal_seed(f"seat {seat} of {seed}", pair + 1) for seat in range(players)]
    return [sorted(lots).index(lot) % 2 for lot in lots]


def seated(bot: Program, opponents: Sequence[Program], turn: int) -> tuple[Program, ...]:
    """The bot's seat moves on with each `turn`, and the opponents with each lap of seats."""
    lap, seat = divmod(turn, len(opponents) + 1)
    shift = lap % len(opponents)
    others = (*opponents[shift:], *opponents[:shift])
    return (*others[:seat], bot, *others[seat:])


def find_roles(bots: Mapping[str, str], options: PairedOptions) -> dict[str, Entrant]:
    """The `bots`, and then any opponents, by the keys under which a results file has them.

    The opponents are repeated to fill the table.
    """
    opponents, seats = options.opponents, options.seats - 1
    if len(opponents) > seats:
        raise InputError(
            f"{len(opponents)} opponents do not fit a table of {seats + 1}; "
            f"give --players {len(opponents) + 1}, or fewer opponents"
        )
    filling = itertools.islice(itertools.cycle(opponents), seats)
    found = find_entrants([*bots.values(), *filling], options.options, clocks=options.clocks)
    return dict(zip([*bots, *opponent_roles(options.seats)], found, strict=False))


def among_copies(roles: Mapping[str, Entrant], players: int) -> dict[str, Entrant]:
    """If there are no opponents, copies of the last bot become them."""
    taken, last = {each.name for each in roles.values()}, list(roles.values())[-1]
    names = (f"opponent-{number}" for number in itertools.count(1))
    copies = (last.renamed(n)._replace(old_name=n, notes=()) for n in names if n not in taken)
    filling = zip(opponent_roles(players), copies, strict=False)
    return {**roles, **{role: each for role, each in filling if role not in roles}}
