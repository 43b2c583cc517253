"""Who is in the class: a Canvas export, a Moodle grading worksheet, or a plain list."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from course_utils.data.layout import HEAD_LINES, locate, named_layout
from course_utils.grading.students import Lms, Student

MAX_ROSTER_MB = 50
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_FORMS = (
    "it must be a Canvas gradebook export (Student, ID, Section), a Moodle grading worksheet, "
    "or a table with a column `student`"
)
_CANVAS_TEST_STUDENT = ("Student, Test", "Test Student")


@dataclass(frozen=True)
class Roster:
    lms: Lms
    header: list[str]
    #: Each student's row, under the LMS's number or, in a plain list, the name. A worksheet's
    #: cells are exactly as Moodle wrote them, since they go back to it.
    rows: dict[str, list[str]]
    students: dict[str, Student]
    #: The row of a Canvas export that says what each assignment is out of.
    points_possible: list[str] | None = None
    #: The group of each student who is in one.
    groups: dict[str, str] = field(default_factory=dict)

    def find(self, student: Student) -> str | None:
        """The key of this student's row."""
        if self.lms:
            keys = [student.lms_id] if student.lms == self.lms else []
        else:
            spellings = (student.key, student.lms_id, student.name, *student.aliases)
            keys = [text.casefold() for text in spellings]
        return next((key for key in keys if key in self.students), None)

    def column(self, name: str) -> int | None:
        return _column(self.header, name)

    @property
    def expected(self) -> list[Student]:
        """Those who should hand something in."""
        return [one for one in self.students.values() if one.name not in _CANVAS_TEST_STUDENT]

    @property
    def is_in_english(self) -> bool:
        return self.column("Identifier") is not None and self.column("Grade") is not None

    def grade_columns(self) -> tuple[int, int]:
        """A worksheet's grade and maximum. In any language, that is the same number for all."""
        grade, maximum = self.column("Grade"), self.column("Maximum Grade")
        if grade is not None and maximum is not None:
            return grade, maximum
        for column in range(len(self.header) - 1, 2, -1):
            first, *others = {row[column].strip() for row in self.rows.values()}
            if not others and _NUMBER.fullmatch(first):
                return column - 1, column
        raise ValueError("it has no maximum grade: the assignment must be graded in points")


class _Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    untouched_rows: list[list[str]]


def as_number(text: str) -> float | None:
    """A grade as an LMS writes it, with a decimal point or comma; None for anything else."""
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text.strip()) else None


def as_maximum(text: str) -> float:
    if (maximum := as_number(text)) is None:
        raise ValueError(f"the assignment's maximum must be a plain number, not {text!r}")
    return maximum


def _column(header: list[str], name: str) -> int | None:
    return next((i for i, title in enumerate(header) if title.casefold() == name.casefold()), None)


def read_roster(path: Path) -> Roster:
    try:
        if path.stat().st_size > MAX_ROSTER_MB * 2**20:
            raise ValueError(f"it is larger than {MAX_ROSTER_MB} MB")
        return _roster(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="").readlines())
    except (ValueError, csv.Error) as error:
        cause = "save it as CSV UTF-8" if isinstance(error, UnicodeError) else error
        raise ValueError(f"Cannot read {path}: {cause}") from None


def with_groups(roster: Roster | None, listed: Roster) -> Roster:
    """The roster, with the groups of another list."""
    if roster is None:
        return listed
    if roster.lms != listed.lms:
        raise ValueError(
            "The list of groups and the roster do not name the students in the same way."
        )
    members = {key: listed.students[key] for key in listed.groups}
    return replace(roster, students=members | roster.students, groups=listed.groups)


