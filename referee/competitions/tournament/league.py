"""Holds the bots of a command against a league's entrants, and works out what changes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.timestamps import timestamp
from mexican_train.referee.competitions.tournament.hand_ins import Broken
from mexican_train.referee.programs.found_bot import MAX_BOTS, FoundBot
from mexican_train.referee.programs.names import word_for
from mexican_train.referee.results import earlier
from mexican_train.referee.results.plan import State, TournamentPlan
from mexican_train.referee.results.programs import (
    as_recorded,
    changes,
    played_otherwise,
    settings_of,
)
from mexican_train.referee.results.records import Change
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.system.shell import quoted

#: Such an entrant returns with its next hand-in that can play.
_AWAY = (State.BROKEN, State.ABSENT)


@dataclass
class Moves:
    """The bots of a command, by what a league does with each. Each has its version's name."""

    #: They play on. Whether they are still the same is for the caller to check.
    members: list[FoundBot] = field(default_factory=list)
    #: New versions, and retired ones that play again.
    arriving: list[FoundBot] = field(default_factory=list)
    #: For each new version of an entrant that has one already, that one.
    follows: dict[str, str] = field(default_factory=dict)
    retiring: list[str] = field(default_factory=list)
    unreadable: Broken = field(default_factory=dict)
    #: What stops the run.
    differences: list[str] = field(default_factory=list)
    #: What the user should be told.
    notes: list[str] = field(default_factory=list)


def sort_out(
    bots: Sequence[FoundBot],
    unreadable: Broken,
    results: ResultsFile,
    retire: Collection[str],
    *,
    absent: Collection[str],
    new_versions: bool,
    is_confined: bool,
) -> Moves:
    """A version leaves only when it is told to, so that a slip in a command changes nothing."""
    plan, moves = results.plan, Moves()
    playing, given = plan.playing(), [each.name for each in bots]
    explained = {*given, *unreadable, *retire, *map(plan.current, absent)}
    if missing := [name for name in playing if name not in explained]:
        found = [f"{plan.label(name)} is missing" for name in missing]
        found += [f"{name} is new" for name in given if name not in plan.bots]
        flags = " ".join([f"--retire {quoted(plan.label(name))}" for name in missing])
        if not new_versions and results.facts.hand_ins.keys() & map(plan.entrant_of, missing):
            flags += ". With --new-versions, whoever is missing from a download is absent"
        remedy = f"name every bot that plays on, or give {flags}"
        moves.differences.append(f"{', '.join(found)}: {remedy}")

    def may_change(version: str) -> bool:
        """One that was told to stop stays retired, whatever it hands in."""
        state = plan.state_of(version)
        return state in _AWAY or (new_versions and state == State.PLAYING)

    def is_other(bot: FoundBot) -> bool:
        return has_changed(bot, results) or played_otherwise(results, bot.name, bot)

    def as_earlier_version(bot: FoundBot) -> FoundBot | None:
        for name in reversed(plan.versions(bot.name)):
            again = bot.renamed(name)._replace(changed=())
            if name in plan.retired and name not in plan.disqualified and not is_other(again):
                # A fingerprint does not cover the files that a bot merely may read.
                again = as_recorded(results, {name: again}, is_confined=is_confined)[name]
                if not is_other(again):
                    return again
        return None

    for bot in [each for each in bots if each.name not in retire]:
        name, state = bot.name, plan.state_of(bot.name)
        # Nobody can put a built-in back as it was, so its new edition needs no leave.
        is_upgraded = state == State.PLAYING and played_otherwise(results, name, bot)
        if name not in plan.bots:
            moves.arriving.append(bot)
        elif is_upgraded or (may_change(name) and is_other(bot)):
            if (version := as_earlier_version(bot)) is None:
                version = bot.renamed(plan.next_version(name, [*given, *moves.follows]))
                moves.follows[version.name] = name
            moves.arriving.append(version)
            if is_upgraded:
                moves.notes.append(f"An upgrade has changed {name}, so it is now {version.name}.")
        elif state == State.PLAYING:
            moves.members.append(bot)
        elif state in _AWAY:
            moves.arriving.append(bot)
        else:
            moves.notes.append(
                f"{plan.label(name)} has retired, so it does not play; "
                "`contest reinstate` brings it back."
            )
    for name, why in unreadable.items():
        if name not in retire and (name not in plan.retired or may_change(name)):
            moves.unreadable[name] = why
    staying = {each.name for each in moves.members}
    moves.retiring = [name for name in playing if name not in staying]
    return moves


def absentees(
    results: ResultsFile, named: Collection[str], *, has_download: bool, new_versions: bool
) -> list[str]:
    """The entrants that have come from a download, and whose versions are not `named` now."""
    plan, expected = results.plan, results.facts.hand_ins if has_download else {}
    states = (State.BROKEN, State.PLAYING) if new_versions else (State.BROKEN,)
    return [
        name
        for name, entrant in plan.entrants().items()
        if plan.current(name) not in named
        and (name in plan.absent or (name in expected and entrant.state in states))
    ]


