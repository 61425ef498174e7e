"""`tournament`, and the options that it shares with `contest`."""

import functools
from dataclasses import fields
from typing import Any

import click

from mexican_train.engine.errors import InputError
from mexican_train.referee.cli import options as shared
from mexican_train.referee.cli.competitions import (
    MAX_GAMES,
    competition_options,
    export_options,
    run_and_show,
    standings_options,
)
from mexican_train.referee.common.game_options import read_clocks
from mexican_train.referee.competitions.gradebook.book import Gradebook
from mexican_train.referee.competitions.tournament.file import TournamentFile, read_tournament_file
from mexican_train.referee.competitions.tournament.play import Tournament, TournamentOptions
from mexican_train.referee.viewer.exports import Exports

#: The command line adds to a file's values of these, in `_with_file`.
_ADDED_TO = ("rule", "option", "movetime", "time")
#: Only `tournament` has these options, but `contest` hides a TOML file's from its bots too.
_CLASS_FILES = ("roster", "gradebook")


def _read_file(
    context: click.Context, _: click.Parameter, bots: tuple[str, ...]
) -> TournamentFile | tuple[str, ...]:
    """Makes a TOML file's values the defaults. The argument is eager, so that this comes first."""
    options = {
        parameter.opts[-1].removeprefix("--").replace("-", "_"): parameter
        for parameter in context.command.params
        if isinstance(parameter, click.Option)
    }
    file = read_tournament_file(bots, [*options, *_CLASS_FILES])
    if file is None:
        return bots
    context.default_map = defaults = {}
    for key, texts in file.values.items():
        if (option := options.get(key)) is None:
            continue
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
        paths = {key: values.pop(key) for key in _CLASS_FILES if key in values}
        if isinstance(file := own["bots"], TournamentFile):
            own = _with_file(own, file)
            paths = {key: file.values.get(key, [None])[0] for key in _CLASS_FILES} | paths
        book = Gradebook(*map(paths.get, _CLASS_FILES))
        book.note_as_private()  # Before the bots' files are listed.
        own["secrets"] = book.files
        own["is_contest"] = click.get_current_context().command.name != "tournament"
        values |= {} if own["is_contest"] else {"book": book}
        return command(setup=Tournament(TournamentOptions(**own)), **values)

    return with_setup


#: The command gets them as `setup: Tournament`, and `as_json`.
tournament_options = shared.together(
    click.argument(
        "bots",
        nargs=-1,
        metavar="BOT BOT [BOT...] | FOLDER [BOT...] | DOWNLOAD [BOT...] | FILE.toml",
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
@tournament_options
@export_options
@standings_options
def tournament_command(setup: Tournament, exports: Exports, as_json: bool) -> int:
    """Play many games, and rate the bots.

    A BOT is as for `play`. A TOML file may give the bots and any option.
    A DOWNLOAD is a class's hand-ins from Moodle, Canvas, GitHub Classroom or Gradescope.
    Each game goes to the results file as it ends, and the same command resumes.
    """
    return run_and_show(setup, exports, as_json)
