"""The pair of rows that a map stretches most."""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from course_utils.checking import (
    Case,
    Exercise,
    Mistake,
    as_indices,
    as_parts,
    criteria,
    require,
)

FLOOR = 0.001

Metric = Callable[[Any, Any], float]
Score = Callable[[float, float], float]


def poorest_cases() -> Iterator[Case]:
    def on_a_line(about: str, before: list[float], after: list[float], **rest: Any) -> Case:
        orig_data = np.column_stack([before, np.ones(len(before))])
        return Case(about, orig_data=orig_data, reduced_data=np.c_[after].astype(float), **rest)

    yield on_a_line(
        "rows 1 and 2 go from 1 apart to 4 apart",
        [0, 10, 11, 30, 50],
        [15, 20, 24, 60, 61],
        expected=(1, 2),
    )
    yield on_a_line(
        "rows 0 and 2 are equal, but the map parts them",
        [5, 0, 5, 9, 50],
        [5, -20, 5.5, 9, 80],
        expected=(0, 2),
    )
    yield on_a_line(
        "rows 0 and 1 are equal and barely part: with the floor of 0.001, their ratio is only 0.1",
        [0, 0, 10, 11, 50],
        [0, 0.0001, 10, 13, 80],
        expected=(2, 3),
        facts={"floor": {0, 1}},
    )
    yield on_a_line(
        "rows 0 and 1 are equal and part by 0.01, a ratio of 10",
        [0, 0, 10, 11, 50],
        [0, 0.01, 10, 13, 80],
        expected=(0, 1),
        facts={"floor": {2, 3}},
    )
    yield on_a_line(
        "rows 0 and 1 go from 0.001 apart to 0.01 apart, a ratio of 10",
        [0, 0.001, 10, 11, 50],
        [0, 0.01, 10, 17, 80],
        expected=(0, 1),
        facts={"floor": {2, 3}},
    )
    yield Case(
        "distances in two dimensions",
        orig_data=np.array([[0.0, 0], [3, 4], [100, 0], [106, 0]]),
        reduced_data=np.array([[0.0, 0], [10, 0], [100, 0], [106.6, 8.8]]),
        expected=(0, 1),
    )
    yield on_a_line("every pair ties, at 0", [0, 1, 3], [2, 2, 2], expected=(0, 1))


def ratio(before: float, after: float) -> float:
    return after / max(before, FLOOR)


def manhattan(u: Any, v: Any) -> float:
    return sum(abs(x - y) for x, y in zip(u, v, strict=True))


def score_of(case: Case, pair: Any, score: Score = ratio, metric: Metric = math.dist) -> float:
    i, j = pair
    return score(*(metric(rows[i], rows[j]) for rows in case.inputs.values()))


def judge_poorest(case: Case, result: Any) -> None:
    i, j = as_indices(as_parts(result, "i", "j"), (2,), "The row numbers")
    require(min(i, j) >= 0 and max(i, j) < len(case["orig_data"]), "i and j should be row numbers.")
    require(i != j, "i and j should be two different rows: leave out the diagonal.")
    found, largest = score_of(case, (i, j)), score_of(case, case.expected)
    require(
        found >= largest * (1 - 1e-4),
        f"The ratio of rows {i} and {j} is {found:.4g}, but another pair's is {largest:.4g}.",
    )


def _is_best_by(score: Score, metric: Metric = math.dist) -> Callable[[Case, Any], bool]:
    """The symptom that no pair beats the one returned, by another measure than the docstring's."""

    def symptom(case: Case, result: Any) -> bool:
        found = score_of(case, result, score, metric)
        pairs = itertools.combinations(range(len(case["orig_data"])), 2)
        return result[0] != result[1] and all(
            score_of(case, pair, score, metric) <= found for pair in pairs
        )

    return symptom


FIND_POOREST_REDUCTION = Exercise(
    name="find_poorest_reduction",
    title="The most stretched pair",
    points=2,
    hints=[
        "`scipy.spatial.distance.cdist(x, x)` gives the distance between every two rows of x. "
        "`np.maximum` applies the floor to all of them at once.",
        "Keep the diagonal from winning, then turn `argmax`'s flat position into a row and a "
        "column with `np.unravel_index`.",
    ],
    cases=poorest_cases,
    judge=judge_poorest,
    criteria=criteria(
        idea="Finds the pair with the largest ratio of reduced to original Euclidean distance.",
        floor="Divides by 0.001 where two rows are equal or closer than that, and only there.",
        edges="Copes with ties and near ties, ratios of any size, and a pair in any position.",
        form="Returns (i, j): two row numbers, as integers.",
    ),
    mistakes=[
        Mistake(
            "same_row",
            "a row was paired with itself: leave out the diagonal, even when no ratio is above 0.",
            lambda case, result: result[0] == result[1] and not score_of(case, case.expected),
        ),
        Mistake(
            "inverted",
            "this is the most squeezed pair. Put the reduced distance on top, and maximise.",
            _is_best_by(lambda before, after: ratio(after, before)),
        ),
        Mistake(
            "difference",
            "this pair's distance grew by the most. Divide; do not subtract.",
            _is_best_by(lambda before, after: after - before),
        ),
        Mistake(
            "farthest",
            "this pair is simply the farthest apart on the map. Divide by the larger of the old "
            "distance and 0.001: np.maximum, not np.minimum.",
            _is_best_by(lambda before, after: after),
        ),
        Mistake(
            "skips_equal",
            "equal rows were passed over, but they count: divide by 0.001.",
            _is_best_by(lambda before, after: ratio(before, after) if before else 0),
        ),
        Mistake(
            "floor",
            "the divisor is off. It is max(d, 0.001), for the plain distance d.",
            lambda case, result: set(result) == case.facts["floor"],
        ),
        Mistake(
            "manhattan",
            "these distances seem to add up absolute differences: use Euclidean ones.",
            _is_best_by(ratio, manhattan),
            cost=0.5,
        ),
        Mistake(
            "flat_position",
            "this is a position in the flattened matrix: `np.unravel_index` makes it (i, j).",
            mends=lambda case, result: [divmod(result, len(case["orig_data"]))],
        ),
    ],
)
