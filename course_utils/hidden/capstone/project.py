"""The week on which the project is graded."""

import functools
from collections.abc import Iterator

import numpy as np
import pandas as pd

from course_utils.checking import Case
from course_utils.data import load_complete_journey
from course_utils.exercises.capstone.project import PRACTICE_ENDS, last_week_case

# Always the week after the chapter's data, so that no tier depends on the seed. The weeks after it
# hold Thanksgiving and Christmas: there a learned ranker may not even beat the baseline.
GRADED_WEEK_ENDS = PRACTICE_ENDS + pd.Timedelta(weeks=1)


@functools.cache
def _purchases() -> pd.DataFrame:
    purchases = load_complete_journey().interactions[["user", "item", "time"]]
    return purchases[purchases["time"] < GRADED_WEEK_ENDS]


def _relabelled(ids: pd.Series, rng: np.random.Generator) -> np.ndarray:
    """Other ids in the same order, so that an answer breaks its ties as before."""
    codes, found = pd.factorize(ids, sort=True)
    return np.sort(1_000_000 + rng.choice(9_000_000, len(found), replace=False))[codes]


def recommend_next_week(rng: np.random.Generator) -> Iterator[Case]:
    purchases = _purchases()
    disguised = purchases.assign(
        user=_relabelled(purchases["user"], rng),
        item=_relabelled(purchases["item"], rng),
        time=purchases["time"] + pd.Timedelta(weeks=int(rng.integers(60, 600))),
    )
    yield last_week_case("a hidden week of real purchases", disguised)
