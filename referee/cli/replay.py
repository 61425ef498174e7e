"""`replay`: verifies transcripts, looks into them, and tries a bot on games and suites."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import chain
from typing import Any, NamedTuple

import click

from mexican_train.engine.errors import InputError
from mexican_train.protocol.transcript import Header
from mexican_train.referee.cli import options as shared
from mexican_train.referee.cli.exit_status import FAILED, OF_STATUS, of_error, worst_of
from mexican_train.referee.cli.help import command
from mexican_train.referee.common.game_options import MAX_MILLISECONDS
from mexican_train.referee.programs import earlier
from mexican_train.referee.programs.program import recorded_fingerprint
from mexican_train.referee.replay.position import Position, position_at, position_of_paste
from mexican_train.referee.replay.verdict import (
    IsPosition,
    Judged,
    Unreadable,
    Verdict,
    judge_several,
)
from mexican_train.referee.reports import bot_report, position_report, timing, verdict_report
from mexican_train.referee.reports.terminal import print_json, say, say_lines, show, warn
from mexican_train.referee.reports.verdict_report import one_line
from mexican_train.referee.results import logs
from mexican_train.referee.results.logs import Judge, LoggedGame
from mexican_train.referee.sandbox.settings import SandboxChoice, SandboxSettings
from mexican_train.referee.system.shell import command_line, path_word
from mexican_train.referee.table.conditions import Conditions, hidden_in, is_signed_here
from mexican_train.referee.table.seating import Launcher
from mexican_train.referee.transcripts.pasted_position import PastedPosition, is_position
from mexican_train.referee.transcripts.process_history import input_for_new_process
from mexican_train.referee.transcripts.status import Status
from mexican_train.referee.transcripts.versions import Versions
from mexican_train.referee.workbench.candidate import (
    Candidate,
    Score,
    attempts,
    case_as_json,
    passes_needed,
)
from mexican_train.referee.workbench.rerun import (
    Outcome,
    RerunTotals,
    recorded_answer,
    rerun_bot,
    rerun_each,
)
from mexican_train.referee.workbench.suite import Case, find_case, is_suite, save_to_suite

_FOR_BOT = (
    "option",
    "all",
    "min-passed",
    "movetime",
    "no-clock",
    "wait-for-debugger",
    "startup-time",
    "sandbox",
)
_FOR_SAVE = ("best", "avoid", "name")
#: Each way of looking, and the other options that go with it.
_GOES_WITH = {
    "wire": ("seat",),
    "bot": ("seat", "at", *_FOR_BOT),
    "save": ("seat", "at", *_FOR_SAVE),
    "step": ("seat", "at"),
    "why": ("seat", "at"),
    "at": ("seat",),
    "faults": ("seat",),
    "times": ("seat",),
}

_look_options = shared.together(
    click.option(
        "--at",
        metavar="R:T",
        help="Show round R as turn T begins. R:T.N is that turn's Nth action, and R:end the"
        " round's end. In a suite, give a case's number.",
    ),
    click.option(
        "--why", metavar="MOVE", help="Say why a move, such as 11-1@3, is or is not legal there."
    ),
    shared.seat_option("Show only what this seat saw or did."),
    click.option("--step", is_flag=True, help="Step through the game with the keys."),
    click.option(
        "--faults",
        is_flag=True,
        help="List each fault: the question, the answer, the rule, the times and the end of"
        " standard error.",
    ),
    click.option(
        "--times",
        is_flag=True,
        help="List when each question went out and was answered, and what time was charged.",
    ),
    click.option("--wire", is_flag=True, help="Print what --seat was sent, as input for its bot."),
    click.option(
        "--bot",
        metavar="BOT",
        help="Ask BOT for its move --at a position, compare its choices with those of --seat, "
        "or score it on a suite.",
    ),
    click.option(
        "--option",
        metavar="NAME=VALUE",
        multiple=True,
        help="Set an option of --bot. It also gets the seat's other recorded options.",
    ),
    click.option("--all", is_flag=True, help="List every difference of --bot, not only the first."),
    click.option(
        "--min-passed", metavar="N|N%", help="How many of a suite's cases must pass. Default: all."
    ),
    shared.number_option(
        "--movetime",
        1,
        MAX_MILLISECONDS,
        "How many milliseconds to wait for each answer. It does not change the time that the"
        " bot is told. Default: as in the game.",
        unit="MS",
    ),
    shared.startup_choice,
    click.option("--no-clock", is_flag=True, help="Never time --bot out, and show its process id."),
    click.option(
        "--wait-for-debugger",
        is_flag=True,
        help="As --no-clock, and send it nothing until a debugger attaches or you press Enter.",
    ),
    click.option("--save", metavar="SUITE", help="Add the position to a suite file."),
    click.option("--best", metavar="MOVE", multiple=True, help="A move that passes the case."),
    click.option("--avoid", metavar="MOVE", multiple=True, help="A move that fails the case."),
    click.option(
        "--name", metavar="TEXT", help="What to call the case. Default: its game and position."
    ),
    shared.sandbox_choice,
)


class ReplayOptions(NamedTuple):
    """The values of `_look_options`, and --json."""

    at: str | None
    why: str | None
    seat: str | None
    step: bool
    faults: bool
    times: bool
    wire: bool
    bot: str | None
    option: tuple[str, ...]
    all: bool
    min_passed: str | None
    movetime: int | None
    startup_time: int | None
    no_clock: bool
    wait_for_debugger: bool
    save: str | None
    best: tuple[str, ...]
    avoid: tuple[str, ...]
    name: str | None
    sandbox: SandboxChoice
    as_json: bool

    @property
    def given(self) -> list[str]:
        unset = (None, False, (), SandboxChoice())
        given = [name for name, value in self._asdict().items() if value not in unset]
        return [name.replace("_", "-") for name in given if name != "as_json"]

    @property
    def mode(self) -> str | None:
        return next((name for name in _GOES_WITH if name in self.given), None)

    def check(self, files: int) -> None:
        given, mode = self.given, self.mode
        for owner, options in (("bot", _FOR_BOT), ("save", _FOR_SAVE)):
            if owner not in given:
                self.refuse(f"is for --{owner}", *options)
        if files > 1:
            one_game = ("at",) if mode == "bot" else given
            self.refuse("looks into one game; give one LOG", *one_game)
        if mode is None:
            self.refuse("goes with --at, --step, --wire, --bot, --faults or --times", "seat")
            return
        if clashing := [name for name in given if name not in (mode, *_GOES_WITH[mode])]:
            raise InputError(f"give --{mode} or --{clashing[0]}, not both")
        if self.as_json and mode in ("wire", "step"):
            raise InputError(f"give --{mode} or --json, not both")
        if self.seat is None and mode == "wire":
            raise InputError("--wire needs a seat, as in --seat 0")

    def refuse(self, reason: str, *options: str) -> None:
        for name in self.given:
            if name in options:
                raise InputError(f"--{name} {reason}")


def _read_hashes(**given: str | None) -> dict[str, str]:
    """Each is the hash itself, or the whole line that it came in."""
    hashes = {}
    for name, text in given.items():
        if text is not None:
            found = re.findall(r"\b[0-9a-f]{64}\b", text.lower())
            if len(found) != 1:
                raise InputError(
                    f"--{name} takes a hash of 64 hexadecimal digits, not {text[:70]!r}"
                )
            hashes[name] = found[0]
    return hashes


@command(
    "replay",
    examples={
        "Verify a game": "replay game.mtlog",
        "Ask why a move is not legal in round 3, turn 17": (
            "replay game.mtlog --at 3:17 --why 11-1@3"
        ),
        "Find where your bot now plays differently from seat 1": (
            "replay game.mtlog --seat 1 --bot ./mybot"
        ),
    },
    page="disputes.md",
    common="--at --why --seat --step --game",
    groups={
        "Holding it to what you were given": "--receipt --commit --seal --signer",
        "Faults and timing": "--faults --times --wire",
        "Trying a bot": "--bot --option --all --min-passed --movetime --startup-time --no-clock"
        " --wait-for-debugger",
        "Sandbox, for --bot": "--sandbox --sandbox-memory --sandbox-processes --sandbox-read",
        "Saving a test case": "--save --best --avoid --name",
        "For a game typed by hand": "--rules --rule",
    },
)
@click.argument("paths", metavar="LOG...", nargs=-1, required=True)
@shared.game_option
@click.option("--receipt", metavar="DIGEST", help="Check the digest that a bot got at `gameover`.")
@click.option("--seal", metavar="HASH", help="Check the seal that the organiser published.")
@click.option("--commit", metavar="HASH", help="Check the commitment that a bot got at `newgame`.")
@shared.signer_option
@_look_options
@shared.rules_options
@shared.json_option
@shared.gathered("judge", Judge)
@shared.gathered("look", ReplayOptions)
def replay_command(
    paths: tuple[str, ...], judge: Judge, look: ReplayOptions, **hashes: str | None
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
    look.check(len(paths))
    judge = judge._replace(hashes=_read_hashes(**hashes))
    first, game = paths[0], judge.game
    is_many = len(paths) > 1 or (game is None and logs.is_results_file(first))
    if is_many and look.mode is None:
        return _judge_all(paths, judge, look.as_json)
    if is_many and look.mode == "bot":
        look = look._replace(seat=logs.as_version(paths, game, look.seat))
        return _test_bot(paths, logs.games_in(paths, game, look.seat), judge, look)
    try:
        if is_position(first) and not os.path.exists(first):
            raise IsPosition("the argument", first)
        logged = logs.one_game_of(first, game)
        if is_suite(logged.text):
            return _test_bot(paths, iter([logged]), judge, look)
        verdict = judge.of(logged)
    except IsPosition as found:
        needs_game = look.mode not in ("bot", "save") and set(look.given) - {"why"}
        if needs_game or judge.hashes or judge.signers:
            raise
        return _look_at_paste(PastedPosition(first, found.text, judge.base, judge.settings), look)
    if look.mode is not None and verdict.match is not None:
        return _look_into(verdict, look)
    if look.as_json:
        print_json(verdict.as_json())
    elif look.mode is None:
        verdict_report.print_verdict(verdict)
    else:
        warn(one_line(verdict))
    return OF_STATUS[verdict.status]


def _test_bot(
    paths: Sequence[str],
    files: Iterator[LoggedGame | Unreadable],
    judge: Judge,
    look: ReplayOptions,
) -> int:
    """On suites or on many games, as the first file shows."""
    first = next(files)
    if isinstance(first, Unreadable) and (len(paths) == 1 or look.seat is None):
        raise first.error
    if isinstance(first, Unreadable) or not is_suite(first.text):
        return _rerun_games(paths, judge.each(chain([first], files)), look)
    if judge != Judge():
        raise InputError("a suite holds its own rules, and has no hash or signature")
    return _look_at_suites(logs.suites_in(chain([first], files)), look)


def _look_at_paste(pasted: PastedPosition, look: ReplayOptions) -> int:
    look.refuse("needs a game, not a `position` line", "at", "seat", "all", "min-passed")
    status = 0
    if look.mode == "save":
        lines, values = _save(position_of_paste(pasted), "a pasted position", look)
    else:
        lines, values = position_report.pasted_report(pasted, look.why)
    if look.mode == "bot":
        position, candidate = position_of_paste(pasted), _Candidates(look, []).of()
        reply = candidate.ask(position)
        lines += bot_report.reply_lines(candidate.name, position, reply, None)
        values["bot"] = reply.as_json() | {"at": None, "recorded": None}
        status = FAILED if reply.fault else 0
    show(lines, values, look.as_json)
    return status


def _look_into(whole: Verdict, look: ReplayOptions) -> int:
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
        lines, extra, status = _ask_or_save(verdict, look)
    elif mode == "step":
        is_from_start = verdict.moments and look.at is None
        start = 0 if is_from_start else position_report.index_of(verdict, look.at or "1", "--step")
        position_report.step_through(whole, start, seat)
    elif mode == "faults":
        lines = verdict_report.fault_lines(verdict.replay_for("--faults"), seat)
    elif mode == "times":
        lines, extra["times"] = timing.times(verdict.replay_for("--times"), seat)
    else:
        index = position_report.index_of(verdict, look.at, "--why")
        lines, extra = position_report.report(verdict, index, seat, look.why)
    show(lines, verdict.as_json() | extra, look.as_json)
    if not look.as_json and (verdict.status != Status.VERIFIED or verdict.matches):
        warn(one_line(verdict))
    return status


def _judge_all(paths: Sequence[str], judge: Judge, as_json: bool) -> int:
    runs = [path for path in paths if judge.game is None and logs.is_results_file(path)]
    files = [path for path in paths if path not in runs]
    findings: Iterable[Judged] = judge_several(files, judge.one)
    is_contradicted = False
    if len(files) == 2:
        findings = list(findings)
        is_contradicted = any(isinstance(each, Versions) and each.differences for each in findings)
    statuses = set()
    values: dict[str, list[object]] = {"logs": [], "versions": []}
    for finding in chain(findings, judge.each(logs.games_in(runs))):
        statuses.add(_status_of(finding))
        if isinstance(finding, Unreadable):
            warn(f"mt-referee: {finding.error}")
        if as_json:
            key = "versions" if isinstance(finding, Versions) else "logs"
            values[key].append(finding.as_json())
        else:
            say_lines(verdict_report.finding_lines(finding, is_contradicted))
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


def _ask_or_save(verdict: Verdict, look: ReplayOptions) -> tuple[list[str], dict[str, Any], int]:
    """Returns lines, the same as JSON, and the exit status.

    Without --at, a whole game is rerun for --seat, or else the position is where it stops.
    """
    look.refuse("is for a suite", "min-passed")
    seat = verdict.seat(look.seat)
    # A game that was aborted or cut short is just what a bot is debugged on.
    status = FAILED if verdict.status == Status.FAILED else 0
    if look.mode == "bot" and look.at is None and verdict.typed is None:
        if seat is None:
            raise InputError("--bot needs a seat, as in --seat 0, or a position, as in --at 3:17")
        candidate = _Candidates(look, [verdict.path]).of(verdict, seat)
        rerun = rerun_bot(
            verdict, seat, candidate, partial(logs.versions_of, verdict.path), look.all
        )
        status = status if rerun.outcome == Outcome.SAME else FAILED
        return bot_report.rerun_lines(rerun), {"bot": rerun.as_json()}, status
    assert verdict.match is not None
    index = position_report.index_of(verdict, look.at, f"--{look.mode}")
    moment, position = verdict.moments[index], position_at(verdict, index, seat)
    if look.mode == "save":
        return *_save(position, f"{verdict.name} at {moment.place}", look), status
    look.refuse("is for a whole game; leave out --at", "all")
    seat, recorded = position.view.seat, recorded_answer(moment)
    candidate = _Candidates(look, [verdict.path]).of(verdict, seat)
    reply = candidate.ask(position, verdict.match.header.players[seat])
    lines, values = position_report.report(verdict, index, seat, None)
    lines += bot_report.reply_lines(candidate.name, position, reply, recorded)
    values["bot"] = reply.as_json() | {"at": moment.place, "recorded": recorded}
    return lines, values, FAILED if reply.fault else status


def _rerun_games(
    paths: Sequence[str], games: Iterable[Verdict | Unreadable], look: ReplayOptions
) -> int:
    look.refuse("is for a suite", "min-passed")
    look.refuse("looks into one game; choose it with --game N", "at")
    if look.seat is None:
        raise InputError("--bot needs a seat, as in --seat 0 or --seat NAME")
    candidates, tally, rows, statuses = _Candidates(look, paths), RerunTotals(), [], {0}
    candidates.confine_if_any_was()
    for each in rerun_each(games, look.seat, candidates.of, look.all):
        if isinstance(each, Unreadable):
            warn(f"mt-referee: {each.error}")
            rows.append(each.as_json())
            statuses.add(of_error(each.error))
            continue
        verdict, rerun = each
        tally.add(rerun)
        if verdict.status == Status.FAILED:
            warn(one_line(verdict))
            statuses.add(FAILED)
        about = {"transcript": verdict.path, "game": verdict.game_number, "status": verdict.status}
        rows.append(about | {"seat": rerun.seat, "bot": rerun.as_json()})
        if not look.as_json:
            say_lines(bot_report.brief_lines(verdict.name, rerun))
    show(
        bot_report.tally_lines(candidates.name, tally), {**vars(tally), "logs": rows}, look.as_json
    )
    return worst_of({*statuses, 0 if tally.is_same else FAILED})


def _look_at_suites(suites: dict[str, list[Case]], look: ReplayOptions) -> int:
    for_games = "seat", "all", "step", "faults", "times", "wire", "why", "save"
    look.refuse("is for a game, not a suite", *for_games)
    if look.at is not None:
        look.refuse("is for a whole suite; leave out --at", "min-passed")
        [(path, cases)] = suites.items()
        return _look_at_case(path, *find_case(cases, look.at), look)
    if look.bot is None:
        show(*bot_report.listing(suites), look.as_json)
        return 0
    score = Score([], passes_needed(look.min_passed, sum(map(len, suites.values()))))
    candidate = _Candidates(look, list(suites)).of()
    for attempt in attempts(candidate, suites):
        score.attempts.append(attempt)
        if not look.as_json:
            say_lines(bot_report.attempt_lines(candidate.name, attempt, suites))
    if look.as_json:
        print_json(score.as_json())
    else:
        say(bot_report.score_line(candidate.name, score), fg="green" if score.is_enough else "red")
    return 0 if score.is_enough else FAILED


def _look_at_case(path: str, number: int, case: Case, look: ReplayOptions) -> int:
    lines, values = bot_report.case_lines(number, case), case_as_json(path, number, case)
    passed = True
    if look.bot is not None:
        candidate = _Candidates(look, [path]).of()
        reply = candidate.ask(case.position)
        passed = case.accepts(reply.move)
        lines += bot_report.reply_lines(candidate.name, case.position, reply, None)
        lines.append("The case passes." if passed else "The case fails.")
        values |= {"passed": passed} | reply.as_json()
    show(lines, values, look.as_json)
    return 0 if passed else FAILED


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
                match = None if logs.is_results_file(path) else Verdict(path).match
                self._sandbox = (
                    self._sandbox or _recorded(path, match.header if match else None).sandbox
                )

    def of(self, verdict: Verdict | None = None, seat: int = 0) -> Candidate:
        look, header = self._look, verdict.match.header if verdict and verdict.match else None
        recorded = _recorded(verdict.path, header) if verdict else Conditions()
        self._sandbox = recorded.sandbox or self._sandbox
        conditions = recorded._replace(sandbox=self._sandbox).under(look.sandbox, look.startup_time)
        if conditions not in self._made:
            if (sandbox := conditions.sandbox) and not look.sandbox.wanted:
                limits = f"{sandbox.memory} MiB, {sandbox.processes} processes"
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
        is_same = was in (None, candidate.fingerprint, candidate.origin[1])
        if was and not is_same and candidate.entry and earlier.began_game(header):
            is_same = earlier.had_sha256(candidate.entry, was)
        if is_meant and not is_same:
            warn(f"The files of {candidate.name} are not those that played this game.")


def _recorded(path: str, header: Header | None) -> Conditions:
    if logs.is_results_file(path):
        return Conditions.of_tags({**_tags_of_competition(path), **(header.tags if header else {})})
    return Conditions.of_header(header) if header else Conditions()


@cache  # Opening a signed file hashes all of it.
def _tags_of_competition(path: str) -> dict[str, str]:
    from mexican_train.referee.results.results_file import ResultsFile

    with ResultsFile(path) as results:
        return results.conditions().tags()


def _save(position: Position, origin: str, look: ReplayOptions) -> tuple[list[str], dict[str, Any]]:
    case = Case.of(look.name or origin, position, look.best, look.avoid)
    lines, saved = save_to_suite(look.save or "-", [case])
    return lines, {"saved": saved}
