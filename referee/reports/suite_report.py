"""What `replay` prints about suites, and about a bot's answer in one position."""

from collections.abc import Mapping, Sequence
from typing import Any

from mexican_train.protocol.transcript import Header, Player
from mexican_train.referee.common.plural import counted
from mexican_train.referee.replay.position import Position
from mexican_train.referee.reports.rerun_report import output_lines
from mexican_train.referee.reports.score_sheet import fault_report
from mexican_train.referee.reports.table_picture import table_picture, wrapped
from mexican_train.referee.workbench.candidate import Reply
from mexican_train.referee.workbench.scoring import Attempt, Score, case_as_json
from mexican_train.referee.workbench.suite import Case

Suites = Mapping[str, Sequence[Case]]


def reply_lines(name: str, position: Position, reply: Reply, recorded: str | None) -> list[str]:
    lines = [""]
    if not position.story:
        lines.append(f"{name} is told the position, but not the events that led to it.")
    if reply.fault is not None:
        return lines + _fault_lines(name, position, reply)
    ending = f"; the game has {recorded}." if recorded else "."
    if (recorded or "").removesuffix(" last") == str(reply.move):
        ending = ", as in the game."
    return [*lines, f"{name} plays {reply.move}{ending}", *output_lines(reply.output)]


def _fault_lines(name: str, position: Position, reply: Reply) -> list[str]:
    assert reply.fault is not None
    assert position.go.clock is not None
    view = position.view
    header = Header(view.rules, "", (Player(name, ""),) * view.players, position.go.clock)
    _, *evidence = fault_report(header, reply.fault)  # Its first line needs a turn's number.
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


def saved(path: str, added: int, total: int) -> tuple[str, dict[str, Any]]:
    """What `--save` did, as a line and as JSON."""
    line = f"Added {counted(added, 'case')} to {path}, which now has {total}."
    line = line if added else f"There was nothing new to add to {path}."
    return line, {"suite": path, "added": added, "total": total}


def _described(case: Case) -> str:
    return f"{case.name}  ({'; '.join(case.expectation())})".lstrip()
