"""`contest`, which makes a tournament one that its entrants can audit."""

from collections.abc import Callable
from typing import Any

import click

from mexican_train.referee.cli import options as shared
from mexican_train.referee.cli.competitions import (
    MAX_GAMES,
)
from mexican_train.referee.cli.exit_status import FAILED
from mexican_train.referee.cli.help import Group
from mexican_train.referee.cli.tournament import TOURNAMENT_GROUPS, tournament_options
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
from mexican_train.referee.system.shell import command_line, path_word, quoted

_db_argument = click.argument("path", metavar="DB")

#: The options of `tournament` that neither `check` nor `commit` has a use for.
_FOR_PLAY = (
    "--pin --retire --new-versions --html --title --pages --choices --csv --roster --gradebook"
)
_ONE_COMMAND_LINE = (
    "It accepts the other options of `tournament` too, so that one command line serves"
    " `contest check`, `contest commit` and `tournament`."
)


@click.group(
    "contest",
    cls=Group,
    invoke_without_command=True,
    examples={
        "Build and check the entries in the folder cup": "contest check cup",
        "Fix the contest, before you play it with `mt-referee tournament cup`": (
            "contest commit cup --skip-broken"
        ),
        "Afterwards, anyone can audit it": "contest verify cup.db cup-commitment.json",
    },
    page="contests.md",
    groups={
        "Before and after play": "check commit verify",
        "Rulings": "void rerun disqualify reinstate add",
    },
    epilog="Each has its own help, as in `mt-referee contest check --help`.",
)
@click.pass_context
def contest_command(context: click.Context) -> None:
    """Make a tournament one that its entrants can audit."""
    if context.invoked_subcommand is None:
        click.echo(context.get_help())


@contest_command.command(
    examples={
        "Check every entry in the folder cup": "contest check cup",
        "Hold them to the contest's clock and rules": (
            "contest check cup --movetime 100 --rules hub"
        ),
        "Take the entries and options from a file": "contest check cup.toml",
    },
    page="contests.md",
    common="--movetime --rules --rule --players --db",
    groups={
        "The bots": "--option --build-time --fresh --top --from",
        "Clocks and faults": "--time --time-margin --startup-time --no-clock --on-fault",
        "For the estimate": "--games --gauntlet --jobs --max-bots",
    },
    hidden=f"{_FOR_PLAY} --skip-broken --seed --seed-file --beacon --beacon-value --scheduler",
    reworded={
        "--db": "The tournament's results file, in which the checks are kept for the entrants'"
        " feedback. Default: the one that `contest commit` would use.",
        "--sign": "The key of a signed results file, to add the checks to it now.",
    },
    epilog=_ONE_COMMAND_LINE,
)
@tournament_options
def check(setup: Tournament, as_json: bool, **_: object) -> int:
    """Check every entry, and estimate the length.

    It takes the arguments of `tournament`, builds the entries, and holds them to the same rules,
    table, clock and sandbox. The exit status is 1 if an entry fails.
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


@contest_command.command(
    examples={
        "Write cup-commitment.json, to publish before play": "contest commit cup --skip-broken",
        "Let the deals depend on a value that nobody knows yet": (
            'contest commit cup.toml --beacon "Lotto numbers of 9 January"'
        ),
        "Commit to a final between the best four": "contest commit cup --top 4 --from cup.db",
    },
    page="contests.md",
    common="--games --players --movetime --skip-broken --db --output",
    groups=TOURNAMENT_GROUPS
    | {
        "The bots": "--gauntlet --option --build-time --fresh --scheduler",
        "Leagues and finals": "--top --from",
    },
    hidden=f"{_FOR_PLAY} --jobs --max-bots",
    reworded={
        "--db": "The results file to start. Default: one named after the folder or TOML file,"
        " or else a new one here.",
        "--beacon-value": "Refused for a new commitment. Give it to `tournament` once it exists.",
        "--games": "The games in all. Default: about 100 for each bot.",
        "--scheduler": (
            "The games will be played on this Dask cluster, so do not try to start the bots here."
        ),
    },
    epilog=_ONE_COMMAND_LINE,
)
@tournament_options
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="Where to write the commitment. Default: for cup.db, cup-commitment.json.",
)
def commit(setup: Tournament, output: str | None, as_json: bool, **_: object) -> None:
    """Fix the seed, rules and entries before play.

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


