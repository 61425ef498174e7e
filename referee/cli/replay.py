"""`mt-referee replay`"""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

import click

from mexican_train.engine.errors import InputError
from mexican_train.referee.cli import options as shared
from mexican_train.referee.cli.exit_status import FAILED, OF_STATUS, of_error, worst_of
from mexican_train.referee.cli.options import signer_option
from mexican_train.referee.cli.replay_options import ReplayOptions, look_options, read_hashes
from mexican_train.referee.replay.verdict import (
    IsPosition,
    Judged,
    Unreadable,
    Verdict,
    judge_several,
)
from mexican_train.referee.reports import position_report, timing, verdict_report
from mexican_train.referee.reports.terminal import print_json, say, show, warn
from mexican_train.referee.reports.verdict_report import finding_lines
from mexican_train.referee.results import logs
from mexican_train.referee.results.logs import Judge, games_in, is_results_file
from mexican_train.referee.signing.signers import Signers
from mexican_train.referee.system.shell import command_line, path_word
from mexican_train.referee.transcripts.pasted_position import PastedPosition, is_position
from mexican_train.referee.transcripts.process_history import input_for_new_process
from mexican_train.referee.transcripts.status import Status
from mexican_train.referee.transcripts.versions import Versions
from mexican_train.referee.workbench.suite import is_suite


@click.command("replay")
@click.argument("paths", metavar="LOG...", nargs=-1, required=True)
@shared.game_option
@click.option("--receipt", metavar="DIGEST", help="Check the digest that a bot got at `gameover`.")
@click.option("--seal", metavar="HASH", help="Check the seal that the organiser published.")
@click.option("--commit", metavar="HASH", help="Check the commitment that a bot got at `newgame`.")
@signer_option
@look_options
@shared.rules_options
@shared.json_option
def command(
    paths: tuple[str, ...],
    game: int | None,
    receipt: str | None,
    seal: str | None,
    commit: str | None,
    signers: Signers | None,
    base: str | None,
    settings: tuple[str, ...],
    as_json: bool,
    **options: Any,
) -> int:
    """Verify a transcript, and look into it.

    LOG is a transcript, or a game typed by hand, which --rules and --rule are for. It may be
    gzipped, quoted in a message, or - for standard input. An excerpt is checked against the
    whole LOG given with it, and two files of one game against each other. A `position` line
    is enough for --why, --bot and --save. A results file stands for all its games, or with
    --game for one. LOG may also be a suite, on which --bot is scored.

    Exit status: 0 verified, 1 failed or unfinished, 2 not a game, 3 aborted. With --bot it is 1
    if the bot differs over a game, fails a suite or makes a fault.
    """
    look, first = ReplayOptions(**options), paths[0]
    look.check(len(paths), as_json)
    hashes = read_hashes(receipt=receipt, seal=seal, commit=commit)
    judge = logs.Judge(game, base, settings, hashes, signers)
    is_many = len(paths) > 1 or (game is None and logs.is_results_file(first))
    if is_many and look.mode is None:
        return _judge_all(paths, judge, as_json)
    if is_many and look.mode == "bot":
        look = look._replace(seat=logs.as_version(paths, game, look.seat))
        return _test_bot(paths, logs.games_in(paths, game, look.seat), judge, look, as_json)
    try:
        if is_position(first) and not os.path.exists(first):
            raise IsPosition("the argument", first)
        logged = logs.one_game_of(first, game)
        if is_suite(logged.text):
            return _test_bot(paths, iter([logged]), judge, look, as_json)
        verdict = judge.of(logged)
    except IsPosition as found:
        if hashes or signers or (look.mode not in ("bot", "save") and set(look.given) - {"why"}):
            raise
        return _look_at_paste(PastedPosition(first, found.text, base, settings), look, as_json)
    if look.mode is not None and verdict.match is not None:
        return _look_into(verdict, look, as_json)
    if as_json:
        print_json(verdict.as_json())
    elif look.mode is None:
        verdict_report.print_verdict(verdict)
    else:
        say(verdict_report.one_line(verdict), err=True)
    return OF_STATUS[verdict.status]


