"""Ranking metrics, one value a user, so that any two methods can be compared in pairs."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from course_utils.core.groups import rank_in_group
from course_utils.core.ids import distinct, look_up, number, number_unsorted
from course_utils.core.top_n import best_in_groups
from course_utils.core.validation import (
    finite_numbers,
    has_column,
    require_columns,
    require_count,
    require_same_order,
)


def _as_scores(scores: ArrayLike, n_rows: int) -> np.ndarray:
    values = np.asarray(scores, dtype=float)
    if values.shape != (n_rows,):
        raise ValueError(f"expected one score for each of {n_rows} rows, not shape {values.shape}")
    if np.isnan(values).any():
        raise ValueError("scores contain NaN, which has no rank")
    return values


def reciprocal_ranks(users: ArrayLike, labels: ArrayLike, scores: ArrayLike) -> pd.Series:
    """One over the rank of each user's best-scored positive. Its mean is the MRR.

    The three arrays are paired by position, in any row order; `labels` are 0 or 1. A tie ranks
    the negative first. The result is indexed by user, and leaves out users without a positive.
    """
    require_same_order(users=users, labels=labels, scores=scores)
    codes, ids = number_unsorted(users, "users")
    values = _as_scores(scores, len(codes))
    positive, negative = np.asarray(labels) == 1, np.asarray(labels) == 0
    if positive.shape != codes.shape or not (positive | negative).all():
        raise ValueError(f"labels must be {len(codes)} values, each 0 or 1")

    best = np.full(len(ids), -np.inf)
    owners = codes[positive]
    np.maximum.at(best, owners, values[positive])
    ahead = np.bincount(codes[negative & (values >= best[codes])], minlength=len(ids))
    ranks = pd.Series(1 / (1 + ahead), index=distinct(ids).rename("user"), name="MRR")
    return ranks[np.bincount(owners, minlength=len(ids)) > 0]


def top_lists(candidates: pd.DataFrame, scores: ArrayLike, top_n: int = 12) -> pd.DataFrame:
    """Each user's `top_n` best-scored rows of `candidates`, best first, with `score` added.

    `candidates` has a column `user`, and keeps its others; a `rank` among them is counted anew,
    from 1. `scores` has one for each row, in the rows' order. Ties stay in that order.
    """
    require_columns(candidates, "candidates", "user")
    require_count(top_n=top_n)
    require_same_order(candidates=candidates, scores=scores)
    values = _as_scores(scores, len(candidates))
    owners, _ = number_unsorted(candidates["user"], "candidates['user']")
    by_user = np.argsort(owners, kind="stable")
    bounds = np.append(0, np.bincount(owners).cumsum())
    # A candidate that scores -inf comes last, but is still listed.
    finite = np.maximum(values[by_user], np.finfo(float).min)
    kept = by_user[best_in_groups(finite, bounds, int(min(top_n, len(values))))]
    lists = candidates.iloc[kept].assign(score=values[kept]).reset_index(drop=True)
    if "rank" in lists:
        lists["rank"] = rank_in_group(owners[kept])
    return lists


def list_metrics(truth: pd.DataFrame, recommended: pd.DataFrame, top_n: int = 12) -> pd.DataFrame:
    """Average precision, NDCG and recall of each user's first `top_n` recommendations.

    Args:
        truth: `user` and `item` of what was really chosen. Repeated rows count once.
        recommended: `user` and `item`, each user's rows best first, or in any order with a
            column `rank`, lowest first. An item that is listed again takes up a rank and earns
            nothing.
        top_n: the list length N.

    Returns:
        Columns `MAP`, `NDCG` and `recall`, indexed by the sorted users of `truth`; a user with
        no list scores 0. With T true items, average precision divides by min(T, N), as H&M's
        Kaggle competition does, and recall by T.
    """
    require_columns(truth, "truth", "user", "item")
    require_columns(recommended, "recommended", "user", "item")
    require_count(top_n=top_n)
    if truth.empty:
        raise ValueError("truth is empty, so there is no user to score")
    true_user, users = number(truth["user"], "truth['user']")
    true_item, items = number_unsorted(truth["item"], "truth['item']")
    true_pairs = pd.unique(true_user * len(items) + true_item)
    n_true = np.bincount(true_pairs // len(items))

    owner = look_up(recommended["user"], users, "recommended['user']")
    item = look_up(recommended["item"], distinct(items), "recommended['item']")
    if has_column(recommended, "recommended", "rank"):
        by_rank = np.argsort(finite_numbers(recommended, "recommended", "rank"), kind="stable")
        owner, item = owner[by_rank], item[by_rank]
    rank = rank_in_group(owner)
    pairs = pd.Series(np.where((owner >= 0) & (item >= 0), owner * len(items) + item, -1))
    hit = (pairs.isin(true_pairs) & ~pairs.duplicated()).to_numpy() & (rank <= top_n)
    owner, rank = owner[hit], rank[hit]

    def total(gain: np.ndarray | None) -> np.ndarray:
        return np.bincount(owner, gain, minlength=len(users))

    n_possible = np.minimum(n_true, top_n)
    columns = {
        "MAP": total(rank_in_group(owner) / rank) / n_possible,
        "NDCG": total(ndcg_shares(rank, n_possible[owner])),
        "recall": total(None) / n_true,
    }
    return pd.DataFrame(columns, index=users.rename("user"))


def ndcg_shares(ranks: np.ndarray, n_possible: np.ndarray) -> np.ndarray:
    """What each hit, at its rank from 1, adds to the NDCG of a list that could hold so many."""
    ideal = np.cumsum(1 / np.log2(np.arange(n_possible.max(initial=0)) + 2))
    return 1 / np.log2(ranks + 1) / ideal[n_possible - 1]
