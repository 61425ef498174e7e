"""Who plays each game of a tournament, and in which seat."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

_DEFAULT_GAMES_EACH = 100
_WINDOW = 400

Lineup = tuple[str, ...]
Item = TypeVar("Item")


class Block(NamedTuple):
    """A run of games. The `fixed` bots play in all, and the `field` shares the other seats."""

    fixed: Lineup
    field: Lineup
    players: int
    games: int
    #: How many games of the same sequence an earlier block had.
    skip: int = 0

    @property
    def bots(self) -> Lineup:
        return self.fixed + self.field

    def cycle(self) -> int:
        """After each this many games, every bot has sat in every seat equally often."""
        if not self.fixed:
            return len(self.field)
        return self.players * (len(self.field) if self.players > len(self.fixed) else 1)

    def default_games(self) -> int:
        """Whole cycles, with about a hundred games for each bot of the field."""
        games = _DEFAULT_GAMES_EACH * len(self.field) / (self.players - len(self.fixed))
        return math.ceil(games / self.cycle()) * self.cycle()

    def games_each(self) -> float:
        """What a bot of the field plays."""
        return self.games * (self.players - len(self.fixed)) / max(len(self.field), 1)

    def lineups(self) -> Iterator[Lineup]:
        """A results file is checked against its schedule, so what this yields must never change."""
        return itertools.islice(self._endless(), self.skip, self.skip + self.games)

    def _endless(self) -> Iterator[Lineup]:
        players, size = self.players, len(self.field)
        if len(self.fixed) == players:
            yield from (_rotated(self.fixed, game) for game in itertools.count())
        # A pattern is a table's bots as offsets into the field. Shifting it all the way round
        # puts every bot at each of its places once.
        for pattern in _patterns(size, players - len(self.fixed)):
            tables = [
                tuple([self.field[(shift + offset) % size] for offset in pattern])
                for shift in _shifts(size, pattern)
            ]
            if not self.fixed:
                yield from tables
                continue
            period = math.lcm(size, players)
            for game in range(size * players):
                yield _rotated(self.fixed + tables[game % size], game + game // period)


def _patterns(size: int, seats: int) -> Iterator[list[int]]:
    """Patterns that even out how often two bots meet, and then how often one follows the other.

    Both depend only on the distance between the two in the field.
    """
    met = [0] * size
    followed = [0] * size

    def cost(offset: int) -> tuple[int, int]:
        distances = [(offset - other) % size for other in pattern]
        distances += [size - distance for distance in distances]
        crowding = sum([2 * met[each] + distances.count(each) for each in distances])
        closing = followed[-offset] if len(pattern) == seats - 1 else 0
        return crowding, followed[offset - pattern[-1]] + closing

    for count in itertools.count():
        pattern = [0]
        while len(pattern) < seats:
            free = [each for each in range(size) if each not in pattern]
            offset = min(_rotated(free, count), key=cost)
            for other in pattern:
                met[offset - other] += 1
                met[other - offset] += 1
            followed[offset - pattern[-1]] += 1
            pattern.append(offset)
        followed[-pattern[-1]] += 1
        yield pattern


def _shifts(size: int, pattern: Sequence[int]) -> Iterator[int]:
    """Every shift once, in an order that keeps the bots' numbers of games close."""
    #: For each shift, how many games its bots have had.
    load = [0] * size
    left = list(range(size))
    while left:
        shift = min(left, key=load.__getitem__)
        left.remove(shift)
        for offset in pattern:
            for other in pattern:
                load[(shift + offset - other) % size] += 1
        yield shift


def _rotated(items: Sequence[Item], by: int) -> tuple[Item, ...]:
    cut = -by % len(items)
    return (*items[cut:], *items[:cut])


def for_reuse(games: Iterable[tuple[int, Lineup]], kept: int) -> Iterator[tuple[int, Lineup]]:
    """Reorder games a little, so that most bots of each are among the last `kept` to play."""
    games = iter(games)
    recent: dict[str, None] = {}
    while window := list(itertools.islice(games, _WINDOW)):
        while window:
            alive = set(recent)
            game = max(window, key=lambda game: len(alive.intersection(game[1])))
            window.remove(game)
            recent = dict.fromkeys([*game[1], *recent])
            recent = dict.fromkeys(list(recent)[:kept])
            yield game