def as_their_versions(
    bots: Sequence[FoundBot], plan: TournamentPlan, people: Collection[str]
) -> list[FoundBot]:
    """Each with its version's name. A default name depends on the release and the other bots,
    but the names of the `people` from downloads are theirs alone."""
    names = {each.name for each in bots}
    found = [each.renamed(_version_of(each, plan, names - {each.name})) for each in bots]
    taken = {*people, *[plan.entrant_of(each.name) for each in found]}
    free = {plan.current(name) for name in {*map(plan.entrant_of, plan.bots)} - taken}
    for index, bot in enumerate(found):
        if bot.name not in plan.bots and not bot.is_named:
            first = earlier.first_name(bot)
            same = [name for name in plan.bots if name in free and _is_as_stored(bot, name, plan)]
            if bot.entry:  # Two people may hand in the same files.
                same = [it for it in same if _may_be_one(word_for(plan.entrant_of(it)), bot.name)]
            if same:
                name = min(same, key=lambda name: (name in plan.retired, name != first))
                found[index] = bot.renamed(name)
                free.remove(name)
    for index, bot in enumerate(found):
        if bot.name in people:
            continue
        first = earlier.first_name(bot)
        is_entrant = plan.entrant_of(first) == first  # `ann@2` may be a version of another's.
        if bot.name not in plan.bots and is_entrant and (name := plan.current(first)) in free:
            found[index] = bot.renamed(name)
            free.remove(name)
    return found


def _may_be_one(first: str, second: str) -> bool:
    """Whether two default names differ only in how many folders tell them from other bots."""
    return f"/{first}".endswith(f"/{second}") or f"/{second}".endswith(f"/{first}")


def _version_of(bot: FoundBot, plan: TournamentPlan, taken: set[str]) -> str:
    """An entrant has one version in play, unless an earlier release reinstated another."""
    if plan.entrant_of(bot.name) != bot.name:
        return bot.name
    staying = [it for it in plan.versions(bot.name) if it not in taken and it not in plan.retired]
    same = [name for name in staying if _is_as_stored(bot, name, plan)]
    current = plan.current(bot.name)
    return (same or staying or [bot.name if current in taken else current])[-1]


def _is_as_stored(bot: FoundBot, version: str, plan: TournamentPlan) -> bool:
    return plan.bots[version] == settings_of(bot, plan.bots[version])


def has_changed(bot: FoundBot, results: ResultsFile) -> bool:
    """Whether it is another program than its version, or has other options or another clock."""
    has_other_files = changes(results, results.plan.bots, {bot.name: bot})
    return bool(has_other_files) or not _is_as_stored(bot, bot.name, results.plan)


def growth(
    plan: TournamentPlan,
    results: ResultsFile,
    moves: Moves,
    more_games: int,
    left_out: Mapping[str, str],
    seed: str | None,
) -> Change:
    """What the file must keep, once those who cannot play have been taken out."""
    retiring, arriving = set(moves.retiring), [each.name for each in moves.arriving]
    renewed = {plan.entrant_of(moves.follows.get(name, name)) for name in arriving}
    for head in retiring.intersection(plan.fixed):
        if plan.entrant_of(head) not in renewed:
            raise InputError(f"{head} plays every game of this gauntlet, so it cannot retire")
    unplayed = plan.unplayed(results.ids()) if retiring else ()
    joined = {it.name: settings_of(it) for it in moves.arriving if it.name not in plan.bots}
    change = Change(
        timestamp(),
        len(plan.rulings),
        moves.retiring,
        [id for id, lineup in unplayed if retiring.intersection(lineup)],
        joined=joined,
        follows={new: old for new, old in moves.follows.items() if new in joined},
        games=more_games,
        left_out=dict(left_out),
    )
    if arriving or more_games:
        staying = [name for name in plan.playing() if name not in retiring]
        players, count = plan.terms.rules.players, len(staying) + len(arriving)
        if count < players:
            raise InputError(
                f"tables of {players} need {players} bots, and the league would have {count}; "
                f"add {players - count} to the command, such as planner or greedy, or retire fewer"
            )
        refuse_too_many(count)
        back = [name for name in arriving if name not in joined]
        change.restored = {name: plan.catch_up(staying, len(arriving), name) for name in back}
        change.catch_up = plan.catch_up(staying, len(arriving)) if joined else 0
        change.seed = seed
    return change


def refuse_too_many(playing: int) -> None:
    if playing > MAX_BOTS:
        raise InputError(f"a tournament takes up to {MAX_BOTS} bots at a time, not {playing}")
