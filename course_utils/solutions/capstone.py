"""Chapter 6's solutions."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import lightgbm
import numpy as np
import pandas as pd


def decayed_counts(history: pd.DataFrame, now: pd.Timestamp, half_life_days: float) -> pd.DataFrame:
    """Count each user's purchases of each item, with old ones counting less.

    history:        the columns user, item and time, in any row order; not empty.
                    Ids are whole numbers or text.
    now:            a Timestamp, no earlier than any row
    half_life_days: the age at which a purchase counts 1/2

    A row that is `age` days old at `now` counts `0.5 ** (age / half_life_days)`,
    and ages need not be whole days. Return a DataFrame with the columns user,
    item and weight: one row for each pair that occurs, in any order.

    Off limits: course_utils.pipeline.
    """
    age = (now - history["time"]) / pd.Timedelta(days=1)
    weighted = history.assign(weight=0.5 ** (age / half_life_days))
    return weighted.groupby(["user", "item"], as_index=False)["weight"].sum()


def item_likeness(counts: np.ndarray, damping: float = 0.0) -> np.ndarray:
    """Measure the similarity of every two items, by who buys them.

    counts:  array of shape (n_users, n_items): how often each user bought each
             item. Only whether a count is above 0 matters.
    damping: the shrinkage, 0 or more

    Return an array of shape (n_items, n_items). With `n_i` buyers of item i, and
    `n_ij` buyers of both i and j, its entry (i, j) is

        n_ij / sqrt((n_i + damping) * (n_j + damping))

    The diagonal is 0, and so is every entry of an item that nobody bought.

    Off limits: implicit, course_utils.pipeline.
    """
    bought = (counts > 0).astype(float)
    together = bought.T @ bought
    np.fill_diagonal(together, 0)
    buyers = bought.sum(axis=0) + damping
    scale = np.sqrt(np.outer(buyers, buyers))
    return np.divide(together, scale, out=np.zeros_like(together), where=scale > 0)


def als_step(
    counts: np.ndarray, item_vectors: np.ndarray, gamma: float, penalty: float
) -> np.ndarray:
    """Find the best user vectors while the item vectors stay as they are.

    counts:       array of shape (n_users, n_items), holding `r_ui >= 0`
    item_vectors: array of shape (n_items, k), with `q_i` as row i
    gamma:        the confidence that each purchase adds, 0 or more
    penalty:      lambda, the strength of the regularisation, above 0

    The target `b_ui` is 1 where `r_ui > 0` and 0 elsewhere. The confidence `c_ui`
    is `1 + gamma * r_ui`. Return an array of shape (n_users, k) whose row u is the
    `p_u` that minimises

        lambda * |p_u|**2
        + the sum over ALL items i of
          c_ui * (b_ui - p_u . q_i)**2

    Off limits: implicit, course_utils.pipeline.
    """
    k = item_vectors.shape[1]
    shared = item_vectors.T @ item_vectors + penalty * np.eye(k)
    user_vectors = np.zeros((len(counts), k))
    for user, row in enumerate(counts):
        bought = item_vectors[row > 0]
        extra = gamma * row[row > 0]  # c_ui - 1, which is 0 for all other items
        left = shared + (bought.T * extra) @ bought
        user_vectors[user] = np.linalg.solve(left, bought.T @ (1 + extra))
    return user_vectors


def fuse_rankings(
    rankings: Sequence[Sequence[Hashable]], top_n: int = 12, offset: float = 60
) -> list[Hashable]:
    """Merge several lists into one, by reciprocal rank fusion.

    rankings: lists of items, each best first and without repeats. They may
              differ in length, and may be empty.
    top_n:    the most items to return
    offset:   a number, 0 or more

    An item earns `1 / (offset + rank)` from each list that holds it, where a
    list's first item has rank 1. Return a list of the `top_n` items with the
    highest totals, highest first, or all of them if there are fewer. Ties may go
    either way.
    """
    totals: dict[Hashable, float] = defaultdict(float)
    for ranking in rankings:
        for rank, item in enumerate(ranking, start=1):
            totals[item] += 1 / (offset + rank)
    return sorted(totals, key=lambda item: -totals[item])[:top_n]


def coverage_and_novelty(lists: pd.DataFrame, history: pd.DataFrame) -> tuple[float, float]:
    """Measure how much of the catalogue some lists show, and how unusual it is.

    lists:   the columns user and item, a row for each recommendation; not empty
    history: the columns user and item, among others; a row for each purchase.
             Pairs may repeat. Every item of `lists` occurs in it; a user of
             `lists` need not. Ids are whole numbers or text.

    Return (coverage, novelty). Coverage is the share of history's distinct items
    that occur in `lists`. Novelty is the mean over the rows of `lists` of
    `-log2(s)`, where `s` is the share of history's users who bought the row's item.

    Off limits: course_utils.pipeline.
    """
    shares = history.groupby("item")["user"].nunique() / history["user"].nunique()
    coverage = lists["item"].nunique() / len(shares)
    return coverage, -np.log2(lists["item"].map(shares)).mean()


def describe_candidates(history: pd.DataFrame, users: Sequence[int]) -> pd.DataFrame:
    """Each user's 40 likeliest repeats, indexed by (user, item), with their features."""
    age = (history["time"].max() - history["time"]) / pd.Timedelta(days=1)
    weights = {f"count_{days}": 0.5 ** (age / days) for days in (3, 20, 60, 200)}
    rows = history.assign(age=age, **weights)

    by_pair = rows[rows["user"].isin(users)].groupby(["user", "item"])
    table = by_pair[list(weights)].sum()
    table["since_last"], table["times"] = by_pair["age"].min(), by_pair.size()
    table["gap"] = (by_pair["age"].max() - table["since_last"]) / table["times"]
    table["away"] = table.groupby("user")["since_last"].transform("min")
    table["repeat_rate"] = table.groupby("item")["times"].transform("mean")
    table = table.sort_values("count_60", ascending=False).groupby("user").head(40)

    sales = rows.groupby("item")[list(weights)].sum() + 1
    trends = sales[["count_3", "count_20"]].div(sales["count_60"], axis=0)
    return table.join(trends.add_prefix("trend_"), on="item")


