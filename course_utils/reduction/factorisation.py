"""Matrix factorisation of ratings: fit, predict, recommend."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from course_utils.core.ids import distinct, look_up
from course_utils.core.progress import progress
from course_utils.core.top_n import best_columns
from course_utils.core.validation import (
    finite_numbers,
    require_columns,
    require_count,
    require_same_order,
    require_whole,
)
from course_utils.reduction.matrix import indexed_ids
from course_utils.reduction.training import Parameters, epochs

INITIAL_SPREAD = 0.02
CELLS_AT_ONCE = 2_000_000


def _listed(ids: Any, known: pd.Index) -> Any:
    """One id or several, as several. Where the known ids are tuples, a tuple is one id."""
    is_one_tuple = isinstance(ids, tuple) and isinstance(known[0], tuple)
    return [ids] if is_one_tuple or not pd.api.types.is_list_like(ids) else ids


def _rows(parameter: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The rows of a parameter, with zeros for newcomers."""
    rows = parameter[positions]
    rows[positions < 0] = 0
    return rows


@dataclass(frozen=True, eq=False, repr=False)
class Factorisation:
    """A fitted model: a rating is about `mean + user_bias[u] + item_bias[i] + p[u] @ q[i]`.

    A user or an item that it was not fitted on has a bias of 0 and a vector of zeros.

    Attributes:
        users: The id of each row of `p` and of `user_bias`.
        items: The id of each row of `q` and of `item_bias`.
        mean: The mean rating.
        user_bias: How far above the mean each user rates.
        item_bias: How far above the mean each item is rated.
        p: User vectors, of shape (users, k).
        q: Item vectors, of shape (items, k).
        rating_range: The lowest and the highest rating seen.
        rated: A sparse boolean array of shape (users, items): who has rated what.
    """

    users: pd.Index
    items: pd.Index
    mean: float
    user_bias: np.ndarray
    item_bias: np.ndarray
    p: np.ndarray
    q: np.ndarray
    rating_range: tuple[float, float]
    rated: sparse.csr_array

    def __repr__(self) -> str:
        return f"<Factorisation of {len(self.p)} users, {len(self.q)} items, k={self.q.shape[1]}>"

    def predict(self, users: Any, items: Any) -> np.ndarray:
        """The predicted ratings of pairs of ids, within `rating_range`.

        `users` and `items` have one length, or one of them is a single id.
        """
        require_same_order(users=users, items=items)
        u = look_up(_listed(users, self.users), self.users, "users")
        i = look_up(_listed(items, self.items), self.items, "items")
        if len(u) != len(i) and 1 not in (len(u), len(i)):
            raise ValueError(f"users and items must pair up, but there are {len(u)} and {len(i)}")
        u, i = np.broadcast_arrays(u, i)
        ratings = self.mean + (_rows(self.user_bias, u) + _rows(self.item_bias, i)).astype(float)
        step = CELLS_AT_ONCE // (self.q.shape[1] + 1)
        for start in range(0, len(u), step):
            part = slice(start, start + step)
            ratings[part] += np.einsum("nk,nk->n", _rows(self.p, u[part]), _rows(self.q, i[part]))
        return ratings.clip(*self.rating_range)

    def rmse(self, interactions: pd.DataFrame) -> float:
        """The root mean squared error on a table with `user`, `item` and `rating`."""
        require_columns(interactions, "interactions", "user", "item")
        if interactions.empty:
            raise ValueError("interactions has no rows")
        truth = finite_numbers(interactions, "interactions", "rating")
        errors = truth - self.predict(interactions["user"], interactions["item"])
        return float(np.sqrt(np.mean(errors**2)))

    def recommend(self, users: Any = None, top_n: int = 10, min_ratings: int = 1) -> pd.DataFrame:
        """Each user's best-scored items among those that they have not rated.

        Args:
            users: One id or several; by default, all. A newcomer gets the best-rated items.
            top_n: The length of a list. It is shorter if the user has fewer items left.
            min_ratings: Offer only items that at least this many users have rated.

        Returns:
            A frame of `user`, `item` and `score`, each user's rows best first. A score is the
            predicted rating before it is cut to `rating_range`.
        """
        require_count(top_n=top_n)
        ids = self.users if users is None else distinct(_listed(users, self.users))
        positions = look_up(ids, self.users, "users")
        item_scores = self.item_bias
        if min_ratings > 1:
            n_ratings = np.bincount(self.rated.indices, minlength=len(self.items))
            item_scores = np.where(n_ratings >= min_ratings, item_scores, np.float32(-np.inf))
        columns = np.empty((len(ids), min(top_n, len(self.items))), np.int64)
        best = np.empty(columns.shape)
        step = CELLS_AT_ONCE // len(self.items) + 1
        for start in progress(range(0, len(ids), step), "Recommending"):
            part = slice(start, start + step)
            u = positions[part]
            scores = _rows(self.p, u) @ self.q.T
            scores += item_scores
            known = np.flatnonzero(u >= 0)
            rows, rated = self.rated[u[known]].nonzero()
            scores[known[rows], rated] = -np.inf
            columns[part] = best_columns(scores, columns.shape[1])
            best[part] = np.take_along_axis(scores, columns[part], axis=1)
        best += self.mean + _rows(self.user_bias, positions).astype(float)[:, None]
        found = columns >= 0
        user = ids.repeat(found.sum(axis=1))
        return pd.DataFrame(
            {"user": user, "item": self.items[columns[found]], "score": best[found]}
        )


