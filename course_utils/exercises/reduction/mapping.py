"""A map of the rows by PCA."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from course_utils.checking import (
    Case,
    Exercise,
    Mistake,
    as_array,
    close,
    criteria,
    require,
)

RETURNED_MODEL = Mistake(
    "returned_model",
    "this returns the fitted model. `fit_transform` returns the points.",
    lambda case, result: result.kind == "NotPlain",
)


def _lengths(columns: Any) -> np.ndarray:
    return np.linalg.norm(columns, axis=0)


def _same_but_for_signs(points: Any, expected: Any) -> bool:
    points, expected = np.asarray(points, float), np.asarray(expected, float)
    signs = np.sign((points * expected).sum(axis=0))
    return close(points * np.where(signs, signs, 1), expected, 0, 2e-4 * _lengths(expected).max())


def pca_cases() -> Iterator[Case]:
    yield Case(
        "five points around (10, 20, 5), spread most along (3, 4, 0)",
        r=np.array([[16.0, 28, 5], [7, 16, 6], [7, 16, 4], [10, 20, 7], [10, 20, 3]]),
        expected=np.array([[10.0, 0], [-5, 1], [-5, -1], [0, 2], [0, -2]]),
    )
    yield Case(
        "more columns than rows",
        r=np.array([[1.0, 10, 13, 0], [1, 1, 1, 1], [1, 1, 1, -1]]),
        expected=np.array([[10.0, 0], [-5, 1], [-5, -1]]),
    )


def judge_pca(case: Case, result: Any) -> None:
    require(
        _same_but_for_signs(as_array(result, (len(case["r"]), 2)), case.expected),
        "These are not the coordinates along the first two principal components, in either sign.",
    )


def _is_rescaled(case: Case, result: Any) -> bool:
    """Whitened, or what standardised columns give: a case says so, if that turns the axes."""
    directions = result / _lengths(result)
    return any(
        _same_but_for_signs(directions, points / _lengths(points))
        for points in [case.expected, *(case.facts or [])]
    )


REDUCE_PCA = Exercise(
    name="reduce_pca",
    title="A map by PCA",
    points=1,
    hints=[
        "The class is `sklearn.decomposition.PCA`. Import it in the same cell.",
        "`n_components` sets the number of axes, and `fit_transform` returns a point a row.",
    ],
    cases=pca_cases,
    judge=judge_pca,
    criteria=criteria(
        idea="Gives the coordinates of the centred rows along the first two principal components.",
        edges="Copes with any shape, repeated rows, rows on one line, and values of any size.",
        form="Returns an array of shape (n, 2), with the first component first.",
    ),
    mistakes=[
        RETURNED_MODEL,
        Mistake(
            "maps_columns",
            "this has a point for each column. Fit on `r` as it is, and return what "
            "`fit_transform` gives, not `components_`.",
            lambda case, result: sorted(np.shape(result)) == [2, case["r"].shape[1]],
        ),
        Mistake(
            "all_components",
            "more components were kept: ask for two.",
            mends=lambda case, result: [np.asarray(result)[:, :2]],
        ),
        Mistake(
            "second_first",
            "the second component comes first: order the columns by falling variance.",
            mends=lambda case, result: [np.fliplr(result)],
        ),
        Mistake(
            "not_centred",
            "these points are not centred on 0. PCA subtracts the mean row first; TruncatedSVD "
            "does not.",
            lambda case, result: np.shape(result)[1] == 2 and abs(np.mean(result, 0)).max() > 1,
        ),
        Mistake(
            "rescaled",
            "the scale was changed: neither standardise the columns nor whiten the result.",
            _is_rescaled,
            cost=0.5,
        ),
    ],
)
