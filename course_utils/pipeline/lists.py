"""From fitted sources and a ranking to lists: of a user's items, or of an item's neighbours."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from course_utils.core.groups import rank_in_group
from course_utils.core.top_n import best_in_groups
from course_utils.pipeline.history import History
from course_utils.pipeline.kernels import propose
from course_utils.pipeline.retrieval import FUSION_OFFSET, Proposals, Retrieval
from course_utils.pipeline.sources.base import MAX_TOP_N, Columns
from course_utils.pipeline.training import Ranking


def ranked(
    retrieval: Retrieval, ranking: Ranking, batch: History, closed: np.ndarray, top_n: int
) -> Iterator[Columns]:
    """The rows of the lists, with `score` and the ranker's features, in rounds.

    The first round ranks the usual candidates. While a list is short, the sources propose their
    next best, which are ranked below. So neither `top_n` nor a filter changes the order.
    """
    proposals, n_users = Proposals(retrieval, batch), batch.shape[0]
    room, lowest = np.full(n_users, top_n), None
    waiting = np.arange(n_users)
    while len((table := proposals.candidates(waiting))["user"]):
        users, items = table["user"], table["item"]
        table = proposals.describe(table) if ranking.ranker else table
        scores = ranking.scores(table, retrieval.names)
        if lowest is not None:
            scores = scores - _by_user(np.maximum, users, scores)[users] + lowest[users] - 1e-3

        open_scores = np.where(closed[users, items], -np.inf, scores)
        best = best_in_groups(open_scores, np.searchsorted(users, np.arange(n_users + 1)), top_n)
        best = best[rank_in_group(users[best]) <= room[users[best]]]
        yield {name: values[best] for name, values in (table | {"score": scores}).items()}

        room -= np.bincount(users[best], minlength=n_users)
        if not room.any():
            return
        waiting, lowest = np.unique(users[room[users] > 0]), _by_user(np.minimum, users, scores)
        proposals.blocked[users, items] = True
        proposals.blocked |= closed


def filled(popularity: np.ndarray, closed: np.ndarray, room: np.ndarray) -> Columns:
    """The most popular items that are not closed, so many for each user, with no score."""
    short = np.flatnonzero(room)
    # Even an item that nobody has chosen is better than a gap.
    scores = np.tile(np.where(popularity > 0, popularity, np.float32(-1)), (len(short), 1))
    items = propose(scores, closed[short], np.arange(len(short)), room.max())
    rows, columns = np.nonzero((items >= 0) & (np.arange(room.max()) < room[short, None]))
    return {"user": short[rows], "item": items[rows, columns], "score": np.full(len(rows), np.nan)}


def similar(retrieval: Retrieval, items: np.ndarray, top_n: int) -> Columns:
    """Each item's neighbours, best first, by reciprocal rank fusion of the sources that have any.

    In the result, a `user` is an index into `items`.
    """
    batch, rows = _one_item_each(retrieval.history, items), np.arange(len(items))
    itself, fused = np.zeros(batch.shape, bool), np.zeros(batch.shape, np.float32)
    itself[rows, items] = True
    similarities = [source.similarity(batch) for source in retrieval.sources]
    if all(scores is None for scores in similarities):
        raise ValueError("none of the sources compares items: add one, such as CoOccurrence()")
    for scores in similarities:
        if scores is not None:
            found = propose(
                np.maximum(scores, 0, dtype=np.float32, order="C"), itself, rows, MAX_TOP_N
            )
            owners, columns = np.nonzero(found >= 0)
            fused[owners, found[owners, columns]] += 1 / (FUSION_OFFSET + 1 + columns)
    found = propose(fused, itself, rows, top_n)
    owners, columns = np.nonzero(found >= 0)
    neighbours = found[owners, columns]
    return {"user": owners, "item": neighbours, "score": fused[owners, neighbours].astype(float)}


def _by_user(pick: np.ufunc, users: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The highest or the lowest score of each user who has any."""
    found = np.zeros(users[-1] + 1)
    found[users] = scores
    pick.at(found, users, scores)
    return found


def _one_item_each(history: History, items: np.ndarray) -> History:
    """A batch of new users, each of whom has just chosen one of the items."""
    users = np.arange(len(items), dtype=np.int32)
    return replace(
        history,
        user_ids=pd.Index(users),
        user=users,
        item=items.astype(np.int32),
        age=np.zeros(len(items)),
        visit=users,
        weight=None,
        order=None if history.order is None else users,
        row=None,
        fitted_user=np.full(len(items), -1),
        is_fresh=np.ones(len(items), bool),
    )
