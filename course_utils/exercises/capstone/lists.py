"""Merging lists, and measuring more of them than accuracy."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from course_utils.checking import (
    Case,
    Exercise,
    Mistake,
    as_number,
    as_parts,
    close,
    criteria,
    gives,
    require,
)


def fusion_cases() -> Iterator[Case]:
    yield Case(
        "an item in three lists, one in two and one in one",
        rankings=[["tea", "milk", "jam"], ["milk", "jam"], ["milk"]],
        expected=["milk", "jam", "tea"],
        facts={"worst_first": ["tea", "jam", "milk"], "no_offset": ["milk", "tea", "jam"]},
    )
    yield Case(
        "with a small offset, rank 1 in one list is worth more than rank 3 in two",
        rankings=[["tea", "eggs", "jam"], ["eggs", "milk", "jam"]],
        top_n=3,
        offset=0.5,
        expected=["eggs", "tea", "jam"],
        facts={"fixed_offset": ["eggs", "jam", "tea"], "worst_first": ["milk", "jam", "tea"]},
    )
    yield Case(
        "rank 2 in two lists against rank 1 in one",
        rankings=[["tea", "jam"], ["eggs", "jam", "tea"], ["eggs"], [], ["milk"]],
        top_n=4,
        offset=0.5,
        expected=["eggs", "tea", "jam", "milk"],
        facts={"from_zero": ["eggs", "tea", "milk", "jam"]},
    )
    yield Case(
        "the winner is in every list, but first in none",
        rankings=[["tea", "jam"], ["eggs", "jam"], ["tea", "jam"]],
        top_n=1,
        expected=["jam"],
        facts={"cut_early": ["tea"], "worst_first": ["eggs"]},
    )
    yield Case(
        "an offset of 0",
        rankings=[["tea", "eggs", "jam"], ["eggs", "milk", "jam"]],
        top_n=2,
        offset=0,
        expected=["eggs", "tea"],
    )
    yield Case("no items at all", rankings=[[], []], expected=[])


def judge_fusion(case: Case, result: Any) -> None:
    is_ordered = isinstance(result, list | tuple | np.ndarray | pd.Series)
    require(is_ordered, "The result should be a list of items.")
    rankings, offset = case["rankings"], case.get("offset", 60)
    require(len(result) == len(case.expected), f"There should be {len(case.expected)} items.")
    known = [item for ranking in rankings for item in ranking]
    require(all(item in known for item in result), "The list should hold items, and only those.")
    require(len(set(result)) == len(result), "An item is listed twice.")

    def total(item: Any) -> float:
        return sum(1 / (offset + 1 + each.index(item)) for each in rankings if item in each)

    # Totals that float32 cannot tell apart count as a tie.
    require(
        close(list(map(total, result)), list(map(total, case.expected)), 1e-6, 0),
        "These are not the items with the highest totals, in order.",
    )


def _lists(slip: str) -> Callable[[Case, Any], bool]:
    return lambda case, result: list(result) == case.facts[slip]


FUSE_RANKINGS = Exercise(
    name="fuse_rankings",
    title="Reciprocal rank fusion",
    points=1,
    hints=[
        "Keep a dict from item to total. `enumerate(ranking, start=1)` gives the ranks.",
        "`sorted(totals, key=totals.get, reverse=True)` orders the items by their totals.",
    ],
    cases=fusion_cases,
    judge=judge_fusion,
    criteria=criteria(
        idea="Adds up each item's 1 / (offset + rank) over the lists, and orders by the totals.",
        offset="Uses the offset exactly as given, with a list's first item at rank 1.",
        edges="Copes with ties, with empty and long lists, with any ids and with any `top_n`.",
        form="Returns a list of at most `top_n` items alone, best first.",
    ),
    mistakes=[
        *(
            Mistake(name, advice, _lists(name), cost=0.5)
            for name, advice in {
                "worst_first": "the lowest total comes first here: sort the other way.",
                "fixed_offset": "the argument `offset` is not used.",
                "no_offset": "an item earns 1 / rank here: add `offset` to the rank.",
            }.items()
        ),
        *(
            Mistake(name, advice, _lists(name))
            for name, advice in {
                "from_zero": "the ranks start at 0 here: a list's first item has rank 1.",
                "cut_early": "each list is cut to `top_n` first: add up all of them, and cut last.",
            }.items()
        ),
        Mistake(
            "one_short",
            "the last item is missing: a slice that ends at `top_n` holds `top_n` items.",
            lambda case, result: list(result) == case.expected[:-1] if len(result) else None,
            cost=0.25,
        ),
        Mistake(
            "too_long",
            "the order is right, but the list is too long: keep the first `top_n` items.",
            mends=lambda case, result: [result[: case.get("top_n", 12)]],
        ),
        Mistake(
            "backwards",
            "these are the right items, but the best comes last: reverse the list.",
            mends=lambda case, result: [result[::-1]],
        ),
    ],
)


def variety_cases() -> Iterator[Case]:
    history = pd.DataFrame(
        {"user": [1, 2, 3, 4, 1, 1, 2, 3, 4], "item": [5, 5, 5, 5, 6, 6, 7, 7, 8]}
    )
    history["time"] = pd.date_range("2017-03-01", periods=len(history))
    yield Case(
        "four users, all of whom bought item 5; one bought item 6, twice",
        lists=pd.DataFrame({"user": [1, 1, 2, 2, 3], "item": [5, 6, 5, 6, 6]}),
        history=history,
        expected=(0.5, 1.2),
        facts={
            "purchases": (0.5, 0.6),
            "distinct_items": (0.5, 1.0),
            "rows": (1.25, 1.2),
        },
    )
    yield Case(
        "one recommendation",
        lists=pd.DataFrame({"user": [4], "item": [7]}),
        history=history,
        expected=(0.25, 1.0),
    )


def judge_variety(case: Case, result: Any) -> None:
    names = "coverage", "novelty"
    for name, value, expected in zip(names, as_parts(result, *names), case.expected, strict=True):
        require(close(as_number(value, f"The {name}"), expected), f"The {name} is not right.")


def _novelty_times(*factors: float) -> Callable[[Case, Any], list[tuple[float, float]]]:
    return lambda case, result: [(result[0], factor * result[1]) for factor in factors]


def _has_right(part: int) -> Callable[[Case, Any], bool]:
    return lambda case, result: len(result) == 2 and close(result[part], case.expected[part])


COVERAGE_AND_NOVELTY = Exercise(
    name="coverage_and_novelty",
    title="Coverage and novelty",
    points=1,
    hints=[
        '`history.groupby("item")["user"].nunique()` counts each item\'s buyers.',
        '`lists["item"].map(shares)` looks up a share for each row.',
    ],
    cases=variety_cases,
    judge=judge_variety,
    criteria=criteria(
        idea="Gives the share of the items that are shown, and the rows' mean of -log2(s).",
        buyers="Counts a user who bought an item several times as one buyer.",
        edges="Weighs every row of `lists` alike, against all of history's users, with any ids.",
        form="Returns (coverage, novelty): a share from 0 to 1, and a number of bits.",
    ),
    mistakes=[
        Mistake(
            "natural_log",
            "this logarithm has another base than 2: use `np.log2`.",
            mends=_novelty_times(np.log2(np.e), np.log2(10)),
            cost=0.25,
        ),
        Mistake(
            "negative",
            "the novelty is negative: it is minus the logarithm.",
            mends=_novelty_times(-1),
            cost=0.25,
        ),
        Mistake(
            "purchases",
            "this counts an item's purchases: count its distinct buyers.",
            gives("purchases"),
        ),
        Mistake(
            "distinct_items",
            "each item is averaged once: take the mean over all the rows.",
            gives("distinct_items"),
            cost=0.5,
        ),
        Mistake(
            "rows",
            "an item in several lists is covered each time: count it once.",
            gives("rows"),
            cost=0.5,
        ),
        # Either number alone is half of the idea.
        Mistake(
            "only_coverage",
            "the coverage is right, so look at the novelty: s is the item's distinct buyers over "
            "history's distinct users, and the mean is over the rows of `lists`.",
            _has_right(0),
            cost=0.75,
        ),
        Mistake(
            "only_novelty",
            "the novelty is right, so look at the coverage: it is the distinct items of `lists` "
            "over those of `history`.",
            _has_right(1),
            cost=0.75,
        ),
    ],
    off_limits=("course_utils.pipeline",),
)