@contest_command.command(
    examples={
        "Audit a contest against what was published before play": (
            "contest verify cup.db cup-commitment.json"
        ),
        "Also see that your own entry took part, unchanged": (
            "contest verify cup.db cup-commitment.json --entry mybot"
        ),
    },
    page="contests.md",
)
@_db_argument
@click.argument("published", metavar="[COMMITMENT]", required=False)
@click.option(
    "--entry",
    metavar="PATH",
    multiple=True,
    help="Fail unless an entry had exactly the files of this folder, archive or file.",
)
@shared.signer_option
@click.option(
    "--beacon-value",
    metavar="TEXT",
    help="Fail unless the deals follow from this value of the beacon.",
)
@click.option(
    "--from",
    "earlier",
    metavar="DB",
    help="For a final: verify that earlier tournament too, and fail unless this one began with"
    " its top bots.",
)
@shared.json_option
def verify(
    path: str, published: str | None, entry: tuple[str, ...], as_json: bool, **given: Any
) -> int:
    """Audit a contest's games and standings.

    It replays every game in the results file DB, and holds the standings to COMMITMENT, the file
    or the hash that was published before play. No bot is run. The exit status is 1 if anything
    is wrong, or an --entry was left out.
    """
    found = verify_tournament(path, published, entry, TERMINAL, **given)
    if as_json:
        print_json(found.as_dict())
    else:
        print_audit(path, found)
    return FAILED if found.problems else 0


_ruling_options = shared.together(
    click.option(
        "--reason",
        required=True,
        metavar="TEXT",
        help="Why you rule so. It is published with the standings.",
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
    warn("A site or CSV from before this ruling is out of date. Give --html or --csv its name:")
    warn(f"  {command_line('results', path_word(path), '--html', 'site')}")


@contest_command.command(
    examples={
        "Take game 7 out of the standings": (
            'contest void cup.db 7 --reason "The machine was overloaded"'
        ),
        "In a signed contest, give the key": (
            'contest void cup.db 7 --reason "Power cut" --sign organiser.key'
        ),
    },
    page="contests.md",
    common="--reason --sign",
)
@_db_argument
@_game_argument
@_ruling_options
def void(**values: Any) -> None:
    """Rule that a game does not count.

    GAME is its number, as `mt-referee results DB --list` shows it.
    """
    _rule(organise.void, **values)


@contest_command.command(
    examples={
        "Set game 7 aside": 'contest rerun cup.db 7 --reason "The machine was overloaded"',
        "Then play it, with the tournament's own command": "tournament cup",
    },
    page="contests.md",
    common="--reason --sign",
)
@_db_argument
@_game_argument
@_ruling_options
def rerun(**values: Any) -> None:
    """Rule that a game is played again.

    GAME is its number. It gets fresh deals if it has been played.
    """
    _rule(organise.rerun, **values)


@contest_command.command(
    examples={
        "Take ann out of the standings": 'contest disqualify cup.db ann --reason "Copied code"',
        "Then publish the new standings": "results cup.db --html site/index.html",
    },
    page="contests.md",
    common="--reason --sign",
)
@_db_argument
@click.argument("bot", metavar="NAME")
@_ruling_options
def disqualify(**values: Any) -> None:
    """Rule an entrant out, with all its versions.

    Its games still count among the others.
    """
    _rule(organise.disqualify, **values)


@contest_command.command(
    examples={
        "Let ann back in": 'contest reinstate cup.db ann --reason "Appeal upheld"',
        "Then play the games that she missed": "tournament cup",
    },
    page="contests.md",
    common="--reason --sign",
)
@_db_argument
@click.argument("bot", metavar="NAME")
@_ruling_options
def reinstate(**values: Any) -> None:
    """Bring back a disqualified or retired entrant.

    It catches up when you run the tournament again.
    """
    _rule(organise.reinstate, **values)


@contest_command.command(
    examples={
        "Admit the entry that you have put in cup/zoe": (
            'contest add cup.db cup/zoe --reason "Lost in the mail"'
        ),
        "Then play its games": "tournament cup",
    },
    page="contests.md",
    common="--reason --games --sign",
    groups={
        "The newcomer's settings": "--option --movetime --time",
    },
    reworded={
        "--movetime": (
            "Its own limit for each move, in milliseconds. Default: the tournament's clock."
        ),
    },
)
@_db_argument
@click.argument("bot")
@shared.number_option(
    "--games",
    1,
    MAX_GAMES,
    "How many games it plays. Default: about as many as each other bot has.",
)
@shared.bot_option
@shared.limit_options
@_ruling_options
def add(**values: Any) -> None:
    """Admit a late bot or entry.

    Then run the tournament again, with the newcomer among its bots.
    """
    _rule(organise.add, **values)
