"""Whose each file is. A download is laid out as Moodle's, as Canvas's, or in plain names."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from course_utils.grading.layouts import canvas, moodle, plain
from course_utils.grading.students import Class, Sheet, Student


def by_student(
    sheets: Iterable[Sheet], listed: Collection[Student] = (), recorded: Collection[Student] = ()
) -> tuple[Class, list[str]]:
    """Each student's files, and warnings about how they were told apart.

    Where names can be read in several ways, the students who are `listed` on the roster or
    `recorded` by earlier runs decide.
    """
    known = [*listed, *recorded]
    in_moodle, rest = moodle.sort_out(list(sheets))
    in_canvas, rest, about_canvas = canvas.sort_out(rest, listed, recorded)
    in_plain, about_plain = plain.sort_out(rest, known)

    students: Class = defaultdict(list, in_moodle | in_canvas)
    # Work that came by e-mail is saved under the key that the gradebook shows.
    by_key = {student.key: student for student in [*known, *students] if student.lms_id}
    for student, own in in_plain.items():
        students[by_key.get(student.key, student)] += own
    return dict(students), about_canvas + about_plain