def _roster(lines: list[str]) -> Roster:
    if not "".join(lines).strip():
        raise ValueError("it is empty")
    for *names, number, also in (
        ("Student", "ID", "Section"),
        ("LastName", "FirstName", "ID", "Section"),
        ("name", "canvas_user_id", "group_name"),
    ):
        if table := _table(lines, *names, number, also):
            return _canvas(table, locate(names, table.header), *locate([number], table.header))
    if table := _table(lines, "Identifier", "Grade"):
        return _moodle(table)
    if table := _table(lines, "student"):
        return _plain(table)
    # A worksheet's headers may be translated, but its rows start with a word and a number.
    return _moodle(_table(lines) or _Table([], [], []))


def _table(lines: list[str], *wanted: str) -> _Table | None:
    try:
        layout = named_layout([line.rstrip("\r\n") + "\n" for line in lines[:HEAD_LINES]], wanted)
    except ValueError:
        return None
    header, *rows = csv.reader(
        lines[layout.lines_above - 1 :],
        delimiter=layout.separator,
        skipinitialspace=True,
        strict=True,
    )
    for number, row in enumerate(rows, layout.lines_above + 1):
        if any(_tidied(row[len(header) :])):
            raise ValueError(f"row {number} has more cells than the header")
    rows = [(row + [""] * len(header))[: len(header)] for row in rows if any(_tidied(row))]
    return _Table(_tidied(header), list(map(_tidied, rows)), rows)


def _tidied(row: list[str]) -> list[str]:
    return [unicodedata.normalize("NFC", " ".join(cell.split())) for cell in row]


def _canvas(table: _Table, name_columns: list[int], number: int) -> Roster:
    people, points = [], None
    for row in table.rows:
        name = ", ".join(filter(None, (row[column] for column in name_columns)))
        if row[number].isdecimal():
            student = Student(f"{name}_{row[number]}", name, "canvas", row[number])
            people.append((row[number], student, row))
        elif name.casefold().split() == ["points", "possible"]:
            points = row
        elif name:
            raise ValueError(f"{name!r} has {row[number]!r} for an ID, not Canvas's number")
    return replace(_keyed("canvas", table.header, people), points_possible=points)


def _moodle(table: _Table) -> Roster:
    identifier, name = _column(table.header, "Identifier") or 0, _name_column(table)
    people: list[tuple[str, Student, list[str]]] = []
    for row, untouched in zip(table.rows, table.untouched_rows, strict=True):
        if len(row) < 4 or not (found := re.fullmatch(r"(\D+)(\d+)", row[identifier])):
            raise ValueError(f"{row[identifier]!r} is no Moodle participant" if people else _FORMS)
        number, shown = found[2], found[1].strip() if name is None else row[name]
        people.append((number, Student(f"{shown}_{number}", shown, "moodle", number), untouched))
    roster = _keyed("moodle", table.header, people)
    _, maximum = roster.grade_columns()
    for row in table.rows:
        as_maximum(row[maximum])
    return roster


def _name_column(table: _Table) -> int | None:
    """A blind worksheet has none: in its place is the status, which most rows share."""
    if _column(table.header, "Identifier") is not None:
        return _column(table.header, "Full name")
    second = [row[1] for row in table.rows if len(row) > 3]
    is_status = _column(table.header, "Status") == 1 or len(set(second)) <= len(second) / 2
    return None if is_status else 1


def _plain(table: _Table) -> Roster:
    [name] = locate(["student"], table.header)
    people = [(row[name].casefold(), Student(row[name], row[name]), row) for row in table.rows]
    return _keyed("", table.header, people)


def _keyed(lms: Lms, header: list[str], people: list[tuple[str, Student, list[str]]]) -> Roster:
    if not people:
        raise ValueError(f"it lists nobody; {_FORMS}")
    if unnamed := next((row for key, _, row in people if not key), None):
        raise ValueError(f"the row {unnamed} names no student")
    rows = {key: row for key, _, row in people}
    columns = [c for name in ("group", "group_name") if (c := _column(header, name)) is not None]
    groups = {key: row[c] for c in columns for key, row in rows.items() if row[c].strip()}
    return Roster(lms, header, rows, {key: student for key, student, _ in people}, None, groups)
