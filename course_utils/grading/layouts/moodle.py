"""Moodle's download: a folder or a prefix `NAME_NUMBER_assignsubmission_file` for each."""

import re
from collections import defaultdict

from course_utils.grading.students import Class, Sheet, Student, assigned_chapters

# The default group has no number.
_PREFIX = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_|$)")


def sort_out(sheets: list[Sheet]) -> tuple[Class, list[Sheet]]:
    """Moodle's participants or groups with their files, and the files that are not Moodle's."""
    students: Class = defaultdict(list)
    rest = []
    for sheet in sheets:
        parts = (sheet.upload.source.name, *sheet.upload.parts)
        if found := next(filter(None, map(_PREFIX.match, parts)), None):
            key = "_".join(filter(None, [found["name"], found["id"]]))
            students[Student(key, found["name"], "moodle", found["id"] or "")].append(sheet)
        else:
            rest.append(sheet)
    _require_one_assignment(students)
    return students, rest


def _require_one_assignment(students: Class) -> None:
    downloads: dict[str, Class] = defaultdict(dict)
    for student, own in students.items():
        if (source := own[0].upload.source).suffix.lower() == ".zip":
            downloads[source.name][student] = own
    if len({frozenset(assigned_chapters(part)) for part in downloads.values()} - {frozenset()}) > 1:
        raise ValueError(
            f"{' and '.join(downloads)} are of different Moodle assignments, in which a student "
            "has different numbers. Grade them one at a time, each with its own worksheet."
        )
