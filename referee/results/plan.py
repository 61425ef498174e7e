"""A tournament after its rulings and its growth: its entrants, and which games count.

An entrant has versions, and a version has games. A version is one program with its options and
clock. It has a row in the standings under its own name, and the first has its entrant's name.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple, TypeVar

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.seat_names import find_bot
from mexican_train.referee.programs.program import MAX_NAME
from mexican_train.referee.results.records import (
    Add,
    AnyRuling,
    Change,
    Disqualify,
    EntryRecord,
    Facts,
    Reinstate,
    Rerun,
    TournamentFormat,
    TournamentSettings,
    Void,
)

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


# Catching up gives the others games too, so without a limit each newcomer would need more.
_MOST_SHARES = 2


class State(StrEnum):
    PLAYING = "playing"
    RETIRED = "retired"
    #: Its latest hand-in cannot play.
    BROKEN = "broken"
    #: It is missing from the latest download.
    ABSENT = "absent"
    DISQUALIFIED = "disqualified"


class Entrant(NamedTuple):
    name: str
    author: str
    state: State
    #: The version that plays, or played last. None if no hand-in of its has been able to.
    current: str | None
    #: Oldest first.
    versions: list[str]
    #: The other entrants that have handed in the same files, with the same options and clock.
    same_files_as: list[str]


class _Dealt(NamedTuple):
    """Games that have a seed of their own."""

    ids: Container[int]
    seed: str
    #: How many rulings had been made by then.
    rulings: int


def first_block(
    names: Sequence[str], format: TournamentFormat, players: int, games: int | None
) -> Block:
    """In a gauntlet the first bot plays every game."""
    fixed = 1 if format == TournamentFormat.GAUNTLET else 0
    block = Block(tuple(names[:fixed]), tuple(names[fixed:]), players, 0)
    return block._replace(games=games or block.default_games())


class TournamentPlan:
    """Raises ValueError for a history that no organiser could have made."""

    def __init__(
        self,
        settings: TournamentSettings,
        rulings: Sequence[AnyRuling] = (),
        facts: Facts | None = None,
    ) -> None:
        if sorted(settings.order) != sorted(settings.bots):
            raise ValueError("its order is not that of its bots")
        self.settings, self.terms = settings, settings.terms()
        self._facts = facts = facts or Facts()
        #: Each version's settings by its name, in the order in which they joined.
        self.bots = {name: settings.bots[name] for name in settings.order}
        self.blocks: list[Block] = []
        #: The highest id of a game.
        self.scheduled = 0
        self._schedule(
            first_block(settings.order, settings.format, settings.players, settings.games)
        )
        self._regular = self.blocks.copy()
        #: In a gauntlet, the version that plays every new game.
        self.fixed = self.blocks[0].fixed
        self.void: set[int] = set()
        #: The games that were unplayed when one of their bots retired.
        self.dropped: set[int] = set()
        #: These two are sets of versions that keep their order.
        self.disqualified: dict[str, None] = {}
        self.retired: dict[str, None] = {}
        #: The cause for each entrant whose hand-in cannot play.
        self.left_out = dict(settings.left_out)
        #: The entrants that are missing from the latest download.
        self.absent: list[str] = []
        #: The built-ins that an upgrade changed in mid-contest.
        self.upgraded = [name for name, each in facts.programs.items() if each.spans_editions]
        #: The sandbox at the start, and after each change of it. The last is in force.
        self.sandboxes = [settings.sandbox]
        self.rulings: list[AnyRuling] = []
        self.changes: list[Change] = []
        self._entrant_of = {name: name for name in self.bots}
        self._versions = {name: [name] for name in self.bots}
        self._dealt: list[_Dealt] = []
        for change in facts.league:
            if not len(self.rulings) <= change.after_rulings <= len(rulings):
                raise ValueError("a ruling is missing")
            for ruling in rulings[len(self.rulings) : change.after_rulings]:
                self.apply_ruling(ruling)
            self.apply_change(change)
        for ruling in rulings[len(self.rulings) :]:
            self.apply_ruling(ruling)

    # Entrants and their versions

    def active(self) -> list[str]:
        """The versions that have a row in the standings."""
        return [name for name in self.bots if name not in self.disqualified]

    def playing(self) -> list[str]:
        """The versions that get new games."""
        return [name for name in self.active() if name not in self.retired]

    def entrant_of(self, version: str) -> str:
        return self._entrant_of.get(version, version)

    def versions(self, name: str) -> list[str]:
        """All of an entrant's, oldest first, given its name or that of any of them."""
        return self._versions.get(self.entrant_of(name), [])

    def current(self, name: str) -> str:
        """For the entrant's name, the version that plays or played last. Any other name stays."""
        if name not in self._versions:
            return name
        staying = [each for each in self._versions[name] if each not in self.retired]
        active = [each for each in staying if each not in self.disqualified]
        retired = (each for each in reversed(self.retired) if self.entrant_of(each) == name)
        return (active or staying)[-1] if staying else next(retired)

    def state_of(self, version: str) -> State:
        """An entrant's state is that of its current version."""
        if version in self.disqualified:
            return State.DISQUALIFIED
        if version in self.bots and version not in self.retired:
            return State.PLAYING
        entrant = self.entrant_of(version)
        if version != self.current(entrant):
            return State.RETIRED
        if entrant in self.absent:
            return State.ABSENT
        return State.BROKEN if entrant in self.left_out else State.RETIRED

    def alike(self) -> list[list[str]]:
        """Groups of versions that have the same files, options and clock, but several entrants."""
        by_program: dict[str, list[str]] = defaultdict(list)
        for name, bot in self.bots.items():
            if bot.sha256 and bot.fingerprint:
                by_program[repr(bot)].append(name)
        return [each for each in by_program.values() if len({*map(self.entrant_of, each)}) > 1]

    def entrants(self) -> dict[str, Entrant]:
        groups = {name: group for group in self.alike() for name in group}
        entrants = {}
        for name in dict.fromkeys([*self._versions, *self.left_out, *self.absent]):
            versions, current = self.versions(name), self.current(name)
            alike = {self.entrant_of(other) for each in versions for other in groups.get(each, ())}
            entrants[name] = Entrant(
                name,
                self.entry(current).author,
                self.state_of(current),
                current if versions else None,
                versions,
                sorted(alike - {name}),
            )
        return entrants

    def entry(self, version: str) -> EntryRecord:
        return self._facts.entries.get(version) or EntryRecord()

    def label(self, version: str) -> str:
        """The word for which `find_version` gives it. An entrant's name means its current one."""
        entrant = self.entrant_of(version)
        return entrant if version == self.current(entrant) else self.full_name(version)

    def full_name(self, version: str) -> str:
        """What readers see. The first of several is `ann@1`, since `ann` is the entrant."""
        return self._first_label(version) if self._versions.get(version, [])[1:] else version

    def find_version(self, text: str) -> str:
        """From a word that someone typed. An entrant that has no version stands for itself."""
        words = {name: self.current(name) for name in (*self.bots, *self.left_out, *self.absent)}
        words |= {self._first_label(name): name for name, its in self._versions.items() if its[1:]}
        return words[find_bot(text, list(words))]

    def find_played(self, text: str) -> str:
        """The same for a ruling or a retirement, which needs a row to be kept on."""
        if (version := self.find_version(text)) not in self.bots:
            raise InputError(f"{version} was left out, and has never played")
        return version

    def next_version(self, name: str, taken: Container[str]) -> str:
        stem = self.entrant_of(name)[: MAX_NAME - 5]
        names = (f"{stem}@{number}" for number in itertools.count(2))
        return next(each for each in names if each not in self.bots and each not in taken)

    def _first_label(self, entrant: str) -> str:
        labels = (f"{entrant}@{1:0{digits}}" for digits in itertools.count(1))
        return next(each for each in labels if each not in self.bots)

    # Games

    @property
    def regular_games(self) -> int:
        """What `--games` counts: all but the games in which a bot catches up."""
        return sum([block.games for block in self._regular])

    @property
    def always_confined(self) -> bool:
        return None not in self.sandboxes

    @property
    def has_other_seeds(self) -> bool:
        return bool(self._dealt)

    def seed_of(self, id: int, replaced_by: int = 0) -> str | None:
        """The seed of a game's deals, unless it is the tournament's own. `replaced_by` is the
        ruling that set aside the playing of it that is meant."""
        for ids, seed, rulings in reversed(self._dealt):
            if id in ids and not 0 < replaced_by <= rulings:
                return seed
        return None

    def uncovered(self, ids: Iterable[int]) -> list[int]:
        """The games that were scheduled, dealt or played again after the start."""
        again = {id for ruling in self.rulings for id in ruling.set_aside()}
        return [id for id in ids if id > self.settings.games or id in again or self.seed_of(id)]

    def lineups(
        self, wanted: Callable[[range, Block], bool] = lambda ids, block: True
    ) -> Iterator[tuple[int, Lineup]]:
        """A long league has thousands of blocks, so only those that are `wanted` are worked out."""
        first = 1
        for block in self.blocks:
            if wanted(range(first, first + block.games), block):
                yield from enumerate(block.lineups(), first)
            first += block.games

    def unplayed(self, played: Container[int]) -> Iterator[tuple[int, Lineup]]:
        """Whether or not they would count."""

        def is_open(id: int) -> bool:
            return id not in played and id not in self.dropped

        games = self.lineups(lambda ids, _: any(map(is_open, ids)))
        return (game for game in games if is_open(game[0]))

    def counts(self, id: int, lineup: Lineup) -> bool:
        """It counts unless it is void or dropped, or has fewer than two bots that are still in."""
        if id in self.void or id in self.dropped:
            return False
        return len(lineup) - self._how_many_out(lineup) >= 2

    def why_not_counted(self, id: int, lineup: Lineup) -> str:
        """Why a game that was played does not count, or nothing if it does."""
        for number, ruling in reversed([*enumerate(self.rulings, 1)]) if id in self.void else ():
            if isinstance(ruling, Void) and ruling.game == id:
                return f"void by ruling {number}: {ruling.reason}"
        return "" if self.counts(id, lineup) else self.who_is_out(lineup)

    def played_again(self) -> dict[int, str]:
        """For each game whose earlier result was set aside, the last ruling that did so."""
        return {
            id: f"played again by ruling {number}: {ruling.reason}"
            for number, ruling in enumerate(self.rulings, 1)
            for id in ruling.set_aside()
        }

    def who_is_out(self, names: Lineup) -> str:
        out = [self.full_name(name) for name in names if name in self.disqualified]
        return f"{' and '.join(out)} {'are' if out[1:] else 'is'} disqualified" if out else ""

    def refuse_dropped(self, id: int) -> None:
        if id in self.dropped:
            raise InputError(f"game {id} was dropped when one of its bots retired")

    def total(self) -> int:
        """How many games count, once all are played."""
        thinned = self.lineups(lambda _, it: it.players - self._how_many_out(it.bots) < 2)
        lost = {id for id, lineup in thinned if not self.counts(id, lineup)}
        return self.scheduled - len(lost | self.void | self.dropped)

    def catch_up(self, others: Collection[str], newcomers: int = 1, back: str = "") -> int:
        """How many games to schedule for each of so many `newcomers`, or for the version that
        comes `back`, so that it ends with about as many as the `others` who play on.

        The answer is stored with the change or ruling, so a later release may reckon otherwise.
        """
        dropped = self._dropped_by_version()
        if back in self.blocks[-1].bots and not dropped[back]:
            return 0  # Nothing was scheduled while it was away.
        scheduled = self._scheduled_by_version()
        games = defaultdict(float, {name: scheduled[name] - dropped[name] for name in scheduled})
        if self.entrant_of(back) in map(self.entrant_of, self.fixed):
            return max(self.regular_games - round(games[back]), 0)  # It leads a gauntlet.

        others = [name for name in others if name not in (*self.fixed, back)]
        behind = sum([games[name] for name in others]) / max(len(others), 1) - games[back]
        # It sits in all of these games, and each of its rivals in this fraction of them.
        free_seats = self.terms.rules.players - len(self.fixed) - 1
        rivals = max(len(others) + newcomers - 1, 1)
        fraction = min(free_seats / rivals, 1)
        # A newcomer also sits in the games of the other newcomers, so fewer of its own bring it
        # to the share of `--games` that a founding bot had.
        founders_share = sum([block.games_each() for block in self._regular])
        for_one_share = founders_share / (1 + (newcomers - 1) * fraction)
        if fraction < 1:
            # The others gain that fraction of each game, so the gap closes only by the rest.
            needed = min(behind / (1 - fraction), _MOST_SHARES * for_one_share)
        else:
            needed = min(behind, for_one_share)  # All sit in every game, so no gap ever closes.
        return max(round(needed), 0) if back else max(round(needed), round(for_one_share), 1)

    def _scheduled_by_version(self) -> dict[str, float]:
        """Each block is taken to be shared evenly, which saves working out its lineups."""
        games = defaultdict[str, float](float)
        for block in self.blocks:
            each = block.games_each()
            for name in block.bots:
                games[name] += block.games if name in block.fixed else each
        return games

    def _dropped_by_version(self) -> Counter[str]:
        games = self.lineups(lambda ids, _: not self.dropped.isdisjoint(ids))
        return Counter(name for id, lineup in games if id in self.dropped for name in lineup)

    def _how_many_out(self, names: Lineup) -> int:
        return sum([name in self.disqualified for name in names]) if self.disqualified else 0

    # History

    def apply_ruling(self, ruling: AnyRuling) -> None:
        self.rulings.append(ruling)
        first_id = self.scheduled + 1
        match ruling:
            case Void(game) if 1 <= game <= self.scheduled:
                self.void.add(game)
            case Rerun(game) if 1 <= game <= self.scheduled:
                self.void.discard(game)
                self._deal({game}, ruling.seed)
            case Disqualify(_, versions) if set(versions) <= set(self.active()):
                self.disqualified |= dict.fromkeys(versions)
            case Add(name, games, settings) if name not in self.bots:
                self.bots[name] = settings
                self._enter(name, name)
                self.left_out.pop(name, None)
                self.absent = [each for each in self.absent if each != name]
                self._schedule(self._late_block(name, games, self.playing()))
                self._deal(range(first_id, self.scheduled + 1), ruling.seed)
            case Reinstate(name, replayed, versions, games, redealt) if name in self.bots:
                for version in versions:
                    out = self.disqualified if version in self.disqualified else self.retired
                    if version not in out:
                        raise ValueError(f"{version} is reinstated, and was not out")
                    del out[version]
                if self.state_of(self.current(name)) == State.PLAYING:
                    self.left_out.pop(self.entrant_of(name), None)
                    self.absent = [each for each in self.absent if each != self.entrant_of(name)]
                if games:
                    self._schedule(self._late_block(self.current(name), games, self.playing()))
                self._deal({*replayed, *redealt}, ruling.seed)
                self._deal(range(first_id, self.scheduled + 1), ruling.seed)
            case _:
                raise ValueError(f"ruling {len(self.rulings)} cannot stand there")

    def apply_change(self, change: Change) -> None:
        if (
            not set(change.retired) <= set(self.playing())
            or not change.restored.keys() <= self.retired.keys() - self.disqualified.keys()
            or not self.bots.keys().isdisjoint(change.joined)
            or not all(
                new in change.joined and old in self.bots for new, old in change.follows.items()
            )
            or not all(1 <= id <= self.scheduled for id in change.dropped)
        ):
            raise ValueError("a change to the league cannot stand there")
        first_id = self.scheduled + 1
        self.retired |= dict.fromkeys(change.retired)
        self.dropped.update(change.dropped)
        self.bots |= change.joined
        for name in change.joined:
            old = change.follows.get(name, name)
            self._enter(name, self.entrant_of(old))
            self.fixed = (name,) if old in self.fixed else self.fixed
        for name in change.restored:
            del self.retired[name]
            self.fixed = (name,) if set(self.fixed) & set(self.versions(name)) else self.fixed
        playing = self.playing()
        for name, games in change.restored.items():
            if games:
                self._schedule(self._late_block(name, games, playing))
        for index, name in enumerate(change.joined):
            games = self.regular_games if name in self.fixed else change.catch_up
            block = self._late_block(name, games, playing)
            # Each newcomer begins with other opponents, or short blocks would favour the first.
            cut = index * len(block.field) // len(change.joined)
            self._schedule(block._replace(field=block.field[cut:] + block.field[:cut]))
        if change.games:
            last = self._regular[-1]
            field = tuple(name for name in playing if name not in self.fixed)
            skip = last.skip + last.games if (self.fixed, field) == (last.fixed, last.field) else 0
            self._regular.append(Block(self.fixed, field, last.players, change.games, skip))
            self._schedule(self._regular[-1])
        self._deal(range(first_id, self.scheduled + 1), change.seed)
        if change.sandbox is not None:
            self.sandboxes.append(change.sandbox.limits)
        self.left_out, self.absent = dict(change.left_out), list(change.absent)
        self.changes.append(change)

    def _enter(self, version: str, entrant: str) -> None:
        self._entrant_of[version] = entrant
        self._versions.setdefault(entrant, []).append(version)

    def _late_block(self, name: str, games: int, playing: Sequence[str]) -> Block:
        fixed = self.fixed if name in self.fixed else (*self.fixed, name)
        field = tuple([each for each in playing if each not in fixed])
        return Block(fixed, field, self.terms.rules.players, games)

    def _schedule(self, block: Block) -> None:
        if len(block.bots) < block.players or block.games < 1:
            raise ValueError("its schedule is impossible")
        self.blocks.append(block)
        self.scheduled += block.games

    def _deal(self, ids: Container[int], seed: str | None) -> None:
        if seed is not None:
            self._dealt.append(_Dealt(ids, seed, len(self.rulings)))
