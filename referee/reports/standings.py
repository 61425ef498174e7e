"""The standings in words, which the terminal and the report share."""

from collections.abc import Collection, Sequence
from typing import Any

from mexican_train.protocol.text import printable
from mexican_train.referee.common.plural import counted
from mexican_train.referee.competitions.figures.standings import Gap, Standing, Standings
from mexican_train.referee.competitions.findings import sandbox_in_words
from mexican_train.referee.reports.first_fault import print_first_fault
from mexican_train.referee.reports.terminal import say, width_of
from mexican_train.referee.results.beacon import Beacon
from mexican_train.referee.results.plan import TournamentPlan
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

HEADINGS = (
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
GAP_HEADINGS = ("Neighbours", "Lead", "95% interval", "Told apart")
GAP_NOTE = "Where the interval for a lead includes 0, the order of the two may be luck."
_FAULTS_SHOWN = 3
_GAPS_SHOWN = 20


def describe_ruling(ruling: AnyRuling) -> str:
    match ruling:
        case Void(game):
            words = f"game {game} is void"
        case Rerun(game, _, seed):
            words = f"game {game} is played again" + " on fresh deals" * bool(seed)
        case Disqualify(bot, versions):
            words = f"{bot} is disqualified" + f" as {', '.join(versions)}" * (versions != [bot])
        case Add(bot, games):
            words = f"{bot} enters late, for {games} games"
        case Reinstate(bot, _, _, games):
            words = f"{bot} is reinstated" + f", with {counted(games, 'game')} to catch up" * bool(
                games
            )
    return f"{words} ({ruling.date}): {ruling.reason}"


def ruled_entrant(ruling: AnyRuling, plan: TournamentPlan) -> str:
    """Empty for a ruling on a game."""
    return "" if isinstance(ruling, Void | Rerun) else plan.entrant_of(ruling.bot)


def roster_lines(standings: Standings) -> list[str]:
    """The sandbox, how a league has grown, and who has retired, was upgraded or is left out."""
    plan = standings.plan
    lines = [f"Sandbox: {sandbox_in_words(plan)}"]
    lines += [
        f"Change {n} ({each.date}): {_in_clauses(each)}." for n, each in enumerate(plan.changes, 1)
    ]
    if plan.retired:
        lines.append(f"Retired, with their games still counted: {', '.join(plan.retired)}.")
    for name in plan.upgraded:
        lines.append(f"An upgrade changed {name} in mid-event; its row counts both editions.")
    groups = {frozenset([it.name, *it.same_files_as]): None for it in standings.entrants.values()}
    lines += [f"The same files: {', '.join(sorted(each))}." for each in groups if len(each) > 1]
    return lines + [f"Left out: {name}. {cause}" for name, cause in plan.left_out.items()]


def _in_clauses(change: Change) -> str:
    clauses = [f"{name} retires" for name in change.retired]
    if change.dropped:
        clauses.append(f"unplayed games are dropped ({len(change.dropped)})")
    clauses += [f"{name} plays again" for name in change.restored]
    for name in change.joined:
        version = f" as a new version of {change.follows[name]}" if name in change.follows else ""
        clauses.append(f"{name} joins{version}")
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
    return (
        f"{format} of {len(plan.bots)} bots at tables of {plan.terms.rules.players}: {games}{due}"
    )


def cells(row: Standing) -> list[str]:
    """One for each of `HEADINGS`."""

    def shown(value: float | None, style: str) -> str:
        return "-" if value is None else format(value, style)

    def margin(interval: tuple[float, float] | None, style: str) -> str:
        return shown(interval and (interval[1] - interval[0]) / 2, style)

    return [
        str(row.place),
        row.name,
        shown(row.rating, "+z.0f"),
        margin(row.interval, ".0f"),
        str(row.games),
        shown(row.mean_total, ".1f"),
        margin(row.mean_total_interval, ".1f"),
        shown(row.win_rate, ".1%"),
        str(row.faults),
        str(row.forfeits),
        shown(row.thinking_ms, ".2f"),
    ]


def gap_cells(gap: Gap) -> list[str]:
    """One for each of `GAP_HEADINGS`."""
    low, high = gap.interval
    return [
        f"{gap.ahead} over {gap.behind}",
        f"{gap.lead:+z.0f}",
        f"{low:+.0f} to {high:+.0f}",
        "yes" if gap.told_apart else "no",
    ]


def print_results(results: ResultsFile, standings: Standings) -> None:
    """The standings, the first faults, and where to look further."""
    print_standings(standings)
    _print_first_faults(results, standings)
    say()
    if not standings.due:
        has_more = standings.plan.has_other_seeds
        say(f"Seed:     {results.seed}" + " (games added later have other seeds)" * has_more)
    print_beacon(results.beacon)
    say(f"Results:  {results.path}")
    if game := next(results.games(), None):
        taking = command_line("results", path_word(results.path), "--game", game.id)
        say(f"A game:   {taking} | mt-referee replay -")


def print_beacon(beacon: Beacon | None) -> None:
    if beacon is not None:
        say(f"Beacon:   {beacon.source}")
        say(f"Value:    {beacon.value or '(not given yet)'}")


def print_standings(standings: Standings) -> None:
    say(heading(standings))
    say()
    print_table(HEADINGS, [cells(row) for row in standings.rows], left=[1])
    say()
    for note in NOTES:
        say(note)
    print_gaps(standings.gaps)
    for line in roster_lines(standings):
        say(line)
    for number, ruling in enumerate(standings.plan.rulings, 1):
        say(f"Ruling {number}: {describe_ruling(ruling)}")


def print_gaps(gaps: Sequence[Gap]) -> None:
    """In a long table, only the first few and those that are told apart."""
    if shown := [gap for index, gap in enumerate(gaps) if index < _GAPS_SHOWN or gap.told_apart]:
        say()
        print_table(GAP_HEADINGS, [gap_cells(gap) for gap in shown], left=[0, 3])
        if len(shown) < len(gaps):
            say(f"Further neighbours that are not told apart: {len(gaps) - len(shown)}.")
        say(GAP_NOTE)


def print_table(
    headings: Sequence[str], rows: Sequence[Sequence[str]], left: Collection[int]
) -> None:
    """The columns numbered in `left` hold words, and the others figures."""
    table = [list(map(printable, row)) for row in (headings, *rows)]
    widths = [max(map(width_of, column)) for column in zip(*table, strict=True)]
    for row in table:
        line = []
        for column, (text, width) in enumerate(zip(row, widths, strict=True)):
            space = " " * (width - width_of(text))
            line.append(text + space if column in left else space + text)
        say("  ".join(line).rstrip(), bold=row is table[0])


def _print_first_faults(results: ResultsFile, standings: Standings) -> None:
    firsts = [(name, tally.first_faulty_game) for name, tally in standings.tallies.items()]
    for name, id in [(name, id) for name, id in firsts if id][:_FAULTS_SHOWN]:
        print_first_fault(results, name, id)


def game_line(game: dict[str, Any]) -> str:
    """A line of `results --list`, from `JobResult.as_dict`."""
    return f"{game['game']:>5}  {', '.join(map(_in_words, game['players']))}"


def _in_words(player: dict[str, Any]) -> str:
    remark = " (forfeit)" if player["forfeited"] else " (fault)" if player["faults"] else ""
    return f"{player['name']} {player['total']}{remark}"
