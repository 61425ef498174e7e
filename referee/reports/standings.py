"""The report on a tournament's standings."""

from collections.abc import Iterator, Sequence

from mexican_train.referee.common.plural import counted
from mexican_train.referee.common.rules_file import name_of_rules
from mexican_train.referee.common.timestamps import date_in_words
from mexican_train.referee.competitions.figures.standings import (
    Gap,
    Standing,
    Standings,
    sandbox_in_words,
)
from mexican_train.referee.reports.first_fault import first_fault_lines
from mexican_train.referee.reports.report import (
    Games,
    Private,
    Report,
    ReportItem,
    ReportTable,
)
from mexican_train.referee.results.beacon import Beacon
from mexican_train.referee.results.jobs import JobResult, scheduled_name, stand_in_name
from mexican_train.referee.results.plan import State, TournamentPlan
from mexican_train.referee.results.records import (
    Add,
    AnyRuling,
    Change,
    Disqualify,
    Reinstate,
    Rerun,
    Void,
)
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.system.shell import command_line, path_word

_HEADINGS = (
    "#",
    "Bot",
    "Rating",
    "±",
    "Games",
    "Total",
    "±",
    "Wins",
    "Faults",
    "Forfeits",
    "ms/move",
)
NOTES = (
    "Rating: Elo scale, average 0; 100 more finishes ahead 64% of the time.",
    "Total: mean points a game, lower is better. ±: 95% interval.",
)
_COLUMNS = (
    *("name", "place", "games", "rating", "rating_low", "rating_high"),
    *("mean_total", "mean_total_low", "mean_total_high"),
    *("win_rate", "faults", "forfeits", "thinking_ms", "entrant", "state"),
)
GAP_NOTE = "Where the interval for a lead includes 0, the order of the two may be luck."
_FAULTS_SHOWN = 3
_GAPS_SHOWN = 20


def describe_ruling(ruling: AnyRuling, plan: TournamentPlan) -> str:
    match ruling:
        case Void(game):
            words = f"game {game} is void"
        case Rerun(game) if game in plan.dropped:
            words = f"game {game} was to be played again, but has since been dropped"
        case Rerun(game, _, seed):
            words = f"game {game} is played again" + " on fresh deals" * bool(seed)
        case Disqualify(bot, versions):
            entrant, names = plan.entrant_of(bot), ", ".join(map(plan.full_name, versions))
            words = f"{entrant} is disqualified" + f" as {names}" * (names != entrant)
        case Add(bot, games):
            words = f"{bot} enters late, for {games} games"
        case Reinstate(bot, _, _, games):
            words = f"{bot} is reinstated"
            words += f", with {counted(games, 'game')} to catch up" if games else ""
    return f"{words} ({date_in_words(ruling.date)}): {ruling.reason}"


def ruled_entrant(ruling: AnyRuling, plan: TournamentPlan) -> str:
    """Empty for a ruling on a game."""
    return "" if isinstance(ruling, Void | Rerun) else plan.entrant_of(ruling.bot)


def roster_lines(standings: Standings) -> list[str]:
    """How a league has grown, and who has retired, was upgraded or is left out."""
    plan = standings.plan
    lines = []
    for number, each in enumerate(plan.changes, 1):
        lines.append(f"Change {number} ({date_in_words(each.date)}): {_in_clauses(each, plan)}.")
    for state, words in (State.RETIRED, "Retired"), (State.BROKEN, "Stopped by a broken hand-in"):
        if names := [plan.full_name(it) for it in plan.retired if plan.state_of(it) == state]:
            lines.append(f"{words}, with their games still counted: {', '.join(names)}.")
    if plan.absent:
        lines.append(f"Absent from the latest download: {', '.join(plan.absent)}.")
    if plan.disqualified:
        lines.append(
            "A disqualified bot takes no place and no win. Its games count among the others, "
            "and greedy takes its seat in those that it had still to play."
        )
    for name in map(plan.full_name, plan.upgraded):
        lines.append(f"An upgrade changed {name} in mid-event; its row counts both editions.")
    for group in plan.alike():
        lines.append(f"The same files: {', '.join(sorted(map(plan.full_name, group)))}.")
    return lines + [f"Left out: {name}. {cause}" for name, cause in plan.left_out.items()]


