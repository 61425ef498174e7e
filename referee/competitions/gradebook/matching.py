"""Says whose each hand-in is, and where that is in doubt."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from mexican_train.referee.competitions.figures.standings import Standings
from mexican_train.referee.competitions.gradebook.class_list import ClassList, Student, listed
from mexican_train.referee.results.records import Facts

#: The kind of id that a download gives, where it is not the school's own.
_ID_KINDS = {"Canvas": "canvas", "GitHub Classroom": "github"}
_REMEDY = "To settle that, write the entrant's name in a column of the roster headed Entrant."
_NAMESAKES = (
    "Moodle gives nothing that tells namesakes apart from week to week. Change each one's name "
    "there, as with an initial, and download the hand-ins and the roster again."
)

#: For each author of a hand-in, all the students who may be that author.
Candidates = list[set[Student]]


def handed_in(facts: Facts, standings: Standings) -> list[str]:
    """The entrants from a download, or without one all but the built-ins."""
    bots, entrants = standings.plan.bots, standings.entrants.values()
    programs = [it.name for it in entrants if not it.current or bots[it.current].sha256]
    return [it.name for it in entrants if it.name in facts.hand_ins] or programs


def match(
    students: ClassList, facts: Facts, standings: Standings, notice: Callable[[str], None]
) -> tuple[dict[Student, list[str]], dict[Student, str], list[str]]:
    """Each student's entrants, why some students get no result, and the hand-ins of nobody."""
    plan, hand_ins = standings.plan, handed_in(facts, standings)
    owned, doubts = defaultdict[Student, list[str]](list), dict[Student, str]()
    strays, house = [], []
    found, author_lines = dict[str, Candidates](), {}
    for name in standings.entrants:
        hand_in, entry = facts.hand_ins.get(name), plan.entry(plan.current(name))
        kind = _ID_KINDS.get(hand_in.platform, "id") if hand_in else ""
        people = [students.person(each, kind) for each in hand_in.people] if hand_in else []
        if hand_in and hand_in.platform == "Moodle" and len(alike := people[0]) > 1:
            # No Entrant column can settle this, since the entrant may hold versions by each.
            doubts |= {it: _NAMESAKES for it in alike if name in (it.entrants or [name])}
            notice(f"The hand-in {name} matches {listed(alike)}. {_NAMESAKES}")
        elif named := students.having("entrant", name):
            found[name] = [{student} for student in named]
        elif hand_in:
            team = set() if people[1:] else students.in_group(hand_in.people[0].name)
            found[name] = _or_team(people, team)
        elif name in hand_ins:
            # A name that another's manifest takes too has its parent folder put before it.
            owners = students.called(folder := entry.folder or name.rpartition("/")[2])
            found[name] = _or_team([owners], set() if owners else students.in_group(folder))
            author_lines[name] = entry.author * (len(found[name]) == 1)
        else:
            house.append(name)
    settled = {it for sets in found.values() for each in sets if len(each) == 1 for it in each}
    for name, sets in found.items():
        # These have a hand-in in their own name, and what this one says takes nothing from them.
        elsewhere = settled.difference(*sets)
        authors = list(_authors(author_lines.get(name, ""), students))
        others = [each for each in authors if each and each <= elsewhere]
        for each in others:
            notice(f"{name} names {listed(each)} as an author, whose own hand-in counts instead.")
        sets = _with_authors(sets, [each for each in authors if each not in others])
        sets = [{it for it in each if name in (it.entrants or [name])} for each in sets]
        if not all(sets):
            strays.append(name)
            whose = f"One of the authors of {name}" if any(sets) else f"The hand-in {name}"
            notice(f"{whose} matches nobody in the roster.")
        elif not any(it.is_student for each in sets for it in each):
            house.append(name)
        for each in sets:
            if len(each) > 1:
                doubts |= dict.fromkeys(each - elsewhere, f"The hand-in {name} may be another's.")
                notice(f"The hand-in {name} matches {listed(each)}, so it counts for none of them.")
            elif each and (student := each.pop()).is_student and name not in owned[student]:
                owned[student].append(name)
    for student, names in owned.items():
        groups = [facts.hand_ins[it].people if it in facts.hand_ins else [] for it in names]
        if any(all(person in group for group in groups) for person in groups[0]):
            # It is one person, who has changed groups.
            names[:] = [it for it in names if it not in plan.absent] or names
        if names[1:]:
            doubts[student] = f"Several hand-ins match: {', '.join(names)}."
            notice(f"{student} matches the hand-ins {' and '.join(names)}, so none of them counts.")
    for student in students.students:
        if student.entrants and student.entrants[0] not in standings.entrants:
            notice(f"There is no entrant {student.entrants[0]}, which is given to {student}.")
    if strays or {*doubts.values()} - {_NAMESAKES}:
        notice(_REMEDY)
    if house:
        notice(f"Taken for house bots, which have no place in the class: {', '.join(house)}.")
    return owned, doubts, strays


def _or_team(people: Candidates, team: set[Student]) -> Candidates:
    """A name that is both a group's and an outsider's may mean either."""
    if not team:
        return people
    return [{each} for each in team] if people[0] <= team else [team | people[0]]


def _with_authors(by_folder: Candidates, authors: Candidates) -> Candidates:
    """An author line is the student's own word, so it adds to a folder's name, and no more."""
    if not any(authors):
        return by_folder
    [owners] = by_folder
    if not owners or any(each & owners for each in authors):
        return [each & owners or each for each in authors]
    return [owners.union(*authors)]


def _authors(line: str, students: ClassList) -> Iterator[set[Student]]:
    """Of `Lee, Ann`, `Ann Lee <ann@example.org>` or `Ann Lee, Bob Ray and Cy Young`."""

    def one(text: str) -> set[Student]:
        name, _, address = text.strip(" >)").replace("(", "<").partition("<")
        return students.called(address) or students.called(name)

    for part in filter(str.strip, re.split(r"[;&+]| and ", line)):
        whole = set() if re.search(r"[>)]\s*,", part) else one(part)
        yield from [whole] if whole else map(one, filter(str.strip, part.split(",")))
