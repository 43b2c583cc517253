"""From ids to indices, and from indices to the interaction matrix."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from course_utils.checking import (
    Case,
    Exercise,
    Mistake,
    Raised,
    as_array,
    as_indices,
    as_parts,
    close,
    criteria,
    require,
)


def index_cases() -> Iterator[Case]:
    yield Case(
        "film ids with gaps and repeats",
        ids=np.array([318, 1, 109487, 318, 1]),
        expected=([1, 0, 2, 1, 0], [1, 318, 109487]),
    )
    yield Case(
        "ids that are text",
        ids=np.array(["cy", "al", "bo", "al"]),
        expected=([2, 0, 1, 0], ["al", "bo", "cy"]),
    )
    yield Case("a single id", ids=np.array([42]), expected=([0], [42]))


def _exactly(ids: Any) -> list[Any]:
    """As Python's own values: NumPy finds a large id equal to the float that it rounds to."""
    return np.asarray(list(ids)).tolist()


def judge_indices(case: Case, result: Any) -> None:
    indices, distinct = as_parts(result, "indices", "distinct")
    require(
        _exactly(distinct) == _exactly(case.expected[1]),
        "`distinct` should hold each id once, in ascending order.",
    )
    indices = as_indices(indices, case["ids"].shape, "`indices`")
    require(close(indices, case.expected[0], rtol=0), "distinct[indices] should give `ids` back.")


INDEX_IDS = Exercise(
    name="index_ids",
    title="Ids to indices",
    points=1,
    hints=[
        "`np.unique` returns the distinct values in ascending order.",
        "An id's index is its position in that array. A dictionary can look it up; so can "
        "`np.searchsorted`, or one of `np.unique`'s own options.",
    ],
    cases=index_cases,
    judge=judge_indices,
    criteria=criteria(
        idea="Numbers the distinct ids from 0, in ascending order, and looks up each entry.",
        edges="Copes with ids that are 0, negative, very large or text, and with many of them.",
        form="Returns (indices, distinct), with the indices as integers.",
    ),
    mistakes=[
        Mistake(
            "swapped",
            "the distinct ids come first here: return (indices, distinct).",
            mends=lambda case, result: [result[::-1]],
        ),
        Mistake(
            "unsorted",
            "the ids are numbered consistently, but not in ascending order: sort them first.",
            lambda case, result: (
                sorted(result[1]) == list(case.expected[1])
                and list(np.asarray(result[1])[result[0]]) == list(case["ids"])
            ),
            cost=0.5,
        ),
        Mistake(
            "from_one",
            "these indices start at 1, but rows and columns are counted from 0.",
            mends=lambda case, result: [(np.subtract(result[0], 1).astype(int), result[1])],
        ),
    ],
    off_limits=["course_utils.reduction"],
)


def matrix_cases() -> Iterator[Case]:
    yield Case(
        "two users and four items",
        users=np.array([1, 0, 0]),
        items=np.array([1, 3, 0]),
        n_users=2,
        n_items=4,
        expected=np.array([[1, 0, 0, 1], [0, 1, 0, 0]]),
    )
    yield Case(
        "a pair that occurs three times",
        users=np.array([0, 1, 0, 0]),
        items=np.array([1, 1, 1, 1]),
        n_users=2,
        n_items=2,
        expected=np.array([[0, 1], [0, 1]]),
    )
    yield Case(
        "the last user and the last item have no interactions",
        users=np.array([0, 1]),
        items=np.array([2, 0]),
        n_users=3,
        n_items=4,
        expected=np.array([[0, 0, 1, 0], [1, 0, 0, 0], [0, 0, 0, 0]]),
    )


def _dense(result: Any) -> np.ndarray:
    return as_array(result, (None, None))


def judge_matrix(case: Case, result: Any) -> None:
    matrix = as_array(result, (case["n_users"], case["n_items"]))
    require(
        close(matrix, _dense(case.expected)),
        "A cell should be 1 where the user interacted with the item, and 0 elsewhere.",
    )


def _is_chained(case: Case, result: Any) -> bool | None:
    """`r[users]` has a row for each interaction. If the items fit in that, no cell is set."""
    if isinstance(result, Raised):
        return f"axis 0 with size {len(case['users'])}" in result.message
    return False if _dense(result).any() else None


BUILD_INTERACTION_MATRIX = Exercise(
    name="build_interaction_matrix",
    title="The interaction matrix",
    points=1,
    hints=[
        "Start from `np.zeros` of the right shape, then set the cells that occur.",
        "Indexing with two arrays, as in `r[[0, 2], [1, 3]]`, picks the cells (0, 1) and (2, 3).",
    ],
    cases=matrix_cases,
    judge=judge_matrix,
    criteria=criteria(
        idea="Puts 1 in the cell of each user and item that interacted, and 0 elsewhere.",
        edges="Copes with repeated pairs, with users and items that have none, and with any size.",
        form="Returns a matrix with a row for each user and a column for each item.",
    ),
    mistakes=[
        Mistake(
            "transposed",
            "the items are in the rows: give each user a row, and each item a column.",
            mends=lambda case, result: [_dense(result).T],
        ),
        Mistake(
            "chained",
            "`r[users][items]` picks rows twice, from a copy: write `r[users, items]`.",
            _is_chained,
        ),
        Mistake(
            "counts",
            "a repeated pair was added up, as sparse constructors do. It should still give 1.",
            lambda case, result: (
                _dense(result).max() > 1 and close(_dense(result) > 0, case.expected)
            ),
        ),
        Mistake(
            "shape_from_data",
            "users or items without interactions were left out: take the shape from n_users and "
            "n_items.",
            lambda case, result: (
                _dense(result).size < case.expected.size
                and _dense(result).sum() == case.expected.sum()
            ),
        ),
    ],
    off_limits=["course_utils.reduction"],
)