def recommend_next_week(history: pd.DataFrame, users: Sequence[int]) -> dict[int, list[int]]:
    """Recommend 12 products to each household, for the week after `history` ends.

    history: the columns user, item (whole numbers) and time, in time order;
             at least 20 weeks of purchases, and up to 1.4 million rows
    users:   a list of the households to serve, all of which occur in history

    Return a dict from each user to a list of items, best first, or a DataFrame
    with the columns user and item and each user's rows best first. The first 12
    items count, repeat purchases included. A user without a list scores 0.

    Your MAP@12 is compared with three baselines on the same hidden week:

        1/4 of the points   at least 0.98 x popularity (half-life of 7 days)
        1/2                 at least 0.98 x the household's most often bought
        3/4                 at least 0.99 x the same with a half-life of 60 days
        all                 at least 1.02 x that

    Use only the arguments, and take no more than 30 seconds of processor time.

    Off limits: course_utils.pipeline, and loading the data yourself.
    """
    labelled = []
    past = history
    for _ in range(2):
        is_last_week = past["time"] > past["time"].max() - pd.Timedelta(days=7)
        past, week = past[~is_last_week], past[is_last_week]
        table = describe_candidates(past, week["user"].unique())
        bought = table.index.isin(pd.MultiIndex.from_frame(week[["user", "item"]]))
        labelled.append(table.assign(bought=bought))
    features = pd.concat(labelled)
    labels = features.pop("bought")

    settings = {"objective": "binary", "num_leaves": 12, "lambda_l2": 50, "verbose": -1}
    model = lightgbm.train(settings, lightgbm.Dataset(features, labels), 60)
    table = describe_candidates(history, users)
    ranked = table.assign(score=model.predict(table)).sort_values("score", ascending=False)
    best = ranked.reset_index().groupby("user").head(12)
    return best.groupby("user")["item"].agg(list).to_dict()
