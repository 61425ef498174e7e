"""What the coach shows: its progress, the costliest choices, and the moves of one position."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from mexican_train.engine.errors import InputError
from mexican_train.engine.events import move_of
from mexican_train.referee.common.seat_names import seat_word
from mexican_train.referee.replay.position import position_at
from mexican_train.referee.replay.verdict import Verdict
from mexican_train.referee.reports.position_report import index_of, position_lines
from mexican_train.referee.reports.progress import Progress
from mexican_train.referee.reports.terminal import padded, say, shortened, width_of
from mexican_train.referee.results.logs import Judge
from mexican_train.referee.system.shell import command_line, path_word
from mexican_train.referee.workbench.coach import Mark, choices_among, mark, mark_move

if TYPE_CHECKING:
    from mexican_train.referee.competitions.figures.costliest import Review

_COST = "A cost is expected points of lead over the others, with its 95% sampling error."


def mark_choices(verdict: Verdict, seat: int | None, nodes: int | None) -> list[Mark]:
    """A mark for each choice of the seat, or with None of all seats, with a progress bar."""
    verdict.require_all_tiles("the coach")
    choices = choices_among(verdict.moments, seat)
    marks = []
    with Progress(0, len(choices), "choices") as progress:
        for choice in choices:
            marks.append(mark(choice, nodes))
            progress.advance()
    return marks


def position_report(
    verdict: Verdict, at: str, seat: int | None, nodes: int | None
) -> tuple[list[str], dict[str, Any]]:
    """What each legal move would cost at one choice, as lines and as JSON."""
    index = index_of(verdict, at, "--at")
    assert verdict.match is not None
    moment, position = verdict.moments[index], position_at(verdict, index, seat)
    legal, seat, marks = position.go.legal, position.view.seat, []
    if len(legal) == 1:
        raise InputError(f"at {moment.place} there is nothing to value: only {legal[0]} is legal")
    with Progress(0, len(legal), "moves") as progress:
        for move in legal:
            marks.append(mark_move(moment, move, nodes))
            progress.advance()
    best = marks[0].better
    played = move_of(moment.events[0]) if choices_among([moment], seat) else None
    marks.sort(key=lambda each: (each.played is not best, each.cost))
    lines = position_lines(verdict.match.header, moment, seat)
    lines += ["", f"{'Move':<9} {'Cost':>6}"]
    for each in marks:
        remarks = ["the champion's choice"] * (each.played is best)
        remarks += ["played"] * (each.played is played)
        cost = f"{each.cost:6.1f} +- {each.error:<4.1f}"
        lines.append(f"{each.played!s:<9} {cost}  {', '.join(remarks)}".rstrip())
    moves = [
        {"move": str(each.played), "cost": round(each.cost, 2), "error": round(each.error, 2)}
        for each in marks
    ]
    values = {key: getattr(marks[0], key) for key in ("at", "round", "turn", "seat")}
    values |= {"played": played and str(played), "better": str(best), "moves": moves}
    return [*lines, "", _COST], values


def review_run(
    path: str, seat: str | None, games: int | None, top: int, nodes: int | None
) -> "Review":
    """The costliest moves of a results file, with a progress bar."""
    from mexican_train.referee.competitions.figures.costliest import SHORTLIST, costliest_moves
    from mexican_train.referee.results.results_file import ResultsFile

    shown = 0
    with ResultsFile(path) as results, Progress(0, 100, "done") as progress:

        def advance(share: float) -> None:
            nonlocal shown
            while shown < min(share * 100, 100):
                shown += 1
                progress.advance()

        shortlist = max(SHORTLIST, 4 * top)
        return costliest_moves(
            results, seat, games=games, shortlist=shortlist, nodes=nodes, on_progress=advance
        )


def print_review(path: str, review: "Review", top: int) -> None:
    from mexican_train.referee.results.results_file import ResultsFile

    listed = review.costliest[:top]
    labels = [f"{each.mark.seat} {shortened(each.name)}" for each in listed]
    width = max(map(width_of, ["Seat", *labels]))
    if not review.costliest:
        say("No choice clearly cost a point.")
    elif top:
        say(f"{'Game':>6}  {_heading(width)}", bold=True)
    for each, label in zip(listed, labels, strict=True):
        say(f"{each.game:>6}  {_row(each.mark, padded(label, width))}")
    say()
    games = f"{len(review.games)} of {review.out_of} games"
    say(f"This covers {review.choices} choices in {games}.")
    if len(review.games) + len(review.left_out) < review.out_of:
        say("The games are spread over the file; --games N or --games all takes more.")
    if review.valued < review.choices:
        say(f"Each choice had a quick look, and the worst {review.valued} were valued in full.")
    say(_COST)
    for game, _, worst in listed[:1]:
        with ResultsFile(path) as results:
            names = next(each.names for each in results.games() if each.id == game)
        _point_at(path, ["--game", str(game)], worst, names)


def _heading(width: int) -> str:
    return f"{'At':<10} {padded('Seat', width)}  {'Played':<9} {'Better':<9} {'Cost':>6}"


def _row(mark: Mark, label: str) -> str:
    cost = f"{mark.cost:6.1f} +- {mark.error:.1f}"
    return f"{mark.at:<10} {label}  {mark.played!s:<9} {mark.better!s:<9} {cost}"


def print_analysis(
    seats: list[dict[str, Any]], found: list[Mark], top: int, verdict: Verdict, judge: Judge
) -> None:
    labels = {each["seat"]: f"{each['seat']} {shortened(each['name'])}" for each in seats}
    width = max(map(width_of, ["Seat", *labels.values()]))
    heading = padded("Seat", width)
    if not found:
        say("No choice clearly cost a point.")
    elif top:
        say(_heading(width), bold=True)
    for each in found[:top]:
        say(_row(each, padded(labels[each.seat], width)))
    say()
    say(f"{heading}  Choices  Agreed  Mistakes  Cost in all", bold=True)
    for row in seats:
        counts = f"{row['choices']:>7}  {row['agreed']:>6}  {row['mistakes']:>8}"
        cost = f"{row['cost']:6.1f} +- {row['error']:.1f}"
        say(f"{padded(labels[row['seat']], width)}  {counts}  {cost}")
    say()
    say(_COST)
    # What came through a pipe cannot be read again.
    if found and verdict.match and os.path.isfile(verdict.path):
        flags = [] if verdict.game_number is None else ["--game", str(verdict.game_number)]
        flags += [f"--rules={judge.base}"] * (judge.base is not None)
        flags += [f"--rule={each}" for each in judge.settings]
        _point_at(verdict.path, flags, found[0], verdict.match.header.names)


def _point_at(path: str, flags: list[str], worst: Mark, names: Sequence[str]) -> None:
    place = ["--at", worst.at, "--seat", seat_word(worst.seat, names)]
    say(f"See a position: {command_line('replay', path_word(path), *flags, *place)}")
