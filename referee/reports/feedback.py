"""An entrant's feedback in words, which `results --bot` and the entrant's page share."""

from collections.abc import Sequence

from mexican_train.engine.tiles import MEXICAN, Move
from mexican_train.referee.common.plural import counted
from mexican_train.referee.common.seat_names import seat_word
from mexican_train.referee.competitions.figures.costliest import Review
from mexican_train.referee.competitions.figures.feedback import Difference, Feedback, OwnGame
from mexican_train.referee.competitions.figures.play_style import FIGURES
from mexican_train.referee.competitions.figures.standings import Gap, Meetings, Standings
from mexican_train.referee.reports.first_fault import repeat_command
from mexican_train.referee.reports.score_sheet import fault_report
from mexican_train.referee.reports.standings import (
    HEADINGS,
    NOTES,
    cells,
    describe_ruling,
    game_line,
    heading,
    print_table,
    ruled_entrant,
)
from mexican_train.referee.reports.terminal import say
from mexican_train.referee.results.records import CheckSummary
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.system.shell import command_line, path_word
from mexican_train.referee.workbench.coach import Mark

PLAY_HEADINGS = ("In a game", "Difference", "This bot", "Leaders", "95% interval")
MEETING_HEADINGS = ("Against", "Ahead", "Behind", "Tied", "Share")


def standing_lines(feedback: Feedback, standings: Standings) -> list[str]:
    row, lines = feedback.standing, []
    if row is None:
        lines.append("It is not in the standings.")
    elif row.games:
        lines.append(f"It is in place {row.place} of {len(standings.rows)}.")
    else:
        lines.append("It has played no game that counts.")
    if feedback.name in standings.plan.retired:
        lines.append("It has retired, and its games still count.")
    plan, entrant = standings.plan, feedback.entrant
    if others := [plan.label(each) for each in entrant.versions if each != feedback.name]:
        lines.append(f"Its other versions have rows of their own: {', '.join(others)}.")
    if entrant.same_files_as:
        lines.append(f"The same files were handed in by {', '.join(entrant.same_files_as)}.")
    if cause := plan.left_out.get(entrant.name):
        lines.append(f"It is left out. {cause}")
    lines += [_gap_in_words(gap, feedback.name) for gap in feedback.gaps]
    for number, ruling in enumerate(standings.plan.rulings, 1):
        if ruled_entrant(ruling, plan) == entrant.name:
            lines.append(f"Ruling {number}: {describe_ruling(ruling)}")
    return lines


def _gap_in_words(gap: Gap, name: str) -> str:
    other = f"Its lead over {gap.behind}" if gap.ahead == name else f"The lead of {gap.ahead}"
    low, high = gap.interval
    verdict = "tell the two apart" if gap.told_apart else "do not tell the two apart"
    return f"{other} is {gap.lead:z.0f} in rating ({low:.0f} to {high:.0f}): the games {verdict}."


def check_in_words(check: CheckSummary | None) -> tuple[str, list[str]]:
    """The result of an entry's latest check, and the lines that explain it."""
    if check is None:
        return "No check is on record.", []
    lines = (check.error or "").splitlines()
    for each in check.checks:
        if failure := each.failure:
            lines.append(f"{each.name}: it {failure.reason}.")
            lines += [f"  {line}" for line in failure.exchange]
            lines += [f"  | {line}" for line in failure.stderr]
            lines.append(f"  Likely fix: {failure.fix}")
        lines += [f"{each.name}: {advice}" for advice in each.advice]
    return f"It {'passed' if check.passed else 'failed'} its check ({check.date}).", lines


def faults_in_words(games: Sequence[OwnGame]) -> str:
    counts = [game.result.faults[game.seat] for game in games]
    if not any(counts):
        return "It had no faults." if games else "It has played no games."
    where = f"{sum(map(bool, counts))} of its {counted(len(games), 'game')}"
    forfeits = sum([game.forfeited for game in games])
    return f"It had {counted(sum(counts), 'fault')} in {where}, and forfeited {forfeits}."


def play_in_words(feedback: Feedback) -> str:
    if not feedback.differences:
        return "There are no finished games to compare."
    leaders = ", ".join(feedback.leaders)
    return f"Means over finished games, beside those of the best placed of the others: {leaders}."


def play_cells(difference: Difference) -> list[str]:
    """One for each of `PLAY_HEADINGS`."""
    figure, own, leaders, interval = difference
    verdict, ends = "too few games", "-"
    if interval is not None:
        low, high = interval
        verdict = "more" if low > 0 else "fewer" if high < 0 else "not clear"
        ends = f"{low:+z.2f} to {high:+z.2f}"
    return [FIGURES[figure], verdict, f"{own:.2f}", f"{leaders:.2f}", ends]


def meeting_cells(name: str, meetings: Meetings) -> list[str]:
    """One for each of `MEETING_HEADINGS`."""
    return [name, *map(str, meetings), f"{meetings.share:.0%}"]


def coverage_in_words(review: Review | None) -> str:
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


def mistake_in_words(mark: Mark, names: Sequence[str]) -> str:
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


def print_feedback(feedback: Feedback, standings: Standings, path: str) -> None:
    def section(title: str, *lines: str) -> None:
        say()
        say(title, bold=True)
        for line in lines:
            say(line)

    author = feedback.record.author
    say(f"{feedback.name}, by {author}" if author else feedback.name, bold=True)
    for line in [heading(standings), *standing_lines(feedback, standings)]:
        say(line)
    if feedback.standing is not None:
        say()
        print_table(HEADINGS, [cells(feedback.standing)], left=[1])
        for note in NOTES:
            say(note)
    verdict, lines = check_in_words(feedback.record.summary())
    section("Check", verdict, *lines)
    section("Faults", faults_in_words(feedback.games))
    shown: dict[tuple[str, ...], int] = {}
    for game, header, fault in feedback.faults:
        is_repeat = bool(fault.stderr) and fault.stderr in shown
        first, *evidence = fault_report(header, fault._replace(stderr=()) if is_repeat else fault)
        evidence += [f"  stderr: as in game {shown[fault.stderr]}"] if is_repeat else []
        shown.setdefault(fault.stderr, game)
        for line in [f"Game {game}. {first}", *evidence]:
            say(line)
    for game, header, fault in feedback.faults[:1]:
        with ResultsFile(path) as results:
            say(f"To repeat one: {repeat_command(results, game, header, fault.seat)}")
    section("How its play differs from the leaders'", play_in_words(feedback))
    if feedback.differences:
        print_table(PLAY_HEADINGS, [play_cells(each) for each in feedback.differences], left=[0, 1])
    section("Costliest moves", coverage_in_words(feedback.review))
    moves = feedback.review.costliest if feedback.review else []
    names = {game.result.id: game.result.names for game in feedback.games}
    for game, _, mark in moves:
        say(f"Game {game}, at {mark.at}: {mistake_in_words(mark, names[game])}")
    for game, _, mark in moves[:1]:
        place = ["--game", game, "--at", mark.at, "--seat", seat_word(mark.seat, names[game])]
        say(f"To see one: {command_line('replay', path_word(path), *place)}")
    if feedback.head_to_head:
        section("Head to head")
        rows = [meeting_cells(*each) for each in feedback.head_to_head.items()]
        print_table(MEETING_HEADINGS, rows, left=[0])
    section("Games", f"It played {counted(len(feedback.games), 'game')}.")
    for each in feedback.games:
        say(game_line(each.result.as_dict()) + ("" if each.counts else " (not counted)"))
