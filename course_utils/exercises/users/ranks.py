"""Scoring a ranking."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from course_utils.checking import (
    Case,
    Exercise,
    Mistake,
    as_number,
    close,
    criteria,
    gives,
    require,
)
from course_utils.exercises.users._shared import TOOLKIT


def rank_cases() -> Iterator[Case]:
    def case(
        about: str, users: Any, labels: Any, scores: Any, expected: float, **slips: float
    ) -> Case:
        arrays = {"users": np.array(users), "labels": np.array(labels), "scores": np.array(scores)}
        return Case(about, **arrays, expected=expected, facts=slips)

    yield case(
        "two users whose rows are mixed, with ranks 1 and 4",
        [8, 3, 8, 3, 3, 8, 3],
        [0, 0, 1, 1, 0, 0, 0],
        [0.2, 0.9, 0.7, 0.1, 0.8, -0.4, 0.3],
        (1 + 1 / 4) / 2,
        ascending=(1 / 3 + 1) / 2,
        mean_rank=1 / 2.5,
        pooled=1 / 3,
        one_too_low=(1 / 2 + 1 / 5) / 2,
    )
    yield case("two positives", [1] * 4, [1, 0, 1, 0], [1.0, 4, 3, 2], 1 / 2, every_positive=3 / 8)
    yield case(
        "a tie", [1] * 4, [0, 1, 0, 0], [0.5, 0.5, 0.5, 0.9], 1 / 4, ties=1 / 2, row_order=1 / 3
    )
    yield case("tied positives", [1] * 3, [1, 1, 0], [0.5, 0.5, 0.2], 1, tied_positives=1 / 2)
    yield case("a user without a positive", [1, 1, 2], [0, 1, 0], [2.0, 1, 3], 1 / 2, zeros=1 / 4)


def judge_rank(case: Case, result: Any) -> None:
    require(close(as_number(result), case.expected), "That is not the mean reciprocal rank.")


def _n_ranked(case: Case) -> int:
    return len(set(case["users"][case["labels"] == 1]))


def _averaged(_: Case, result: Any) -> list[Any]:
    values = list(result.values()) if isinstance(result, dict) else result
    return [np.mean(values)] if np.size(values) > 1 else list(values)


MEAN_RECIPROCAL_RANK = Exercise(
    name="mean_reciprocal_rank",
    title="Mean reciprocal rank",
    points=2,
    hints=[
        "Work on one user first. Only their highest-scored positive matters.",
        "Its rank is 1 plus the number of that user's negatives that score at least as high.",
    ],
    cases=rank_cases,
    judge=judge_rank,
    criteria=criteria(
        idea="Ranks each user's rows by score, and averages 1 over the best positive's rank.",
        ties="Puts every negative with an equal score ahead of a positive, and no other positive.",
        edges="Leaves out users without a positive, and copes with any ids, scores and row order.",
        form="Returns one number, the mean, from 0 to 1.",
    ),
    mistakes=[
        *(
            Mistake(name, advice, gives(name), cost=0.5)
            for name, advice in {
                "ascending": "the lowest score got rank 1: sort from high to low.",
                "mean_rank": "this is 1 over the mean rank: take the reciprocals first.",
                "one_too_low": "every rank is 1 too large: the highest score has rank 1.",
                "every_positive": "every positive counts here, but only a user's best one should.",
            }.items()
        ),
        *(
            Mistake(name, advice, gives(name))
            for name, advice in {
                "pooled": "all rows were ranked together: rank within each user.",
                "ties": "a tied positive was ranked first: negatives with an equal score go ahead.",
                "row_order": "a tie was shared or left in row order: tied negatives all go ahead.",
                "tied_positives": "a tied positive pushed the best one down: only negatives can.",
                "zeros": "a user without a positive counted as 0: leave that user out.",
            }.items()
        ),
        Mistake(
            "summed",
            "the reciprocal ranks are added up: take their mean.",
            mends=lambda case, result: [result / _n_ranked(case)],
        ),
        Mistake(
            "for_each_user",
            "these are the users' reciprocal ranks: return their mean, as one number.",
            mends=_averaged,
        ),
    ],
    off_limits=TOOLKIT,
)
