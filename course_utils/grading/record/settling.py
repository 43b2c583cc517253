"""Put points to the entries of a run's assignments, with all that the instructor must be told."""

from collections.abc import Collection

from course_utils.grading.enrolment import late_status
from course_utils.grading.entries import Entry, Place, Submission
from course_utils.grading.overrides import allot, is_pending
from course_utils.grading.points import put_points
from course_utils.grading.record.term import Assignment, Term, in_order
from course_utils.grading.reporting.imports import review_import
from course_utils.grading.roster import Roster
from course_utils.grading.settings import Settings


def settle(
    term: Term, chapters: Collection[str | None], settings: Settings, seen: dict[Place, Submission]
) -> list[str]:
    """Settle the assignments that hold `chapters`, and return warnings. Others stay as they are."""
    for assignment in term.assignments(chapters):
        _list_the_absent(term, assignment)
    term.sort()
    assignments = term.assignments(chapters)
    rosters = {name: assignment.roster for assignment in assignments for name in assignment.setups}
    overrides, warnings = allot(settings, term)
    for entry in term.entries:
        override = overrides.get(entry.place, {})
        about = f"The override for {entry.student.key!r} in {entry.chapter} is not applied"
        if entry.chapter in {*chapters, *rosters}:
            roster = rosters.get(entry.chapter or "")
            status = _late_status(entry, roster)
            unused = put_points(entry, settings, override, seen.get(entry.place), bool(status))
            warnings += [f"{about}: {cause}" for cause in unused]
            if roster and roster.find(entry.student) is None:
                entry.flags.append("Not on the roster.")
            if roster and status and not roster.is_in_english and "late" not in override:
                entry.flags.append(f'Taken as late, because the worksheet says "{status}".')
            if entry.chapter and entry.chapter not in term.setups:
                warnings.append(
                    f"{entry.student.key} handed in {entry.chapter}, which is in no import file "
                    f"until you grade it with --chapter {entry.chapter}."
                )
        elif override and is_pending(entry, override):
            warnings.append(
                f"{about} yet, as this run is not for that chapter. Run the command with "
                f"--chapter {entry.chapter}, and no files."
            )
    for assignment in assignments:
        _flag_partial_work(assignment)
        warnings += _about_lateness(assignment, settings) + _about_seeds(assignment)
        warnings += review_import(assignment)
    return warnings


def _list_the_absent(term: Term, assignment: Assignment) -> None:
    """An entry for each chapter that a student on the roster, or with other chapters, lacks."""
    roster = assignment.roster
    present = [entry for entry in assignment.entries if entry.status != "missing"]
    was_absent = {entry.place: entry for entry in assignment.entries if entry.status == "missing"}
    students = {entry.student.identity: entry.student for entry in present}
    if roster:
        listed = {roster.find(student) for student in students.values()}
        students |= {s.identity: s for s in roster.expected if roster.find(s) not in listed}
    # A total that was set by hand stays, even if the student leaves the roster.
    kept = (e for e in was_absent.values() if e.score is not None or not roster)
    called = {key.casefold() for student in students.values() for key in student.keys}
    students |= {
        e.student.identity: e.student for e in kept if e.student.key.casefold() not in called
    }

    term.entries = [entry for entry in term.entries if entry.place not in was_absent]
    taken = {entry.place for entry in present}
    for chapter in assignment.setups:
        for student in students.values():
            if (place := (chapter, student.identity)) not in taken:
                absent = Entry(student, chapter, Submission("missing"))
                term.entries.append(was_absent.get(place, absent))


def _late_status(entry: Entry, roster: Roster | None) -> str:
    if roster is None or entry.status == "missing" or (key := roster.find(entry.student)) is None:
        return ""
    return late_status(roster, key, entry.student.group)


def _flag_partial_work(assignment: Assignment) -> None:
    absent = [e for e in assignment.entries if e.status == "missing" and e.score is None]
    present = {e.student.identity for e in assignment.entries if e.status != "missing"}
    for entry in absent:
        if entry.student.identity in present:
            entry.flags.append(
                f"Handed in no {entry.chapter}, which counts as 0 in the LMS's grade."
            )


def _about_lateness(assignment: Assignment, settings: Settings) -> list[str]:
    systems = {entry.student.lms for entry in assignment.entries if entry.status != "missing"}
    roster = assignment.roster
    if not any(map(settings.penalty, assignment.setups)) or systems <= {"canvas"}:
        return []
    n_late = sum(entry.late for entry in assignment.entries)
    if not roster or roster.lms != "moodle":
        cause = "only Canvas's names and Moodle's worksheet tell who was late"
    elif not roster.is_in_english:
        cause = "in a translated worksheet, a status counts as late if it has a length of time"
    else:
        return []
    return [
        f"late_penalty applies to {n_late} in {assignment.name}: {cause}. "
        "For anybody else, set late = true in an override."
    ]


def _about_seeds(assignment: Assignment) -> list[str]:
    seeds = {name: setup.seed for name, setup in assignment.setups.items()}
    others = [
        entry.chapter
        for entry in assignment.entries
        if entry.status == "graded" and entry.submission.seed != seeds[entry.chapter or ""]
    ]
    return [
        f"{others.count(name)} in {name} had no files here, and keep grades from another seed."
        for name in in_order(others)
    ]
