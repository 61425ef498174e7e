"""`mt-referee analyse`"""

from collections.abc import Iterable
from typing import Any

import click

from mexican_train.engine.errors import InputError
from mexican_train.referee.cli import options as shared
from mexican_train.referee.cli.exit_status import FAILED, OF_STATUS
from mexican_train.referee.common.seat_names import find_seats
from mexican_train.referee.common.spelling import is_number
from mexican_train.referee.replay.verdict import Verdict
from mexican_train.referee.reports import coach_report
from mexican_train.referee.reports.terminal import print_json, say, warn
from mexican_train.referee.reports.verdict_report import one_line
from mexican_train.referee.results.logs import Judge, as_version, is_results_file
from mexican_train.referee.transcripts.status import Status
from mexican_train.referee.workbench.coach import Mark, case_of, mistakes, seat_summary
from mexican_train.referee.workbench.suite import open_suite, save_cases

_EVERY_GAME = 1 << 60


@click.command("analyse")
@click.argument("path", metavar="LOG")
@shared.seat_option("Value only this seat's choices.")
@shared.game_option
@click.option(
    "--games",
    metavar="N|all",
    help="How many games of a results file to look at. Default: a sample.",
)
@click.option(
    "--top", type=click.IntRange(0), default=10, metavar="N", help="How many to list. Default: 10."
)
@click.option("--save", metavar="SUITE", help="Add the listed moves to a suite, as moves to avoid.")
@shared.nodes_option
@shared.rules_options
@shared.json_option
def command(
    path: str,
    seat: str | None,
    game: int | None,
    games: str | None,
    top: int,
    save: str | None,
    nodes: int | None,
    base: str | None,
    settings: tuple[str, ...],
    as_json: bool,
) -> int:
    """Value the choices of a game or a results file, and list the costliest.

    Each is valued from what its seat knew. LOG and the exit status are as for `replay`, and a
    game that is cut short is valued as far as it goes. `view --analyse` puts the marks on a page.
    """
    if save is not None:
        open_suite(save)  # A wrong name is refused before the work is done.
    if game is None and is_results_file(path):
        if base is not None or settings:
            raise InputError("a results file holds its own rules; leave out --rules and --rule")
        seat = as_version([path], game, seat)
        return _analyse_run(path, seat, _read_games(games), top, save, nodes, as_json)
    if games is not None:
        raise InputError("--games is for a results file, without --game")
    verdict = Judge(game, base, settings).one(path)
    names = verdict.match.header.names if verdict.match else []
    only: list[int | None] = [*find_seats(seat, names)] if seat is not None and names else [None]
    if verdict.status != Status.VERIFIED:
        say(one_line(verdict.seen_by(only[0])), err=True, fg="red")
    marks = [mark for each in only for mark in coach_report.mark_choices(verdict, each, nodes)]
    seats = [seat_summary(at, name, marks) for at, name in enumerate(names) if {None, at} & {*only}]
    if seats and not as_json:
        rules = [f"--rules={base}"] * (base is not None) + [f"--rule={each}" for each in settings]
        coach_report.print_analysis(seats, mistakes(marks), top, verdict, rules)
    saved = _save(save, [(verdict, each) for each in mistakes(marks)[:top]], as_json)
    if as_json:
        print_json(
            {
                "transcript": path,
                **({} if game is None else {"game": game}),
                "status": verdict.status,
                **verdict.unjudged,
                "seats": seats,
                "costliest": [each.as_json() for each in mistakes(marks)[:top]],
                "choices": [each.as_json() for each in marks],
                **saved,
            }
        )
    return OF_STATUS[verdict.status]


def _analyse_run(
    path: str,
    seat: str | None,
    games: int | None,
    top: int,
    save: str | None,
    nodes: int | None,
    as_json: bool,
) -> int:
    review = coach_report.review_run(path, seat, games, top, nodes)
    listed = review.costliest[:top]
    for number in review.left_out:
        warn(f"mt-referee: left out {path}, game {number}: it does not verify")
    if not as_json:
        coach_report.print_review(path, review, top)
    saved = _save(save, ((Judge(each.game).one(path), each.mark) for each in listed), as_json)
    if as_json:
        costliest = [each.as_json() for each in listed]
        print_json({"results": path, "costliest": costliest, "covered": review.coverage(), **saved})
    return FAILED if review.left_out else 0


def _read_games(text: str | None) -> int | None:
    if text is None:
        return None
    if text.lower() == "all":
        return _EVERY_GAME
    if not is_number(text) or not int(text):
        raise InputError(f"--games takes a number from 1, or `all`, not {text[:40]!r}")
    return int(text)


def _save(path: str | None, moves: Iterable[tuple[Verdict, Mark]], as_json: bool) -> dict[str, Any]:
    if path is None:
        return {}
    from mexican_train.referee.reports.suite_report import saved

    line, values = saved(path, *save_cases(path, [case_of(*each) for each in moves]))
    if not as_json:
        say(line)
    return {"saved": values}
