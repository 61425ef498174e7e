"""`--roster` and `--gradebook`: the class list, written back with each student's result."""

import os
from collections.abc import Callable
from hashlib import sha256

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.files import write_file
from mexican_train.referee.common.local_paths import without_folders
from mexican_train.referee.common.plural import counted
from mexican_train.referee.competitions.exports import as_text, check_export, keep_note
from mexican_train.referee.competitions.figures.standings import Standings
from mexican_train.referee.competitions.gradebook.class_list import ClassList
from mexican_train.referee.competitions.gradebook.matching import handed_in, match
from mexican_train.referee.programs.outputs import head, private_note
from mexican_train.referee.results.plan import State
from mexican_train.referee.results.programs import fingerprint_shown, short_fingerprint
from mexican_train.referee.results.records import Disqualify, Facts
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.system.files import state_home

_COLUMNS = (
    *("state", "place", "overall place", "rating", "rating margin", "games", "faults"),
    *("version", "fingerprint", "cause", "remarks"),
)
HEADINGS = [f"Referee {column}" for column in _COLUMNS]
_MAX_BYTES = 1 << 26


class Gradebook:
    def __init__(self, roster: str | None = None, path: str | None = None) -> None:
        """Reads the roster, and sees that the gradebook can be written at `path`."""
        self.roster, self.path = roster, path
        self.files = tuple(filter(None, (roster, path)))
        self._students = ClassList.read(roster) if roster else None
        if path and path.lower().endswith((".xlsx", ".xls", ".ods")):
            raise InputError(f"a gradebook is a CSV file, so do not call it {path}")
        if path:
            check_export(path, "", "a gradebook")
            self._check_marks(path)

    def _check_marks(self, path: str) -> bool:
        """Whether anyone may have typed in the file. Unless it is the roster, that is refused."""
        marked = bool(old := head(path, _MAX_BYTES)) and not os.path.exists(_unmarked_note(old))
        if marked and not (self._students and self._students.data == old):
            raise InputError(
                f"{path} is not a gradebook as we wrote it, so marks in it would be lost; give it "
                "as --roster too, which keeps them, or remove it, or give --gradebook another name"
            )
        return marked

    def note_as_private(self) -> None:
        """From now on, neither file counts as a bot's."""
        for each in self.files:
            keep_note(private_note(each), b"")

    def write(
        self, results: ResultsFile, standings: Standings, notice: Callable[[str], None]
    ) -> None:
        """Without a path, it only tells who was matched."""
        self.note_as_private()
        students = self._students or _own_list(results.facts, standings)
        owned, doubts, strays = match(students, results.facts, standings, notice)
        if not (path := self.path):
            return
        versions = {standings.plan.current(name) for names in owned.values() for name in names}
        places = [row.place for row in standings.rows if row.name in versions and row.games]
        hint = f" The roster has nobody for {counted(len(strays), 'hand-in')}." * bool(strays)
        cells = {}
        for student in students.students:
            if student in doubts:
                own: dict[str, str | int] = {"state": "unclear", "cause": doubts[student]}
            elif student in owned:
                own = _result(owned[student][0], places, results, standings)
            else:
                own = {"state": State.ABSENT, "cause": f"No hand-in matches this student.{hint}"}
            cells[student] = {
                f"Referee {key}": as_text(value) if isinstance(value, str) else value
                for key, value in own.items()
            }
        marked = self._check_marks(path)  # They may have been typed while the games were played.
        data = students.with_columns(HEADINGS, cells)
        write_file(path, data, private=not os.path.exists(path))
        if not marked:
            keep_note(_unmarked_note(data), b"")
        due = f" It is not final: {counted(standings.due, 'game')} still to play."
        notice(f"Wrote {path}, with {counted(len(cells), 'student')}." + due * (standings.due > 0))


def _unmarked_note(data: bytes) -> str:
    """Where we note a gradebook in which nobody has typed. It holds for a copy too."""
    return os.path.join(state_home(), "gradebooks", sha256(data).hexdigest()[:24])


def _own_list(facts: Facts, standings: Standings) -> ClassList:
    """In place of a roster: whoever has handed in."""
    rows = [["Name", "Referee entrant"]]
    for name in handed_in(facts, standings):
        people = facts.hand_ins[name].people if name in facts.hand_ins else []
        for each in [it.name for it in people] or [standings.entrants[name].author or name]:
            rows.append([as_text(each), as_text(name)])
    return ClassList(rows)


def _result(
    name: str, places: list[int], results: ResultsFile, standings: Standings
) -> dict[str, str | int]:
    """`places` are those that the students' bots have in the standings."""
    plan, entrant = standings.plan, standings.entrants[name]
    rulings = [it for it in plan.rulings if isinstance(it, Disqualify)]
    reasons = {version: it.reason for it in rulings for version in it.versions}
    failure = results.facts.failures.get(name)
    causes = {
        State.ABSENT: "Nothing in the latest download.",
        State.RETIRED: "Retired by the organiser.",
        State.BROKEN: failure.lines[0] if failure else plan.left_out.get(name, ""),
        State.DISQUALIFIED: reasons.get(plan.current(name), ""),
    }
    own: dict[str, str | int] = {"state": entrant.state}
    own["cause"] = without_folders(causes.get(entrant.state, ""))
    if (hand_in := results.facts.hand_ins.get(name)) and entrant.state != State.ABSENT:
        own["remarks"] = " ".join(["Handed in late."] * hand_in.late + hand_in.remarks)
    for row in standings.rows:
        if row.name == entrant.current:
            own |= {"version": row.name, "games": row.games, "faults": row.faults}
            own["fingerprint"] = short_fingerprint(fingerprint_shown(results, row.name))
            if row.games:
                own["place"] = 1 + sum(place < row.place for place in places)
                own["overall place"] = row.place
            # Whole numbers, as in the standings, need no locale's decimal sign.
            if row.rating is not None and row.interval:
                own["rating"] = round(row.rating)
                own["rating margin"] = round((row.interval[1] - row.interval[0]) / 2)
    return own
