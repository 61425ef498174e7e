"""`mt-referee tournament`, whose arguments `contest check` and `contest commit` share."""

import functools
from collections.abc import Callable
from dataclasses import fields
from typing import Any

import click
from click.core import ParameterSource

from mexican_train.engine.errors import InputError
from mexican_train.referee.cli.events import (
    MAX_GAMES,
    choices_option,
    common_options,
    export_options,
    show_results,
)
from mexican_train.referee.cli.options import sandbox_choice, together
from mexican_train.referee.common.game_options import read_clocks
from mexican_train.referee.competitions.run.driver import run
from mexican_train.referee.competitions.tournament.file import TournamentFile, read_tournament_file
from mexican_train.referee.competitions.tournament.play import TournamentCompetition
from mexican_train.referee.competitions.tournament.setup import TournamentOptions, TournamentSetup
from mexican_train.referee.reports.reporter import TERMINAL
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
    source = click.get_current_context().get_parameter_source
    typed = {name for name in values if source(name) == ParameterSource.COMMANDLINE}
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


def _pass_setup(command: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(command)
    def with_setup(**values: Any) -> Any:
        names = [each.name for each in fields(TournamentOptions)]
        own = {name: values.pop(name) for name in names if name in values}
        own["sandbox_choice"] = own.pop("sandbox")
        if isinstance(own["bots"], TournamentFile):
            own = _with_file(own, own["bots"])
        own["is_contest"] = click.get_current_context().command.name != "tournament"
        return command(setup=TournamentSetup(TournamentOptions(**own)), **values)

    return with_setup


#: The command gets them as `setup: TournamentSetup`, and `as_json`.
tournament_options = together(
    click.argument(
        "bots",
        nargs=-1,
        metavar="BOT BOT [BOT...] | FOLDER | FILE.toml",
        is_eager=True,
        callback=_read_file,
    ),
    click.option(
        "--games",
        type=click.IntRange(1, MAX_GAMES),
        metavar="N",
        help="The games in all. Raise it to extend a league. Default: about 100 for each bot.",
    ),
    click.option(
        "--players",
        type=click.IntRange(2, 16),
        metavar="N",
        help="The seats at a table. Default: 4, or the number of bots if that is less.",
    ),
    click.option("--gauntlet", is_flag=True, help="The first bot plays in every game."),
    click.option(
        "--build-time",
        type=click.IntRange(1, 86_400),
        default=TournamentOptions.build_time,
        metavar="SECONDS",
        help=f"How long an entry's build may take. Default: {TournamentOptions.build_time}.",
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
    click.option(
        "--top", type=click.IntRange(2), metavar="N", help="Take only the best N of --from."
    ),
    click.option("--from", "earlier", metavar="DB", help="The results of an earlier event."),
    click.option(
        "--beacon", metavar="TEXT", help="For `contest commit`: name a future public value."
    ),
    click.option(
        "--beacon-value", metavar="TEXT", help="For `tournament`: that value, once it exists."
    ),
    common_options,
    sandbox_choice,
    _pass_setup,
)


@click.command("tournament")
@tournament_options
@export_options
@choices_option
def command(setup: TournamentSetup, as_json: bool, **values: Any) -> None:
    """Play many games, and rate the bots.

    A BOT is as for `play`. A TOML file may give the bots and any option.
    Each game goes to the results file as it ends, and the same command resumes.
    """
    exports = Exports(**values)
    exports.check(setup.path)
    run(TournamentCompetition(setup), TERMINAL)
    show_results(setup.path, as_json, exports)
