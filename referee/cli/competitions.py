"""What the commands for competitions share, and `results`, which shows any competition."""

import sys
from collections.abc import Callable
from contextlib import suppress

import click

from mexican_train.engine.errors import Error, InputError
from mexican_train.protocol.text import printable
from mexican_train.referee.cli import options as shared
from mexican_train.referee.cli.exit_status import ABORTED
from mexican_train.referee.cli.help import command
from mexican_train.referee.common.plural import counted
from mexican_train.referee.competitions.compare.comparison import Comparison
from mexican_train.referee.competitions.exports import write_export
from mexican_train.referee.competitions.figures.standings import Standings
from mexican_train.referee.competitions.gradebook.book import Gradebook
from mexican_train.referee.competitions.run.driver import Competition, GameAborted, run
from mexican_train.referee.competitions.tune.tuning import Tuning
from mexican_train.referee.reports.comparison import comparison_report, tuning_report
from mexican_train.referee.reports.progress import TERMINAL
from mexican_train.referee.reports.report import Games, Report, print_blocks, show_report
from mexican_train.referee.reports.score_sheet import fault_report
from mexican_train.referee.reports.standings import standings_report
from mexican_train.referee.reports.terminal import print_json, say, say_lines, warn
from mexican_train.referee.results.records import CompetitionKind
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.results.settings import latest_paths
from mexican_train.referee.signing.signers import Signers
from mexican_train.referee.system.shell import command_line, path_word
from mexican_train.referee.system.signals import Terminated
from mexican_train.referee.transcripts.replay import Replay
from mexican_train.referee.viewer.exports import Exports
from mexican_train.referee.viewer.page_file import DEFAULT_PAGES

MAX_GAMES = 100_000_000
_MAX_TITLE = 200


def _read_title(_: click.Context, __: click.Parameter, text: str | None) -> str | None:
    if text and len(text) > _MAX_TITLE:
        raise InputError(f"a title has at most {_MAX_TITLE} characters, and this has {len(text)}")
    return text and printable(" ".join(text.split()))


#: All but those of the sandbox, whose default depends on the competition.
competition_options = shared.together(
    click.option(
        "--db",
        metavar="FILE",
        help="The results file. The same command resumes it. Default: one in your state folder,"
        " whose name is printed.",
    ),
    shared.number_option(
        "--jobs",
        1,
        512,
        "How many games are played at once. It changes no result of deterministic bots."
        " Default: the cores available.",
    ),
    click.option(
        "--scheduler",
        metavar="ADDRESS",
        help="Start the bots and play on the workers of this Dask scheduler, as in"
        " tcp://HOST:8786.",
    ),
    click.option(
        "--pin",
        is_flag=True,
        help="Keep each table on one core, even if its bots think on several threads.",
    ),
    shared.number_option(
        "--max-bots",
        2,
        256,
        "The most bot processes kept alive at a table. Default: twice its seats.",
    ),
    click.option(
        "--fresh",
        is_flag=True,
        help="Start the bots anew for each game. Default: keep them running between games.",
    ),
    shared.rules_options,
    shared.seed_options,
    shared.bot_option,
    shared.clock_options,
    shared.fault_option,
    shared.startup_option,
    shared.sign_option,
    shared.json_option,
)


#: The command gets `title`, and `exports: Exports` with `--choices` if it has `standings_options`.
export_options = shared.together(
    click.option("--csv", metavar="FILE", help="Write the figures as CSV, for a spreadsheet."),
    click.option(
        "--html",
        metavar="FILE|FOLDER",
        help="Write a web site with plots and pages for games. A name with no suffix is a folder,"
        " which gets index.html.",
    ),
    click.option(
        "--title",
        callback=_read_title,
        help="The title of the site, in at most 200 characters. The results file keeps it, and"
        ' "" restores the default.',
    ),
    shared.number_option(
        "--pages",
        0,
        None,
        f"How many games get a page beside the report. Default: {DEFAULT_PAGES}, and those"
        " that the entrants' pages point to.",
    ),
    shared.gathered("exports", Exports),
)
standings_options = shared.together(
    shared.number_option(
        "--choices",
        0,
        10**9,
        "About how many of each bot's choices the coach looks at for its feedback; 0 for"
        " none. Default: 1000 for `results --bot` (20 if the engine is uncompiled). A site"
        " gets 3000 in all and at most 300 for a bot, but none with over 40 bots or an"
        " uncompiled engine.",
    ),
    click.option("--roster", metavar="FILE", help="The class list, as CSV, to match hand-ins to."),
    click.option("--gradebook", metavar="FILE", help="Write that list with each student's result."),
)


_REPORTS: dict[str, Callable[[ResultsFile], Report]] = {
    CompetitionKind.TOURNAMENT: lambda file: standings_report(file, Standings.of_file(file)),
    CompetitionKind.COMPARE: lambda file: comparison_report(Comparison.of_file(file)),
    CompetitionKind.TUNE: lambda file: tuning_report(Tuning(file)),
}


def _show_results(results: ResultsFile, as_json: bool, exports: Exports | None = None) -> None:
    report = _REPORTS.get(results.kind, _REPORTS[CompetitionKind.TOURNAMENT])(results)
    show_report(report, as_json)
    if exports and exports.are_wanted:
        exports.write(results, report, TERMINAL)


