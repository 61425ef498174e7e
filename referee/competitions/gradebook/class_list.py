"""A class list as a learning platform or a spreadsheet saves it, and who is who in it."""

import codecs
import csv
import io
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.files import decode, read_bytes
from mexican_train.referee.common.student_ids import hashed_id, plain_id
from mexican_train.referee.results.records import Person

_MAX_BYTES = 8 << 20
#: A title may come before the headings.
_TOP_ROWS = 20
#: The columns that say who a student is, by their headings as `_squeezed` gives them.
_HEADINGS = {
    "name": "name fullname student studentname author vollstandigername nomcomplet nombrecompleto"
    " nom nombre",
    "first": "first firstname firstnames givenname givennames forename vorname prenom",
    "last": "last lastname surname familyname nachname nomdefamille apellido apellidos",
    "email": "email emailaddress mail emailadresse adressedecourriel direcciondecorreo",
    "id": "id sid studentid studentnumber idnumber sisuserid",
    "canvas": "canvasid canvasuserid",
    "github": "github githubusername githublogin",
    "login": "login username sisloginid netid",
    "identifier": "identifier rosteridentifier",
    "group": "group groups groupname team gruppe gruppen groupe groupes grupo grupos",
    "entrant": "entrant refereeentrant",
    "role": "role roles",
}
_KINDS = {heading: kind for kind, headings in _HEADINGS.items() for heading in headings.split()}
_IDS = ("email", "id", "canvas", "github", "login")
_STAFF = re.compile(r"(?i)instructor|ta|reader|(non-editing )?teacher")
#: Canvas lists these two among its students.
_NO_STUDENT = re.compile(r"Points Possible|Student, Test")

Cells = Mapping[str, str | int]


