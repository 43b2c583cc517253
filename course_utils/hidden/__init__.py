"""Hidden checks, a module a chapter. The class edition has none of this package.

For each exercise a module has a function of the same name, which takes a random generator and
yields cases. The exercise's own judge judges them.
"""

import importlib
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np

from course_utils.checking import IDEA, Case, Exercise, Raised
from course_utils.checking.calling import outcome
from course_utils.checking.judging import try_cases
from course_utils.exercises import chapter_of, get_exercise
from course_utils.solutions import reference

#: As a case's `expected`: whatever the reference solution returns.
REFERENCE = object()


def hidden_cases(exercise: Exercise, seed: int) -> list[Case]:
    """The hidden cases that `seed` draws for `exercise`, a criterion at a time."""
    module = importlib.import_module(f"{__name__}.{chapter_of(exercise).name}")
    rng = np.random.default_rng([seed, zlib.crc32(exercise.name.encode())])
    cases = list(getattr(module, exercise.name)(rng))
    for case in cases:
        if case.expected is REFERENCE:
            case.expected = outcome(exercise, reference(exercise), case.inputs.values())
            if isinstance(case.expected, Raised):
                raise RuntimeError(f"The solution of {exercise.name} failed: {case.expected}")
    order = [criterion.name for criterion in exercise.criteria] or [IDEA]
    return sorted(cases, key=lambda case: order.index(case.criterion))


def assert_passes_hidden(answer: Callable[..., Any], seed: int = 0) -> None:
    """Raise unless `answer` passes the hidden checks of the exercise that has its name."""
    exercise = get_exercise(answer.__name__)
    verdict = try_cases(exercise, answer, hidden_cases(exercise, seed))
    if verdict.status != "passed":
        raise AssertionError(f"{exercise.name} fails a hidden check.\n{verdict.message}")
