"""The grades file that Canvas or Moodle imports. It changes no grade that is somebody else's."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from course_utils.exercises import get_chapter
from course_utils.grading.entries import Entry
from course_utils.grading.record.term import Assignment
from course_utils.grading.roster import Roster, as_maximum, as_number
from course_utils.grading.settings import rounded
from course_utils.grading.students import Lms
from course_utils.text import Verbatim

Row = list[object]
_CANVAS_COLUMNS = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")
_MOODLE_DATE = re.compile(r"-|\w.*\d:\d\d.*")


class Grade(NamedTuple):
    """One student's grade for an assignment. With an `obstacle`, the LMS does not get it."""

    entries: list[Entry]
    value: float
    obstacle: str = ""
    is_capped: bool = False


def review_import(assignment: Assignment) -> list[str]:
    """Note the grades that go to the LMS, flag those that cannot, and return warnings."""
    warnings = []
    for lms in systems(assignment):
        found = grades(assignment, lms)
        for number, grade in found.items():
            flags = grade.entries[0].flags
            flags += filter(None, [grade.obstacle])
            flags += [
                "Moodle takes no more than its maximum, so the bonus is cut."
            ] * grade.is_capped
            for setup in () if grade.obstacle else assignment.setups.values():
                setup.exported[number] = sorted({*setup.exported.get(number, ()), grade.value})
        if held := [grade.entries[0].student.key for grade in found.values() if grade.obstacle]:
            warnings.append(f"{lms}_grades.csv leaves out {', '.join(held)}: the report says why.")
        warnings += _about_the_roster(assignment, lms)
    handed_in = [entry.student for entry in assignment.entries if entry.status != "missing"]
    if teams := [one.key for one in handed_in if one.lms == "moodle" and not one.lms_id]:
        warnings.append(
            f"{teams[0]} is a group, so its number is no participant's, and it is in no import "
            "file. Pass the assignment's worksheet as --roster, which tells who is in each group."
        )
    if systems(assignment) and (unnamed := [one.key for one in handed_in if not one.lms]):
        warnings.append(
            f"{', '.join(unnamed[:5])}: the LMS did not name this work, so it is in no import file."
        )
    return warnings


def systems(assignment: Assignment) -> list[Lms]:
    """The systems that have a number for somebody with work or a score."""
    counted = (
        e.student for e in assignment.entries if e.status != "missing" or e.score is not None
    )
    return sorted({student.lms for student in counted if student.lms_id})


def grades(assignment: Assignment, lms: Lms) -> dict[str, Grade]:
    """By the LMS's number: the sum over the chapters, for each student with a score in any."""
    by_number = defaultdict(list)
    for entry in assignment.entries:
        if entry.student.lms == lms and entry.student.lms_id:
            by_number[entry.student.lms_id].append(entry)
    roster, max_score = _roster(assignment, lms), _max_score(assignment)
    column, out_of = _column(assignment, lms)
    found = {}
    for number, entries in by_number.items():
        if all(entry.score is None for entry in entries):
            continue
        scale = out_of / max_score if max_score else 1
        value = rounded(round(sum(entry.score or 0 for entry in entries) * scale, 2))
        is_capped = lms == "moodle" and value > out_of
        row = roster.rows.get(number) if roster else None
        there = row[column].strip() if row and column is not None else ""
        ours = [value, *(v for s in assignment.setups.values() for v in s.exported.get(number, ()))]
        if any(entry.status == "unreadable" and entry.score is None for entry in entries):
            obstacle = "One chapter is unreadable, so the LMS gets no grade. Set its `total`."
        elif there and as_number(there) not in ours and not any(e.overwrite for e in entries):
            obstacle = (
                f"The LMS has {there} already, which is not from here, and stays. To replace it "
                f"with {value:g}, set overwrite = true in an override."
            )
        else:
            obstacle = "The worksheet has no row for this grade." * (
                lms == "moodle" and bool(roster) and not row
            )
        found[number] = Grade(entries, rounded(out_of) if is_capped else value, obstacle, is_capped)
    return found


def rows(assignment: Assignment, lms: Lms) -> Iterator[Row]:
    given = {n: grade for n, grade in grades(assignment, lms).items() if not grade.obstacle}
    return _canvas_rows(assignment, given) if lms == "canvas" else _moodle_rows(assignment, given)


