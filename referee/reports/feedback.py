"""The report for one entrant, which is `results --bot` and its page in the site."""

import os
from collections.abc import Iterator, Sequence

from mexican_train.engine.tiles import MEXICAN, Move
from mexican_train.referee.common.plural import counted
from mexican_train.referee.common.seat_names import seat_word
from mexican_train.referee.competitions.figures.costliest import Review
from mexican_train.referee.competitions.figures.feedback import Difference, Feedback, OwnGame
from mexican_train.referee.competitions.figures.play_style import FIGURES
from mexican_train.referee.competitions.figures.standings import Gap, Standings
from mexican_train.referee.reports.first_fault import repeat_command
from mexican_train.referee.reports.report import (
    Aside,
    Evidence,
    Games,
    Private,
    Remark,
    Report,
    ReportItem,
    ReportTable,
    Section,
    Strong,
)
from mexican_train.referee.reports.score_sheet import fault_report
from mexican_train.referee.reports.standings import (
    NOTES,
    describe_ruling,
    heading,
    ruled_entrant,
    standings_table,
)
from mexican_train.referee.results.plan import State, TournamentPlan
from mexican_train.referee.results.programs import short_fingerprint
from mexican_train.referee.results.records import CheckSummary
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.system.shell import command_line, path_word
from mexican_train.referee.workbench.coach import Mark


def feedback_report(results: ResultsFile, feedback: Feedback, standings: Standings) -> Report:
    name, author = feedback.name, feedback.record.author
    title = f"{name}, by {author}" if author else name
    file = path_word(os.path.basename(results.path))
    command = command_line("results", file, "--bot", standings.plan.label(name))
    blocks: list[ReportItem] = [
        Private([Strong(title)]),
        heading(standings),
        *_standing_lines(feedback, standings),
    ]
    if failure := feedback.failure:
        cause, *evidence = failure.lines
        blocks.append(Evidence(f"Its latest hand-in is left out. {cause}", evidence))
    if feedback.standing is not None:
        blocks += ["", standings_table([feedback.standing]), *NOTES]
    if failure or any(each.fingerprint for each in feedback.history):
        blocks.append(Section("versions", "Versions", _versions(feedback, standings.plan)))
    blocks += [
        Section("check", "Check", [_check_in_words(feedback.record.summary())]),
        Section("faults", "Faults", [*_faults(results, feedback, command)]),
        Section("differences", "How its play differs from the leaders'", _play(feedback)),
        Section("costliest", "Costliest moves", [*_moves(results.path, feedback, command)]),
    ]
    if met := feedback.head_to_head:
        about = (
            "The games in which it finished ahead of each other bot, behind it, and level with it."
        )
        rows = [[other, *map(str, each), f"{each.share:.0%}"] for other, each in met.items()]
        table = ReportTable("meetings", ("Against", "Ahead", "Behind", "Tied", "Share"), rows)
        blocks.append(Section("head-to-head", "Head to head", [Aside(about), table]))
    games = Games(
        [each.result for each in feedback.games],
        {each.result.id for each in feedback.games if not each.counts},
    )
    played = f"It played {counted(len(feedback.games), 'game')}."
    blocks.append(Section("played", "Games", [played, games]))
    return Report(title, blocks, feedback.as_dict(standings))


def _versions(feedback: Feedback, plan: TournamentPlan) -> list[ReportItem]:
    failure = feedback.failure
    rows = [
        [
            plan.label(name),
            short_fingerprint(fingerprint) or "none",
            entered[:16].replace("T", " ") if entered else "not noted",
            "could play" if failure and name == feedback.entrant.current else plan.state_of(name),
        ]
        for name, fingerprint, entered in feedback.history
    ]
    if failure:
        rows.append(["latest", short_fingerprint(failure.fingerprint) or "none", "", State.BROKEN])
    headings = "Version", "Fingerprint", "Entered (UTC)", "State"
    return [
        ReportTable("fingerprints", headings, rows, left=range(len(headings))),
        "To see whether your latest version is here, run `mt-referee check` on your own folder, "
        "zip or script. It prints the same fingerprint for the same files.",
    ]


def _faults(results: ResultsFile, feedback: Feedback, command: str) -> Iterator[ReportItem]:
    yield _faults_in_words(feedback.games)
    if len(feedback.faults) < sum([game.result.faults[game.seat] for game in feedback.games]):
        yield f"These are the first {len(feedback.faults)}; `{command}` gives them all."
    shown: dict[tuple[str, ...], int] = {}
    for game, header, fault in feedback.faults:
        is_repeat = bool(fault.stderr) and fault.stderr in shown
        first, *evidence = fault_report(header, fault._replace(stderr=()) if is_repeat else fault)
        evidence += [f"  stderr: as in game {shown[fault.stderr]}"] if is_repeat else []
        shown.setdefault(fault.stderr, game)
        anchor = f"#{fault.round}:{fault.turn}" if fault.id else ""
        yield Evidence(f"Game {game}. {first}", evidence, game, anchor)
    yield Private(
        f"To repeat one: {repeat_command(results, game, header, fault.seat)}"
        for game, header, fault in feedback.faults[:1]
    )


def _moves(path: str, feedback: Feedback, command: str) -> Iterator[ReportItem]:
    yield _coverage_in_words(feedback.review)
    if not feedback.review and feedback.games:
        yield Aside(f"To ask it: {command}")
    moves = feedback.review.costliest if feedback.review else []
    names = {game.result.id: game.result.names for game in feedback.games}
    for game, _, mark in moves:
        words = _mistake_in_words(mark, names[game])
        yield Remark(f"Game {game}, at {mark.at}", words, game, f"#{mark.at}&seat={mark.seat}")
    for game, _, mark in moves[:1]:
        place = ["--game", game, "--at", mark.at, "--seat", seat_word(mark.seat, names[game])]
        yield Private([f"To see one: {command_line('replay', path_word(path), *place)}"])


