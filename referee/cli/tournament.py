"""`tournament`, and `contest`, which makes it one that its entrants can audit."""

import functools
import shlex
from collections.abc import Callable
from dataclasses import fields
from typing import Any

import click

from mexican_train.engine.errors import InputError
from mexican_train.referee.cli import options as shared
from mexican_train.referee.cli.competitions import (
    MAX_GAMES,
    choices_option,
    competition_options,
    export_options,
    run_and_show,
)
from mexican_train.referee.cli.exit_status import FAILED
from mexican_train.referee.common.game_options import read_clocks
from mexican_train.referee.competitions.audit import verify_tournament
from mexican_train.referee.competitions.figures.standings import Standings
from mexican_train.referee.competitions.tournament import organise
from mexican_train.referee.competitions.tournament.check import check_entries
from mexican_train.referee.competitions.tournament.file import TournamentFile, read_tournament_file
from mexican_train.referee.competitions.tournament.play import Tournament, TournamentOptions
from mexican_train.referee.reports.check_report import print_entries_summary, print_entry_check
from mexican_train.referee.reports.progress import TERMINAL
from mexican_train.referee.reports.standings import (
    print_audit,
    print_commitment,
    print_ruling,
    standings_report,
)
from mexican_train.referee.reports.terminal import print_json, warn
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.viewer.exports import Exports

#: The command line adds to a file's values of these, in `_with_file`.
_ADDED_TO = ("rule", "option", "movetime", "time")


def _read_file(
    context: click.Context, _: click.Parameter, bots: tuple[str, ...]
) -> TournamentFile | tuple[str, ...]:
    """Makes a TOML file's values the defaults. The argument is eager, so that this comes first."""
    options = {
        parameter.opts[-1].removeprefix("--").replace("-", "_"): parameter
        for parameter in context.command.params
        if isinstance(parameter, click.Option)
    }
    file = read_tournament_file(bots, list(options))
    if file is None:
        return bots
    context.default_map = defaults = {}
    for key, texts in file.values.items():
        option = options[key]
        try:
            value = option.type_cast_value(context, texts if option.multiple else texts[0])
        except click.BadParameter as error:
            raise InputError(f"{file.path}: {key}: {error.message}") from None
        if key not in _ADDED_TO:
            defaults[str(option.name)] = value
    return file


def _with_file(values: dict[str, Any], file: TournamentFile) -> dict[str, Any]:
    """Join the command line to the file, over which it wins."""
    typed = set(filter(shared.is_typed, values))
    if typed.intersection(seeds := ("seed", "seed_file")):
        values |= {name: None for name in seeds if name not in typed}
    is_replaced = values["clocks"].common is not None
    movetimes, banks = [
        [text for text in file.values[key] if ":" in text or not is_replaced]
        for key in ("movetime", "time")
    ]
    try:
        clocks = read_clocks(movetimes, banks)
    except InputError as error:
        raise InputError(f"{file.path}: {error}") from None
    values["clocks"] = values["clocks"].over(clocks)
    table = () if "base" in typed else file.rule_table
    values["settings"] = (*table, *file.values.get("rule", ()), *values["settings"])
    values["options"] = (*file.values["option"], *values["options"])
    return values | {"bots": file.bots, "file": file.path, "entries": file.entries}


def _pass_setup(command: shared.Command) -> shared.Command:
    @functools.wraps(command)
    def with_setup(**values: Any) -> Any:
        names = [each.name for each in fields(TournamentOptions)]
        own = {name: values.pop(name) for name in names if name in values}
        own["sandbox_choice"] = own.pop("sandbox")
        if isinstance(own["bots"], TournamentFile):
            own = _with_file(own, own["bots"])
        own["is_contest"] = click.get_current_context().command.name != "tournament"
        return command(setup=Tournament(TournamentOptions(**own)), **values)

    return with_setup


#: The command gets them as `setup: Tournament`, and `as_json`.
_tournament_options = shared.together(
    click.argument(
        "bots",
        nargs=-1,
        metavar="BOT BOT [BOT...] | FOLDER | FILE.toml",
        is_eager=True,
        callback=_read_file,
    ),
    shared.number_option(
        "--games",
        1,
        MAX_GAMES,
        "The games in all. Raise it to extend a league. Default: about 100 for each bot.",
    ),
    shared.number_option(
        "--players",
        2,
        16,
        "The seats at a table. Default: 4, or the number of bots if that is less.",
    ),
    click.option("--gauntlet", is_flag=True, help="The first bot plays in every game."),
    shared.number_option(
        "--build-time",
        1,
        86_400,
        f"How long an entry's build may take. Default: {TournamentOptions.build_time}.",
        unit="SECONDS",
        default=TournamentOptions.build_time,
    ),
    click.option(
        "--skip-broken", is_flag=True, help="Go on without bots that do not build or start."
    ),
    click.option(
        "--retire", metavar="NAME", multiple=True, help="It plays no more in this league."
    ),
    click.option(
        "--new-versions", is_flag=True, help="In a league, a bot that has changed gets a new row."
    ),
    shared.number_option("--top", 2, None, "Take only the best N of --from."),
    click.option("--from", "earlier", metavar="DB", help="The results of an earlier tournament."),
    click.option(
        "--beacon", metavar="TEXT", help="For `contest commit`: name a future public value."
    ),
    click.option(
        "--beacon-value", metavar="TEXT", help="For `tournament`: that value, once it exists."
    ),
    competition_options,
    shared.sandbox_choice,
    _pass_setup,
)


@click.command("tournament")
@_tournament_options
@export_options
@choices_option
def tournament_command(setup: Tournament, exports: Exports, as_json: bool) -> int:
    """Play many games, and rate the bots.

    A BOT is as for `play`. A TOML file may give the bots and any option.
    Each game goes to the results file as it ends, and the same command resumes.
    """
    return run_and_show(setup, exports, as_json)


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
@_tournament_options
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
@_tournament_options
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
    click.option("--reason", required=True, metavar="TEXT", help="It is kept with the ruling."),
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
        warn(f"To play what is due, run the tournament of {shlex.quote(path)} again.")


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
