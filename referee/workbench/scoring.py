"""Scores a bot on the cases of suites."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.referee.workbench.candidate import Candidate, Reply
from mexican_train.referee.workbench.suite import Case


class Attempt(NamedTuple):
    suite: str
    #: The case's place in its suite, from 1.
    number: int
    case: Case
    reply: Reply

    @property
    def passed(self) -> bool:
        return self.case.accepts(self.reply.move)

    def as_json(self) -> dict[str, Any]:
        return case_as_json(*self[:3]) | {"passed": self.passed} | self.reply.as_json()


class Score(NamedTuple):
    attempts: list[Attempt]
    needed: int

    @property
    def passed(self) -> int:
        return sum([each.passed for each in self.attempts])

    @property
    def faults(self) -> int:
        return sum([each.reply.fault is not None for each in self.attempts])

    @property
    def is_enough(self) -> bool:
        return self.passed >= self.needed and not self.faults

    def as_json(self) -> dict[str, Any]:
        counts = {"passed": self.passed, "needed": self.needed, "faults": self.faults}
        cases = [each.as_json() for each in self.attempts]
        return {"ok": self.is_enough, "total": len(cases), **counts, "cases": cases}


def case_as_json(suite: str, number: int, case: Case) -> dict[str, Any]:
    moves = {"best": case.best, "avoid": case.avoid, "legal": case.position.go.legal}
    words = {key: list(map(str, each)) for key, each in moves.items()}
    return {"suite": suite, "case": number, "name": case.name, **words}


def passes_needed(mark: str | None, total: int) -> int:
    """`mark` is a number of cases, or a percentage of them. With none, all must pass."""
    if not total:
        raise InputError("there are no cases to score; add one with `replay LOG --at R:T --save`")
    if mark is None:
        return total
    found = re.fullmatch(r"([0-9]{1,9})|([0-9]{1,3}(?:\.[0-9]{1,9})?) ?%", mark.strip())
    needed = found and (int(found[1]) if found[1] else math.ceil(Fraction(found[2]) * total / 100))
    if needed is None or needed > total:
        raise InputError(
            f"--min-passed takes up to {total} cases, or a share such as 90%, not {mark[:20]!r}"
        )
    return needed


def attempts(candidate: Candidate, suites: Mapping[str, Sequence[Case]]) -> Iterator[Attempt]:
    for path, cases in suites.items():
        for number, case in enumerate(cases, 1):
            yield Attempt(path, number, case, candidate.ask(case.position))
