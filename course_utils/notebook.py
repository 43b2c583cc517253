"""What a learner calls in a notebook."""

import importlib.util
import inspect
import os
import sys
import textwrap
from collections import Counter
from collections.abc import Callable
from typing import Any

from IPython import get_ipython
from IPython.display import Markdown, display

from course_utils.checking import Exercise
from course_utils.checking.judging import Verdict, try_answer
from course_utils.checking.patience import OutOfPatience, patience
from course_utils.exercises import all_exercises, get_chapter, get_exercise

Answer = Callable[..., Any]

HEADLINES = {
    "passed": "✓ {}: right",
    "failed": "✗ {}: not right yet",
    "error": "✗ {}: stopped with an error",
    "timeout": "✗ {}: stopped for taking too long",
    "not_attempted": "○ {}: not attempted",
}
#: Bold green, and bold red, as terminals and notebooks spell them.
COLOURS = {"passed": "1;32", "failed": "1;31", "error": "1;31", "timeout": "1;31"}
CPU_SECONDS, SLOW_CPU_SECONDS = 20, 600

_passed: dict[str, Answer] = {}
_hints_shown: Counter[str] = Counter()


def check(answer: Answer, *, strict: bool = False) -> Verdict:
    """Try your answer on the visible cases, and print what happened.

    A wrong answer gets the likely cause, if that is a known one, and the smallest input that shows
    it. The result's `status` is "passed", "failed", "error", "timeout" or
    "not_attempted". Only with `strict` is anything but a pass an exception.
    """
    if not callable(answer):
        raise TypeError("Pass the function itself, without calling it: check(find_top_k_nn).")
    exercise = _exercise_of(answer)
    verdict = _try(exercise, answer)
    headline = HEADLINES[verdict.status].format(exercise.name)
    if verdict.status == "passed":
        print(_coloured(f"{headline}. It passes all the visible checks.", "passed"))
        return verdict
    paragraphs = [f"{headline}.", *_wrap(verdict.message).split("\n\n")]
    paragraphs.append(f"For a nudge, run hint({exercise.name}).")
    if strict:
        raise AssertionError("\n\n".join(paragraphs))
    n_coloured = 2 if verdict.mistake else 1
    first = [_coloured(paragraph, verdict.status) for paragraph in paragraphs[:n_coloured]]
    print(*first, *paragraphs[n_coloured:], sep="\n\n")
    return verdict


def hint(answer: Answer | str) -> None:
    """Show a hint for an exercise. Each call adds the next one."""
    exercise = _exercise_of(answer)
    _hints_shown[exercise.name] += 1
    shown, total = exercise.hints[: _hints_shown[exercise.name]], len(exercise.hints)
    parts = [f"**Hint {number} of {total}.** {text}" for number, text in enumerate(shown, 1)]
    if len(shown) < total:
        parts.append("Run this again for the next hint.")
    _show_markdown("\n\n".join(parts))


def solution(answer: Answer | str) -> None:
    """Show the reference solution of an exercise, unless this is the class edition."""
    exercise = _exercise_of(answer)
    if importlib.util.find_spec("course_utils.solutions") is None:
        print(f"Solutions are withheld in the class edition. Try hint({exercise.name}).")
        return
    from course_utils.solutions._source import solution_source

    _show_markdown(f"```python\n{solution_source(exercise)}\n```")


def ready(*answers: Answer) -> bool:
    """Whether all these answers pass their checks. If not, say which a cell is waiting for."""
    exercises = [(_exercise_of(answer), answer) for answer in answers]
    waiting = [
        exercise.name
        for exercise, answer in exercises
        if _passed.get(exercise.name) is not answer and _try(exercise, answer).status != "passed"
    ]
    if waiting:
        print(f"Skipped until {' and '.join(waiting)} {'pass' if waiting[1:] else 'passes'}.")
    return not waiting


def progress(chapter: str) -> None:
    """Print which of a chapter's exercises pass, as they now stand in this notebook."""
    namespace = _caller_namespace()
    exercises = get_chapter(chapter).exercises
    here = [exercise for exercise in exercises if callable(namespace.get(exercise.name))]
    earned = 0
    for exercise in here:
        answer = namespace[exercise.name]
        known = exercise.slow and _passed.get(exercise.name) is answer
        status = "passed" if known else _try(exercise, answer).status
        earned += exercise.points * (status == "passed" and not exercise.optional)
        print(_coloured(f"{HEADLINES[status].format(exercise.name)} ({exercise.worth})", status))
    if here and all(exercise.optional for exercise in here):
        return
    required = [exercise for exercise in exercises if not exercise.optional]
    if absent := [exercise.name for exercise in required if exercise not in here]:
        print(_wrap(f"○ Not defined, so run their cells: {', '.join(absent)}"))
    print(f"\n{earned} of {sum(e.points for e in required)} points on the visible checks.")


def _try(exercise: Exercise, answer: Answer) -> Verdict:
    _passed.pop(exercise.name, None)
    limit = SLOW_CPU_SECONDS if exercise.slow else CPU_SECONDS
    try:
        with patience(limit):
            verdict = try_answer(exercise, answer)
    except OutOfPatience:
        advice = "Look for a loop that cannot end on one of the docstring's edge cases."
        return Verdict("timeout", f"It was still computing after {limit:g} seconds. {advice}")
    if verdict.status == "passed":
        _passed[exercise.name] = answer
    return verdict


def _caller_namespace() -> dict[str, Any]:
    frame = inspect.currentframe()
    while frame is not None and frame.f_globals is globals():
        frame = frame.f_back
    return frame.f_globals if frame else {}


def _exercise_of(answer: Answer | str) -> Exercise:
    name = answer if isinstance(answer, str) else getattr(answer, "__name__", repr(answer))
    if name not in all_exercises():
        # A lambda, an alias or a decorated function goes by the name that it was assigned to.
        namespace = _caller_namespace()
        name = next((known for known in all_exercises() if namespace.get(known) is answer), name)
    return get_exercise(name)


def _coloured(text: str, status: str) -> str:
    is_shown = get_ipython() is not None or sys.stdout.isatty()
    if status not in COLOURS or not is_shown or os.environ.get("NO_COLOR"):
        return text
    return f"\x1b[{COLOURS[status]}m{text}\x1b[0m"


def _wrap(message: str) -> str:
    lines = message.splitlines()
    return "\n".join(line if line.startswith(" ") else textwrap.fill(line, 88) for line in lines)


def _show_markdown(text: str) -> None:
    if get_ipython() is None:
        print(text)
    else:
        display(Markdown(text))