def _in_clauses(change: Change, plan: TournamentPlan) -> str:
    clauses = []
    for name in change.retired:
        if (entrant := plan.entrant_of(name)) in change.left_out:
            clauses.append(f"{entrant} stops playing, since its hand-in is broken")
        elif entrant not in change.absent:
            clauses.append(f"{plan.full_name(name)} retires")
    clauses += [f"{name} is absent" for name in change.absent]
    if change.dropped:
        clauses.append(f"the league drops {counted(len(change.dropped), 'unplayed game')}")
    clauses += [f"{plan.full_name(name)} plays again" for name in change.restored]
    for name in change.joined:
        version = f" as a new version of {plan.entrant_of(name)}" * (name in change.follows)
        clauses.append(f"{plan.full_name(name)} joins{version}")
    if change.games:
        clauses.append(f"--games rises by {change.games}")
    if change.sandbox:
        clauses.append(f"the sandbox goes {'on' if change.sandbox.limits else 'off'}")
    if change.left_out:
        clauses.append(f"it goes on without {', '.join(change.left_out)}")
    return "; ".join(clauses) or "no entry is left out any more"


def heading(standings: Standings) -> str:
    plan = standings.plan
    games = counted(standings.games, "game")
    due = f" ({standings.due} more to play)" if standings.due else ""
    format = plan.settings.format.replace("-", " ").capitalize()
    field, entrants = f"{len(plan.bots)} bots", len({*map(plan.entrant_of, plan.bots)})
    field += f" from {counted(entrants, 'entrant')}" * (entrants < len(plan.bots))
    return f"{format} of {field} at tables of {plan.terms.rules.players}: {games}{due}"


def played_in_words(played: int, counting: int) -> str:
    some = f", of which {counting} count{'s' * (counting == 1)}"
    return counted(played, "game") + some * (counting < played)


def game_list(games: Sequence[JobResult], plan: TournamentPlan, total: int = 0) -> Games:
    reasons = {
        game.id: why for game in games if (why := plan.why_not_counted(game.id, game.lineup))
    }
    named = [game._replace(names=seat_names(game.names, plan)) for game in games]
    return Games(
        named, reasons, total, {*map(plan.full_name, plan.disqualified)}, plan.played_again()
    )


def seat_names(names: Sequence[str], plan: TournamentPlan) -> tuple[str, ...]:
    """A game's names, with each version's in full."""
    return tuple(
        plan.full_name(it) if it in plan.bots else stand_in_name(plan.full_name(scheduled_name(it)))
        for it in names
    )


def cells(row: Standing) -> dict[str, str]:
    """One for each of `_HEADINGS`."""

    def shown(value: float | None, style: str) -> str:
        return "-" if value is None else format(value, style)

    def margin(interval: tuple[float, float] | None, style: str) -> str:
        return shown(interval and (interval[1] - interval[0]) / 2, style)

    return {
        "place": str(row.place),
        "name": row.name,
        "rating": shown(row.rating, "+z.0f"),
        "margin": margin(row.interval, ".0f"),
        "games": str(row.games),
        "total": shown(row.mean_total, ".1f"),
        "total_margin": margin(row.mean_total_interval, ".1f"),
        "wins": shown(row.win_rate, ".1%"),
        "faults": str(row.faults),
        "forfeits": str(row.forfeits),
        "thinking": shown(row.thinking_ms, ".2f"),
    }


def lead_in_words(standings: Standings) -> str:
    """It calls a lead clear only if the games part the first entrant from every other."""
    if not standings.by_entrant:
        return "No entrant has a game that counts yet."
    (name, first), *others = standings.by_entrant.items()
    if not others:
        return f"Only {name} has a place."
    close = [
        it for it, row in others if not ((gap := standings.gap(first, row)) and gap.told_apart)
    ]
    so_far = "So far, " * bool(standings.due)
    if not close:
        return f"{so_far}{name} leads, and the games tell it apart from every other entrant."
    rivals = " or ".join(close) if len(close) < 3 else f"{len(close)} other entrants"
    return f"The top is too close to call: the ratings do not tell {name} apart from {rivals}."


