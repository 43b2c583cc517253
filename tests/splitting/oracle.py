"""The rules and the optima, worked out from frames alone, and the instances that tests share."""

from fractions import Fraction
from itertools import product

import numpy as np
import pandas as pd

from course_utils.splitting import simulate_feedback

SMALL_RULES = {"test_share": (0, 0.4), "min_users": 10, "min_rows": 50, "min_items_per_category": 5}
LARGE_RULES = {"test_share": (0.2, 0.4), "min_users": 25, "min_items_per_category": 5}


def small_instance():
    return simulate_feedback(50, 100, [0.5, 0.3, 0.2], 200, seed=1)


def large_instance():
    return simulate_feedback(100, 200, [0.4, 0.2, 0.2, 0.1, 0.1], 400, seed=1)


def skewed(n_rows, n_users, n_items, seed=0):
    rng = np.random.default_rng(seed)
    users = (n_users * rng.random(n_rows) ** 2).astype(int)
    items = (n_items * rng.random(n_rows) ** 2).astype(int)
    return pd.DataFrame({"user": users, "item": items, "category": items % 2})


def assert_valid(
    table, split, test_share=(0.19, 0.21), min_users=0, min_rows=0, min_items_per_category=0
):
    together = pd.concat([split.train, split.test, split.dropped]).sort_index()
    pd.testing.assert_frame_equal(together, table)
    assert test_share[0] <= len(split.test) / (len(split.train) + len(split.test)) <= test_share[1]
    for part in (split.train, split.test):
        assert len(part) >= min_rows
        assert part["user"].nunique() >= min_users
        for category in table["category"].dropna().unique() if min_items_per_category else ():
            items = part.loc[part["category"] == category, "item"]
            assert items.nunique() >= min_items_per_category


def shared(split):
    return sum(len(set(split.train[c]) & set(split.test[c])) for c in ("user", "item"))


def brute_force(table, disjoint, test_share, min_users, min_rows, min_items_per_category):
    """The fewest rows dropped or nodes shared over every labelling of the rows, or None."""
    labels = np.array(list(product(range(3 if disjoint else 2), repeat=len(table))))
    sets = np.array([labels == 0, labels == 1]).astype(int)
    users = sets @ pd.get_dummies(table["user"]).to_numpy(int) > 0
    items = sets @ pd.get_dummies(table["item"]).to_numpy(int) > 0
    categories = pd.get_dummies(table.groupby("item")["category"].first()).to_numpy(int)
    rows = sets.sum(axis=2)
    kept = rows.sum(axis=0)
    low, high = (Fraction(str(end)) for end in test_share)
    n_shared = users.all(axis=0).sum(axis=1) + items.all(axis=0).sum(axis=1)
    pairs = sets @ pd.get_dummies(table.groupby(["user", "item"]).ngroup()).to_numpy(int) > 0
    feasible = (
        (kept > 0)
        & ~pairs.all(axis=0).any(axis=1)
        & (rows[1] * low.denominator >= kept * low.numerator)
        & (rows[1] * high.denominator <= kept * high.numerator)
        & (rows >= min_rows).all(axis=0)
        & (users.sum(axis=2) >= min_users).all(axis=0)
        & (items @ categories >= min_items_per_category).all(axis=(0, 2))
    )
    costs = (len(table) - kept)[feasible & (n_shared == 0)] if disjoint else n_shared[feasible]
    return costs.min() if len(costs) else None