def factorise(
    interactions: pd.DataFrame,
    k: int = 64,
    *,
    n_epochs: int = 40,
    alpha: float = 0.01,
    penalty: float = 0.06,
    seed: int = 0,
) -> Factorisation:
    """Fit biases and vectors to ratings by stochastic gradient descent.

    Training works on ratings in standard deviations from their mean, so the same hyperparameters
    suit stars, marks out of 100 and any other scale. A seed gives the same model on any number of
    cores.

    Args:
        interactions: A table with `user`, `item` and `rating`. Every row counts, even if its
            pair occurs again.
        k: The number of latent factors in a vector. 0 gives the baseline of biases alone.
        n_epochs: The number of passes over the ratings.
        alpha: The learning rate.
        penalty: The strength of the regularisation: how hard each step pulls biases and
            vectors towards 0.
        seed: Draws the starting vectors and the order of the ratings.

    Raises:
        ValueError: If a column is absent, has gaps or mixes types of id, a hyperparameter is
            out of range, or training diverges.
    """
    require_whole(0, k=k)
    require_count(n_epochs=n_epochs)
    if not (alpha > 0 and penalty >= 0):
        raise ValueError(f"alpha must be above 0 and penalty at least 0, not {alpha} and {penalty}")
    u, users = indexed_ids(interactions, "user")
    i, items = indexed_ids(interactions, "item")
    ratings = finite_numbers(interactions, "interactions", "rating")
    mean, spread = float(ratings.mean()), float(ratings.std())
    targets = ((ratings - mean) / (spread or 1)).astype(np.float32)

    rng = np.random.default_rng(seed)
    user_bias, item_bias = (np.zeros(len(ids), np.float32) for ids in (users, items))
    p, q = (
        INITIAL_SPREAD * rng.standard_normal((len(ids), k), np.float32) for ids in (users, items)
    )
    passes = epochs(u, i, targets, Parameters(user_bias, item_bias, p, q), alpha, penalty, rng)
    runaway = 100 * np.abs(targets).max() + 1
    for _ in progress(range(n_epochs), "Training"):
        next(passes)
        if not np.abs(user_bias).max() <= runaway:  # NaN fails this test too.
            raise ValueError(
                f"training diverged: lower alpha from {alpha}, or take logs of extreme ratings"
            )

    root = spread**0.5
    rated = sparse.csr_array((np.ones(len(u), bool), (u, i)), shape=(len(users), len(items)))
    extremes = (float(ratings.min()), float(ratings.max()))
    return Factorisation(
        users,
        items,
        mean,
        user_bias * spread,
        item_bias * spread,
        p * root,
        q * root,
        extremes,
        rated,
    )