def gap_table(gaps: Sequence[Gap]) -> ReportTable:
    rows = [
        [
            f"{ahead} over {behind}",
            f"{lead:+z.0f}",
            f"{low:+.0f} to {high:+.0f}",
            "yes" if told_apart else "no",
        ]
        for ahead, behind, lead, (low, high), told_apart in gaps
    ]
    return ReportTable(
        "gaps", ("Neighbours", "Lead", "95% interval", "Told apart"), rows, left=[0, 3]
    )


def standings_table(rows: Sequence[Standing]) -> ReportTable:
    return ReportTable("standings", _HEADINGS, [[*cells(row).values()] for row in rows], left=[1])


def standings_report(results: ResultsFile, standings: Standings) -> Report:
    plan, beacon = standings.plan, results.beacon
    json = standings.as_dict() | {
        "db": results.path,
        "seed": None if standings.due else results.seed,
        "rules": plan.terms.rules.as_dict(),
        **standings.pairs_as_dict(),
        "upgraded": plan.upgraded,
        "sandbox": plan.always_confined,
        "beacon": beacon and beacon._asdict(),
    }
    blocks = [*standings_blocks(standings), Private(_where_to_look(results, standings))]
    return Report("Standings", blocks, json, csv_rows(standings), standings)


def standings_blocks(standings: Standings) -> Iterator[ReportItem]:
    called = standings.plan.full_name
    rows = [row._replace(name=called(row.name)) for row in standings.rows]
    yield from (heading(standings), "", standings_table(rows), "", *NOTES)
    # Of a long table's gaps, only the first few and those that are told apart.
    gaps = [it._replace(ahead=called(it.ahead), behind=called(it.behind)) for it in standings.gaps]
    if shown := [gap for index, gap in enumerate(gaps) if index < _GAPS_SHOWN or gap.told_apart]:
        yield from ("", gap_table(shown))
        if len(shown) < len(gaps):
            yield f"Further neighbours that are not told apart: {len(gaps) - len(shown)}."
        yield GAP_NOTE
    yield f"Rules: {name_of_rules(standings.plan.terms.rules)}."
    yield f"Sandbox: {sandbox_in_words(standings.plan)}"
    yield from roster_lines(standings)
    for number, ruling in enumerate(standings.plan.rulings, 1):
        yield f"Ruling {number}: {describe_ruling(ruling, standings.plan)}"


def _where_to_look(results: ResultsFile, standings: Standings) -> Iterator[str]:
    firsts = [(name, tally.first_faulty_game) for name, tally in standings.tallies.items()]
    faulty = [(name, id) for name, id in firsts if id]
    yield from [
        *first_fault_lines(results.path, faulty[:_FAULTS_SHOWN], standings.plan.full_name),
        "",
    ]
    if not standings.due:
        has_more = standings.plan.has_other_seeds
        yield f"Seed:     {results.seed}" + " (games added later have other seeds)" * has_more
    yield from beacon_lines(results.beacon)
    yield f"Results:  {results.path}"
    if game := next(results.games(), None):
        taking = command_line("results", path_word(results.path), "--game", game.id)
        yield f"A game:   {taking} | mt-referee replay -"


def beacon_lines(beacon: Beacon | None) -> list[str]:
    if beacon is None:
        return []
    return [f"Beacon:   {beacon.source}", f"Value:    {beacon.value or '(not given yet)'}"]


def csv_rows(standings: Standings) -> list[Sequence[object]]:
    rows = [
        [
            row.name,
            *(row.place, row.games, row.rating, *(row.interval or (None, None))),
            *(row.mean_total, *(row.mean_total_interval or (None, None))),
            *(row.win_rate, row.faults, row.forfeits, row.thinking_ms),
            *(standings.plan.entrant_of(row.name), standings.plan.state_of(row.name)),
        ]
        for row in standings.rows
    ]
    return [_COLUMNS, *rows]