def _test_bot(
    paths: tuple[str, ...],
    files: Iterator[logs.LoggedGame | Unreadable],
    judge: logs.Judge,
    look: ReplayOptions,
    as_json: bool,
) -> int:
    """On suites or on many games, as the first file shows."""
    from mexican_train.referee.cli.replay_bot import on_games, on_suites

    first = next(files)
    if isinstance(first, Unreadable) and (len(paths) == 1 or look.seat is None):
        raise first.error
    if isinstance(first, Unreadable) or not is_suite(first.text):
        return on_games(paths, judge.each(chain([first], files)), look, as_json)
    if judge != logs.Judge():
        raise InputError("a suite holds its own rules, and has no hash or signature")
    return on_suites(logs.suites_in(chain([first], files)), look, as_json)


def _look_at_paste(pasted: PastedPosition, look: ReplayOptions, as_json: bool) -> int:
    if look.mode in ("bot", "save"):
        from mexican_train.referee.cli.replay_bot import on_paste

        lines, values, status = on_paste(pasted, look)
    else:
        (lines, values), status = position_report.pasted_report(pasted, look.why), 0
    show(lines, values, as_json)
    return status


def _look_into(whole: Verdict, look: ReplayOptions, as_json: bool) -> int:
    mode, seat, status = look.mode, whole.seat(look.seat), OF_STATUS[whole.status]
    whole.go_on(look.at, look.why, seat)
    verdict = whole if seat is None else whole.seen_by(seat)
    lines: list[str] = []
    extra: dict[str, Any] = {}
    if mode == "wire":
        others = partial(logs.versions_of, verdict.path)
        sys.stdout.buffer.writelines(
            input_for_new_process(verdict.replay_for("--wire"), seat or 0, others, warn)
        )
    elif mode in ("bot", "save"):
        from mexican_train.referee.cli.replay_bot import on_game

        lines, extra, status = on_game(verdict, look)
    elif mode == "step":
        from mexican_train.referee.reports.stepper import step_through

        is_from_start = verdict.moments and look.at is None
        start = 0 if is_from_start else position_report.index_of(verdict, look.at or "1", "--step")
        step_through(whole, start, seat)
    elif mode == "faults":
        lines = verdict_report.fault_lines(verdict.replay_for("--faults"), seat)
    elif mode == "times":
        lines, extra["times"] = timing.times(verdict.replay_for("--times"), seat)
    else:
        index = position_report.index_of(verdict, look.at, "--why")
        lines, extra = position_report.report(verdict, index, seat, look.why)
    show(lines, verdict.as_json() | extra, as_json)
    if not as_json and (verdict.status != Status.VERIFIED or verdict.matches):
        say(verdict_report.one_line(verdict), err=True)
    return status


def _judge_all(paths: Sequence[str], judge: Judge, as_json: bool) -> int:
    runs = [path for path in paths if judge.game is None and is_results_file(path)]
    files = [path for path in paths if path not in runs]
    findings: Iterable[Judged] = judge_several(files, judge.one)
    is_contradicted = False
    if len(files) == 2:
        findings = list(findings)
        is_contradicted = any(isinstance(each, Versions) and each.differences for each in findings)
    statuses = set()
    values: dict[str, list[object]] = {"logs": [], "versions": []}
    for finding in chain(findings, judge.each(games_in(runs))):
        statuses.add(_status_of(finding))
        if isinstance(finding, Unreadable):
            warn(f"mt-referee: {finding.error}")
        if as_json:
            key = "versions" if isinstance(finding, Versions) else "logs"
            values[key].append(finding.as_json())
        for line in () if as_json else finding_lines(finding, is_contradicted):
            say(line)
    if as_json:
        print_json({"verified": statuses == {0}, **values})
    for path in () if as_json else runs:
        command = command_line("contest", "verify", path_word(path))
        say(f"Each game of {path} is checked by itself here; `{command}` checks it all.")
    return worst_of(statuses)


def _status_of(finding: Judged) -> int:
    if isinstance(finding, Verdict):
        return OF_STATUS[finding.status]
    if isinstance(finding, Unreadable):
        return of_error(finding.error)
    is_wrong = finding.conflict if isinstance(finding, Versions) else not finding.matches
    return FAILED if is_wrong else 0
