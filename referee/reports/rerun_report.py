"""What `replay --bot` prints: how the bot's answers compare with those on record."""

from collections.abc import Sequence

from mexican_train.protocol.transcript import GAME_TAG, Header
from mexican_train.referee.common.plural import counted
from mexican_train.referee.reports.position_report import position_lines
from mexican_train.referee.reports.score_sheet import fault_report
from mexican_train.referee.workbench.rerun import Answer, Outcome, Rerun, RerunTotals

_SHOWN_OUTPUT = 20


def rerun_lines(rerun: Rerun) -> list[str]:
    header, seat = rerun.header, rerun.seat
    same = len(rerun.having(Outcome.SAME))
    lines = _history(rerun) + [
        f"At {each.moment.place} the transcript has {each.recorded}; "
        f"this time the answer is {each.now}."
        for each in rerun.having(Outcome.RECOVERED)
    ]
    if rerun.is_full and rerun.differences:
        return lines + brief_lines(header.players[seat].name, rerun)
    if rerun.difference is not None:
        return lines + _difference(header, seat, rerun.difference, same)
    name, recovered = header.players[seat].name, len(rerun.having(Outcome.RECOVERED))
    if not rerun.answers:
        return [*lines, f"Inconclusive: seat {seat} was asked nothing, so nothing was compared."]
    if rerun.outcome == Outcome.INCONCLUSIVE:
        return [*lines, "Inconclusive: the fault did not come again, but it may need those games."]
    if recovered:
        others = f", and its {counted(same, 'other answer')} did not change" if same else ""
        return [
            *lines,
            f"{name} does not repeat seat {seat}'s {counted(recovered, 'fault')}{others}.",
        ]
    return [*lines, f"{name} makes the same {counted(same, 'choice')} as seat {seat} did."]


def brief_lines(label: str, rerun: Rerun) -> list[str]:
    """A line for the game, and one for each difference."""
    asked, found = len(rerun.answers), rerun.differences
    if not asked:
        return [f"{label}: seat {rerun.seat} was asked nothing"]
    if rerun.outcome == Outcome.INCONCLUSIVE:
        return [f"{label}: inconclusive; its fault may need the games that the process had played"]
    if not found:
        recovered = len(rerun.having(Outcome.RECOVERED))
        faults = f", and {counted(recovered, 'fault')} did not come again" * bool(recovered)
        return [f"{label}: the same {counted(asked - recovered, 'choice')}{faults}"]
    summary = f"first differs after {counted(len(rerun.having(Outcome.SAME)), 'equal choice')}"
    if rerun.is_full:
        summary = f"{counted(len(found), 'difference')} in {counted(asked, 'answer')}"
    lines = [f"{label}: {summary}"]
    for each in found:
        now = f"a fault ({each.fault.kind}): it {each.fault.reason}" if each.fault else each.now
        lines.append(f"  {each.moment.place:<9} recorded {each.recorded:<9} now {now}")
    return lines + ["  That ended its process, so no more was compared."] * rerun.is_cut_short


def tally_lines(name: str, tally: RerunTotals) -> list[str]:
    games = counted(tally.games, "game")
    if not tally.games:
        return ["Inconclusive: nothing was compared."]
    if tally.differing:
        equal = f"{tally.same} of the {counted(tally.compared, 'answer')} that were compared"
        return [f"{name} differs in {tally.differing} of {games}; {equal} are the same."]
    doubt = f" To settle the {tally.inconclusive} inconclusive, give a results file with --game N."
    line = f"{name} makes the same {counted(tally.same, 'choice')} in {games}."
    return [line + doubt * bool(tally.inconclusive)]


def output_lines(output: Sequence[tuple[str, str]]) -> list[str]:
    return [f"  {kind + ':':<9} {text}" for kind, text in output[-_SHOWN_OUTPUT:]]


def _history(rerun: Rerun) -> list[str]:
    header, games = rerun.header, rerun.earlier_games
    if games is None:
        lines = ["The process had played other games before this one, and they were not sent."]
        if header.version == 1:
            return [*lines, "A format 1 transcript does not say which they were."]
        game = f"--game {header.tags.get(GAME_TAG, 'N')}"
        return [*lines, f"To send them, give a results file that has them all, with {game}."]
    lines = [f"First it was sent the process's {counted(games, 'earlier game')}."] if games else []
    if rerun.earlier_differences:
        lines.append(
            f"There, {counted(rerun.earlier_differences, 'choice')} differed from the record."
        )
    if rerun.ended_in is not None:
        lines.append(f"It got no further than game {rerun.ended_in}, one of the earlier games.")
    return lines


def _difference(header: Header, seat: int, answer: Answer, same: int) -> list[str]:
    moment, fault = answer.moment, answer.fault
    name = header.players[seat].name
    lines = [*position_lines(header, moment, seat), ""]
    after = f"at {moment.place}, after {counted(same, 'equal choice')}"
    if fault is not None:
        is_again = moment.fault is not None and moment.fault.kind == fault.kind
        what = "makes the same fault again" if is_again else "makes a new fault"
        return [*lines, f"{name} {what} {after}.", *fault_report(header, fault)]
    lines += [
        f"{name} first differs {after}.",
        f"  sent:     {answer.go}",
        f"  recorded: {answer.recorded}",
        f"  now:      {answer.now}",
    ]
    return lines + output_lines(answer.output)
