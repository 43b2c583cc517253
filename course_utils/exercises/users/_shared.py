"""What the chapter's records have in common."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from course_utils.checking import Case, Mistake

TOOLKIT = ("course_utils.ranking",)
#: The name of the criterion that an answer uses its seed.
SEED = "seed"
SAME_SEED = "again with the same seed"
_RESULT = "your result"


def noted(result: Any, note: str, evidence: Any) -> dict[str, Any]:
    """What a driver returns when it has seen something that the result alone does not show."""
    return {_RESULT: result, note: evidence}


def has_note(result: Any, note: str) -> bool:
    return isinstance(result, dict) and note in result


def own(result: Any) -> Any:
    """The answer's own result, without a driver's note."""
    return result[_RESULT] if has_note(result, _RESULT) else result


def keeping_notes(mends: Callable[[Case, Any], Iterable[Any]]) -> Callable[[Case, Any], list[Any]]:
    """Mend the answer's own result. What a driver has noted is no slip of form, so it stays."""
    return lambda case, result: [
        result | {_RESULT: meant} if has_note(result, _RESULT) else meant
        for meant in mends(case, own(result))
    ]


def unit_rows(vectors: Any) -> np.ndarray:
    """Each row over its length. Rows of zeros stay as they are."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors) / np.where(lengths > 0, lengths, 1)


def _stacked(case: Case, vectors: Any) -> list[Any]:
    zeros = np.zeros_like(next(iter(vectors.values()))) if vectors else case.expected[0]
    return [[vectors.get(user, zeros) for user in range(case["n_users"])]]


BY_USER = Mistake(
    "by_user",
    "the vectors are right, but in a dict: put them in an array, with user u's in row u.",
    mends=_stacked,
)
