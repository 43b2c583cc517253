"""Hidden cases of the learned representations.

How well a model learns is partly luck. So the cases that ask for the docstring's 90% are the same
under every seed, and those that vary ask for less.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from course_utils.checking import EDGES, IDEA, Case
from course_utils.exercises.users.learned import ITEM_IDS, PASS_MARK, planted_groups
from course_utils.exercises.users.lstm import STATES, changing_tastes, trained_twice

EASY_MARK = 0.65


def _in_order(rng: np.random.Generator, n_users: int, pass_mark: float) -> Case:
    """Everyone buys, and the rows are sorted by user."""
    purchases, facts = planted_groups(rng, np.arange(n_users))
    return Case(
        "groups of users, each with items of its own",
        purchases=purchases.sort_values("user", kind="stable", ignore_index=True),
        n_users=n_users,
        dimensions=16,
        facts=facts | {"pass_mark": pass_mark},
    )


def doc2vec_user_vectors(rng: np.random.Generator) -> Iterator[Case]:
    fixed = np.random.default_rng(1)
    yield _in_order(fixed, 80, PASS_MARK)
    yield _in_order(rng, int(rng.integers(70, 100)), EASY_MARK)

    def case(about: str, buyers: Any, item_ids: Any = ITEM_IDS, **inputs: int) -> Case:
        purchases, facts = planted_groups(fixed, np.array(buyers), item_ids)
        purchases.index = 3 * fixed.permutation(len(purchases)) + 7
        facts["pass_mark"] = EASY_MARK
        return Case(about, purchases=purchases, **inputs, facts=facts, criterion=EDGES)

    yield case("the first and last users bought nothing", range(2, 140, 2), n_users=143)
    yield case("item ids from 0", range(70), range(60), n_users=70, dimensions=12)
    yield case("large item ids", range(70), 2**60 + np.arange(60), n_users=70, dimensions=24)
    once = case("users with a single purchase", range(2, 72), n_users=73, dimensions=16)
    for user, item in [(0, ITEM_IDS[0]), (1, 0), (72, 7)]:
        once["purchases"].loc[user - 100] = user, item
    yield once


def train_lstm(rng: np.random.Generator) -> Iterator[Case]:
    fixed = np.random.default_rng(1)
    yield changing_tastes(fixed, criterion=IDEA)
    yield changing_tastes(rng, criterion=IDEA, pass_mark=EASY_MARK)
    yield changing_tastes(fixed, about="the states of new examples", criterion=STATES)
    yield trained_twice(fixed, seed=0)
    about = "longer histories, and longer vectors"
    yield changing_tastes(fixed, 8, 8, about=about, criterion=EDGES, pass_mark=EASY_MARK)
    about = "few examples, short histories, and a single new example"
    yield changing_tastes(
        fixed, 2, 4, n_train=40, n_new=1, about=about, criterion=EDGES, pass_mark=0
    )
