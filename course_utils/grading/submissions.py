"""From a student's files for one chapter to the answers that are to be run."""

import hashlib
import re

from course_utils import __version__
from course_utils.checking import Exercise
from course_utils.grading.entries import Attempt, Submission
from course_utils.grading.reading.cells import Unreadable, read_cells
from course_utils.grading.reading.program import Answer, Programs
from course_utils.grading.reading.work import read_work
from course_utils.grading.settings import Settings
from course_utils.grading.students import Bundle, CanvasName, Sheet

MAX_NOTES = 5


def read_bundle(bundle: Bundle, settings: Settings) -> tuple[Submission, dict[Exercise, Answer]]:
    """A submission without outcomes, and each exercise from the newest file that attempts it."""
    submission = Submission("graded", bundle.student)
    answers: dict[Exercise, Answer] = {}
    problems = []
    read: list[Sheet] = []
    used: list[Sheet] = []
    for sheet in bundle.sheets:
        name = sheet.upload.name
        try:
            if sheet.problem or not bundle.chapter:
                raise Unreadable(sheet.problem)
            work = read_work(read_cells(name, sheet.upload.read(settings.limits)), bundle.chapter)
            programs = Programs(work)
            found = {e: programs.answer(e.name) for e in settings.worth(bundle.chapter)}
        except Unreadable as problem:
            problems.append(f"{name} {problem}.")
            # What was wrong with a file that has since been replaced is no news to its author.
            submission.notes += [] if read else problems[-1:]
            continue
        if not read:
            submission.notes += [fault.message for fault in work.faults[:MAX_NOTES]]
        read.append(sheet)
        if _take_new_answers(found, name, answers, submission):
            used.append(sheet)
            if work.version not in (None, __version__):
                flag = f"From version {work.version} of the course, not {__version__}."
                submission.flags.append(flag)

    _describe_files(submission, used or read[:1] or bundle.sheets[:1], bundle.sheets)
    submission.defined = sorted({name for sheet in read for name in sheet.exercises})
    if not read:
        submission.status = "unreadable"
    submission.notes = submission.notes[: 2 * MAX_NOTES]
    submission.flags = [*problems[:MAX_NOTES], *dict.fromkeys(submission.flags)]
    return submission, answers


def _take_new_answers(
    found: dict[Exercise, Answer],
    file: str,
    answers: dict[Exercise, Answer],
    submission: Submission,
) -> bool:
    """Add the answers that no newer file has, and return whether there were any."""
    n_before = len(submission.attempts)
    for exercise, answer in found.items():
        newer = answers.setdefault(exercise, answer)
        if not answer.attempted:
            continue
        if exercise.name not in submission.attempts:
            answers[exercise] = answer
            submission.attempts[exercise.name] = Attempt(file, answer.fingerprint)
            if newer.misplaced:
                flag = f"{exercise.name} is from {file}; a newer file has it {newer.misplaced}."
                submission.flags.append(flag)
        elif answer.fingerprint != newer.fingerprint:
            submission.flags.append(f"Also handed in {file}; the newest answers count.")
    return len(submission.attempts) > n_before


def _describe_files(submission: Submission, used: list[Sheet], sheets: list[Sheet]) -> None:
    submission.files = [sheet.upload.name for sheet in used]
    submission.other_files = [sheet.upload.name for sheet in sheets if sheet not in used]
    submission.source = hashlib.sha256(bytes(used[0].upload.source)).hexdigest()[:8]
    submission.modified = used[0].upload.modified
    if names := [sheet.canvas for sheet in used if sheet.canvas]:
        submission.canvas_file = _feedback_name(names[0])
        submission.canvas_number = names[0].attachment
        submission.late = any(name.late for name in names)


def _feedback_name(name: CanvasName) -> str:
    """The file's own name, but for a group's number, which Canvas would take for the user's."""
    prefix = re.sub(r"_(?=\d+(?:_|$))|^(?=\d+(?:_|$))", "n", name.name)
    parts = [prefix, "LATE" * name.late, name.user, str(name.attachment or ""), name.own_name]
    return "_".join(filter(None, parts))