def _squeezed(text: str) -> str:
    """Only its letters and digits, without capitals or accents."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return "".join([char for char in plain if unicodedata.category(char)[0] in "LMN"])


def _words(name: str) -> list[str]:
    """`Lee, Ann` has the words of `Ann Lee`."""
    name = " ".join(reversed(unicodedata.normalize("NFC", name.casefold()).split(",", 1)))
    return name.replace("_", " ").split()


class Student:
    def __init__(self, row: int, cells: Iterable[tuple[str, str]]) -> None:
        """Each of the `cells` comes with the kind of its column."""
        self.row = row
        own = defaultdict[str, list[str]](list)
        for kind, cell in cells:
            own[kind] += [cell.strip()] * bool(cell.strip())
        self.names = own["name"] + own["identifier"]
        if own["first"] or own["last"]:
            # Beside one half of a name, a column `Name` has either the other half or both.
            parts = (own["first"] or own["name"])[:1] + (own["last"] or own["name"])[:1]
            self.names = [" ".join(parts), *[name for name in self.names if _words(name)[1:]]]
        own["email"] += [each for each in own["identifier"] + own["login"] if "@" in each]
        self.ids = {kind: {*map(plain_id, own[kind])} for kind in _IDS if own[kind]}
        self.groups = [each for cell in own["group"] for each in {cell, *cell.split(",")}]
        self.entrants = [each.removeprefix("'") for each in own["entrant"]]
        is_staff = any(map(_STAFF.fullmatch, own["role"]))
        is_filler = (own["last"], own["first"]) == (["Student"], ["Test"])
        is_filler |= any(map(_NO_STUDENT.fullmatch, self.names))
        self.is_student = bool(self.names or self.ids) and not is_staff and not is_filler

    def __str__(self) -> str:
        return f"{[*self.names, 'the student'][0]} (row {self.row + 1})"

    def keys(self) -> Iterator[tuple[str, str]]:
        for kind, ids in self.ids.items():
            for each in ids:
                yield kind, each
                yield from {("any", _squeezed(each)), ("any", _squeezed(each.partition("@")[0]))}
        for words in map(_words, self.names):
            # Either half of a name may come first, and Moodle may put a group before both.
            for cut in range(min(len(words), 8)):
                name = "".join(words[cut:] + words[:cut])
                yield from (("name", _squeezed(group + name)) for group in ("", *self.groups))
        yield from (("group", _squeezed(group)) for group in self.groups)
        yield from (("entrant", entrant) for entrant in self.entrants)


class ClassList:
    """It keeps every row and cell, since the platform is to take it back."""

    def __init__(self, rows: list[list[str]], delimiter: str = ",", encoding: str = "") -> None:
        self.rows, self._delimiter, self._encoding = rows, delimiter, encoding
        self._top = max(range(len(rows[:_TOP_ROWS])), key=lambda at: _known(rows[at]))
        self.headings = rows[self._top]
        squeezed = list(map(_squeezed, self.headings))
        self._kinds = [_KINDS.get(each, "") for each in squeezed]
        if {"id", "sisloginid"} <= {*squeezed} or squeezed[:3] == ["student", "id", "section"]:
            self._kinds[squeezed.index("id")] = "canvas"
        #: What the file held, if the list was read from one.
        self.data = b""
        self._everyone = [
            Student(at, zip(self._kinds, row, strict=False))
            for at, row in enumerate(rows)
            if at > self._top and row != self.headings
        ]
        self.students = [each for each in self._everyone if each.is_student]
        self._index = defaultdict[tuple[str, str], set[Student]](set)
        for student in self._everyone:
            for key in student.keys():  # noqa: SIM118
                self._index[key] |= {student} if key[1] else set()

    @classmethod
    def read(cls, path: str) -> "ClassList":
        """Raises InputError with all that is wrong in it."""
        if path == "-" or (os.path.exists(path) and not os.path.isfile(path)):
            raise InputError(f"{path} is no file; save the class list as a CSV file")
        data = read_bytes(path, _MAX_BYTES)
        if "\0" in (text := decode(data, path)):
            raise InputError(f"{path} is not text; save the class list as CSV UTF-8, and give that")

        def fit(delimiter: str) -> tuple[int, int]:
            lines = [line[:5000] for line in text.split("\n")[:_TOP_ROWS]]
            top = max(rows := list(csv.reader(lines, delimiter=delimiter)), key=_known)
            return _known(top), -sum(len(row) > len(top) for row in rows)

        if not fit(delimiter := max(",;\t", key=fit))[0]:
            raise InputError(
                f"{path} has no row of headings that says who is who; "
                "head its columns Name, or First name and Last name, or Email, or ID"
            )
        rows: list[list[str]] = []
        try:
            rows.extend(csv.reader(io.StringIO(text), delimiter=delimiter, strict=True))
        except csv.Error as error:
            raise InputError(f"{path}, row {len(rows) + 1}: mend its quotes ({error})") from None
        marks = {codecs.BOM_UTF8: "utf-8-sig", b"\xff\xfe": "utf-16", b"\xfe\xff": "utf-16"}
        found = cls(rows, delimiter, marks.get(data[:3]) or marks.get(data[:2], ""))
        found.data = data
        if problems := list(found._problems()):
            raise InputError("\n".join(f"{path}: {problem}" for problem in problems))
        return found

    def _problems(self) -> Iterator[str]:
        if not self.students:
            yield "it lists no student"
        for at, row in enumerate(self.rows):
            if at > self._top and "".join(row[len(self.headings) :]).strip():
                yield (
                    f"row {at + 1} has more cells than there are headings; add a heading, "
                    f"or put quotes round a cell that has {self._delimiter!r} in it"
                )
        for (kind, id), holders in self._index.items():
            students = [each for each in holders if each.is_student]
            if kind in _IDS and len(students) > 1 and id not in ("-", "n/a", "none"):
                yield f"{listed(students)} have the same {kind} {id!r}; list each student once"

    def having(self, kind: str, key: str) -> set[Student]:
        return set(self._index.get((kind, key), ()))

    def in_group(self, name: str) -> set[Student]:
        return self.having("group", _squeezed(name))

    def called(self, label: str) -> set[Student]:
        """Those of whom it is the name, or else any id, as a folder's name may be."""
        return self.having("name", _squeezed(label)) | self.having("any", _squeezed(label))

    def person(self, person: Person, kind: str) -> set[Student]:
        """All who may be this person, whose id is of that `kind`."""
        name, ids = person.name, {kind: person.id, "email": person.email}
        ids = {kind: id for kind, id in ids.items() if id}
        by_id = {
            each
            for kind, hashed in ids.items()
            for each in self._everyone
            for id in each.ids.get(kind, ())
            if hashed_id(id, name) == hashed
        }
        named = self.having("name", _squeezed(name))
        named = {each for each in named if ids.keys().isdisjoint(each.ids)}
        return by_id or {it for it in named if _words(name) in map(_words, it.names)} or named

    def with_columns(self, headings: Sequence[str], cells: Mapping[Student, Cells]) -> bytes:
        """The list as a file, with these columns added, or renewed where it has them."""
        top = [*self.headings, *[each for each in headings if each not in self.headings]]
        by_row = {student.row: own for student, own in cells.items()}
        lines = []
        for at, row in enumerate(self.rows):
            if at == self._top:
                row = top
            elif at > self._top and row:
                row = (row + [""] * len(top))[: len(top)]
                for heading in headings:
                    row[top.index(heading)] = str(by_row.get(at, {}).get(heading, ""))
            lines.append(self._delimiter.join(map(_quoted, row)) + "\r\n")
        text = "".join(lines)
        # Excel reads UTF-8 only after a byte-order mark.
        return text.encode(self._encoding or ("ascii" if text.isascii() else "utf-8-sig"))


def listed(students: Iterable[Student]) -> str:
    return " and ".join(map(str, sorted(students, key=lambda student: student.row)))


def _known(row: Sequence[str]) -> int:
    """How many of the cells are headings that tell students apart."""
    kinds = [_KINDS.get(_squeezed(cell[:50])) for cell in row]
    return sum(kind not in (None, "group", "role", "entrant") for kind in kinds)


def _quoted(cell: str) -> str:
    """A spreadsheet may split at any delimiter, and csv's writer guards only against its own."""
    return '"' + cell.replace('"', '""') + '"' if re.search(r'[,;\t"\n]', cell) else cell
