"""The first stage: every source's proposals, merged, with the features of each."""

import copy
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from course_utils.pipeline.events import run_starts
from course_utils.pipeline.features import Features
from course_utils.pipeline.history import History
from course_utils.pipeline.kernels import propose
from course_utils.pipeline.sources.base import Columns, Source

# The constant of reciprocal rank fusion, from Cormack, Clarke and Büttcher (2009).
FUSION_OFFSET = 60


def fitted(source: Source, history: History, seed: int) -> Source:
    """A copy of the source, fitted to the history."""
    # An earlier fit's history is about to be replaced, so it is not worth copying.
    earlier = getattr(source, "history", None)
    source = copy.deepcopy(source, {id(earlier): earlier})
    source.fit(history, seed)
    return source


class Retrieval:
    """Sources that are fitted to one history, and what else the ranker is told."""

    def __init__(
        self, history: History, sources: Sequence[Source], repeats: bool, plans: pd.DataFrame | None
    ):
        self.history, self.repeats, self.plans = history, repeats, plans
        self.sources = list(sources)

    @property
    def names(self) -> list[str]:
        return [source.name for source in self.sources]

    @cached_property
    def features(self) -> Features:
        return Features(self.history, self.repeats, self.plans)

    def unwanted(self, batch: History) -> np.ndarray:
        """For each user of `batch` and each item, whether it would be an unwanted repeat."""
        unwanted = np.zeros(batch.shape, bool)
        if not self.repeats:
            unwanted[batch.user, batch.item] = True
        return unwanted

    def columns(self) -> list[str]:
        """The names of all that describes a candidate."""
        proposals = Proposals(self, self.history.batch(self.history.user[:1]))
        return list(proposals.describe(proposals.candidates()))


class Proposals:
    """The sources' scores for one batch of users, and the candidates that follow from them.

    Attributes:
        blocked: for each user and item, whether it may not be proposed. At first, what is unwanted.
    """

    def __init__(self, retrieval: Retrieval, batch: History):
        self._retrieval, self._batch = retrieval, batch
        self._scores = [
            (source, np.ascontiguousarray(source.scores(batch), np.float32))
            for source in retrieval.sources
        ]
        for source, scores in self._scores:
            if scores.shape != batch.shape:
                raise ValueError(
                    f"{source.name} must give {batch.shape} scores, not {scores.shape}"
                )
        self.blocked = retrieval.unwanted(batch)

    def candidates(self, users: np.ndarray | None = None) -> Columns:
        """Sorted `user` and `item`, and each source's rank from 1, which is NaN if it has none."""
        n_users, n_items = self._batch.shape
        users = np.arange(n_users) if users is None else users
        keys, ranks = [], []
        for source, scores in self._scores:
            items = propose(scores, self.blocked, users, min(source.n_candidates, n_items))
            rows, positions = np.nonzero(items >= 0)
            keys.append(users[rows] * n_items + items[rows, positions])
            ranks.append(positions + 1)
        merged = np.unique(np.concatenate(keys))
        table = {"user": merged // n_items, "item": merged % n_items}
        for name, key, rank in zip(self._retrieval.names, keys, ranks, strict=True):
            column = table[f"{name}_rank"] = np.full(len(merged), np.nan, np.float32)
            column[np.searchsorted(merged, key)] = rank
        return table

    def describe(self, candidates: Columns) -> Columns:
        """The candidates with all that the ranker sees."""
        users, items = candidates["user"], candidates["item"]
        opinions = {
            f"{source.name}_{name}": values
            for source, scores in self._scores
            for name, values in source.features(self._batch, scores, users, items).items()
        }
        table = candidates | self._retrieval.features.of(self._batch, users, items)
        if not opinions:
            return table
        # Users' scores differ in scale, so the ranker also gets each over the user's largest.
        values = np.array(list(opinions.values()), np.float32)
        is_first = run_starts(users)
        largest = np.maximum.reduceat(np.abs(values), np.flatnonzero(is_first), axis=1)
        relative = values / np.maximum(largest, 1e-35)[:, is_first.cumsum() - 1]
        for name, plain, share in zip(opinions, values, relative, strict=True):
            table[name], table[f"{name}_relative"] = plain, share
        return table


def fuse(candidates: Columns, names: Sequence[str]) -> np.ndarray:
    """Scores that need no training: reciprocal rank fusion of the sources with these names."""
    ranks = np.array([candidates[f"{name}_rank"] for name in names])
    return np.nansum(1 / (FUSION_OFFSET + ranks), axis=0)
