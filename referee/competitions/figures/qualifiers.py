"""A later event that takes the best of an earlier one, and the check that it did."""

import json
from collections.abc import Iterator
from hashlib import sha256

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.plural import counted
from mexican_train.referee.competitions.figures.standings import Standings
from mexican_train.referee.results.records import Qualified, TournamentSettings
from mexican_train.referee.results.results_file import ResultsFile


def qualifiers(path: str, top: int) -> Qualified:
    """The setting for the `top` bots of a finished event. Retired ones are passed over."""
    with ResultsFile(path) as results:
        standings = Standings.of_file(results)
        plan = standings.plan
        if standings.due:
            games = counted(standings.due, "game")
            raise InputError(f"{path} has {games} still to play; finish it first")
        rows = [row for row in standings.rows if row.name not in plan.retired]
        if top > len(rows):
            raise InputError(f"{path} has only {len(rows)} bots to take, not {top}")
        if top < len(rows) and rows[top - 1].place == rows[top].place:
            raise InputError(
                f"{rows[top - 1].name} and {rows[top].name} share place {rows[top].place} in "
                f"{path}, so it has no top {top}; choose another --top"
            )
        bots = {}
        for row in rows[:top]:
            # An earlier version that is still playing keeps the plain name.
            name = plan.entrant_of(row.name)
            is_shared = sum(plan.entrant_of(each.name) == name for each in rows) > 1
            bots[row.name if is_shared else name] = row.name
        return Qualified(_event_hash(results), top, bots)


def qualifier_problems(settings: TournamentSettings, earlier: str) -> Iterator[str]:
    """Where the later event, with these settings, is not one of the top of the `earlier`."""
    stored = settings.qualified
    if stored is None:
        yield "it was not begun with --top and --from, so it names no earlier event"
        return
    try:
        actual = qualifiers(earlier, stored.top)
    except InputError as error:
        yield str(error)
        return
    entered = {*settings.bots, *settings.left_out}
    if actual.event_sha256 != stored.event_sha256:
        yield f"{earlier} is not the event that it was drawn from, or has changed since"
    elif actual != stored or entered != set(actual.bots):
        yield f"its bots are not the top {stored.top} of {earlier}: {', '.join(actual.bots)}"


def changed_since_qualifying(settings: TournamentSettings, earlier: str) -> list[str]:
    """The bots that play with other files or options than those with which they qualified."""
    with ResultsFile(earlier) as results:
        before = results.plan.bots
    versions = settings.qualified.bots if settings.qualified else {}
    changed = []
    for name, bot in settings.bots.items():
        was, now = before[versions[name]].as_dict(), bot.as_dict()
        changed += [name] * any(now.get(key, it) != it for key, it in was.items() if key != "bot")
    return changed


def _event_hash(results: ResultsFile) -> str:
    """Of all that the standings follow from. spec/COMMITMENT.md defines it."""
    head = [results.stored("settings"), results.stored_rulings(), results.stored("league") or []]
    digest = sha256(json.dumps(head, sort_keys=True).encode() + b"\n")
    for game in results.games():
        digest.update(f"{game.id} {game.digest}\n".encode())
    return digest.hexdigest()