def run_and_show(competition: Competition, exports: Exports, as_json: bool) -> int:
    """Play a competition of any kind, show and export its results, and return the exit status."""
    exports.check(competition.path)
    try:
        run(competition, TERMINAL)
    except GameAborted as stop:
        replay = Replay(stop.result.transcript.decode()).run()
        for fault in replay.match.faults:
            say_lines(fault_report(replay.header, fault), err=True)
        warn(str(stop))
        return ABORTED
    except KeyboardInterrupt as stop:
        # After Ctrl-C, show what the file has. A request to terminate is obeyed at once.
        if not isinstance(stop, Terminated):
            with suppress(Error), ResultsFile(competition.path) as results:
                if results.kind != CompetitionKind.TOURNAMENT and results.count():
                    _show_results(results, as_json)
        raise
    with ResultsFile(competition.path) as results:
        _show_results(results, as_json, exports)
    return 0


class _ResultsPath(click.types.StringParamType):
    def get_missing_message(self, param: click.Parameter, ctx: click.Context | None) -> str | None:
        lines = [f"\n  {command_line('results', path_word(path))}" for path in latest_paths(5)]
        return "This folder's latest results, the newest first:" + "".join(lines) if lines else None


@command(
    "results",
    examples={
        "Show the standings, and write them as a web site": (
            "results league.db --html site/index.html"
        ),
        "Show one entrant's feedback": "results league.db --bot ann",
        "Take out the transcript of game 7": "results league.db --game 7 -o game7.mtlog",
    },
    page="tournaments.md",
    common="--bot --html --csv --signer",
    groups={
        "Single games": "--list --game --output --before-ruling",
    },
)
@click.argument("path", metavar="DB", type=_ResultsPath())
@click.option(
    "--bot", metavar="NAME", help="Show a tournament's feedback for that entrant or version."
)
@click.option("--list", "as_list", is_flag=True, help="List the games, and whether each counts.")
@shared.number_option("--game", 1, shared.LAST_GAME, "Print the transcript of game number N.")
@click.option("-o", "--output", metavar="FILE", help="Write the transcript of --game to a file.")
@shared.number_option(
    "--before-ruling",
    1,
    shared.LAST_GAME,
    "Take the earlier play of --game, which ruling number N set aside.",
)
@export_options
@standings_options
@shared.signer_option
@shared.json_option
def results_command(
    path: str,
    bot: str | None,
    as_list: bool,
    game: int | None,
    output: str | None,
    before_ruling: int | None,
    signers: Signers | None,
    as_json: bool,
    exports: Exports,
    title: str | None,
    roster: str | None,
    gradebook: str | None,
) -> None:
    """Show a results file, or take a game from it.

    DB is the file of a tournament, a comparison or a tuning, which may still be going. A run
    without --db prints where its file is, under ~/.local/state/mt-referee/results or
    $XDG_STATE_HOME.
    """
    exports = exports._replace(book=Gradebook(roster, gradebook))
    wants_export = exports.are_wanted or title is not None
    if game is None and (output or before_ruling):
        raise InputError("-o and --before-ruling go with --game N")
    if (game is not None) + (bot is not None) + as_list + wants_export > 1 or (game and as_json):
        raise InputError(
            "ask for one thing: the standings, --bot, --list, or the transcript of --game"
        )
    exports.check(path)
    with ResultsFile(path) as results:
        results.require_signer(signers)
        if title is not None and title != results.facts.title:
            _retitle(results, title)
        if game is not None:
            _pull_out(results, game, before_ruling, output)
        elif bot is not None:
            if results.kind != CompetitionKind.TOURNAMENT:
                instead = command_line("analyse", path_word(path), "--seat", bot)
                raise InputError(f"--bot is for a tournament; try `{instead}`")
            _give_feedback(results, bot, exports.choices, as_json)
        elif as_list or (results.kind not in _REPORTS and not wants_export):
            _list_games(results, as_json)
        else:
            _show_results(results, as_json, exports)


def _retitle(results: ResultsFile, title: str) -> None:
    results.facts.title = title
    try:
        with ResultsFile(results.path, write=True) as writer:
            writer.set_title(title)
    except Error as error:
        cause = "only the run that signs the file can change it" if results.signed_by else error
        warn(f"The title is for this once, and is not kept: {cause}")


def _give_feedback(results: ResultsFile, bot: str, choices: int | None, as_json: bool) -> None:
    from mexican_train.referee.competitions.figures.feedback import feedback_for
    from mexican_train.referee.reports.feedback import feedback_report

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
        say_lines(text.decode("utf-8", "replace").splitlines())
    else:
        sys.stdout.buffer.write(text)


def _list_games(results: ResultsFile, as_json: bool) -> None:
    counting = {game.id for game in results.counting_games()}
    others = [game for game in results.games() if game.id not in counting]
    not_counted = {game.id: results.plan.why_not_counted(game.id, game.lineup) for game in others}
    if as_json:
        games = [it.as_dict() | {"counts": it.id not in not_counted} for it in results.games()]
        print_json({"games": len(games), "list": games})
    else:
        print_blocks([Games(results.games(), not_counted)])
