"""What `replay --bot` prints: a bot's answers beside those on record, or on a suite."""

from collections.abc import Mapping, Sequence
from typing import Any

from mexican_train.protocol.transcript import GAME_TAG, Header, Player
from mexican_train.referee.common.plural import counted
from mexican_train.referee.replay.position import Position
from mexican_train.referee.reports.position_report import SHOWN_OUTPUT, position_lines
from mexican_train.referee.reports.score_sheet import fault_report
from mexican_train.referee.reports.table_picture import table_picture, wrapped
from mexican_train.referee.workbench.candidate import Attempt, Reply, Score, case_as_json
from mexican_train.referee.workbench.rerun import Answer, Outcome, Rerun, RerunTotals
from mexican_train.referee.workbench.suite import Case

Suites = Mapping[str, Sequence[Case]]


def rerun_lines(rerun: Rerun) -> list[str]:
    header, seat, name = rerun.header, rerun.seat, rerun.header.names[rerun.seat]
    same, recovered = len(rerun.having(Outcome.SAME)), len(rerun.having(Outcome.RECOVERED))
    lines = _history(rerun) + [
        f"At {each.moment.place} the transcript has {each.recorded}; "
        f"this time the answer is {each.now}."
        for each in rerun.having(Outcome.RECOVERED)
    ]
    if rerun.is_full and rerun.differences:
        return lines + brief_lines(name, rerun)
    if rerun.difference is not None:
        return lines + _difference(header, seat, rerun.difference, same)
    if not rerun.answers:
        return [*lines, f"Inconclusive: seat {seat} was asked nothing, so nothing was compared."]
    if rerun.outcome == Outcome.INCONCLUSIVE:
        return [*lines, "Inconclusive: the fault did not come again, but it may need those games."]
    if recovered:
        others = f", and its {counted(same, 'other answer')} did not change" if same else ""
        faults = counted(recovered, "fault")
        return [*lines, f"{name} does not repeat seat {seat}'s {faults}{others}."]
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


def _output_lines(output: Sequence[tuple[str, str]]) -> list[str]:
    return [f"  {kind + ':':<9} {text}" for kind, text in output[-SHOWN_OUTPUT:]]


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
        return [*lines, f"{name} {what} {after}.", *fault_report(header, fault, answer.output)]
    lines += [
        f"{name} first differs {after}.",
        f"  sent:     {answer.go}",
        f"  recorded: {answer.recorded}",
        f"  now:      {answer.now}",
    ]
    return lines + _output_lines(answer.output)


def reply_lines(name: str, position: Position, reply: Reply, recorded: str | None) -> list[str]:
    lines = [""]
    if not position.story:
        lines.append(f"{name} is told the position, but not the events that led to it.")
    if reply.fault is not None:
        return lines + _fault_lines(name, position, reply)
    ending = f"; the game has {recorded}." if recorded else "."
    if (recorded or "").removesuffix(" last") == str(reply.move):
        ending = ", as in the game."
    return [*lines, f"{name} plays {reply.move}{ending}", *_output_lines(reply.output)]


def _fault_lines(name: str, position: Position, reply: Reply) -> list[str]:
    assert reply.fault is not None
    assert position.go.clock is not None
    view = position.view
    header = Header(view.rules, "", (Player(name, ""),) * view.players, position.go.clock)
    # Its first line needs a turn's number.
    _, *evidence = fault_report(header, reply.fault, reply.output)
    return [f"Fault ({reply.fault.kind}): {name} {reply.fault.reason}", *evidence]


def case_lines(number: int, case: Case) -> list[str]:
    view, legal = case.position.view, list(map(str, case.position.go.legal))
    lines = [f"Case {number}: {case.name}".removesuffix(": ")]
    lines += table_picture(view, [""] * view.players, {view.seat: view.hand})
    return lines + wrapped(f"Legal moves of seat {view.seat}: ", legal) + case.expectation()


def listing(suites: Suites) -> tuple[list[str], dict[str, Any]]:
    lines, values = [], []
    for path, cases in suites.items():
        for number, case in enumerate(cases, 1):
            lines.append(f"{number:>4}  {_described(case)}")
            values.append(case_as_json(path, number, case))
        lines.append(
            f"{path} is a suite of {counted(len(cases), 'case')}; --bot scores a bot on it."
        )
    return lines, {"verified": False, "status": "suite", "total": len(values), "cases": values}


def attempt_lines(name: str, attempt: Attempt, suites: Suites) -> list[str]:
    path, number, case, reply = attempt
    outcome = "pass" if attempt.passed else "FAULT" if reply.fault else "FAIL"
    lines = [f"{path}:"] if number == 1 and len(suites) > 1 else []
    lines.append(f"{number:>4}  {outcome:<5} {reply.move or '-'!s:<9} {_described(case)}")
    evidence = _fault_lines(name, case.position, reply) if reply.fault else []
    return lines + [f"      {line}" for line in evidence]


def score_line(name: str, score: Score) -> str:
    total = len(score.attempts)
    line = f"{name} passes {score.passed} of {counted(total, 'case')}"
    line += f", and needs {score.needed}" * (score.needed < total)
    return line + f". It made {counted(score.faults, 'fault')}" * bool(score.faults) + "."


def _described(case: Case) -> str:
    return f"{case.name}  ({'; '.join(case.expectation())})".lstrip()
