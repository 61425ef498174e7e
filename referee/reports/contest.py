"""What `contest` says of a commitment, a ruling and an audit."""

from mexican_train.referee.competitions.audit import MOST_PROBLEMS, Audit
from mexican_train.referee.competitions.figures.standings import (
    Standings,
)
from mexican_train.referee.reports.report import print_blocks
from mexican_train.referee.reports.standings import beacon_lines, describe_ruling, standings_blocks
from mexican_train.referee.reports.terminal import say
from mexican_train.referee.reports.verdict_report import print_findings
from mexican_train.referee.results.beacon import Beacon


def print_commitment(digest: str, output: str, db: str, beacon: Beacon | None) -> None:
    say(f"Commitment: {digest}")
    if beacon is None:
        say(f"Publish it, or {output}, before play.")
    else:
        say(f"Beacon: {beacon.source}")
        say(f"Publish {output} before that value exists.")
        say("Once it does, give it to the tournament with --beacon-value.")
    say(f"Keep {db} secret until the last game: it holds the seed.")


def print_ruling(before: Standings, after: Standings) -> None:
    """The last ruling, and what it did to the places."""
    rulings = after.plan.rulings
    say(f"Ruling {len(rulings)}: {describe_ruling(rulings[-1], after.plan)}")
    was = {after.plan.full_name(row.name): row.place for row in before.rows}
    now = {after.plan.full_name(row.name): row.place for row in after.rows}
    moved = [name for name in was | now if was.get(name) != now.get(name)]
    for name in moved:
        if name not in now:
            say(f"{name} leaves the standings, from place {was[name]}.")
        elif name not in was:
            say(f"{name} enters the standings at place {now[name]}.")
        else:
            say(f"{name} moves from place {was[name]} to {now[name]}.")
    if not moved:
        say("No place changes.")
    if (before.games, before.due) != (after.games, after.due):
        say(f"Games that count: {after.games} (was {before.games}). Due: {after.due}.")


def print_audit(path: str, audit: Audit) -> None:
    if audit.problems != audit.left_out:
        for problem in audit.problems:
            is_path = not problem.partition(" ")[0].removesuffix("'s").isalpha()
            say(problem if is_path else problem[0].upper() + problem[1:])
        if not audit.is_concluded:
            say("It is unfinished, so a game that is missing may be still to play.")
        more = " There may be more problems." if len(audit.problems) >= MOST_PROBLEMS else ""
        say(f"{path} does not verify.{more}", fg="red")
        return
    if audit.standings is not None:
        print_blocks([*standings_blocks(audit.standings), ""])
    outcome = "" if audit.standings is None else ", and give these standings"
    say(f"Verified: all {audit.games} games replay{outcome}.", fg="green")
    print_blocks(beacon_lines(audit.beacon))
    print_findings(audit.findings)
    for words in audit.left_out:
        say(f"The results verify, but {words}", fg="yellow")
