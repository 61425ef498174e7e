"""`contest`, which makes a tournament one that its entrants can audit."""

from collections.abc import Callable
from typing import Any

import click

from mexican_train.referee.cli import options as shared
from mexican_train.referee.cli.competitions import (
    MAX_GAMES,
)
from mexican_train.referee.cli.exit_status import FAILED
from mexican_train.referee.cli.tournament import tournament_options
from mexican_train.referee.competitions.audit import verify_tournament
from mexican_train.referee.competitions.figures.standings import Standings
from mexican_train.referee.competitions.tournament import organise
from mexican_train.referee.competitions.tournament.check import check_entries
from mexican_train.referee.competitions.tournament.play import Tournament
from mexican_train.referee.reports.check_report import print_entries_summary, print_entry_check
from mexican_train.referee.reports.contest import print_audit, print_commitment, print_ruling
from mexican_train.referee.reports.progress import TERMINAL
from mexican_train.referee.reports.standings import standings_report
from mexican_train.referee.reports.terminal import print_json, warn
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.system.shell import quoted

_db_argument = click.argument("path", metavar="DB")


class _InOrderOfUse(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group("contest", cls=_InOrderOfUse, invoke_without_command=True)
@click.pass_context
def contest_command(context: click.Context) -> None:
    """Check entries, commit, rule and verify.

    \b
    mt-referee contest check cup
    mt-referee contest commit cup --skip-broken
    mt-referee tournament cup --html cup.html
    mt-referee contest verify cup.db cup-commitment.json
    """
    if context.invoked_subcommand is None:
        click.echo(context.get_help())


@contest_command.command()
@tournament_options
def check(setup: Tournament, as_json: bool) -> int:
    """Build and check every entry, and estimate the length.

    It takes the arguments of `tournament`, and holds the entries to the same rules, table, clock
    and sandbox. The exit status is 1 if an entry fails.
    """
    on_entry = (lambda entry: None) if as_json else print_entry_check
    entries, estimate = check_entries(setup, TERMINAL, on_entry)
    passed = all(entry.passed for entry in entries)
    if as_json:
        checks = [entry.as_dict() for entry in entries]
        print_json({"passed": passed, "entries": checks, "estimate": estimate._asdict()})
    else:
        print_entries_summary(entries, estimate)
    return 0 if passed else FAILED


@contest_command.command()
@tournament_options
@click.option("-o", "--output", metavar="FILE", help="Default: the results file's name, as JSON.")
def commit(setup: Tournament, output: str | None, as_json: bool) -> None:
    """Fix the seed, rules, schedule and entries before play.

    It takes the arguments of `tournament`, starts the results file, and writes a commitment to
    publish. Every bot must build and start, unless --skip-broken leaves it out.
    """
    digest, output = organise.commit(setup, output, TERMINAL)
    with ResultsFile(setup.path) as results:
        beacon, left_out = results.beacon, results.plan.settings.left_out
    if as_json:
        facts = {"commitment": digest, "file": output, "db": setup.path, "left_out": left_out}
        print_json(facts | {"beacon": beacon and beacon._asdict()})
    else:
        print_commitment(digest, output, setup.path, beacon)


@contest_command.command()
@_db_argument
@click.argument("published", metavar="[COMMITMENT]", required=False)
@click.option("--entry", metavar="PATH", multiple=True, help="See that this entry took part.")
@shared.signer_option
@click.option("--beacon-value", metavar="TEXT", help="See that this is the beacon's value.")
@click.option(
    "--from", "earlier", metavar="DB", help="See that it took that tournament's top bots."
)
@shared.json_option
def verify(
    path: str, published: str | None, entry: tuple[str, ...], as_json: bool, **given: Any
) -> int:
    """Replay every game, and hold the standings to the commitment.

    COMMITMENT is the file or the hash that was published before play. No bot is run. The exit
    status is 1 if anything is wrong.
    """
    found = verify_tournament(path, published, entry, TERMINAL, **given)
    if as_json:
        print_json(found.as_dict())
    else:
        print_audit(path, found)
    return FAILED if found.problems else 0


_ruling_options = shared.together(
    click.option(
        "--reason", required=True, metavar="TEXT", help="It is published with the standings."
    ),
    shared.sign_option,
    shared.json_option,
)
_game_argument = click.argument("game", type=int, metavar="GAME")


def _rule(ruling: Callable[..., Standings], path: str, as_json: bool, **values: Any) -> None:
    if as_json:
        standings = ruling(path, **values)
        with ResultsFile(path) as results:
            print_json(standings_report(results, standings).json)
    else:
        with ResultsFile(path) as results:
            before = Standings.of_file(results)
        standings = ruling(path, **values)
        print_ruling(before, standings)
    if standings.due:
        warn(f"To play what is due, run the tournament of {quoted(path)} again.")


@contest_command.command()
@_db_argument
@_game_argument
@_ruling_options
def void(**values: Any) -> None:
    """Rule that a game does not count."""
    _rule(organise.void, **values)


@contest_command.command()
@_db_argument
@_game_argument
@_ruling_options
def rerun(**values: Any) -> None:
    """Rule that a game is played again, on fresh deals once it has been played."""
    _rule(organise.rerun, **values)


@contest_command.command()
@_db_argument
@click.argument("bot", metavar="NAME")
@_ruling_options
def disqualify(**values: Any) -> None:
    """Rule an entrant out, with all its versions. Its games still count among the others."""
    _rule(organise.disqualify, **values)


@contest_command.command()
@_db_argument
@click.argument("bot", metavar="NAME")
@_ruling_options
def reinstate(**values: Any) -> None:
    """Lift a disqualification, or bring a retired entrant back. It catches up."""
    _rule(organise.reinstate, **values)


@contest_command.command()
@_db_argument
@click.argument("bot")
@shared.number_option(
    "--games", 1, MAX_GAMES, "Its games. Default: about as many as each other bot has."
)
@shared.bot_option
@shared.limit_options
@_ruling_options
def add(**values: Any) -> None:
    """Admit a late bot or entry.

    Then run the tournament again, with the newcomer among its bots.
    """
    _rule(organise.add, **values)