def _standing_lines(feedback: Feedback, standings: Standings) -> list[str]:
    row, lines = feedback.standing, []
    if row is None:
        lines.append("It is not in the standings.")
    elif row.games:
        lines.append(f"It is in place {row.place} of {len(standings.rows)}.")
    else:
        lines.append("It has played no game that counts.")
    if standings.plan.state_of(feedback.name) == State.ABSENT:
        lines.append("It is missing from the latest download, and plays when it is next handed in.")
    elif feedback.failure and feedback.name == feedback.entrant.current:
        lines.append("This is the last version that could play, and its games still count.")
    elif feedback.name in standings.plan.retired:
        lines.append("It has retired, and its games still count.")
    plan, entrant = standings.plan, feedback.entrant
    if others := [plan.label(each) for each in entrant.versions if each != feedback.name]:
        lines.append(f"Its other versions have rows of their own: {', '.join(others)}.")
    for group in [each for each in plan.alike() if feedback.name in each]:
        alike = [plan.label(each) for each in group if each not in entrant.versions]
        lines.append(f"The same files were handed in by {', '.join(alike)}.")
    if not feedback.failure and (cause := plan.left_out.get(entrant.name)):
        lines.append(f"It is left out. {cause}")
    lines += [_gap_in_words(gap, feedback.name) for gap in feedback.gaps]
    for number, ruling in enumerate(standings.plan.rulings, 1):
        if ruled_entrant(ruling, plan) == entrant.name:
            lines.append(f"Ruling {number}: {describe_ruling(ruling, plan)}")
    return lines


def _gap_in_words(gap: Gap, name: str) -> str:
    other = f"Its lead over {gap.behind}" if gap.ahead == name else f"The lead of {gap.ahead}"
    low, high = gap.interval
    verdict = "tell the two apart" if gap.told_apart else "do not tell the two apart"
    return f"{other} is {gap.lead:z.0f} in rating ({low:.0f} to {high:.0f}): the games {verdict}."


def _check_in_words(check: CheckSummary | None) -> Evidence:
    if check is None:
        return Evidence("No check is on record.", [])
    lines = (check.error or "").splitlines()
    for each in check.checks:
        if failure := each.failure:
            lines.append(f"{each.name}: it {failure.reason}.")
            lines += [f"  {line}" for line in failure.exchange]
            lines += [f"  | {line}" for line in failure.stderr]
            lines.append(f"  Likely fix: {failure.fix}")
        lines += [f"{each.name}: {advice}" for advice in each.advice]
    return Evidence(f"It {'passed' if check.passed else 'failed'} its check ({check.date}).", lines)


def _faults_in_words(games: Sequence[OwnGame]) -> str:
    counts = [game.result.faults[game.seat] for game in games]
    if not any(counts):
        return "It had no faults." if games else "It has played no games."
    where = f"{sum(map(bool, counts))} of its {counted(len(games), 'game')}"
    forfeits = sum([game.forfeited for game in games])
    return f"It had {counted(sum(counts), 'fault')} in {where}, and forfeited {forfeits}."


def _play(feedback: Feedback) -> list[ReportItem]:
    if not feedback.differences:
        return ["There are no finished games to compare."]
    leaders = ", ".join(feedback.leaders)
    headings = "In a game", "Difference", "This bot", "Leaders", "95% interval"
    return [
        f"Means over finished games, beside those of the best placed of the others: {leaders}.",
        ReportTable(
            "play", headings, [_play_cells(each) for each in feedback.differences], left=[0, 1]
        ),
    ]


def _play_cells(difference: Difference) -> list[str]:
    figure, own, leaders, interval = difference
    verdict, ends = "too few games", "-"
    if interval is not None:
        low, high = interval
        verdict = "more" if low > 0 else "fewer" if high < 0 else "not clear"
        ends = f"{low:+z.2f} to {high:+z.2f}"
    return [FIGURES[figure], verdict, f"{own:.2f}", f"{leaders:.2f}", ends]


def _coverage_in_words(review: Review | None) -> str:
    if review is None:
        return "The coach did not look at its games."
    words = (
        f"The coach looked at {counted(review.choices, 'choice')} in {len(review.games)} of "
        f"{counted(review.out_of, 'game')}, and valued in full the {review.valued} that "
        "looked worst. "
    )
    if review.left_out:
        words += f"It passed over {counted(len(review.left_out), 'game')} that did not verify. "
    if not review.costliest:
        return words + "None of them clearly cost a point."
    return words + "A cost is expected points of lead over the others, with its 95% sampling error."


def _mistake_in_words(mark: Mark, names: Sequence[str]) -> str:
    def deed(move: Move) -> str:
        if move.is_end:
            return "end the turn"
        if not move.is_play:
            return str(move)
        if move.train == MEXICAN:
            return f"play {move.near}-{move.far} on the Mexican train"
        owner = "its own train" if move.train == mark.seat else f"the train of {names[move.train]}"
        return f"play {move.near}-{move.far} on {owner}"

    return (
        f"It chose to {deed(mark.played)}. The coach would {deed(mark.better)}, "
        f"for {mark.cost:.1f} ± {mark.error:.1f} points."
    )
