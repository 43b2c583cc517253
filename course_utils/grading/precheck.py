"""Read a learner's saved notebook as the grader will, and try it on the visible checks."""

import contextlib
import textwrap
from collections.abc import Iterator
from pathlib import Path

from course_utils.checking import Exercise
from course_utils.grading.entries import Entry
from course_utils.grading.libraries import is_assured, unlike_colab
from course_utils.grading.marker import Marker, usable_cores
from course_utils.grading.memory import Memory
from course_utils.grading.points import put_points
from course_utils.grading.reading.program import Answer
from course_utils.grading.running import confinement
from course_utils.grading.running.launching import Isolation
from course_utils.grading.settings import Settings
from course_utils.grading.students import Student, bundles, first_look
from course_utils.grading.submissions import read_bundle
from course_utils.grading.uploads import find_uploads

CLOSING = (
    "When you are graded, hidden checks follow: the same docstrings, tried on other inputs. "
    "They also give partial credit."
)


def precheck(path: Path) -> bool:
    """Print how the file fares, and return whether the grader can read it."""
    if not path.is_file():
        raise FileNotFoundError(
            f"There is no file {path}. In Colab, download the notebook (File > Download), then "
            "drag it into the Files pane."
        )
    settings, is_readable = Settings(), True
    is_confined = confinement.obstacle() is None
    isolation = Isolation(confine=is_confined, rehearse=not is_confined)
    with contextlib.ExitStack() as stack:
        memory = stack.enter_context(contextlib.closing(Memory()))
        uploads = [u for u in find_uploads([path], settings.limits, [], stack) if not u.is_litter]
        sheets = list(first_look(uploads, settings.limits, None))
        for bundle in bundles({Student(path.name, path.name): sheets}, []):
            submission, answers = read_bundle(bundle, settings)
            if submission.status == "unreadable":
                print("The grader cannot read this.", *submission.notes)
                is_readable = False
                continue
            chapter, jobs = bundle.chapter or "", min(2, usable_cores())
            with Marker(
                chapter, lambda *_: [], 0, settings.limits, isolation, memory, jobs
            ) as marker:
                futures = {e.name: marker.submit(e, answer) for e, answer in answers.items()}
                submission.outcomes = {name: future.result() for name, future in futures.items()}
            entry = Entry(bundle.student, bundle.chapter, submission)
            put_points(entry, settings)
            _print_entry(entry, answers)
    return is_readable


def _print_entry(entry: Entry, answers: dict[Exercise, Answer]) -> None:
    print(f"{entry.student.name}, read as chapter {entry.chapter}:\n")
    for note in entry.notes:
        print(f"{note}\n")
    for mark in entry.marks:
        print(f"{mark.exercise.name}{' (optional)' * mark.exercise.optional}: {mark.result}")
        if mark.exercise.standing and mark.outcome.status == "passed":
            print("    Its points will depend on its tier, which is not measured here.")
        for warning in _warnings(mark.exercise, answers[mark.exercise]):
            print(f"    Warning: {warning}")
        if mark.outcome.status != "passed" and mark.explanation:
            print(textwrap.indent(f"\n{mark.explanation}\n", "    "))
    print(f"\n{entry.score:g} of {entry.max_score:g} points on the visible checks.")
    if others := ", ".join(unlike_colab().values()):
        print(f"Warning: the grader has Colab's versions, and this check ran on {others}.")
    print(CLOSING)


def _warnings(exercise: Exercise, answer: Answer) -> Iterator[str]:
    """What may work here, or on the visible checks, and fail when it is graded."""
    packages = {name for steps in answer.readings for step in steps for name in step.packages}
    for name in sorted(packages):
        if not is_assured(name, exercise):
            yield f"it imports {name}, which the grader may not have."
    if answer.magic and answer.magic.is_used:
        yield f"the grader does not run `{answer.magic.text}` in {answer.magic.place}."
