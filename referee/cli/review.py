"""`view`, `analyse` and `export`: a page, the coach's marks or data from recorded games."""

import sys
from collections.abc import Iterable
from typing import Any, NamedTuple

import click

from mexican_train.engine.errors import InputError, NotVerified
from mexican_train.referee.cli import options as shared
from mexican_train.referee.cli.exit_status import FAILED, OF_STATUS, READER_LEFT, of_error
from mexican_train.referee.cli.help import command
from mexican_train.referee.common.seat_names import find_seats
from mexican_train.referee.common.spelling import is_number
from mexican_train.referee.replay.choices import choices_in
from mexican_train.referee.replay.verdict import Unreadable, Verdict
from mexican_train.referee.reports import coach_report
from mexican_train.referee.reports.terminal import say, show, warn
from mexican_train.referee.reports.verdict_report import one_line
from mexican_train.referee.results.logs import Judge, as_version, games_in, is_results_file
from mexican_train.referee.system.streams import output_error
from mexican_train.referee.transcripts.mail import unpack
from mexican_train.referee.transcripts.replay import Replay
from mexican_train.referee.transcripts.status import Status
from mexican_train.referee.viewer.page_file import check_destination, default_name, write_page
from mexican_train.referee.workbench.coach import Mark, case_of, mistakes, seat_summary
from mexican_train.referee.workbench.suite import open_suite, save_to_suite


@command(
    "view",
    examples={
        "Write game.html, to open in a browser": "view game.mtlog",
        "Show only what ann saw, and mark her costly moves": "view game.mtlog --seat ann --analyse",
        "Take game 7 of a tournament": "view league.db --game 7 -o game7.html",
    },
    page="page.md",
    common="--output --game --seat --signer --overwrite",
    groups={
        "The coach": "--analyse --nodes",
        "For a game typed by hand": "--rules --rule",
    },
)
@click.argument("path", metavar="LOG")
@shared.game_option
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="Where to write the page; - is standard output. Default: LOG's name with .html, or"
    " game.html for a pipe.",
)
@click.option(
    "--overwrite",
    is_flag=True,
    help="Replace a file that is not a game page. An earlier page is replaced without it.",
)
@click.option("--analyse", is_flag=True, help="Mark the moves that `analyse` finds costly.")
@shared.seat_option("Put on the page only what this seat saw.")
@shared.nodes_option
@shared.signer_option
@shared.rules_options
@shared.gathered("judge", Judge)
def view_command(
    path: str,
    judge: Judge,
    output: str | None,
    overwrite: bool,
    analyse: bool,
    seat: str | None,
    nodes: int | None,
) -> int:
    """Write a game as a web page to step through.

    LOG is a transcript, or a game typed by hand, which --rules and --rule are for. With
    --game, it is a results file.

    The page is one file and works offline. It is written even for a transcript that does not
    verify (exit status 1) or a game that was aborted (3), and says so at its top.
    """
    from mexican_train.referee.viewer.render import page_of

    if not analyse and nodes is not None:
        raise InputError("--nodes goes with --analyse")
    output = output or default_name(path, judge.game)
    verdict = judge.one(path)
    verdict.require_all_tiles("the page")
    judged = verdict.replay or verdict.typed
    if judged is None:
        say(one_line(verdict), err=True, fg="red")
        say("Its header cannot be read, so no page was written.", err=True)
        return OF_STATUS[verdict.status]
    check_destination(output, overwrite, transcript=path)
    only = verdict.seat(seat)
    marks = mistakes(coach_report.mark_choices(verdict, only, nodes)) if analyse else []
    write_page(output, page_of(judged, marks, verdict=verdict, seat=only))
    if verdict.status != Status.VERIFIED:
        say(one_line(verdict.seen_by(only)), err=True, fg="red")
    if output != "-":
        say(f"Wrote {output}; open it in a browser.")
    return OF_STATUS[verdict.status]


class _AnalyseOptions(NamedTuple):
    at: str | None
    seat: str | None
    games: str | None
    top: int
    save: str | None
    nodes: int | None
    as_json: bool


@command(
    "analyse",
    examples={
        "List the costliest moves of a game": "analyse game.mtlog",
        "Value every legal move in round 3, turn 17": "analyse game.mtlog --at 3:17",
        "Keep a bot's worst moves in a tournament as test cases": (
            "analyse league.db --seat ann --top 20 --save my.suite"
        ),
    },
    page="coach.md",
    groups={
        "For a results file": "--game --games",
        "For a game typed by hand": "--rules --rule",
    },
)
@click.argument("path", metavar="LOG")
@click.option(
    "--at",
    metavar="R:T",
    help="Value every legal move in round R, as turn T begins. R:T.N is that turn's Nth action.",
)
@shared.seat_option("Value only this seat's choices.")
@shared.game_option
@click.option(
    "--games",
    metavar="N|all",
    help="How many games of a results file to look at. Default: a sample with about 3000"
    " choices, or 500 if the engine is uncompiled.",
)
@shared.number_option(
    "--top", 0, None, "How many of the costliest moves to list. Default: 10.", default=10
)
@click.option("--save", metavar="SUITE", help="Add the listed moves to a suite, as moves to avoid.")
@shared.nodes_option
@shared.rules_options
@shared.json_option
@shared.gathered("judge", Judge)
@shared.gathered("options", _AnalyseOptions)
def analyse_command(path: str, judge: Judge, options: _AnalyseOptions) -> int:
    """List the costliest moves of a game or a results file.

    Each choice is valued from what its seat knew. LOG and the exit status are as for `replay`,
    and a game that is cut short is valued as far as it goes. `view --analyse` puts the marks on
    a page.
    """
    if options.at is not None:
        return _analyse_position(path, judge, options.at, options)
    if options.save is not None:
        open_suite(options.save)  # A wrong name is refused before the work is done.
    if judge.game is None and is_results_file(path):
        if judge != Judge():
            raise InputError("a results file holds its own rules; leave out --rules and --rule")
        return _analyse_results(path, options)
    if options.games is not None:
        raise InputError("--games is for a results file, without --game")
    return _analyse_game(judge.one(path), judge, options)


