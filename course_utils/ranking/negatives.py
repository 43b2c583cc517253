"""Negative sampling: purchases say what was chosen, so what was not chosen has to be drawn."""

import numba
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from course_utils.core.ids import distinct, look_up, number_unsorted
from course_utils.core.validation import require_columns, require_whole


def add_negatives(
    positives: pd.DataFrame,
    items: ArrayLike,
    per_positive: int = 2,
    *,
    per_user: int | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Each distinct pair of `positives` with `label` 1, and drawn pairs with `label` 0.

    A user's negatives are drawn uniformly from `items`. They are all different, and never one
    of that user's positives. A user for whom too few items are left gets all of those.

    Args:
        positives: `user` and `item`.
        items: the ids to draw from: those of the training window, for test rows too.
        per_positive: how many negatives to draw for each positive.
        per_user: how many to draw for each user instead.
        seed: the same seed gives the same rows.

    Returns:
        `user`, `item` and `label`, with each user's rows together.
    """
    require_columns(positives, "positives", "user", "item")
    each, fixed = (per_positive, 0) if per_user is None else (0, per_user)
    require_whole(0, per_positive=each, per_user=fixed)
    pool = distinct(number_unsorted(items, "items")[1])
    if pool.empty:
        raise ValueError("items must hold at least one id")
    owners, user_ids = number_unsorted(positives["user"], "positives['user']")
    bought, bought_ids = number_unsorted(positives["item"], "positives['item']")
    # The pool comes first, so the codes below len(pool) are the ones that may be drawn.
    others = distinct(bought_ids[look_up(bought_ids, pool, "positives['item']") < 0])
    _, item_ids = number_unsorted(pool.append(others) if len(others) else pool, "items")
    bought = look_up(bought_ids, item_ids, "positives['item']")[bought]

    each, fixed = min(each, len(pool)), min(fixed, len(pool))
    rng = np.random.default_rng(seed)
    starts, grouped = _group(owners, bought, len(user_ids))
    sizes, rows, labels = _draw(starts, grouped, len(item_ids), len(pool), each, fixed, rng)
    columns = {"user": user_ids.repeat(sizes), "item": item_ids.array.take(rows), "label": labels}
    return pd.DataFrame(columns, copy=False)


@numba.njit(cache=True)
def _group(owners: np.ndarray, values: np.ndarray, n_owners: int) -> tuple[np.ndarray, np.ndarray]:
    """A counting sort: where each owner's values start, and the values in that order."""
    starts = np.zeros(n_owners + 1, np.int64)
    for owner in owners:
        starts[owner + 1] += 1
    starts = np.cumsum(starts)
    free, grouped = starts.copy(), np.empty(len(values), np.int32)
    for row, owner in enumerate(owners):
        grouped[free[owner]] = values[row]
        free[owner] += 1
    return starts, grouped


@numba.njit(cache=True)
def _draw(
    starts: np.ndarray,
    bought: np.ndarray,
    n_items: int,
    n_pool: int,
    each: int,
    fixed: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    n_rows = starts[1:] - starts[:-1]
    most = len(bought) + np.minimum(n_rows * each + fixed, n_pool).sum()
    items, labels = np.empty(most, np.int32), np.zeros(most, np.int8)
    sizes = np.empty(len(n_rows), np.int64)
    last_buyer = np.full(n_items, -1, np.int32)
    deck = np.arange(n_pool).astype(np.int32)
    end = 0
    for user in range(len(sizes)):
        first = end
        for item in bought[starts[user] : starts[user + 1]]:
            if last_buyer[item] != user:
                last_buyer[item], items[end], labels[end] = user, item, 1
                end += 1
        full = end + (end - first) * each + fixed
        # Deal from a deck that is shuffled only as far as needed. Unlike drawing again after
        # a clash, that ends even for a user who has bought everything.
        for dealt in range(n_pool):
            if end == full:
                break
            pick = dealt + int(rng.random() * (n_pool - dealt))
            item = deck[pick]
            deck[pick], deck[dealt] = deck[dealt], item
            if last_buyer[item] != user:
                items[end] = item
                end += 1
        sizes[user] = end - first
    return sizes, items[:end], labels[:end]
