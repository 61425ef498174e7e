"""Holds the bots of a command against the rows of a results file, and works out what changes."""

import shlex
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.timestamps import timestamp
from mexican_train.referee.competitions.tournament.hand_ins import Broken
from mexican_train.referee.programs.program import MAX_NAME
from mexican_train.referee.programs.roster import MAX_BOTS, Entrant
from mexican_train.referee.results.league import Change
from mexican_train.referee.results.plan import TournamentPlan
from mexican_train.referee.results.programs import changes, played_otherwise, settings_like
from mexican_train.referee.results.results_file import ResultsFile


class Roster(NamedTuple):
    """The bots of a command, by what a league does with each."""

    #: They have rows, and play on. Whether they are still the same is for the caller to check.
    members: list[Entrant]
    #: Under the names of their new rows.
    joining: list[Entrant]
    #: For each new version among those, the row that it follows.
    follows: dict[str, str]
    retiring: list[str]
    #: They are on the command, but retired earlier.
    resting: list[str]
    unreadable: Broken


class Growth(NamedTuple):
    """What a command asks of a league."""

    retiring: Sequence[str]
    joining: Sequence[Entrant]
    #: For each new version among those, the row that it follows.
    follows: Mapping[str, str]
    more_games: int
    left_out: Mapping[str, str]


def sort_out(
    entrants: Sequence[Entrant],
    unreadable: Broken,
    plan: TournamentPlan,
    results: ResultsFile,
    retire: Sequence[str],
    new_versions: bool,
) -> Roster:
    """A row's bot leaves only when it is told to, so that a slip in a command changes nothing."""
    playing, given = plan.playing(), [each.name for each in entrants]
    if missing := [name for name in playing if name not in (*given, *unreadable, *retire)]:
        found = [f"{name} is missing" for name in missing]
        found += [f"{name} is new" for name in given if name not in plan.bots]
        flags = shlex.join([word for name in missing for word in ("--retire", name)])
        raise InputError(
            f"{results.path} has other bots: {', '.join(found)}.\n"
            f"Name every bot that plays on, or give {flags}."
        )

    def may_follow(row: str) -> bool:
        """Whether new files under the name of this row are wanted as a new version."""
        return new_versions or (row in plan.retired and plan.first_version(row) in plan.left_out)

    roster = Roster([], [], {}, [], [], {})
    for entrant in entrants:
        row = entrant.name
        if row not in plan.bots:
            roster.joining.append(entrant)
        elif may_follow(row) and (
            has_changed(entrant, plan, results) or played_otherwise(results, row, entrant)
        ):
            name = _next_version(row, plan, [*given, *roster.follows])
            roster.joining.append(entrant.renamed(name))
            roster.follows[name] = row
        elif row in plan.retired:
            roster.resting.extend([row] * (row not in retire))
        elif row not in retire:
            roster.members.append(entrant)
    for row, why in unreadable.items():
        if row not in (*plan.retired, *retire) or may_follow(row):
            roster.unreadable[row] = why
    staying = [each.name for each in roster.members]
    roster.retiring.extend(name for name in playing if name not in staying)
    return roster


def in_their_rows(entrants: Sequence[Entrant], plan: TournamentPlan) -> list[Entrant]:
    """Each with the name of its row. A default name depends on the release and the other bots."""
    names = {each.name for each in entrants}
    found = [
        each.renamed(_version_of(each.name, each, plan, names - {each.name})) for each in entrants
    ]
    names |= {each.name for each in found}
    free = {name: bot for name, bot in plan.bots.items() if name not in names}
    for index, entrant in enumerate(found):
        if entrant.name not in plan.bots and not entrant.is_named:
            same = [name for name, bot in free.items() if bot == settings_like(bot, entrant)]
            if entrant.entry:  # Two people may hand in the same files.
                own = _stem(entrant.name), _stem(entrant.old_name)
                same = [name for name in same if _stem(plan.first_version(name)) in own]
            same.sort(key=lambda name: (name in plan.retired, name != entrant.old_name))
            if same:
                found[index] = entrant.renamed(same[0])
                del free[same[0]]
    for index, entrant in enumerate(found):
        if entrant.name not in plan.bots and entrant.old_name in free:
            found[index] = entrant.renamed(entrant.old_name)
            del free[entrant.old_name]
    return found


def _stem(name: str) -> str:
    """A default name without the folders that told it apart."""
    return name.rpartition("/")[2]


def row_of(name: str, plan: TournamentPlan) -> str:
    """The row that a name stands for, where there are no files to go by."""
    return _version_of(name, None, plan, set())


def _version_of(name: str, entrant: Entrant | None, plan: TournamentPlan, taken: set[str]) -> str:
    rows = [row for row in plan.versions(name) if row not in taken]
    staying = [row for row in rows if row not in plan.retired]
    same = [
        row
        for row in staying
        if entrant and plan.bots[row] == settings_like(plan.bots[row], entrant)
    ]
    return (same or staying or rows or [name])[-1]


def has_changed(entrant: Entrant, plan: TournamentPlan, results: ResultsFile) -> bool:
    """Whether it is another program than that of its row, or has other options or another clock."""
    stored = plan.bots[entrant.name]
    try:
        has_other_files = bool(changes(results, plan.bots, {entrant.name: entrant}))
    except (AttributeError, LookupError, TypeError):
        raise results.damaged("its record of the programs cannot be read") from None
    return has_other_files or stored != settings_like(stored, entrant)


def _next_version(row: str, plan: TournamentPlan, taken: Sequence[str]) -> str:
    first = plan.first_version(row)
    names = (f"{first[: MAX_NAME - 5]}@{number}" for number in range(2, 2 * MAX_BOTS + 3))
    return next(name for name in names if name not in plan.bots and name not in taken)


def grow(plan: TournamentPlan, results: ResultsFile, growth: Growth, seed: str | None) -> Change:
    """Apply the growth to the plan. Returns what the file must keep of it."""
    retiring, joining = set(growth.retiring), [each.name for each in growth.joining]
    if heads := retiring.intersection(plan.fixed).difference(growth.follows.values()):
        raise InputError(f"{heads.pop()} plays every game of this gauntlet, so it cannot retire")
    if len(plan.bots) + len(joining) > MAX_BOTS:
        raise InputError(f"a league takes up to {MAX_BOTS} bots, with those that have retired")
    dropped = [
        id
        for id, lineup in (plan.lineups() if retiring else ())
        if retiring.intersection(lineup) and id not in plan.dropped and not results.has(id)
    ]
    change = Change(
        timestamp(),
        len(plan.rulings),
        list(growth.retiring),
        dropped,
        {each.name: each.settings() for each in growth.joining},
        dict(growth.follows),
        games=growth.more_games,
        left_out=dict(growth.left_out),
    )
    if joining or growth.more_games:
        players = plan.terms.rules.players
        staying = [name for name in plan.playing() if name not in retiring]
        if len(staying) + len(joining) < players:
            raise InputError(
                f"tables of {players} need {players} bots, and the league would have "
                f"{len(staying) + len(joining)}; add a bot, or retire fewer"
            )
        catch_up = plan.catch_up(staying, len(joining)) if joining else 0
        change = change._replace(catch_up=catch_up, seed=seed)
    plan.apply_change(change)
    return change
