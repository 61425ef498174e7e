"""`mt-referee replay` with `--bot` or `--save`, and on suites."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

from mexican_train.engine.errors import InputError
from mexican_train.protocol.transcript import Header
from mexican_train.referee.cli.exit_status import FAILED, of_error, worst_of
from mexican_train.referee.cli.replay_options import ReplayOptions
from mexican_train.referee.programs.program import recorded_fingerprint
from mexican_train.referee.replay.position import Position, position_at, position_of_paste
from mexican_train.referee.replay.verdict import Unreadable, Verdict
from mexican_train.referee.reports import position_report, rerun_report, suite_report
from mexican_train.referee.reports.terminal import print_json, say, show, warn
from mexican_train.referee.reports.verdict_report import one_line
from mexican_train.referee.results.logs import is_results_file, versions_of
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.sandbox.settings import SandboxSettings
from mexican_train.referee.table.conditions import Conditions, hidden_in, is_signed_here
from mexican_train.referee.table.seating import Launcher
from mexican_train.referee.transcripts.pasted_position import PastedPosition
from mexican_train.referee.transcripts.status import Status
from mexican_train.referee.workbench.candidate import Candidate
from mexican_train.referee.workbench.rerun import (
    Outcome,
    RerunTotals,
    recorded_answer,
    rerun_bot,
    rerun_each,
)
from mexican_train.referee.workbench.scoring import Score, attempts, case_as_json, passes_needed
from mexican_train.referee.workbench.suite import Case, find_case, save_cases

#: Lines, the same as JSON, and the exit status.
Report = tuple[list[str], dict[str, Any], int]


def on_game(verdict: Verdict, look: ReplayOptions) -> Report:
    """Without --at, a whole game is rerun for --seat, or else the position is where it stops."""
    look.refuse("is for a suite", "min-passed")
    seat = verdict.seat(look.seat)
    # A game that was aborted or cut short is just what a bot is debugged on.
    status = FAILED if verdict.status == Status.FAILED else 0
    if look.mode == "bot" and look.at is None and verdict.typed is None:
        if seat is None:
            raise InputError("--bot needs a seat, as in --seat 0, or a position, as in --at 3:17")
        others = partial(versions_of, verdict.path)
        rerun = rerun_bot(
            verdict, seat, _Candidates(look, [verdict.path]).of(verdict, seat), others, look.all
        )
        status = status if rerun.outcome == Outcome.SAME else FAILED
        return rerun_report.rerun_lines(rerun), {"bot": rerun.as_json()}, status
    assert verdict.match is not None
    index = position_report.index_of(verdict, look.at, f"--{look.mode}")
    moment, position = verdict.moments[index], position_at(verdict, index, seat)
    if look.mode == "save":
        return _save(position, f"{verdict.name} at {moment.place}", look, status)
    look.refuse("is for a whole game; leave out --at", "all")
    seat, recorded = position.view.seat, recorded_answer(moment)
    candidate = _Candidates(look, [verdict.path]).of(verdict, seat)
    reply = candidate.ask(position, verdict.match.header.players[seat])
    lines, values = position_report.report(verdict, index, seat, None)
    lines += suite_report.reply_lines(candidate.name, position, reply, recorded)
    values["bot"] = reply.as_json() | {"at": moment.place, "recorded": recorded}
    return lines, values, FAILED if reply.fault else status


def on_paste(pasted: PastedPosition, look: ReplayOptions) -> Report:
    look.refuse("needs a game, not a `position` line", "at", "seat", "all", "min-passed")
    position = position_of_paste(pasted)
    if look.mode == "save":
        return _save(position, "a pasted position", look, 0)
    candidate = _Candidates(look, []).of()
    reply = candidate.ask(position)
    lines, values = position_report.pasted_report(pasted, None)
    lines += suite_report.reply_lines(candidate.name, position, reply, None)
    values["bot"] = reply.as_json() | {"at": None, "recorded": None}
    return lines, values, FAILED if reply.fault else 0


def on_games(
    paths: Sequence[str], games: Iterable[Verdict | Unreadable], look: ReplayOptions, as_json: bool
) -> int:
    look.refuse("is for a suite", "min-passed")
    look.refuse("looks into one game; choose it with --game N", "at")
    if look.seat is None:
        raise InputError("--bot needs a seat, as in --seat 0 or --seat NAME")
    candidates, tally, logs, statuses = _Candidates(look, paths), RerunTotals(), [], {0}
    candidates.confine_if_any_was()
    for each in rerun_each(games, look.seat, candidates.of, look.all):
        if isinstance(each, Unreadable):
            warn(f"mt-referee: {each.error}")
            logs.append(each.as_json())
            statuses.add(of_error(each.error))
            continue
        verdict, rerun = each
        tally.add(rerun)
        if verdict.status == Status.FAILED:
            warn(one_line(verdict))
            statuses.add(FAILED)
        about = {"transcript": verdict.path, "game": verdict.game_number, "status": verdict.status}
        logs.append(about | {"seat": rerun.seat, "bot": rerun.as_json()})
        for line in () if as_json else rerun_report.brief_lines(verdict.name, rerun):
            say(line)
    show(rerun_report.tally_lines(candidates.name, tally), {**vars(tally), "logs": logs}, as_json)
    return worst_of({*statuses, 0 if tally.is_same else FAILED})


def on_suites(suites: dict[str, list[Case]], look: ReplayOptions, as_json: bool) -> int:
    look.refuse("is for a game, not a suite", "seat", "all", "step", "faults", "times", "wire")
    look.refuse("is for a game, not a suite", "why", "save")
    if look.at is not None:
        look.refuse("is for a whole suite; leave out --at", "min-passed")
        [(path, cases)] = suites.items()
        number, case = find_case(cases, look.at)
        lines, values = suite_report.case_lines(number, case), case_as_json(path, number, case)
        if look.bot is None:
            show(lines, values, as_json)
            return 0
        candidate = _Candidates(look, [path]).of()
        reply = candidate.ask(case.position)
        passed = case.accepts(reply.move)
        lines += suite_report.reply_lines(candidate.name, case.position, reply, None)
        lines.append("The case passes." if passed else "The case fails.")
        show(lines, values | {"passed": passed} | reply.as_json(), as_json)
        return 0 if passed else FAILED
    if look.bot is None:
        show(*suite_report.listing(suites), as_json)
        return 0
    score = Score([], passes_needed(look.min_passed, sum(map(len, suites.values()))))
    candidate = _Candidates(look, list(suites)).of()
    for attempt in attempts(candidate, suites):
        score.attempts.append(attempt)
        for line in () if as_json else suite_report.attempt_lines(candidate.name, attempt, suites):
            say(line)
    if as_json:
        print_json(score.as_json())
    else:
        say(
            suite_report.score_line(candidate.name, score), fg="green" if score.is_enough else "red"
        )
    return 0 if score.is_enough else FAILED


class _Candidates:
    """The --bot, started as the bots of each game were. `paths` are the LOGs."""

    def __init__(self, look: ReplayOptions, paths: Sequence[str]) -> None:
        self.name = look.bot or ""
        self._look, self._paths = look, paths
        self._sandbox: SandboxSettings | None = None
        self._made: dict[Conditions, Candidate] = {}

    def confine_if_any_was(self) -> None:
        """A bot that one game confined must not run free in the games before it."""
        for path in filter(os.path.isfile, self._paths):
            with suppress(InputError):  # It is reported in its turn.
                match = None if is_results_file(path) else Verdict(path).match
                self._sandbox = (
                    self._sandbox or _recorded(path, match.header if match else None).sandbox
                )

    def of(self, verdict: Verdict | None = None, seat: int = 0) -> Candidate:
        look, header = self._look, verdict.match.header if verdict and verdict.match else None
        recorded = _recorded(verdict.path, header) if verdict else Conditions()
        self._sandbox = recorded.sandbox or self._sandbox
        conditions = recorded._replace(sandbox=self._sandbox).under(look.sandbox, look.startup_time)
        if conditions not in self._made:
            if conditions.sandbox and not look.sandbox.wanted:
                limits = (
                    f"{conditions.sandbox.memory} MiB, {conditions.sandbox.processes} processes"
                )
                warn(f"The bot is confined, as on record ({limits}). --no-sandbox trusts it.")
            secrets = hidden_in(header) if header else []
            players = header.players if header else ()
            rivals = [each for each in players if each.bot not in (players[seat].bot, look.bot)]
            self._made[conditions] = Candidate(
                look.bot or "",
                Launcher(conditions, [*self._paths, *secrets], warn),
                look.seat,
                rivals,
                options=look.option,
                limit=look.movetime,
                untimed=look.no_clock,
                awaits_debugger=look.wait_for_debugger,
            )
        if header:
            self._point_out_edits(self._made[conditions], header, seat)
            directory = header.tags.get("directory") if is_signed_here(header) else None
            self._made[conditions].origin = directory, recorded_fingerprint(header, seat)
        self.name = self._made[conditions].name
        return self._made[conditions]

    def _point_out_edits(self, candidate: Candidate, header: Header, seat: int) -> None:
        player, was = header.players[seat], recorded_fingerprint(header, seat)
        is_meant = candidate.name == player.name or self._look.bot == player.bot
        if is_meant and was not in (None, candidate.fingerprint, candidate.origin[1]):
            warn(f"The files of {candidate.name} are not those with which {player.name} played.")


def _recorded(path: str, header: Header | None) -> Conditions:
    if is_results_file(path):
        return Conditions.of_tags({**_tags_of_event(path), **(header.tags if header else {})})
    return Conditions.of_header(header) if header else Conditions()


@cache  # Opening a signed file hashes all of it.
def _tags_of_event(path: str) -> dict[str, str]:
    with ResultsFile(path) as results:
        return results.conditions().tags()


def _save(position: Position, origin: str, look: ReplayOptions, status: int) -> Report:
    path = look.save or "-"
    added, total = save_cases(path, [Case.of(look.name or origin, position, look.best, look.avoid)])
    line, saved = suite_report.saved(path, added, total)
    return [line], {"saved": saved}, status
