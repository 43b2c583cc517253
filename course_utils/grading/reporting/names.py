"""What the files of a grades folder are called."""

import hashlib
import re

from course_utils.grading.entries import Place
from course_utils.grading.record.term import Assignment, Term

RECORD_FILE, RESULTS_FILE, SEED_FILE = "record.json", "results.json", "seed.txt"
GRADEBOOK_FILE, REPORT_FILE = "gradebook.csv", "report.html"
CLASS_FILES = (RECORD_FILE, RESULTS_FILE, GRADEBOOK_FILE, REPORT_FILE)
LMS_FILES = ("canvas_grades.csv", "canvas_feedback.zip", "moodle_grades.csv", "moodle_feedback.zip")


def import_file(name: str, assignment: Assignment, term: Term) -> str:
    """Where an assignment's file for the LMS lies: in a folder of its own, if there are several."""
    return name if assignment.setups.keys() == term.setups.keys() else f"{assignment.name}/{name}"


def feedback_pages(term: Term) -> dict[Place, str]:
    """The page of each entry that has one, by the entry's `place`."""
    taken: set[str] = set()
    return {
        entry.place: f"feedback/{_file_name(entry.student.key, entry.chapter, taken)}.html"
        for entry in term.entries
        if entry.has_feedback
    }


def derived_files(term: Term) -> list[str]:
    imports = [import_file(name, one, term) for one in term.assignments() for name in LMS_FILES]
    return [*CLASS_FILES, *imports, *feedback_pages(term).values()]


def _file_name(student: str, chapter: str | None, taken: set[str]) -> str:
    """A name that every file system accepts, and that differs from `taken` even in letter case."""
    text = f"{student}_{chapter}" if chapter else student
    name = re.sub(r'[\x00-\x1f<>:"/\\|?*]|^[.-]', "_", text)
    if len(name.encode()) > 150 or name.casefold() in taken:
        name = f"{name[:40]}_{hashlib.sha256(text.encode()).hexdigest()[:8]}"
    taken.add(name.casefold())
    return name
