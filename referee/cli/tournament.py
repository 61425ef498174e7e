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
from mexican_train.referee.cli.help import command
from mexican_train.referee.common.game_options import read_clocks
from mexican_train.referee.competitions.gradebook.book import Gradebook
from mexican_train.referee.competitions.tournament.file import TournamentFile, read_tournament_file
from mexican_train.referee.competitions.tournament.play import Tournament, TournamentOptions
from mexican_train.referee.viewer.exports import Exports

#: The command line adds to a file's values of these, in `_with_file`.
_ADDED_TO = ("rule", "option", "movetime", "time")
#: Only `tournament` reads these files, but `contest` hides them from its bots too.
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
    file = read_tournament_file(bots, list(options))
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
        if isinstance(file := own["bots"], TournamentFile):
            own = _with_file(own, file)
        book = Gradebook(*map(values.pop, _CLASS_FILES))
        book.note_as_private()  # Before the bots' files are listed.
        own["secrets"] = book.files
        own["is_contest"] = click.get_current_context().command.name != "tournament"
        return command(setup=Tournament(TournamentOptions(**own)), book=book, **values)

    return with_setup


#: The command gets them as `setup: Tournament`, `exports: Exports` and `as_json`.
tournament_options = shared.together(
    click.argument(
        "bots",
        nargs=-1,
        metavar="BOT... | FOLDER | DOWNLOAD | FILE.toml",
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
    click.option(
        "--gauntlet", is_flag=True, help="Seat the first bot in every game. Default: a round robin."
    ),
    shared.number_option(
        "--build-time",
        1,
        86_400,
        f"How many seconds an entry's build may take. Default: {TournamentOptions.build_time}.",
        unit="SECONDS",
        default=TournamentOptions.build_time,
    ),
    click.option(
        "--skip-broken",
        is_flag=True,
        help="Leave out bots that do not build or start, and say why. Default: stop.",
    ),
    click.option(
        "--retire",
        metavar="NAME",
        multiple=True,
        help="Let this bot play no more in the league. Its games still count.",
    ),
    click.option(
        "--new-versions",
        is_flag=True,
        help="Give a bot that has changed a new row in the league, as in ann@2.",
    ),
    shared.number_option(
        "--top", 2, None, "Take only the best N bots of the tournament in --from."
    ),
    click.option(
        "--from",
        "earlier",
        metavar="DB",
        help="The results file of that earlier, finished tournament.",
    ),
    click.option(
        "--beacon",
        metavar="TEXT",
        help="Name a public value that does not exist yet, such as a lottery draw. The deals will"
        " depend on it, so that you cannot pick them.",
    ),
    click.option(
        "--beacon-value",
        metavar="TEXT",
        help="The value of the beacon that `contest commit` named, once it is public.",
    ),
    competition_options,
    shared.sandbox_choice,
    _pass_setup,
    export_options,
    standings_options,
)
TOURNAMENT_GROUPS = {
    "The bots": "--gauntlet --option --skip-broken --build-time",
    "Leagues and finals": "--new-versions --retire --top --from",
    "Rules and deals": "--rules --rule --seed --seed-file --beacon --beacon-value",
    "Clocks and faults": "--movetime --time --time-margin --startup-time --no-clock --on-fault",
}


@command(
    "tournament",
    examples={
        "Rate your bot against three built-in ones": "tournament ./mybot planner greedy random",
        "Play a folder of entries, and write a web site": (
            "tournament cup --skip-broken --html site/index.html"
        ),
        "Take the bots and options from a file": "tournament cup.toml",
    },
    page="tournaments.md",
    common="--games --players --movetime --db --html",
    groups=TOURNAMENT_GROUPS,
    hidden="--beacon",
    epilog="It also accepts the --beacon of `contest commit`, so that one command line serves"
    " both.",
)
@tournament_options
def tournament_command(setup: Tournament, exports: Exports, as_json: bool) -> int:
    """Play many games, and rate the bots.

    A BOT is as for `play`. A FOLDER has an entry in each of its folders or archives. A DOWNLOAD
    is a class's hand-ins from Moodle, Canvas, GitHub Classroom or Gradescope. More BOTs may
    follow either. A TOML file may give the bots and any option.

    Each game goes to the results file as it ends, and the same command resumes.
    """
    return run_and_show(setup, exports, as_json)
