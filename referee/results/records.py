"""The records of a results file. Each is checked as it is decoded, so its readers can trust it.

Hashes and signatures are made from the stored JSON, and never from these.
"""

from collections.abc import Mapping
from enum import StrEnum
from itertools import chain
from typing import Annotated, Any, ClassVar, Self

from msgspec import Meta, Struct, convert, structs, to_builtins

from mexican_train.engine.rules import make_rules
from mexican_train.engine.view import Clock
from mexican_train.protocol.timing import MARGIN
from mexican_train.protocol.transcript import FaultPolicy
from mexican_train.referee.common.game_options import Terms
from mexican_train.referee.results.beacon import is_normal
from mexican_train.referee.results.jobs import JobResult
from mexican_train.referee.sandbox.settings import SandboxSettings
from mexican_train.referee.table.conditions import Conditions

_LARGEST = (1 << 63) - 1
Count = Annotated[int, Meta(ge=0, le=_LARGEST)]
Positive = Annotated[int, Meta(ge=1, le=_LARGEST)]


class CompetitionKind(StrEnum):
    TOURNAMENT = "tournament"
    COMPARE = "compare"
    TUNE = "tune"


class TournamentFormat(StrEnum):
    ROUND_ROBIN = "round-robin"
    GAUNTLET = "gauntlet"


class Record(Struct):
    def as_dict(self) -> dict[str, Any]:
        """As JSON values."""
        return dict(to_builtins(self))


def _require(is_true: object, problem: str) -> None:
    if not is_true:
        raise ValueError(problem)


# Settings. What is as usual has no key, so that a new setting changes no commitment or file name.


class StoredClock(Record):
    ms: Count
    increment: Count | None

    def as_clock(self) -> Clock:
        return Clock(self.ms, self.increment)


class Limits(Record):
    memory: int
    processes: int

    @classmethod
    def of(cls, sandbox: SandboxSettings | None) -> Self | None:
        return cls(sandbox.memory, sandbox.processes) if sandbox else None

    def as_sandbox(self) -> SandboxSettings:
        return SandboxSettings(self.memory, self.processes)


