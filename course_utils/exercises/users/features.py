"""Features that are computed: raw attributes, the mean of purchases, and the cosine."""

from collections.abc import Iterator
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from course_utils.checking import Case, Exercise, Mistake, as_array, close, criteria, gives, require
from course_utils.exercises.users._shared import BY_USER, TOOLKIT, unit_rows


def wrong_cells(case: Case, result: Any, scale: float = 1) -> np.ndarray:
    """Loose enough for single precision, whose error grows with the `scale` of the inputs."""
    values = as_array(result, case.expected.shape, finite=False)
    return ~np.isclose(values, case.expected, rtol=1e-5, atol=1e-5 * scale)


def judge_rows(case: Case, result: Any, scale: float = 1) -> None:
    as_array(result, case.expected.shape)
    rows = np.unique(wrong_cells(case, result, scale).nonzero()[0])
    require(not rows.size, f"The result is wrong in the rows {rows[:5].tolist()}.")


def has_nan_for_zero(case: Case, result: Any) -> bool:
    is_nan = np.isnan(np.asarray(result, float))
    return bool(is_nan.any() and not case.expected[is_nan].any())


def customer_cases() -> Iterator[Case]:
    customers = {
        "age": [20, np.nan, 70, 30, np.nan],
        "FN": [1, np.nan, 1, np.nan, np.nan],
        "Active": [1, np.nan, np.nan, np.nan, 1],
        "club_member_status": ["ACTIVE", "PRE-CREATE", None, "LEFT CLUB", "ACTIVE"],
        "fashion_news_frequency": ["Regularly", "NONE", "Monthly", "None", None],
    }
    yield Case(
        "five customers, three of them in training",
        customers=pd.DataFrame(customers, index=[4, 0, 3, 1, 2]),
        train_users=np.array([0, 1, 4]),
        expected=np.array(
            [
                [20, 1, 1, 1, 1],
                [25, 0, 0, 0, 0],
                [70, 1, 0, 0, 1],
                [30, 0, 0, 0, 0],
                [25, 0, 1, 1, 0],
            ]
        ),
    )


def _lets_gaps_through(case: Case, result: Any) -> bool:
    """Whether all that is wrong is NaN, in cells that are missing in the table."""
    columns = ["age", "FN", "Active", "club_member_status", "fashion_news_frequency"]
    is_passed_on = np.isnan(np.asarray(result, float)) & case["customers"][columns].isna()
    return bool(is_passed_on.to_numpy()[wrong_cells(case, result)].all())


def _misfills_ages(case: Case, result: Any) -> bool:
    wrong = wrong_cells(case, result)
    return not wrong[:, 1:].any() and not wrong[case["customers"]["age"].notna(), 0].any()


def _fills_with_everybodys_mean(case: Case, result: Any) -> bool:
    ages = case["customers"]["age"]
    filled = np.asarray(result, float)[:, 0]
    return _misfills_ages(case, result) and close(filled, ages.fillna(ages.mean()))


def _takes_none_for_news(case: Case, result: Any) -> bool:
    news = case["customers"]["fashion_news_frequency"]
    wrong = wrong_cells(case, result)[:, 4]
    return bool(wrong.any() and (news.isna() | (news == "None"))[wrong].all())


def _has_one_wrong_flag(case: Case, result: Any) -> bool:
    is_wrong = wrong_cells(case, result).any(axis=0)
    return bool(is_wrong.sum() == 1 and not is_wrong[0])


