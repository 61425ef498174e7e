"""`--roster` and `--gradebook`: whose each hand-in is, and the class list with their results."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from glob import escape, glob
from hashlib import sha256

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.class_list import ClassList, Student, listed
from mexican_train.referee.common.files import write_file
from mexican_train.referee.common.plural import counted
from mexican_train.referee.competitions.exports import as_text, check_export, keep_note
from mexican_train.referee.competitions.figures.standings import Standings
from mexican_train.referee.programs.folders import FINGERPRINT_DIGITS
from mexican_train.referee.programs.outputs import head, is_output, private_note
from mexican_train.referee.results.plan import State
from mexican_train.referee.results.programs import fingerprint_shown
from mexican_train.referee.results.records import Disqualify, Facts, Person
from mexican_train.referee.results.results_file import ResultsFile
from mexican_train.referee.viewer.local_paths import without_folders

_COLUMNS = (
    *("state", "place", "overall place", "rating", "rating margin", "games", "faults"),
    *("version", "fingerprint", "cause", "remarks"),
)
HEADINGS = [f"Referee {column}" for column in _COLUMNS]
_OWN_HEADINGS = ["Name", "ID", "Email", "Referee entrant"]
#: The kind of id that a download gives, where it is not the school's own.
_ID_KINDS = {"Canvas": "canvas", "GitHub Classroom": "github"}
_REMEDY = "To settle that, write the entrant's name in a column of the roster headed Entrant."


def check_class_files(roster: str | None, path: str | None) -> ClassList | None:
    """Read the roster, and see that a gradebook at `path` loses nothing. From now on, neither
    file counts as a bot's."""
    students = ClassList.read(roster) if roster else None
    if path and path.lower().endswith((".xlsx", ".xls", ".ods")):
        raise InputError(f"a gradebook is a CSV file, so do not call it {path}")
    if path and not head(path, 1):
        check_export(path, "", "a gradebook")
    elif path:
        _refuse_loss(path, roster, students)
    for each in filter(None, (roster, path)):
        keep_note(private_note(each), head(private_note(each), 64))
    return students


def _refuse_loss(path: str, roster: str | None, students: ClassList | None) -> None:
    try:
        old = ClassList.read(path)
    except InputError as error:
        raise InputError(f"{path} exists and cannot be read as a gradebook:\n{error}") from None
    if HEADINGS[0] not in old.headings:
        raise InputError(f"{path} exists and is not a gradebook of ours; give another name")
    new = students or ClassList([_OWN_HEADINGS])
    has_its_columns = {*old.headings} <= {*new.headings, *HEADINGS}
    # While it is as we wrote it, its other cells are an earlier edition of the roster's.
    if has_its_columns and head(private_note(path), 64) == _hash(path, roster):
        return
    is_bare = old.headings == _OWN_HEADINGS + HEADINGS
    if not is_bare and old.marks(HEADINGS) - new.marks(HEADINGS):
        raise InputError(
            f"{path} has marks or other cells that would be lost; "
            "give it as --roster too, which keeps them, or give --gradebook another name"
        )


def _hash(path: str, roster: str | None) -> bytes:
    """Of a gradebook, and of where its roster lies."""
    return sha256(os.fsencode(os.path.realpath(roster or "")) + head(path, 1 << 24)).digest()


def write_gradebook(
    roster: str | None,
    path: str | None,
    results: ResultsFile,
    standings: Standings,
    notice: Callable[[str], None],
) -> None:
    """Without a `path`, it only tells who was matched."""
    facts = results.facts
    hand_ins = _hand_ins(facts, standings)
    students = check_class_files(roster, path) or _own_list(hand_ins, facts, standings)
    owned, doubts = defaultdict[Student, list[str]](list), dict[Student, str]()
    strays, house = [], []
    for name in standings.entrants:
        if named := students.having("entrant", name.removeprefix("'")):
            found = [{student} for student in named]
        elif name in hand_ins:
            found = [*_candidates(name, students, facts, standings)]
            found = [{it for it in each if not it.entrants} for each in found]
        else:
            house.append(name)
            continue
        if not all(found):
            strays.append(name)
            whose = f"One of the authors of {name}" if any(found) else f"The hand-in {name}"
            notice(f"{whose} matches nobody in {roster}.")
        for each in found:
            if len(each) > 1:
                doubts |= dict.fromkeys(each, f"The hand-in {name} may be another student's.")
                notice(f"The hand-in {name} matches {listed(each)}, so it counts for none of them.")
            elif each and name not in owned[student := each.pop()]:
                owned[student].append(name)
    for student, names in owned.items():
        groups = [facts.hand_ins[it].people if it in facts.hand_ins else [] for it in names]
        if any(all(person in group for group in groups) for person in groups[0]):
            # It is one person, who has changed groups.
            names[:] = [it for it in names if it not in standings.plan.absent] or names
        if names[1:]:
            doubts[student] = f"Several hand-ins match: {', '.join(names)}."
            notice(f"{student} matches the hand-ins {' and '.join(names)}, so none of them counts.")
    for student in students.students:
        if student.entrants and student not in owned:
            notice(f"There is no entrant {student.entrants[0]}, which {roster} gives to {student}.")
    if strays or doubts:
        notice(_REMEDY)
    if house:
        notice(f"Taken for house bots, which have no place in the class: {', '.join(house)}.")
    if path is None:
        return
    versions = {standings.plan.current(name) for names in owned.values() for name in names}
    places = [row.place for row in standings.rows if row.name in versions and row.games]
    cells = {}
    for student in students.students:
        if student in doubts:
            own: dict[str, str | int] = {"state": "unclear", "cause": doubts[student]}
        elif student in owned:
            own = _result(owned[student][0], places, results, standings)
        else:
            doubt = f" The roster has nobody for {counted(len(strays), 'hand-in')}." * bool(strays)
            own = {"state": State.ABSENT, "cause": f"No hand-in matches this student.{doubt}"}
        cells[student] = {
            f"Referee {key}": as_text(value) if isinstance(value, str) else value
            for key, value in own.items()
        }
    write_file(path, students.with_columns(HEADINGS, cells), private=not os.path.exists(path))
    keep_note(private_note(path), _hash(path, roster))
    unfinished = f" It is not final: {counted(standings.due, 'game')} still to play."
    notice(
        f"Wrote {path}, with {counted(len(cells), 'student')}." + unfinished * (standings.due > 0)
    )