def _analyse_position(path: str, judge: Judge, at: str, options: _AnalyseOptions) -> int:
    if clashing := [f"--{name}" for name in ("games", "top", "save") if shared.is_typed(name)]:
        raise InputError(f"--at values one position; leave out {' and '.join(clashing)}")
    whole = judge.one(path)
    seat = whole.seat(options.seat)
    whole.go_on(at, None, seat)
    verdict = whole.seen_by(seat)
    lines, values = coach_report.position_report(verdict, at, seat, options.nodes)
    if verdict.status != Status.VERIFIED:
        say(one_line(verdict), err=True, fg="red")
    show(lines, _about(verdict) | values, options.as_json)
    return OF_STATUS[verdict.status]


def _about(verdict: Verdict) -> dict[str, Any]:
    game = {} if verdict.game_number is None else {"game": verdict.game_number}
    return {"transcript": verdict.path, **game, "status": verdict.status, **verdict.unjudged}


def _analyse_game(verdict: Verdict, judge: Judge, options: _AnalyseOptions) -> int:
    seat, top, nodes = options.seat, options.top, options.nodes
    names = verdict.match.header.names if verdict.match else []
    only: list[int | None] = [*find_seats(seat, names)] if seat is not None and names else [None]
    if verdict.status != Status.VERIFIED:
        say(one_line(verdict.seen_by(only[0])), err=True, fg="red")
    marks = [mark for each in only for mark in coach_report.mark_choices(verdict, each, nodes)]
    seats = [seat_summary(at, name, marks) for at, name in enumerate(names) if {None, at} & {*only}]
    found = mistakes(marks)
    if seats and not options.as_json:
        coach_report.print_analysis(seats, found, top, verdict, judge)
    values = {
        **_about(verdict),
        "seats": seats,
        "costliest": [each.as_json() for each in found[:top]],
        "choices": [each.as_json() for each in marks],
    }
    _save_and_show([(verdict, each) for each in found[:top]], values, options)
    return OF_STATUS[verdict.status]


def _analyse_results(path: str, options: _AnalyseOptions) -> int:
    seat, games = as_version([path], None, options.seat), _read_games(options.games)
    review = coach_report.review_run(path, seat, games, options.top, options.nodes)
    listed = review.costliest[: options.top]
    for number in review.left_out:
        warn(f"mt-referee: left out {path}, game {number}: it does not verify")
    if not options.as_json:
        coach_report.print_review(path, review, options.top)
    costliest = [each.as_json() for each in listed]
    values = {"results": path, "costliest": costliest, "covered": review.coverage()}
    _save_and_show(((Judge(each.game).one(path), each.mark) for each in listed), values, options)
    return FAILED if review.left_out else 0


def _read_games(text: str | None) -> int | None:
    if text is None:
        return None
    if text.lower() == "all":
        return shared.LAST_GAME
    if not is_number(text) or not int(text):
        raise InputError(f"--games takes a number from 1, or `all`, not {text[:40]!r}")
    return int(text)


def _save_and_show(
    moves: Iterable[tuple[Verdict, Mark]], values: dict[str, Any], options: _AnalyseOptions
) -> None:
    lines: list[str] = []
    if options.save is not None:
        lines, values["saved"] = save_to_suite(options.save, [case_of(*each) for each in moves])
    show(lines, values, options.as_json)


@command(
    "export",
    examples={
        "Write every choice of a game to a file": "export game.mtlog > choices.jsonl",
        "Take one bot's choices from a whole tournament": (
            "export league.db --seat planner > planner.jsonl"
        ),
    },
    page="training.md",
)
@click.argument("paths", nargs=-1, required=True, metavar="LOG...")
@shared.game_option
@shared.seat_option("Print only this seat's choices.")
def export_command(paths: tuple[str, ...], game: int | None, seat: str | None) -> int:
    """Print the choices in recorded games as JSON lines.

    A LOG is a transcript or a results file.
    Each line has a seat's view, its legal moves, its choice and the outcome. A game that is not
    verified is left out and named, and the exit status is then 1, or 2 if it is unreadable.
    """
    status, seat = 0, as_version(paths, game, seat)
    for logged in games_in(paths, game, seat):
        if output_error():
            return READER_LEFT
        try:
            if isinstance(logged, Unreadable):
                raise logged.error
            replay = Replay(unpack(logged.text).text)
            only = None if seat is None else find_seats(seat, replay.header.names)
            choices = [each for each in choices_in(replay) if not only or each.view.seat in only]
        except InputError as error:
            number = "" if isinstance(logged, Unreadable) or not logged.game else logged.game
            # A game's fault may name another seat's tiles.
            is_secret = (
                seat and isinstance(error, NotVerified) and not isinstance(logged, Unreadable)
            )
            cause = "it is not verified" if is_secret else error
            warn(f"mt-referee: left out {logged.path}{number and f', game {number}'}: {cause}")
            status = max(status, of_error(error))
        else:
            sys.stdout.writelines(f"{choice.to_json()}\n" for choice in choices)
    return status
