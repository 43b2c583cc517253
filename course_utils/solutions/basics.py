"""Solutions of chapter 0."""

import math

import numpy as np
import pandas as pd


def most_popular_unseen(likes: pd.DataFrame, user: str, k: int) -> list:
    """Recommend the k most popular items that `user` has not liked yet.

    - `likes` is a DataFrame with the columns `user` and `item`. It has one row for
      each like, and no like is in it twice.
    - `user` is the user to recommend to. A new user has no row in `likes`.
    - `k` is how many items to recommend, at least 1.

    Return a list of items, with the most liked first. Items with equally many likes
    may come in any order. If fewer than k items are left, return them all.

    Off limits: the ready-made recommenders in `course_utils`.
    """
    seen = likes.loc[likes["user"] == user, "item"]
    popularity = likes["item"].value_counts()
    return popularity.drop(seen).head(k).index.tolist()


def count_also_liked(likes: pd.DataFrame, item: str) -> pd.Series:
    """Count how many of the users who liked `item` also liked each other item.

    - `likes` is a DataFrame with the columns `user` and `item`. It has one row for
      each like, and no like is in it twice.
    - `item` is the item to start from. It may be that nobody liked it.

    Return a Series or a dict from each other item to its count, in any order.
    Leave out `item` itself. An item whose count is 0 may be left out too.

    Off limits: the ready-made recommenders in `course_utils`.
    """
    fans = likes.loc[likes["item"] == item, "user"]
    their_items = likes.loc[likes["user"].isin(fans), "item"]
    return their_items[their_items != item].value_counts()


def cosine_between(a: np.ndarray, b: np.ndarray) -> float:
    """Return the cosine similarity of the vectors `a` and `b`.

    Both are NumPy arrays with the same number of entries. The entries may be any
    numbers, not only 0 and 1. If either vector is all zeros, return 0.

    Off limits: scikit-learn and `scipy.spatial`, which have it ready-made.
    """
    length_a = math.sqrt((a * a).sum())
    length_b = math.sqrt((b * b).sum())
    if length_a == 0 or length_b == 0:
        return 0.0
    return (a * b).sum() / (length_a * length_b)


def precision_and_recall(relevant: list, recommended: list, k: int) -> tuple[float, float]:
    """Return the pair (precision, recall) of the first k recommended items.

    - `relevant` is a list of the relevant items. It may hold repeats, which count once.
    - `recommended` is a list of items, best first. It holds no repeats, and may be
      longer or shorter than k.
    - `k` is at least 1.

    Precision is the number of hits among the first k, divided by k, even if the list
    is shorter. Recall is the same number, divided by the number of distinct relevant
    items. If nothing is relevant, both are 0.

    Off limits: the ready-made metrics in `course_utils` and scikit-learn.
    """
    wanted = set(relevant)
    if not wanted:
        return 0.0, 0.0
    hits = sum(item in wanted for item in recommended[:k])
    return hits / k, hits / len(wanted)


def average_precision(relevant: list, recommended: list, k: int) -> float:
    """Return the average precision of the first k recommended items.

    - `relevant` is a list of the relevant items. It may hold repeats, which count once.
    - `recommended` is a list of items, best first. It holds no repeats, and may be
      longer or shorter than k.
    - `k` is at least 1.

    At each hit among the first k, take the precision so far: the hits up to and
    including this one, divided by its rank. The first item has rank 1.

    Add these up, and divide by k or by the number of distinct relevant items,
    whichever is smaller. If nothing is relevant, return 0.

    Off limits: the ready-made metrics in `course_utils` and scikit-learn.
    """
    wanted = set(relevant)
    if not wanted:
        return 0.0
    hits, total = 0, 0.0
    for rank, item in enumerate(recommended[:k], start=1):
        if item in wanted:
            hits += 1
            total += hits / rank
    return total / min(k, len(wanted))


def ndcg(relevant: list, recommended: list, k: int) -> float:
    """Return the NDCG of the first k recommended items.

    - `relevant` is a list of the relevant items. It may hold repeats, which count once.
    - `recommended` is a list of items, best first. It holds no repeats, and may be
      longer or shorter than k.
    - `k` is at least 1.

    A hit at rank r gains `1 / log2(r + 1)`. The first item has rank 1.

    Add up the gains of the hits among the first k, and divide by the best that k ranks
    could gain: a hit at every rank from 1, until either the k ranks or the distinct
    relevant items run out. If nothing is relevant, return 0.

    Off limits: the ready-made metrics in `course_utils` and scikit-learn.
    """
    wanted = set(relevant)
    if not wanted:
        return 0.0
    gained = 0.0
    for rank, item in enumerate(recommended[:k], start=1):
        if item in wanted:
            gained += 1 / math.log2(rank + 1)
    most_hits = min(k, len(wanted))
    best = sum(1 / math.log2(rank + 1) for rank in range(1, most_hits + 1))
    return gained / best
