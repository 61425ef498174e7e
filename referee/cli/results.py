"""`mt-referee results`"""

import sys
from typing import Any

import click

from mexican_train.engine.errors import InputError
from mexican_train.referee.cli.events import (
    choices_option,
    export_options,
    show_report,
    show_results,
)
from mexican_train.referee.cli.options import json_option, signer_option
from mexican_train.referee.common.plural import counted
from mexican_train.referee.competitions.exports import write_export
from mexican_train.referee.competitions.figures.standings import Standings
from mexican_train.referee.reports.report import (
    game_line,
)
from mexican_train.referee.reports.terminal import print_json, say
from mexican_train.referee.results.records import CompetitionKind
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.signing.signers import Signers
from mexican_train.referee.system.shell import command_line, path_word
from mexican_train.referee.viewer.exports import Exports

_A_NUMBER = click.IntRange(1, 1 << 60)
_REPORTED = CompetitionKind.TOURNAMENT, CompetitionKind.COMPARE, CompetitionKind.TUNE


@click.command("results")
@click.argument("path", metavar="DB")
@click.option("--bot", metavar="NAME", help="A tournament's feedback for that entrant, or version.")
@click.option("--list", "as_list", is_flag=True, help="List the games.")
@click.option("--game", type=_A_NUMBER, metavar="N", help="Print that game's transcript.")
@click.option("-o", "--output", metavar="FILE", help="Write the transcript of --game to a file.")
@click.option(
    "--before-ruling", type=_A_NUMBER, metavar="N", help="The --game that this rerun set aside."
)
@export_options
@choices_option
@signer_option
@json_option
def command(
    path: str,
    bot: str | None,
    as_list: bool,
    game: int | None,
    output: str | None,
    before_ruling: int | None,
    signers: Signers | None,
    as_json: bool,
    **values: Any,
) -> None:
    """Show the standings or the verdict in a results file, or take a game from it.

    The file may be of a run that is still going. A run without --db prints where its file is,
    under ~/.local/state/mt-referee/results or $XDG_STATE_HOME.

    \b
    mt-referee results league.db --html league.html
    mt-referee results league.db --bot ann
    mt-referee results league.db --game 7 | mt-referee view -
    """
    exports = Exports(**values)
    wants_export = bool(exports.csv or exports.html)
    if game is None and (output or before_ruling):
        raise InputError("-o and --before-ruling go with --game N")
    if (game is not None) + (bot is not None) + as_list + wants_export > 1 or (game and as_json):
        raise InputError(
            "ask for one thing: the standings, --bot, --list, or the transcript of --game"
        )
    exports.check(path)
    with ResultsFile(path) as results:
        results.require_signer(signers)
        if game is not None:
            _pull_out(results, game, before_ruling, output)
        elif bot is not None:
            if results.kind != CompetitionKind.TOURNAMENT:
                instead = command_line("analyse", path_word(path), "--seat", bot)
                raise InputError(f"--bot is for a tournament; try `{instead}`")
            _give_feedback(results, bot, exports.choices, as_json)
        elif as_list or (results.kind not in _REPORTED and not wants_export):
            _list_games(results, as_json)
        else:
            show_results(results, as_json, exports)


def _give_feedback(results: ResultsFile, bot: str, choices: int | None, as_json: bool) -> None:
    from mexican_train.referee.competitions.figures.feedback import feedback_for
    from mexican_train.referee.reports.feedback import feedback_report
    from mexican_train.referee.reports.reporter import TERMINAL

    standings = Standings.of_file(results)
    feedback = feedback_for(results, standings, bot, choices, TERMINAL)
    show_report(feedback_report(results, feedback, standings), as_json)


def _pull_out(results: ResultsFile, game: int, ruling: int | None, output: str | None) -> None:
    text = results.transcript(game, ruling or 0)
    if text is None:
        if results.kind == CompetitionKind.TOURNAMENT:
            results.plan.refuse_dropped(game)
        which = f"game {game}" + (f" that ruling {ruling} set aside" if ruling else "")
        games = counted(results.count(), "game")
        raise InputError(f"{results.path} has no {which}; --list shows its {games}")
    if output not in (None, "-"):
        write_export(str(output), text, text, "this game")
        say(f"Wrote {output}.")
    elif sys.stdout.isatty():
        for line in text.decode("utf-8", "replace").splitlines():
            say(line)
    else:
        sys.stdout.buffer.write(text)


def _list_games(results: ResultsFile, as_json: bool) -> None:
    counting = {game.id for game in results.counting_games()}
    if as_json:
        games = [it.as_dict() | {"counts": it.id in counting} for it in results.games()]
        print_json({"games": len(games), "list": games})
        return
    for game in results.games():
        say(game_line(game) + "  (does not count)" * (game.id not in counting))
