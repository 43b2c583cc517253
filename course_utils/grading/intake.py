"""What a run has been handed: whose files they are, and of which chapters."""

from collections.abc import Sequence
from typing import NamedTuple

from tqdm import tqdm

from course_utils.grading.enrolment import (
    Members,
    members_of,
    require_one_sender_each,
    require_own_worksheet,
    unknown_groups,
)
from course_utils.grading.layouts import by_student
from course_utils.grading.record.setups import numbered_elsewhere, remembered_roster
from course_utils.grading.record.term import Term, in_order
from course_utils.grading.record.updating import without_strays
from course_utils.grading.roster import Roster, with_groups
from course_utils.grading.settings import Limits
from course_utils.grading.students import Class, Student, assigned_chapters, first_look
from course_utils.grading.uploads import Upload


class Intake(NamedTuple):
    #: The files of each sender, who may be a group.
    students: Class
    members: Members
    #: The chapters that the run is for.
    assigned: list[str]
    roster: Roster | None
    warnings: list[str]


def sort_uploads(
    uploads: Sequence[Upload],
    term: Term,
    limits: Limits,
    chapter: str | None,
    roster: Roster | None,
    groups: Roster | None,
    one_student: str | None,
) -> Intake:
    """Sort out the files. What earlier runs knew of the class counts where this one is silent."""
    files = [upload for upload in uploads if not upload.is_litter]
    term.passed_over |= {u.name: "left by a system or an editor" for u in uploads if u.is_litter}
    looking = tqdm(files, desc="Reading", unit=" files", delay=2, leave=False)
    sheets = list(first_look(looking, limits, chapter))
    rosters = [*(setup.roster for setup in term.setups.values()), groups, roster]
    listed = [student for one in rosters if one for student in one.students.values()]
    warnings: list[str] = []
    if one_student:
        students = {Student(one_student, one_student): sheets}
    else:
        students, warnings = by_student(sheets, listed, [entry.student for entry in term.entries])

    assigned = [chapter] if chapter else in_order(assigned_chapters(students, term.setups))
    if not assigned and (len(term.assignments()) == 1 or not files):
        assigned = in_order(term.setups)
    earlier = remembered_roster(term, assigned)
    if earlier and earlier.lms and not roster:
        warnings.append(
            "The roster is an earlier run's. Before you import, pass a fresh one as --roster, so "
            "that what has changed in the LMS since is seen and spared."
        )
    if roster and earlier and roster.lms == earlier.lms == "canvas" and not roster.groups:
        groups = groups or earlier
    roster = with_groups(roster or earlier, groups) if groups else roster or earlier
    if roster and roster.lms == "moodle":
        if len(term.assignments(assigned)) > 1:
            raise ValueError("A worksheet is for one assignment. Choose it with --chapter.")
        recorded = {e.sender for e in term.entries if e.chapter in assigned and e.files}
        elsewhere = numbered_elsewhere(term, assigned)
        require_own_worksheet(students, recorded, roster, elsewhere)
    members = members_of(students, roster)
    require_one_sender_each(members)
    warnings += unknown_groups(members, roster)
    return Intake(without_strays(students, assigned, term), members, assigned, roster, warnings)
