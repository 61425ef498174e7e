"""What a comparison and a tuning share: their options, their bots' roles and their file."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.game_options import choose_seed
from mexican_train.referee.competitions.compare.comparison import opponent_roles
from mexican_train.referee.competitions.run.driver import Competition, CompetitionOptions
from mexican_train.referee.programs.find import find_bots
from mexican_train.referee.programs.program import Program
from mexican_train.referee.programs.roster import FoundBot
from mexican_train.referee.results import earlier
from mexican_train.referee.results.programs import (
    as_recorded,
    record_programs,
    refuse_changed_programs,
    settings_of,
)
from mexican_train.referee.results.records import (
    DEFAULT_GAMES,
    DEFAULT_MARGIN,
    BotSettings,
    Settings,
)
from mexican_train.referee.results.settings import default_path, refuse_other_settings
from mexican_train.referee.table.seating import Launcher

_USUAL_PLAYERS = 4


@dataclass(frozen=True, kw_only=True)
class PairedOptions(CompetitionOptions):
    """Those of any competition that ends in a verdict on two bots."""

    games: int = DEFAULT_GAMES
    opponents: tuple[str, ...] = ()
    players: int | None = None
    margin: float = DEFAULT_MARGIN
    confidence: float = 0.95
    no_stop: bool = False

    @property
    def seats(self) -> int:
        return self.players or max(_USUAL_PLAYERS, len(self.opponents) + 1)

    def __post_init__(self) -> None:
        margin, confidence = self.margin, self.confidence
        if not 0 <= margin < math.inf:
            raise InputError(f"--margin takes rating points, 0 or more, not {margin:g}")
        if not 0.5 <= confidence < 1:
            raise InputError(
                f"--confidence is from 0.5 to below 1, such as 0.99, not {confidence:g}"
            )


class PairedCompetition(Competition):
    """Its bots are known by their roles. With no `path`, it finds the file's name."""

    options: PairedOptions

    def __init__(
        self,
        options: PairedOptions,
        roles: Mapping[str, FoundBot],
        settings: Settings,
        seed: str | None,
        path: str | None,
    ) -> None:
        self.options, self.roles, self.settings, self.seed = options, roles, settings, seed
        self.path, self.notices = (path, []) if path else self.default_path(roles)

    def default_path(self, roles: Mapping[str, FoundBot]) -> tuple[str, list[str]]:
        settings = self.settings.with_bots(role_settings(roles))
        return default_path(self.seed, settings, roles, is_confined=bool(self.options.sandbox))

    def prepare(self) -> None:
        """Take the bots as the file has them."""
        results, settings = self.results, self.settings
        if not results.kind:
            return
        stored = results.settings_of(type(settings)).bots
        found = as_recorded(results, self.roles, is_confined=settings.sandbox is not None)
        for role in found.keys() & stored.keys():
            # A file keeps the default names with which it was begun.
            bot, was = found[role], stored[role]
            is_same = was.fingerprint == bot.fingerprint and not bot.is_named
            if is_same or was.name == earlier.first_name(bot):
                found[role] = bot.renamed(was.name)
        refuse_changed_programs(results, stored, found)
        refuse_other_settings(results, self.seed, settings.with_bots(role_settings(found, stored)))
        self.roles = found

    def build(self) -> tuple[Launcher, Sequence[Program]]:
        launcher = self.options.launcher(self.path, self.notice)
        self.programs = launcher.build(list(self.roles.values()))
        return launcher, self.programs

    def record(self) -> None:
        """Begin a new file, and keep the bots' files and builds."""
        if not self.results.kind:
            self.results.begin(choose_seed(self.seed, None), self.settings)
        by_role = dict(zip(self.roles, self.programs, strict=True))
        record_programs(self.results, self.roles, by_role, self.notice)


def find_roles(bots: Mapping[str, str], options: PairedOptions) -> dict[str, FoundBot]:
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
    found = find_bots([*bots.values(), *filling], options.options, clocks=options.clocks)
    return dict(zip([*bots, *opponent_roles(options.seats)], found, strict=False))


def among_copies(roles: Mapping[str, FoundBot], players: int) -> dict[str, FoundBot]:
    """If there are no opponents, copies of the last bot become them."""
    taken, last = {each.name for each in roles.values()}, list(roles.values())[-1]
    names = (f"opponent-{number}" for number in itertools.count(1))
    copies = (last.renamed(n)._replace(old_name=n, notes=()) for n in names if n not in taken)
    filling = zip(opponent_roles(players), copies, strict=False)
    return {**roles, **{role: each for role, each in filling if role not in roles}}


def role_settings(
    roles: Mapping[str, FoundBot], stored: Mapping[str, BotSettings] = {}
) -> dict[str, BotSettings]:
    return {role: settings_of(it, stored.get(role)).named(it.name) for role, it in roles.items()}


def seated(bot: Program, opponents: Sequence[Program], turn: int) -> tuple[Program, ...]:
    """The bot's seat moves on with each `turn`, and the opponents with each lap of seats."""
    lap, seat = divmod(turn, len(opponents) + 1)
    shift = lap % len(opponents)
    others = (*opponents[shift:], *opponents[:shift])
    return (*others[:seat], bot, *others[seat:])
