"""The three personal sources of candidates: repeats, co-occurrence and factorisation."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from course_utils.checking import (
    Case,
    Exercise,
    Mistake,
    as_array,
    as_frame,
    close,
    criteria,
    gives,
    require,
)

READY_MADE = ("implicit", "course_utils.pipeline")


def _purchases(*rows: tuple[int, int, str]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=["user", "item", "time"])
    return table.assign(time=pd.to_datetime(table["time"], format="ISO8601"))


def _weights(*rows: tuple[int, int, float]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=["user", "item", "weight"])


def decay_cases() -> Iterator[Case]:
    yield Case(
        "purchases that are 10, 20, 0 and 30 days old",
        history=_purchases(
            (1, 7, "2017-03-21"), (2, 7, "2017-03-11"), (1, 7, "2017-03-31"), (1, 9, "2017-03-01")
        ),
        now=pd.Timestamp("2017-03-31"),
        half_life_days=10,
        expected=_weights((1, 7, 1.5), (1, 9, 0.125), (2, 7, 0.25)),
        facts={"growing": [3, 8, 4], "base_e": [1 + np.exp(-1), np.exp(-3), np.exp(-2)]},
    )
    yield Case(
        "`now` is two days after the last purchase",
        history=_purchases((1, 7, "2017-03-27"), (1, 8, "2017-03-29")),
        now=pd.Timestamp("2017-03-31"),
        half_life_days=2,
        expected=_weights((1, 7, 0.25), (1, 8, 0.5)),
        facts={"last_row": [0.5, 1]},
    )
    yield Case(
        "a purchase that is half a day old",
        history=_purchases((4, 5, "2017-03-30 12:00"), (4, 6, "2017-03-31 00:00")),
        now=pd.Timestamp("2017-03-31"),
        half_life_days=0.5,
        expected=_weights((4, 5, 0.5), (4, 6, 1.0)),
        facts={"whole_days": [1, 1]},
    )
    twice = _purchases((3, 5, "2017-03-01"), (3, 6, "2017-03-31"), (3, 5, "2017-03-01"))
    yield Case(
        "the same purchase twice, in rows taken from a larger table",
        history=twice.set_axis([40, 12, 77]),
        now=pd.Timestamp("2017-03-31"),
        half_life_days=5,
        expected=_weights((3, 5, 2 / 64), (3, 6, 1.0)),
        facts={"misaligned": [0, 0], "repeats_dropped": [1 / 64, 1]},
    )


def _by_pair(result: Any) -> pd.Series:
    table = as_frame(result, ["user", "item", "weight"])
    return table.set_index(["user", "item"])["weight"].sort_index()


def judge_decay(case: Case, result: Any) -> None:
    weights, expected = _by_pair(result), _by_pair(case.expected)
    require(
        list(weights.index) == list(expected.index),
        "There should be one row for each pair of user and item that occurs, and no other.",
    )
    # An old purchase's weight is tiny, and must be right too, as far as float32 can hold it.
    require(close(weights, expected, 2e-5, 1e-30), "The weights are not right.")


def _weights_show(slip: str) -> Callable[[Case, Any], bool]:
    return lambda case, result: close(_by_pair(result), case.facts[slip])


DECAYED_COUNTS = Exercise(
    name="decayed_counts",
    title="Counts that fade",
    points=1,
    hints=[
        "Dividing a difference of times by `pd.Timedelta(days=1)` gives days, fractions included.",
        'Give each row its weight, then sum with `groupby(["user", "item"], as_index=False)`.',
    ],
    cases=decay_cases,
    judge=judge_decay,
    criteria=criteria(
        idea="Halves a purchase's weight with each half-life before `now`, and sums by pair.",
        fractions="Keeps the fractions of a day, in the ages and in the half-life.",
        edges="Counts every row, however old, new or repeated, whatever its ids and its position.",
        form="Returns a frame with the columns user, item and weight, for the pairs that occur.",
    ),
    mistakes=[
        *(
            Mistake(name, advice, _weights_show(name), cost=0.5)
            for name, advice in {
                "growing": "old purchases count more here: the age is `now` less the time.",
                "base_e": "this is exp(-age / half_life_days), which leaves 0.37 after one "
                "half-life: the base is 0.5.",
                "last_row": "ages are measured from the last purchase: measure them from `now`.",
            }.items()
        ),
        *(
            Mistake(name, advice, _weights_show(name))
            for name, advice in {
                "whole_days": "`.dt.days` drops the hours: divide by `pd.Timedelta(days=1)`.",
                "misaligned": "pandas matches rows by their index, and a new Series is numbered "
                "from 0. Keep `history`'s index, or assign a plain array.",
                "repeats_dropped": "two equal rows count once here: each is a purchase.",
            }.items()
        ),
        Mistake(
            "in_the_index",
            "user and item are in the index: call `.reset_index()` to make them columns.",
            mends=lambda case, result: [result.reset_index()],
        ),
        Mistake(
            "every_pair",
            "pairs that never occur are listed too, with a weight of 0 or NaN: leave them out.",
            mends=lambda case, result: [result[result["weight"] > 0]],
        ),
    ],
    off_limits=("course_utils.pipeline",),
)


def _symmetric(first_second: float, first_third: float, second_third: float) -> np.ndarray:
    upper = np.array([[0, first_second, first_third], [0, 0, second_third], [0, 0, 0]])
    return upper + upper.T


def similarity_cases() -> Iterator[Case]:
    bought = np.array([[1, 1, 0], [1, 0, 1], [1, 0, 0], [1, 0, 0]])
    yield Case(
        "items with four buyers, one and one",
        counts=bought,
        expected=_symmetric(0.5, 0.5, 0),
        facts={"no_root": _symmetric(0.25, 0.25, 0)},
    )
    yield Case(
        "a user who bought an item four times",
        counts=np.array([[4, 1, 0], [1, 0, 1], [1, 0, 0], [1, 0, 0]]),
        damping=0.0,
        expected=_symmetric(0.5, 0.5, 0),
    )
    yield Case(
        "a shrinkage of 5",
        counts=bought,
        damping=5.0,
        expected=_symmetric(54**-0.5, 54**-0.5, 0),
        facts={"damping_outside": _symmetric(1 / 7, 1 / 7, 0)},
    )
    yield Case(
        "two items that share two buyers, and an item that nobody bought",
        counts=np.array([[1, 1, 0], [1, 1, 0]]),
        damping=0.0,
        expected=_symmetric(1, 0, 0),
        facts={"booleans": _symmetric(0.5, 0, 0)},
    )
    yield Case(
        "300 users who all bought three items",
        counts=np.ones((300, 3), int),
        damping=0.0,
        expected=_symmetric(1, 1, 1),
        facts={"overflow": _symmetric(*[44 / 300] * 3)},
    )


def judge_similarity(case: Case, result: Any) -> None:
    # In single precision, a sum over the users gathers an error with each.
    rtol = 1e-5 + 1e-7 * len(case["counts"])
    values = as_array(result, case.expected.shape)
    require(close(values, case.expected, rtol), "The values are not right.")


def _without_diagonal(case: Case, result: Any) -> Iterator[np.ndarray]:
    values = as_array(result, case.expected.shape, finite=False)
    yield np.where(np.eye(len(values)), 0, values)


def _mirrored(_: Case, result: Any) -> Iterator[np.ndarray]:
    if not (np.triu(result).any() and np.tril(result).any()):
        yield np.add(result, np.transpose(result))


def _counts_repeats(case: Case, result: Any) -> bool | None:
    """Whether the similarity is off for an item that somebody bought twice, and for no other."""
    is_repeated = (case["counts"] > 1).any(axis=0)
    if not is_repeated.any():
        return None
    others = np.ix_(~is_repeated, ~is_repeated)
    return close(as_array(result, case.expected.shape)[others], case.expected[others])


def _has_nan_for_zero(case: Case, result: Any) -> bool:
    return bool(np.isnan(result).any()) and close(np.nan_to_num(result), case.expected)


ITEM_LIKENESS = Exercise(
    name="item_likeness",
    title="Items that go together",
    points=2,
    hints=[
        "Make a float matrix B of ones and zeros. Entry (i, j) of `B.T @ B` is then n_ij.",
        "`np.outer` gives all the products under the root. `np.divide(a, b, out=zeros, "
        "where=b > 0)` leaves a 0 where the plain division would give NaN.",
    ],
    cases=similarity_cases,
    judge=judge_similarity,
    criteria=criteria(
        idea="Divides two items' shared buyers by the root of the product of their own buyers.",
        damping="Adds the shrinkage, `damping`, to each item's buyers, under the root.",
        edges="Counts a buyer once whatever the count, gives an unbought item 0, at any size.",
        form="Returns the whole square array, with 0 on its diagonal.",
    ),
    mistakes=[
        Mistake(
            "diagonal", "an item is its own neighbour: zero the diagonal.", mends=_without_diagonal
        ),
        Mistake(
            "one_triangle",
            "only half of the array is filled in: entry (j, i) is the same as entry (i, j).",
            mends=_mirrored,
        ),
        Mistake("no_root", "the root of the denominator is missing.", gives("no_root"), cost=0.5),
        Mistake(
            "damping_outside",
            "the shrinkage is added after the root: add `damping` to each item's buyers first.",
            gives("damping_outside"),
        ),
        Mistake(
            "booleans",
            "a product of boolean matrices is True or False, not a count: use `.astype(float)`.",
            gives("booleans"),
            cost=0.5,
        ),
        Mistake("overflow", "8-bit integers cannot count to 300: use floats.", gives("overflow")),
        Mistake(
            "counts",
            "a repeat purchase counts again here: start from `(counts > 0).astype(float)`.",
            _counts_repeats,
        ),
        Mistake(
            "zero_by_zero",
            "an item without buyers gives 0 / 0: leave a 0 there.",
            _has_nan_for_zero,
        ),
    ],
    off_limits=READY_MADE,
)


def als_cases() -> Iterator[Case]:
    yield Case(
        "k = 1: one user who bought the first of two items twice",
        counts=np.array([[2, 0]]),
        item_vectors=np.array([[1.0], [2.0]]),
        gamma=2.0,
        penalty=1.0,
        expected=np.array([[5 / 10]]),
        facts={
            "bought_only": [[5 / 6]],
            "counts_as_targets": [[10 / 10]],
            "unregularised": [[5 / 9]],
            "unweighted_right": [[1 / 10]],
            "without_the_one": [[4 / 9]],
            "one_counted_twice": [[5 / 11]],
        },
    )
    yield Case(
        "a count between 0 and 1, as after taking logarithms",
        counts=np.array([[0.5, 0]]),
        item_vectors=np.array([[1.0], [2.0]]),
        gamma=2.0,
        penalty=1.0,
        expected=np.array([[2 / 7]]),
    )
    yield Case(
        "gamma is 0, so every confidence is 1",
        counts=np.array([[2, 0]]),
        item_vectors=np.array([[1.0], [2.0]]),
        gamma=0.0,
        penalty=1.0,
        expected=np.array([[1 / 6]]),
    )
    yield Case(
        "k = 2, and a user who bought nothing",
        counts=np.array([[1, 0, 0], [0, 0, 0], [0, 3, 1]]),
        item_vectors=np.array([[1.0, 0], [0, 1], [1, 1]]),
        gamma=1.0,
        penalty=2.0,
        expected=np.array([[8 / 19, -2 / 19], [0, 0], [4 / 36, 26 / 36]]),
        facts={"penalty_everywhere": [[8 / 11, -6 / 11], [0, 0], [-1 / 3, 11 / 12]]},
    )


def _nearly(vectors: Any, expected: Any) -> bool:
    """Solving in float32 errs by a share of the largest entry, also in the smallest."""
    return close(vectors, expected, 0, 1e-4 * np.abs(expected).max() + 1e-12)


def judge_als(case: Case, result: Any) -> None:
    vectors = as_array(result, case.expected.shape)
    require(_nearly(vectors, case.expected), "The values are not right.")


def _solves_with(slip: str) -> Callable[[Case, Any], bool]:
    return lambda case, result: _nearly(result, case.facts[slip])


def _is_truncated(case: Case, result: Any) -> bool:
    return np.asarray(result).dtype.kind == "i" and close(result, np.trunc(case.expected))


ALS_STEP = Exercise(
    name="als_step",
    title="Half a sweep of ALS",
    points=3,
    hints=[
        "Take one user at a time. Build the k x k matrix and the right-hand side of the equation "
        "above, and give them to `np.linalg.solve`.",
        "With `c` holding that user's c_ui, Q^T C Q is `(Q.T * c) @ Q`. Never build the diagonal "
        "matrix C: it has n_items squared entries.",
        "For speed, compute Q^T Q once, and add only the bought items' part, weighted by c_ui - 1.",
    ],
    cases=als_cases,
    judge=judge_als,
    criteria=criteria(
        idea="Solves each user's weighted, regularised least squares over all the items.",
        counts="Lets a count of any size set the confidence, while the target stays 1 or 0.",
        edges="Copes with any shape, gamma and lambda, with integers, and with empty rows.",
        form="Returns an array of floats, with a row for each user.",
    ),
    mistakes=[
        *(
            Mistake(name, advice, _solves_with(name), cost=0.5)
            for name, advice in {
                "unregularised": "lambda is missing from the matrix's diagonal.",
                "unweighted_right": "the right-hand side lacks the confidences: it is Q^T C b.",
                "without_the_one": "a bought item's confidence is 1 + gamma * r, not gamma * r.",
                "one_counted_twice": "Q^T Q already gives every item a weight of 1: add only "
                "c_ui - 1.",
                "penalty_everywhere": "lambda goes on the diagonal only: add "
                "`penalty * np.eye(k)`.",
            }.items()
        ),
        Mistake(
            "bought_only",
            "only the bought items are summed. The others count too, each as a 0 with "
            "confidence 1.",
            _solves_with("bought_only"),
            cost=0.75,
        ),
        Mistake(
            "counts_as_targets",
            "the target is the count here. It is b_ui, 1 or 0: the count only sets the confidence.",
            _solves_with("counts_as_targets"),
        ),
        Mistake(
            "integers",
            "the result is an array of integers, as `counts` is: make it of floats.",
            _is_truncated,
        ),
    ],
    off_limits=READY_MADE,
)