def beside_a_site(path: str) -> bool:
    """Whether it lies among our pages, or in a folder of a site whose front page is index.html."""
    folder = os.path.dirname(os.path.realpath(path))
    pages = glob(f"{escape(folder)}/*.html")
    while folder != (folder := os.path.dirname(folder)):
        pages.append(os.path.join(folder, "index.html"))
    return any(map(is_output, pages))


def _hand_ins(facts: Facts, standings: Standings) -> list[str]:
    """Those from a download, or else the folders and archives, or else all but the built-ins."""
    plan, entrants = standings.plan, standings.entrants.values()
    built = {name for name, program in facts.programs.items() if program.build}
    entries = [it.name for it in entrants if not it.versions or built.intersection(it.versions)]
    programs = [it.name for it in entrants if not it.current or plan.bots[it.current].sha256]
    return [it.name for it in entrants if it.name in facts.hand_ins] or (
        entries if built else programs
    )


def _own_list(hand_ins: list[str], facts: Facts, standings: Standings) -> ClassList:
    """In place of a roster: whoever has handed in."""
    rows = [_OWN_HEADINGS]
    for name in hand_ins:
        author = Person(standings.entrants[name].author or name)
        for each in facts.hand_ins[name].people if name in facts.hand_ins else [author]:
            id = each.id if each.id.isdigit() else as_text(each.id)
            rows.append([as_text(each.name), id, as_text(each.email), as_text(name)])
    return ClassList(rows)


def _candidates(
    name: str, students: ClassList, facts: Facts, standings: Standings
) -> list[set[Student]]:
    """For each author of a hand-in, all the students who may be that author."""
    if hand_in := facts.hand_ins.get(name):
        kind = _ID_KINDS.get(hand_in.platform, "id")
        found = [
            students.person(
                each.name, {kind: each.id, "email": each.email}, hand_in.number or each.id
            )
            for each in hand_in.people
        ]
        team = students.in_group(hand_in.people[0].name) if len(found) == 1 else set()
        if not team:
            return found
        return [{each} for each in team] if found[0] <= team else [team | found[0]]
    entry = standings.plan.entry(standings.plan.current(name))
    folder = entry.folder or name
    found = [students.called(folder)]
    if not found[0] and (team := students.in_group(folder)):
        return [{each} for each in team]
    authors = list(_authors(entry.author, students))
    if not any(authors):
        return found
    # An author line is the student's own word, so it may add to the folder's name but not undo it.
    if not found[0] or any(each & found[0] for each in authors):
        return [each & found[0] or each for each in authors]
    return [found[0].union(*authors)]


def _authors(line: str, students: ClassList) -> Iterator[set[Student]]:
    """Of `Lee, Ann`, `Ann Lee <ann@example.org>` or `Ann Lee, Bob Ray and Cy Young`."""

    def one(text: str) -> set[Student]:
        name, _, address = text.strip(" >)").replace("(", "<").partition("<")
        return students.called(address) or students.called(name)

    for part in filter(str.strip, re.split(r"[;&+]| and ", line)):
        whole = set() if re.search(r"[>)]\s*,", part) else one(part)
        yield from [whole] if whole else map(one, filter(str.strip, part.split(",")))


def _result(
    name: str, places: list[int], results: ResultsFile, standings: Standings
) -> dict[str, str | int]:
    """`places` are those that the students' bots have in the standings."""
    plan, entrant = standings.plan, standings.entrants[name]
    rulings = [it for it in plan.rulings if isinstance(it, Disqualify)]
    reasons = {version: it.reason for it in rulings for version in it.versions}
    causes = {
        State.ABSENT: "Nothing in the latest download.",
        State.RETIRED: "Retired by the organiser.",
        State.BROKEN: plan.left_out.get(name, ""),
        State.DISQUALIFIED: reasons.get(plan.current(name), ""),
    }
    own: dict[str, str | int] = {"state": entrant.state}
    own["cause"] = without_folders(causes.get(entrant.state, ""))
    if (hand_in := results.facts.hand_ins.get(name)) and entrant.state != State.ABSENT:
        own["remarks"] = " ".join(["Handed in late."] * hand_in.late + hand_in.remarks)
    for row in standings.rows:
        if row.name == entrant.current:
            own |= {"version": row.name, "games": row.games, "faults": row.faults}
            own["fingerprint"] = (fingerprint_shown(results, row.name) or "")[:FINGERPRINT_DIGITS]
            if row.games:
                own["place"] = 1 + sum(place < row.place for place in places)
                own["overall place"] = row.place
            # Whole numbers, as in the standings, need no locale's decimal sign.
            if row.rating is not None and row.interval:
                own["rating"] = round(row.rating)
                own["rating margin"] = round((row.interval[1] - row.interval[0]) / 2)
    return own
