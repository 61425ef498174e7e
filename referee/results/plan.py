"""A tournament after its rulings and its growth: who is in it, and which games count."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Any

from mexican_train.engine.errors import InputError
from mexican_train.referee.results.league import Change, changes_of
from mexican_train.referee.results.results_file import ContestKind, ResultsFile
from mexican_train.referee.results.rulings import Ruling, RulingKind
from mexican_train.referee.results.schedule import Block, Lineup
from mexican_train.referee.results.settings import Terms
from mexican_train.referee.sandbox.settings import SandboxSettings

# Catching up gives the others games too, so without a limit each newcomer would need more.
_MOST_SHARES = 2

# A fact and not a setting, since a commitment publishes the settings, and names no file.
PROGRAMS_FACT = "programs"


class TournamentFormat(StrEnum):
    ROUND_ROBIN = "round-robin"
    GAUNTLET = "gauntlet"


def first_block(
    names: Sequence[str], format: TournamentFormat, players: int, games: int | None
) -> Block:
    """In a gauntlet the first bot plays every game."""
    fixed = 1 if format == TournamentFormat.GAUNTLET else 0
    block = Block(tuple(names[:fixed]), tuple(names[fixed:]), players, 0)
    return block._replace(games=games or block.default_games())


class TournamentPlan:
    def __init__(
        self,
        settings: Mapping[str, Any],
        rulings: Sequence[Ruling] = (),
        changes: Sequence[Change] = (),
    ) -> None:
        self.terms = Terms.of_settings(settings)
        self.format = TournamentFormat(settings["format"])
        #: Each bot's settings by its name, late entries last.
        self.bots: dict[str, Any] = {name: settings["bots"][name] for name in settings["order"]}
        self.blocks = [
            first_block(list(self.bots), self.format, self.terms.rules.players, settings["games"])
        ]
        self._regular = self.blocks.copy()
        #: In a gauntlet, the bot that plays every new game.
        self.fixed = self.blocks[0].fixed
        self.void: set[int] = set()
        #: The games that were unplayed when one of their bots retired.
        self.dropped: set[int] = set()
        self.disqualified: list[str] = []
        self.retired: list[str] = []
        #: The cause for each entry that the event goes on without.
        self.left_out = {name: str(cause) for name, cause in settings.get("left_out", {}).items()}
        #: The built-ins that an upgrade changed in mid-event.
        self.upgraded: list[str] = []
        #: The sandbox at the start, and after each change of it. The last is in force.
        self.sandboxes = [SandboxSettings.of_limits(settings.get("sandbox"))]
        self.rulings: list[Ruling] = []
        self.changes: list[Change] = []
        self._first_versions: dict[str, str] = {}
        self._seeds: list[tuple[range, str]] = []
        for change in changes:
            if not len(self.rulings) <= change.after_rulings <= len(rulings):
                raise ValueError("a ruling is missing")
            for ruling in rulings[len(self.rulings) : change.after_rulings]:
                self.apply_ruling(ruling)
            self.apply_change(change)
        for ruling in rulings[len(self.rulings) :]:
            self.apply_ruling(ruling)
        if any(
            len(each.fixed + each.field) < each.players or each.games < 1 for each in self.blocks
        ):
            raise ValueError("its schedule is impossible")

    @classmethod
    def of_file(cls, results: ResultsFile) -> "TournamentPlan":
        if results.kind != ContestKind.TOURNAMENT:
            raise InputError(f"{results.path} is of `{results.kind}`; give a tournament's file")
        try:
            changes = changes_of(results)
            if changes and results.fact("salt") is not None:
                raise ValueError("a committed contest has been changed without a ruling")
            plan = cls(results.settings, list(map(Ruling.of_dict, results.rulings())), changes)
        except (AttributeError, LookupError, TypeError, ValueError, ArithmeticError) as error:
            raise results.damaged(f"its settings or rulings cannot be read: {error}") from None
        records = program_records(results)
        plan.upgraded = [name for name in records if records[name].get("spans_editions")]
        return plan

    @property
    def scheduled(self) -> int:
        """The highest id of a game."""
        return sum([block.games for block in self.blocks])

    @property
    def regular_games(self) -> int:
        """What `--games` counts: all but the games in which a newcomer catches up."""
        return sum([block.games for block in self._regular])

    @property
    def always_confined(self) -> bool:
        return None not in self.sandboxes

    def active(self) -> list[str]:
        """The bots that have a row in the standings."""
        return [name for name in self.bots if name not in self.disqualified]

    def playing(self) -> list[str]:
        """The bots that get new games."""
        return [name for name in self.active() if name not in self.retired]

    def first_version(self, name: str) -> str:
        return self._first_versions.get(name, name)

    def versions(self, name: str) -> list[str]:
        """The row of that name and those that followed it, oldest first."""
        return [row for row in self.bots if name in (row, self.first_version(row))]

    def seed_of(self, id: int, event_seed: str) -> str:
        """The seed that a game's deals follow from."""
        return next((seed for ids, seed in self._seeds if id in ids), event_seed)

    def lineups(self) -> Iterator[tuple[int, Lineup]]:
        return enumerate(itertools.chain(*[block.lineups() for block in self.blocks]), 1)

    def counts(self, id: int, lineup: Lineup) -> bool:
        """It counts unless it is void or dropped, or has fewer than two bots that are still in."""
        out = sum([name in lineup for name in self.disqualified])
        return id not in self.void and id not in self.dropped and len(lineup) - out >= 2

    def counting(self) -> Iterator[tuple[int, Lineup]]:
        return (game for game in self.lineups() if self.counts(*game))

    def total(self) -> int:
        """How many games count, once all are played."""
        if self.disqualified or self.dropped:
            return sum(1 for _ in self.counting())
        return self.scheduled - len(self.void)

    def played(self, results: ResultsFile) -> int:
        """How many of the games that count are in the file."""
        if not results.kind:
            return 0
        if self.disqualified or self.void or self.dropped:
            return sum(self.counts(game.id, game.lineup) for game in results.games())
        return results.count()

    def catch_up(self, others: Sequence[str], newcomers: int = 1) -> int:
        """The games to schedule for each newcomer, so that it ends with about as many as `others`.

        The number is stored, so that this reckoning may change.
        """
        others = [name for name in others if name not in self.fixed]
        games: dict[str, float] = defaultdict(float)
        for block in self.blocks:
            for name in block.fixed + block.field:
                games[name] += block.games if name in block.fixed else block.games_each()
        behind = sum([games[name] for name in others]) / max(len(others), 1)
        share = sum([block.games_each() for block in self._regular])
        # How much of a newcomer's games each other bot sits in, whether it is new or not.
        seats = self.terms.rules.players - len(self.fixed) - 1
        met = min(seats / max(len(others) + newcomers - 1, 1), 1)
        least = share / (1 + (newcomers - 1) * met)
        level = behind / (1 - met) if met < 1 else least
        return max(round(min(max(level, least), _MOST_SHARES * least)), 1)

    def late_block(self, name: str, games: int) -> Block:
        field = tuple(each for each in self.playing() if each not in (*self.fixed, name))
        fixed = self.fixed if name in self.fixed else (*self.fixed, name)
        return Block(fixed, field, self.terms.rules.players, games)

    def apply_ruling(self, ruling: Ruling) -> None:
        if ruling.kind == RulingKind.VOID and 1 <= ruling.game <= self.scheduled:
            self.void.add(ruling.game)
        elif ruling.kind == RulingKind.RERUN:
            self.void.discard(ruling.game)
        elif ruling.kind == RulingKind.DISQUALIFY and ruling.bot in self.active():
            self.disqualified.append(ruling.bot)
        elif ruling.kind == RulingKind.REINSTATE and ruling.bot in self.disqualified:
            self.disqualified.remove(ruling.bot)
        elif ruling.kind == RulingKind.REINSTATE and ruling.bot in self.retired:
            self.retired.remove(ruling.bot)
        elif ruling.kind == RulingKind.ADD and ruling.bot not in self.bots:
            self.blocks.append(self.late_block(ruling.bot, ruling.games))
            self.bots[ruling.bot] = ruling.settings
            self.left_out.pop(ruling.bot, None)
        else:
            raise ValueError(f"a ruling of the kind '{ruling.kind}' cannot stand there")
        if not all(type(id) is int for id in ruling.set_aside()):
            raise ValueError("a ruling's games cannot be read")
        self.rulings.append(ruling)

    def apply_change(self, change: Change) -> None:
        if (
            not set(change.retired) <= set(self.playing())
            or not self.bots.keys().isdisjoint(change.joined)
            or not all(
                new in change.joined and old in self.bots for new, old in change.follows.items()
            )
            or not all(1 <= id <= self.scheduled for id in change.dropped)
        ):
            raise ValueError("a change to the league cannot stand there")
        first_id = self.scheduled + 1
        self.retired += change.retired
        self.dropped.update(change.dropped)
        self.bots |= change.joined
        for new, old in change.follows.items():
            self._first_versions[new] = self.first_version(old)
            self.fixed = (new,) if old in self.fixed else self.fixed
        for index, name in enumerate(change.joined):
            games = self.regular_games if name in self.fixed else change.catch_up
            block = self.late_block(name, games)
            # Each newcomer begins with other opponents, or short blocks would favour the first.
            cut = index * len(block.field) // len(change.joined)
            self.blocks.append(block._replace(field=block.field[cut:] + block.field[:cut]))
        if change.games:
            last = self._regular[-1]
            field = tuple(name for name in self.playing() if name not in self.fixed)
            skip = last.skip + last.games if (self.fixed, field) == (last.fixed, last.field) else 0
            self._regular.append(Block(self.fixed, field, last.players, change.games, skip))
            self.blocks.append(self._regular[-1])
        if change.seed is not None:
            self._seeds.append((range(first_id, self.scheduled + 1), change.seed))
        if change.sandbox is not None:
            self.sandboxes.append(SandboxSettings.of_limits(change.sandbox["limits"]))
        self.left_out = dict(change.left_out)
        self.changes.append(change)


def sandbox_of(results: ResultsFile) -> SandboxSettings | None:
    """The limits under which any kind of event was last confined, if it ever was."""
    if results.kind == ContestKind.TOURNAMENT:
        return next(filter(None, reversed(TournamentPlan.of_file(results).sandboxes)), None)
    try:
        return SandboxSettings.of_limits(results.settings.get("sandbox"))
    except ValueError as error:
        raise results.damaged(str(error)) from None


def program_records(results: ResultsFile) -> dict[str, dict[str, Any]]:
    records = results.fact(PROGRAMS_FACT) or {}
    if not isinstance(records, dict) or not all(type(each) is dict for each in records.values()):
        raise results.damaged("its record of the programs cannot be read")
    return records
