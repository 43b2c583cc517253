"""The truncated singular value decomposition."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from course_utils.checking import (
    Case,
    Exercise,
    Mistake,
    as_array,
    as_parts,
    close,
    criteria,
    require,
)

#: As a share of the largest singular value. Single precision stays well within it.
TOLERANCE = 5e-5


def svd_cases() -> Iterator[Case]:
    tall = np.array([[0, 6, 8], [-5, 0, 0], [0, 0, 0], [0, 1.6, -1.2]])
    a = np.array([[10.0, 0, 0], [0, -5, 0], [0, 0, 0], [0, 0, 2]])
    b = np.array([[0, 1, 0], [0.6, 0, 0.8], [0.8, 0, -0.6]])
    yield Case("two singular values of three", r=tall, k=2, expected=(a[:, :2], b[:, :2]))
    yield Case("one singular value", r=tall, k=1, expected=(a[:, :1], b[:, :1]))
    yield Case("k left at None", r=tall, expected=(a, b))
    yield Case(
        "a wide matrix, and k left at None", r=tall.T, expected=(b * [10, 5, 2], a / [10, 5, 2])
    )
    yield Case(
        "a matrix of integers, of rank 1",
        r=np.array([[3, 4], [6, 8], [0, 0]]),
        k=2,
        expected=(np.array([[5.0, 0], [10, 0], [0, 0]]), np.array([[0.6, -0.8], [0.8, 0.6]])),
    )


def _lengths(columns: Any) -> np.ndarray:
    return np.linalg.norm(columns, axis=0)


def _agree(case: Case, actual: Any, expected: Any, power: int = 1) -> bool:
    """Whether two arrays agree, whose entries scale with this power of `r`."""
    return close(actual, expected, 0, TOLERANCE * _lengths(case.expected[0])[0] ** power)


def judge_svd(case: Case, result: Any) -> None:
    """By its properties, since signs are free, and so are the axes where singular values tie."""
    r, k = case["r"], case.get("k", None)
    a, b = as_parts(result, "a", "b")
    a = as_array(a, (len(r), k), "a")
    b = as_array(b, (r.shape[1], a.shape[1]), "b")
    require(
        close(b.T @ b, np.eye(b.shape[1]), 0, 2e-4),
        "The columns of b should have length 1, and be at right angles to one another.",
    )
    require(_agree(case, a, r @ b), "a should be P_k Sigma_k, which equals r @ b.")
    if k is None:
        require(_agree(case, a @ b.T, r), "With k=None, a @ b.T should be r itself.")
    singular_values = np.append(_lengths(case.expected[0]), np.zeros(a.shape[1]))[: a.shape[1]]
    require(
        _agree(case, _lengths(a), singular_values),
        "The lengths of a's columns should be the largest singular values, from the top down.",
    )
    require(
        _agree(case, r.T @ a, b * singular_values**2, power=2),
        "The columns of b are near the right singular vectors, but not near enough.",
    )


def _multiplies_out(case: Case, a: Any, b: Any) -> bool:
    return _agree(case, a @ np.transpose(b), case.expected[0] @ case.expected[1].T)


def _lacks_sigma(case: Case, result: Any) -> bool:
    a, b = result
    return _multiplies_out(case, a * _lengths(case.expected[0]), b)


def _has_columns_of_qt(case: Case, result: Any) -> bool:
    a, b = result
    columns = np.linalg.svd(case["r"])[2][:, : case["k"]]
    return _agree(case, np.abs(a), abs(case.expected[0])) and close(np.abs(b), abs(columns))


def _is_one_pattern_off(case: Case, result: Any) -> bool:
    a, b = result
    if (len(a), len(b)) != case["r"].shape:
        return False
    kept = np.shape(a)[1]
    largest = np.linalg.svd(case["r"], compute_uv=False)[:kept]
    is_right = _agree(case, a, case["r"] @ b) and _agree(case, _lengths(a), largest)
    return is_right and abs(kept - case["k"]) == 1


def _from_three_parts(case: Case, result: Any) -> list[Any]:
    p, sigma, q = map(np.asarray, result)
    a = p * sigma if sigma.ndim == 1 else p @ sigma
    return [(a, q), (a, q.T)]


PERFORM_SVD = Exercise(
    name="perform_svd",
    title="The truncated SVD",
    points=2,
    hints=[
        "`np.linalg.svd(r, full_matrices=False)` returns P, the singular values as a 1-D array, "
        "and Q transposed.",
        "Multiplying a matrix by a 1-D array scales its columns. The slice `[:None]` keeps "
        "everything, so k=None needs no special case.",
    ],
    cases=svd_cases,
    judge=judge_svd,
    criteria=criteria(
        idea="Keeps the k largest singular values of r itself, with their vectors.",
        edges="Copes with any k and with None, with any shape or rank, and values of any size.",
        form="Returns (a, b), of shapes (m, k) and (n, k), from the largest singular value down.",
    ),
    mistakes=[
        Mistake(
            "b_transposed",
            "b is still transposed, as np.linalg.svd returns it. It needs a row for each column "
            "of r.",
            mends=lambda case, result: [(result[0], np.transpose(result[1]))],
        ),
        Mistake(
            "ascending",
            "the largest singular value comes last, as in SciPy's svds: reverse the columns.",
            mends=lambda case, result: [tuple(map(np.fliplr, result))],
        ),
        Mistake(
            "three_parts",
            "the singular values are returned apart: scale the columns of P by them, to make a.",
            mends=_from_three_parts,
        ),
        Mistake(
            "columns_of_qt",
            "b holds columns of Q transposed. The right singular vectors are its rows: slice "
            "those, then transpose.",
            _has_columns_of_qt,
            cost=0.5,
        ),
        Mistake(
            "no_sigma",
            "the singular values were left out: scale the columns of P by them.",
            _lacks_sigma,
            cost=0.5,
        ),
        Mistake(
            "sigma_misplaced",
            "b carries some of the scale. The singular values all belong in a.",
            lambda case, result: (
                not np.allclose(_lengths(result[1]), 1) and _multiplies_out(case, *result)
            ),
            cost=0.25,
        ),
        Mistake(
            "one_pattern_off",
            "this keeps one singular value too many or too few. The slice `[:k]` keeps k of them.",
            _is_one_pattern_off,
            cost=0.5,
        ),
        Mistake(
            "full_matrices",
            "P and Q are square here, and do not fit the singular values: pass "
            "full_matrices=False.",
            lambda case, result: (
                "k" not in case.inputs
                and result.kind == "ValueError"
                and ("broadcast" in result.message or "mismatch" in result.message)
            ),
        ),
    ],
)