ENCODE_CUSTOMERS = Exercise(
    name="encode_customers",
    title="Raw attributes",
    points=1,
    hints=[
        "`customers.loc[train_users]` picks rows by id, and a Series' `mean` skips its gaps.",
        "A comparison such as `column == 1` is False at a gap, which is what you want. "
        "`np.column_stack` joins the five columns.",
    ],
    cases=customer_cases,
    judge=judge_rows,
    criteria=criteria(
        idea="Encodes the five attributes, and fills missing ages with the training users' mean.",
        edges="Finds users by id, keeps the rows' order, and gives 0 for any other value or a gap.",
        form="Returns a row of five numbers for each customer, in the docstring's order.",
    ),
    mistakes=[
        Mistake(
            "column_order",
            "the values are right, but the columns are not in the docstring's order.",
            mends=lambda case, result: (
                as_array(result, case.expected.shape)[:, order] for order in permutations(range(5))
            ),
        ),
        Mistake(
            "gaps",
            "a gap in the table came through: a missing flag is 0, and a missing age the mean.",
            _lets_gaps_through,
            cost=0.5,
        ),
        Mistake(
            "everybodys_mean",
            "the gaps got the mean age of all customers: use the training users alone.",
            _fills_with_everybodys_mean,
            cost=0.5,
        ),
        Mistake(
            "filled_ages",
            "only the missing ages are wrong. Pick the training users by id, with `.loc`, and "
            "take the mean of the ages that they have, unrounded.",
            _misfills_ages,
            cost=0.5,
        ),
        Mistake(
            "none_is_news",
            '"None" or a gap counted as news: look for the two values that mean yes.',
            _takes_none_for_news,
        ),
        Mistake(
            "one_flag",
            "one of the four flags is wrong: compare each with the docstring's very values.",
            _has_one_wrong_flag,
            cost=0.5,
        ),
    ],
    off_limits=TOOLKIT,
)


def mean_cases() -> Iterator[Case]:
    vectors = np.array([[6.0, 0], [0, 6], [15, 12], [-9, 0]])

    def case(about: str, rows: Any, n_users: int, recent: int, expected: Any, **slips: Any) -> Case:
        return Case(
            about,
            purchases=pd.DataFrame(rows, columns=["user", "item", "time"]),
            item_vectors=vectors,
            n_users=n_users,
            recent=recent,
            expected=np.array(expected),
            facts=slips,
        )

    yield case(
        "rows out of order",
        [[0, 1, 40], [0, 3, 10], [0, 0, 30], [0, 2, 20]],
        1,
        2,
        [[3, 3]],
        oldest=[[3, 6]],
        unsorted=[[10.5, 6]],
        summed=[[6, 6]],
        every_row=[[3, 4.5]],
        one_more=[[7, 6]],
    )
    yield case(
        "fewer rows than `recent`", [[0, 0, 1], [0, 1, 2]], 1, 3, [[3, 3]], by_recent=[[2, 2]]
    )
    yield case(
        "one basket",
        [[0, 1, 5], [0, 2, 5], [0, 0, 5]],
        1,
        1,
        [[15, 12]],
        ties=[[6, 0]],
        ties_too=[[0, 6]],
    )
    yield case(
        "an item bought twice", [[0, 0, 1], [0, 1, 2], [0, 0, 3]], 1, 3, [[4, 2]], distinct=[[3, 3]]
    )
    yield case("users without purchases", [[1, 2, 1]], 3, 5, [[0, 0], [15, 12], [0, 0]])


def judge_means(case: Case, result: Any) -> None:
    judge_rows(case, result, scale=abs(case["item_vectors"]).max())


MEAN_PURCHASE_VECTORS = Exercise(
    name="mean_purchase_vectors",
    title="The mean of recent purchases",
    points=2,
    hints=[
        "Sort by two columns, so that each user's latest rows come last. Then look at what "
        '`groupby("user").tail(...)` does.',
        "Start from `np.zeros`, and fill in the row of each user who has purchases. "
        "`item_vectors[items]` stacks the vectors of several items.",
    ],
    cases=mean_cases,
    judge=judge_means,
    criteria=criteria(
        idea="Averages the item vectors of each user's `recent` latest rows.",
        baskets="Counts the larger item as the later one, among rows of equal time.",
        edges="Copes with few purchases or none, repeated items, and any times and vectors.",
        form="Returns an array with a row for each user.",
    ),
    mistakes=[
        *(
            Mistake(name, advice, gives(name), cost=0.5)
            for name, advice in {
                "oldest": "these are the oldest purchases: take the latest.",
                "unsorted": "these are the table's last rows: sort by time first.",
                "summed": "the vectors are added up: take their mean.",
                "one_more": "one row too many counts: keep exactly the `recent` latest.",
            }.items()
        ),
        *(
            Mistake(name, advice, gives(name))
            for name, advice in {
                "every_row": "all the purchases count here: keep the `recent` latest.",
                "by_recent": "the sum is divided by `recent`: divide by the number of rows used.",
                "distinct": "an item bought twice counted once: every row counts.",
            }.items()
        ),
        Mistake(
            "normalised",
            "each mean is scaled to length 1: return it as it is.",
            lambda case, result: close(result, unit_rows(case.expected)),
            cost=0.5,
        ),
        BY_USER,
        Mistake(
            "ties",
            "equal times are not ordered by item: sort by time and then by item.",
            lambda case, result: gives("ties")(case, result) or gives("ties_too")(case, result),
        ),
        Mistake(
            "no_purchases", "a mean of no rows is NaN: leave those users at zero.", has_nan_for_zero
        ),
    ],
    off_limits=TOOLKIT,
)