class BotSettings(Record, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """What makes a bot the same bot: its code, arguments, options and clock."""

    #: Only where bots are stored by their roles.
    name: str = ""
    bot: str
    options: dict[str, str]
    options_if_offered: dict[str, str] = {}
    clock: StoredClock | None = None
    untimed: bool = False
    sha256: list[str]
    fingerprint: str | None = None

    def named(self, name: str) -> Self:
        return structs.replace(self, name=name)


class Settings(Record, kw_only=True, omit_defaults=True):
    """Everything that the games of a competition depend on."""

    kind: ClassVar[CompetitionKind]

    #: By name in a tournament, and otherwise by role.
    bots: dict[str, BotSettings]
    players: int
    rules: dict[str, int | str]
    clock: StoredClock
    on_fault: FaultPolicy
    time_margin: Count = MARGIN
    fresh: bool = False
    startup_time: Count
    sandbox: Limits | None

    def __post_init__(self) -> None:
        self.terms()

    @classmethod
    def of(cls, terms: Terms, conditions: Conditions, **own: Any) -> Self:
        return cls(
            players=terms.rules.players,
            rules=to_builtins(terms.rules.as_dict()),
            clock=StoredClock(*terms.clock),
            on_fault=terms.on_fault,
            time_margin=terms.margin,
            fresh=terms.fresh,
            startup_time=conditions.startup_time,
            sandbox=Limits.of(conditions.sandbox),
            **own,
        )

    def terms(self) -> Terms:
        rules = make_rules(self.players, changes=self.rules)
        return Terms(rules, self.clock.as_clock(), self.on_fault, self.time_margin, self.fresh)

    def with_bots(self, bots: Mapping[str, BotSettings]) -> Self:
        return structs.replace(self, bots=dict(bots))

    def fits(self, game: JobResult) -> bool:
        """Whether the game has the bots that it is there to measure."""
        return True


class Qualified(Record):
    """The bots are the `top` so many of an earlier tournament."""

    event_sha256: str
    top: Positive
    #: By entrant, its version there.
    bots: dict[str, str]


class TournamentSettings(Settings, kw_only=True, forbid_unknown_fields=True):
    kind = CompetitionKind.TOURNAMENT

    order: list[str]
    format: TournamentFormat
    games: Positive
    #: The cause for each entry that it began without.
    left_out: dict[str, str] = {}
    qualified: Qualified | None = None


class CompareSettings(Settings, kw_only=True, forbid_unknown_fields=True):
    kind = CompetitionKind.COMPARE

    confidence: Annotated[float, Meta(ge=0.5, lt=1)]

    def __post_init__(self) -> None:
        super().__post_init__()
        _require({"NEW", "OLD"} <= self.bots.keys(), "it lacks NEW or OLD")

    def fits(self, game: JobResult) -> bool:
        roles = ["NEW", "OLD"] if len(self.bots) == 2 else ["NEW" if game.id % 2 else "OLD"]
        seated = set(game.names)
        return len(seated) > 1 and all(self.bots[role].name in seated for role in roles)


class TuneSettings(Settings, kw_only=True, forbid_unknown_fields=True):
    kind = CompetitionKind.TUNE

    #: The ends of each `--param`, as they were typed.
    params: dict[str, list[str]]

    def __post_init__(self) -> None:
        super().__post_init__()
        _require(TUNED in self.bots, "it lacks the bot that is tuned")

    def fits(self, game: JobResult) -> bool:
        return game.names.count(self.bots[TUNED].name) == 1


#: The role of the bot in a tuning.
TUNED = "BOT"
SETTINGS: dict[str, type[Settings]] = {
    each.kind: each for each in (TournamentSettings, CompareSettings, TuneSettings)
}


# Rulings, and how a league grows


class Ruling(Record, tag_field="ruling", kw_only=True):
    reason: str
    date: str

    def set_aside(self) -> list[int]:
        """The games that were in the file, and that it made due again."""
        return []

    def as_shown(self) -> dict[str, Any]:
        """A seed is a secret while games are due."""
        return {key: value for key, value in self.as_dict().items() if key != "seed"}


class Void(Ruling, tag="void"):
    game: int


class Rerun(Ruling, tag="rerun"):
    game: int
    was_played: bool
    #: The game is dealt from this. With None it keeps its deals.
    seed: str | None = None

    def set_aside(self) -> list[int]:
        return [self.game] * self.was_played


class Disqualify(Ruling, tag="disqualify"):
    bot: str
    #: Those that leave the standings.
    versions: list[str]


class Add(Ruling, tag="add"):
    bot: str
    games: Positive
    settings: BotSettings
    #: Its games are dealt from this, or with None from the tournament's own seed.
    seed: str | None = None


class Reinstate(Ruling, tag="reinstate"):
    bot: str
    #: The games in which a stand-in had played for it.
    replayed: list[int]
    #: Each is no longer disqualified, or if it was not, no longer retired.
    versions: list[str]
    #: The games that are scheduled for it to catch up.
    games: Count = 0
    #: Games that it was yet to play, on deals that may be known.
    redealt: list[int] = []
    #: All three kinds of game are dealt from this. With None they keep their deals.
    seed: str | None = None

    def set_aside(self) -> list[int]:
        return self.replayed


AnyRuling = Void | Rerun | Disqualify | Add | Reinstate


class SandboxSwitch(Record):
    #: None for off.
    limits: Limits | None
    after_games: Count


class Change(Record, forbid_unknown_fields=True):
    """What one run of `tournament` changed. Its parts take effect in the order of the fields."""

    date: str
    #: How many rulings had been made.
    after_rulings: Count
    retired: list[str] = []
    #: The games of those versions that had not been played, and now never will be.
    dropped: list[int] = []
    #: The versions that play again, each with its games to catch up.
    restored: dict[str, Count] = {}
    #: The settings of each new version.
    joined: dict[str, BotSettings] = {}
    #: For each of those that is not its entrant's first, the version that it follows.
    follows: dict[str, str] = {}
    #: The games that are scheduled for each new version, so that it catches up.
    catch_up: Count = 0
    #: By how much `--games` rose.
    games: Count = 0
    #: The cause for each entry that cannot play. It replaces the earlier list.
    left_out: dict[str, str] = {}
    #: The entrants that are missing from the download. It replaces the earlier list.
    absent: list[str] = []
    #: The new games are dealt from this, since the league's own seed may have been published.
    seed: str | None = None
    sandbox: SandboxSwitch | None = None

    def as_shown(self) -> dict[str, Any]:
        shown = self.as_dict() | {"joined": list(self.joined)}
        # A finished file has this list as it was announced, perhaps before there were absences.
        hidden = ("seed",) if self.absent else ("seed", "absent")
        return {key: value for key, value in shown.items() if key not in hidden}


# What is known of each bot


class ProgramRecord(Record, omit_defaults=True):
    """A bot's files, so that a later run can name what has changed."""

    program: str
    fingerprint: str
    #: These three are as in a `Listing`. `nearby` is None where only some files were noted.
    files: dict[str, str]
    nearby: dict[str, str] | None = None
    writes: list[str] = []
    #: A git revision's BOT argument, pinned to its commit.
    revision: str | None = None
    #: The fingerprint of an entry's build.
    build: str | None = None
    #: Of a built-in, and whether it has games of another too.
    edition: int = 1
    spans_editions: bool = False
    #: Whether it has to find the files of its options by itself.
    option_files_unresolved: bool = False
    #: When it first went on record. Earlier releases did not note that.
    entered: str | None = None


class CheckFailure(Record):
    reason: str
    exchange: list[str]
    stderr: list[str]
    fix: str


class CheckOutcome(Record):
    name: str
    failure: CheckFailure | None
    advice: list[str]


class CheckSummary(Record):
    """What feedback tells of an entry's check."""

    passed: bool
    date: str
    error: str | None
    checks: list[CheckOutcome]


class EntryRecord(Record):
    author: str = ""
    #: An entry of `contest check --json` with its `date`. It is kept whole, to be given out again.
    check: dict[str, Any] | None = None
    #: The name of its folder or archive, if its manifest gives it another. No page may show it.
    folder: str = ""

    def __post_init__(self) -> None:
        self.summary()

    def summary(self) -> CheckSummary | None:
        return None if self.check is None else convert(self.check, CheckSummary)


class Failure(Record):
    """An entrant's last hand-in that could not play. No commitment binds it."""

    #: None if its files could not be read as a bot.
    fingerprint: str | None
    #: The cause, and then the evidence.
    lines: list[str]


class Person(Record):
    """As a download gives them. A Moodle, Canvas or Classroom group is one such."""

    #: Canvas has only `leeann` for Ann Lee, and GitHub Classroom has only the login.
    name: str
    #: Canvas's user id, the GitHub login, or Gradescope's student id. Moodle gives none.
    #: It and the address are kept as `hashed_id` gives them, since results files are published.
    id: str = ""
    email: str = ""


class HandIn(Record):
    """An entrant's part of the last download that had one. No page or commitment may show it."""

    platform: str
    people: list[Person]
    #: Moodle's number for the participant, which holds for one assignment.
    number: str = ""
    late: bool = False
    #: What was handed in and is no part of the bot, in sentences.
    remarks: list[str] = []


# Comparisons and tunings

DEFAULT_GAMES = 10_000
DEFAULT_MARGIN = 10.0
#: In each generation of a search.
TRIALS = 12

Value = int | float | bool | str
#: By the options' names.
Values = dict[str, Value]


class StoppingRule(Record):
    """What the last run of a comparison asked for."""

    games: Count = DEFAULT_GAMES
    rating_margin: Annotated[float, Meta(ge=0, le=1e308)] = DEFAULT_MARGIN
    no_stop: bool = False


class Parameter(Record):
    """An option that a tuning searches: a range of numbers, or some choices."""

    name: str
    type: str
    #: What the bot plays with when it is not tuned. It may lie outside the range.
    default: Value
    low: int | float = 0
    high: int | float = 0
    choices: tuple[Value, ...] = ()

    def __post_init__(self) -> None:
        has_range = 0 < self.high - self.low < float("inf") and self.takes(self.default)
        _require(self.choices or has_range, f"option {self.name} has no range and no choices")

    @property
    def width(self) -> int:
        """How many coordinates it has in the search."""
        return len(self.choices) or 1

    def takes(self, value: Value | None) -> bool:
        return value in self.choices if self.choices else isinstance(value, int | float)


class Generation(Record):
    """It is stored before it is played, so its games keep their meaning under any optimiser."""

    #: The best values that were known when it began.
    centre: Values
    #: These two are by trial.
    points: list[list[Annotated[float, Meta(ge=-1e6, le=1e6)]]]
    trials: list[Values]


class Found(Record):
    """The end of a search."""

    #: How many games it counts.
    games: Count
    best: Values
    #: The name and the seed of the comparison's file.
    compare: str
    seed: str


class Facts(Record):
    """All of a file's facts but its kind, seed, settings and signature."""

    #: What was announced, once no game is due. It is only ever held against the games.
    outcome: dict[str, Any] | None = None
    #: The organiser's name for its site. It is no setting, so no commitment binds it.
    title: str = ""
    #: A committed contest has one.
    salt: str | None = None
    beacon: str | None = None
    beacon_value: str | None = None
    league: list[Change] = []
    #: By the keys of the settings' `bots`. No commitment binds these two, so it names no file.
    programs: dict[str, ProgramRecord] = {}
    entries: dict[str, EntryRecord] = {}
    #: By entrant, for those that came from a learning platform's download.
    hand_ins: dict[str, HandIn] = {}
    failures: dict[str, Failure] = {}
    #: Where the bots were given, and what the sandbox showed them, relative to the file.
    folders: list[str] = []
    test: StoppingRule | None = None
    #: What another release's test concluded.
    earlier_verdict: str | None = None
    parameters: list[Parameter] = []
    #: By number. Each is stored as a fact of its own.
    generations: dict[int, Generation] = {}
    found: Found | None = None

    def __post_init__(self) -> None:
        value = self.beacon_value
        _require(value is None or (self.beacon and is_normal(value)), "its beacon cannot be read")
        _require(
            self.salt is None or not self.league,
            "a committed contest has been changed without a ruling",
        )
        width, tried = sum(each.width for each in self.parameters), []
        for generation in self.generations.values():
            is_whole = list(map(len, generation.points)) == [width] * TRIALS
            _require(is_whole and len(generation.trials) == TRIALS, "a generation lacks a trial")
            tried += [generation.centre, *generation.trials]
        for values in [*tried, self.found.best] if self.found else tried:
            for each in self.parameters:
                _require(each.takes(values.get(each.name)), f"a value of {each.name} is unfit")


def game_of(row: list[Any], seats: int) -> JobResult:
    """Decode a stored game, which must be a finished one at a table of so many `seats`."""
    game = convert(row, JobResult)
    counts = game.totals, game.faults, game.thinking, game.questions
    if (
        set(map(len, (game.names, game.ranks, *counts))) != {seats}
        or not 1 == min(game.ranks) <= max(game.ranks) <= seats
        or not all(0 <= seat < seats for seat in game.forfeits)
        or max(map(abs, chain(*counts))) > _LARGEST
        or game.digest is None
    ):
        raise ValueError(f"game {game.id} does not fit a table of {seats}")
    return game
