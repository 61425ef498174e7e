"""`mt-referee contest`: a tournament that its entrants can audit."""

import shlex
from collections.abc import Callable
from typing import Any

import click

from mexican_train.referee.cli.events import MAX_GAMES, show_results
from mexican_train.referee.cli.exit_status import FAILED
from mexican_train.referee.cli.options import (
    bot_option,
    json_option,
    limit_options,
    sign_option,
    signer_option,
    together,
)
from mexican_train.referee.cli.tournament import tournament_options
from mexican_train.referee.competitions.audit import verify_tournament
from mexican_train.referee.competitions.figures.standings import Standings
from mexican_train.referee.competitions.tournament import organise
from mexican_train.referee.competitions.tournament.check import check_entries
from mexican_train.referee.competitions.tournament.setup import TournamentSetup
from mexican_train.referee.reports.contest import (
    print_audit,
    print_commitment,
    print_entries_summary,
    print_entry_check,
    print_ruling,
)
from mexican_train.referee.reports.reporter import TERMINAL
from mexican_train.referee.reports.terminal import print_json, warn
from mexican_train.referee.results.results_file import ResultsFile


class _InOrderOfUse(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group("contest", cls=_InOrderOfUse, invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """Check entries, commit, rule and verify.

    \b
    mt-referee contest check cup
    mt-referee contest commit cup --skip-broken
    mt-referee tournament cup --html cup.html
    mt-referee contest verify cup.db cup-commitment.json
    """
    if context.invoked_subcommand is None:
        click.echo(context.get_help())


@command.command()
@tournament_options
def check(setup: TournamentSetup, as_json: bool) -> int:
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


@command.command()
@tournament_options
@click.option("-o", "--output", metavar="FILE", help="Default: the results file's name, as JSON.")
def commit(setup: TournamentSetup, output: str | None, as_json: bool) -> None:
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


@command.command()
@click.argument("path", metavar="DB")
@click.argument("published", metavar="[COMMITMENT]", required=False)
@click.option("--entry", metavar="PATH", multiple=True, help="See that this entry took part.")
@signer_option
@click.option("--beacon-value", metavar="TEXT", help="See that this is the beacon's value.")
@click.option("--from", "earlier", metavar="DB", help="See that it took this event's top bots.")
@json_option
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


_ruling_options = together(
    click.option("--reason", required=True, metavar="TEXT", help="It is kept with the ruling."),
    sign_option,
    json_option,
)
_db_argument = click.argument("path", metavar="DB")
_game_argument = click.argument("game", type=int, metavar="GAME")


def _rule(ruling: Callable[..., Standings], path: str, as_json: bool, **values: Any) -> None:
    with ResultsFile(path) as results:
        before = Standings.of_file(results)
    standings = ruling(path, **values)
    if as_json:
        show_results(path, as_json)
    else:
        print_ruling(before, standings)
    if standings.due:
        warn(f"To play what is due, run the tournament of {shlex.quote(path)} again.")


@command.command()
@_db_argument
@_game_argument
@_ruling_options
def void(path: str, game: int, reason: str, sign: str | None, as_json: bool) -> None:
    """Rule that a game does not count."""
    _rule(organise.void, path, as_json, game=game, reason=reason, sign=sign)


@command.command()
@_db_argument
@_game_argument
@_ruling_options
def rerun(path: str, game: int, reason: str, sign: str | None, as_json: bool) -> None:
    """Rule that a game is played again, on fresh deals once it has been played."""
    _rule(organise.rerun, path, as_json, game=game, reason=reason, sign=sign)


@command.command()
@_db_argument
@click.argument("name")
@_ruling_options
def disqualify(path: str, name: str, reason: str, sign: str | None, as_json: bool) -> None:
    """Rule an entrant out, with all its versions. Its games still count among the others."""
    _rule(organise.disqualify, path, as_json, bot=name, reason=reason, sign=sign)


@command.command()
@_db_argument
@click.argument("name")
@_ruling_options
def reinstate(path: str, name: str, reason: str, sign: str | None, as_json: bool) -> None:
    """Lift a disqualification, or bring a retired entrant back. It catches up."""
    _rule(organise.reinstate, path, as_json, bot=name, reason=reason, sign=sign)


@command.command()
@_db_argument
@click.argument("bot")
@click.option(
    "--games",
    type=click.IntRange(1, MAX_GAMES),
    metavar="N",
    help="Its games. Default: about as many as each other bot has.",
)
@bot_option
@limit_options
@_ruling_options
def add(path: str, as_json: bool, **values: Any) -> None:
    """Admit a late bot or entry.

    Then run the tournament again, with the newcomer among its bots.
    """
    _rule(organise.add, path, as_json, **values)