def cosine_cases() -> Iterator[Case]:
    vectors = {
        "user_vectors": np.array([[3.0, 4], [0, -2], [0, 0]]),
        "item_vectors": np.array([[2.0, 0], [6, 8], [0, 0]]),
    }
    yield Case(
        "four pairs",
        **vectors,
        users=np.array([0, 1, 0, 1]),
        items=np.array([1, 1, 0, 0]),
        expected=np.array([1, -0.8, 0.6, 0]),
    )
    yield Case(
        "vectors of zeros",
        **vectors,
        users=np.array([2, 0]),
        items=np.array([0, 2]),
        expected=np.zeros(2),
    )
    yield Case(
        "very short vectors, which a small number added to the lengths would distort",
        user_vectors=np.array([[3e-9, 4e-9]]),
        item_vectors=np.array([[2e-9, 0]]),
        users=np.array([0]),
        items=np.array([0]),
        expected=np.array([0.6]),
    )


def _has_lengths_left_in(case: Case, result: Any, *powers: tuple[int, int]) -> bool | None:
    """Whether the result is the cosine times the two lengths, raised to one pair of `powers`."""
    if not case.expected.any():
        return None
    p, q = (np.linalg.norm(case[f"{x}_vectors"][case[f"{x}s"]], axis=1) for x in ("user", "item"))
    return any(close(result / (p**a * q**b), case.expected) for a, b in powers)


def _picked(case: Case, result: Any) -> Iterator[np.ndarray]:
    table = as_array(result, (None, None), finite=False)
    if table.shape == (len(case["users"]),) * 2:
        yield table.diagonal()
    yield table[case["users"], case["items"]]


COSINE_FEATURE = Exercise(
    name="cosine_feature",
    title="The cosine feature",
    points=1,
    hints=[
        "`user_vectors[users]` and `item_vectors[items]` have the same shape, a row for each "
        "pair. Multiply them and sum along the rows.",
        "Divide by the product of the rows' lengths (`np.linalg.norm` with `axis=1`). Where that "
        "is 0 the dot product is 0 too, so divide by anything else.",
    ],
    cases=cosine_cases,
    judge=judge_rows,
    criteria=criteria(
        idea="Divides each pair's dot product by the lengths of its two vectors.",
        edges="Gives 0 for a vector of zeros, and the true cosine for any other, however short.",
        form="Returns one cosine for each pair, in their order.",
    ),
    mistakes=[
        Mistake(
            "distance",
            "this is 1 minus the cosine: return the cosine.",
            mends=lambda case, result: [np.subtract(1, result)],
        ),
        Mistake(
            "all_pairs",
            "this compares every user with every item: keep one number for each pair.",
            mends=_picked,
        ),
        Mistake(
            "dot_product",
            "these are dot products: divide by both lengths.",
            lambda case, result: _has_lengths_left_in(case, result, (1, 1)),
        ),
        Mistake(
            "one_length",
            "the dot product is divided by only one of the two lengths.",
            lambda case, result: _has_lengths_left_in(case, result, (1, 0), (0, 1)),
            cost=0.5,
        ),
        Mistake(
            "no_root",
            "the dot product is divided by squared lengths: take their roots.",
            lambda case, result: _has_lengths_left_in(case, result, (-1, -1)),
            cost=0.5,
        ),
        Mistake("zero_vector", "a vector of zeros was divided by its length, 0.", has_nan_for_zero),
        Mistake(
            "matrix_product",
            "a matrix product takes every user with every item: multiply the pairs' rows element "
            "by element, and sum along them.",
            lambda case, result: np.shape(result) == (len(case["users"]),) * 2,
        ),
    ],
    off_limits=(*TOOLKIT, "sklearn.metrics", "scipy.spatial"),
)