def require_column(assignment: Assignment) -> None:
    """Refuse a title that the roster does not have."""
    _column(assignment, "canvas")


def _canvas_rows(assignment: Assignment, given: dict[str, Grade]) -> Iterator[Row]:
    """Only those who have a grade: Canvas takes a blank for an order to erase."""
    roster, (column, out_of) = _roster(assignment, "canvas"), _column(assignment, "canvas")
    title = roster.header[column] if roster and column is not None else _title(assignment)
    yield [*_CANVAS_COLUMNS, Verbatim(title)]
    yield ["Points Possible", "", "", "", "", f"{out_of:g}"]
    for number, grade in given.items():
        known = {"Student": grade.entries[0].student.name, "ID": number}
        if roster and number in roster.rows:
            columns = {name: roster.column(name) for name in _CANVAS_COLUMNS[2:]}
            known |= {n: roster.rows[number][c] for n, c in columns.items() if c is not None}
        yield [*(known.get(name, "") for name in _CANVAS_COLUMNS), f"{grade.value:g}"]


def _moodle_rows(assignment: Assignment, given: dict[str, Grade]) -> Iterator[Row]:
    """The instructor's worksheet with its grades filled in, or the least that Moodle accepts."""
    if (roster := _roster(assignment, "moodle")) is None:
        yield ["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)"]
        for number, grade in given.items():
            name = grade.entries[0].student.name
            yield [f"Participant {number}", name, f"{grade.value:g}", _max_score(assignment), "-"]
        return
    yield [*roster.header]
    column, comments = roster.grade_columns()[0], _first_comment_column(roster)
    for number, row in roster.rows.items():
        grade_cell = f"{given[number].value:g}" if number in given else Verbatim(row[column])
        yield [
            *row[:column],
            grade_cell,
            *row[column + 1 : comments],
            *map(Verbatim, row[comments:]),
        ]


def _first_comment_column(roster: Roster) -> int:
    """Moodle imports what follows the grade's date, so that must go back letter for letter."""
    after_grade = range(roster.grade_columns()[0] + 1, len(roster.header))
    dates = (
        c for c in after_grade if all(_MOODLE_DATE.fullmatch(r[c]) for r in roster.rows.values())
    )
    return (roster.column("Last modified (grade)") or max(dates, default=after_grade[0])) + 1


def _roster(assignment: Assignment, lms: Lms) -> Roster | None:
    return assignment.roster if assignment.roster and assignment.roster.lms == lms else None


def _title(assignment: Assignment) -> str:
    return assignment.title or " and ".join(get_chapter(name).title for name in assignment.setups)


def _max_score(assignment: Assignment) -> float:
    return rounded(
        sum({entry.chapter: entry.max_score or 0 for entry in assignment.entries}.values())
    )


def _column(assignment: Assignment, lms: Lms) -> tuple[int | None, float]:
    """The roster's column of this assignment's grades, if it has one, and what they are out of."""
    roster, max_score = _roster(assignment, lms), _max_score(assignment)
    if roster and lms == "moodle":
        column, maximum = roster.grade_columns()
        return column, as_maximum(next(iter(roster.rows.values()))[maximum])
    if roster is None or roster.column("Section") is None:
        return None, max_score
    titles = [title for title in roster.header if re.search(r" \(\d+\)$", title)]
    found = [title for title in titles if _title(assignment) in (title, title.rpartition(" (")[0])]
    if len(found) == 1:
        column, points = roster.header.index(found[0]), roster.points_possible
        return column, (as_maximum(points[column]) if points else 0) or max_score
    if assignment.title:
        raise ValueError(
            f"The assignment {assignment.title!r} must be one of the roster's: {titles}"
        )
    return None, max_score


def _about_the_roster(assignment: Assignment, lms: Lms) -> list[str]:
    if _column(assignment, lms)[0] is not None:
        return []
    if lms == "moodle":
        return [
            f"moodle_grades.csv is in English, is out of {_max_score(assignment):g}, and is right "
            "only if the work was not done in groups. Pass the assignment's worksheet as --roster."
        ]
    return [
        "canvas_grades.csv would replace an EX, or a grade entered by hand, of anybody it lists. "
        "To spare those, pass --roster, and set `assignment` under "
        f"[chapters.{next(iter(assignment.setups))}]."
    ]
