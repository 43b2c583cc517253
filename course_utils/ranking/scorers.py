"""What an experiment evaluates: the trivial baselines and the trained model, behind one face."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize

from course_utils.ranking.grid import GridScorer
from course_utils.ranking.ranker import Ranker
from course_utils.ranking.rows import PairRows

Grid = Callable[[np.ndarray], np.ndarray]
LOWEST = np.finfo(float).min


class Scorer(Protocol):
    def pairs(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """The score of each (user, item) pair."""

    def grid(self, items: np.ndarray) -> Grid:
        """A function from users to their scores for all `items`, a row each."""


class Counts:
    """How often each user bought each item in a window, and each item's share of the sales."""

    def __init__(self, purchases: pd.DataFrame, shape: tuple[int, int]) -> None:
        ones = np.ones(len(purchases), np.float32)
        self.matrix = sparse.csr_array((ones, (purchases["user"], purchases["item"])), shape)
        self.popularity = self.matrix.sum(axis=0) / np.float32(len(purchases))

    def pairs(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.matrix[users, items] if len(users) else np.empty(0)

    def grid(self, items: np.ndarray) -> Grid:
        columns = self.matrix[:, items]
        return lambda users: columns[users].toarray()


class Cosine:
    """The cosine of a user's vector and an item's; 0 where either is all zeros."""

    def __init__(self, user_vectors: np.ndarray, item_vectors: np.ndarray) -> None:
        self.users, self.items = normalize(user_vectors), normalize(item_vectors)

    def pairs(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        chunks = np.array_split(np.arange(len(users)), len(users) // 65_536 + 1)
        return np.concatenate(
            [np.vecdot(self.users[users[c]], self.items[items[c]]) for c in chunks]
        )

    def grid(self, items: np.ndarray) -> Grid:
        columns = self.items[items].T
        return lambda users: self.users[users] @ columns


@dataclass
class Random:
    seed: int

    def pairs(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return np.random.default_rng([self.seed, 1]).random(len(users))

    def grid(self, items: np.ndarray) -> Grid:
        rng = np.random.default_rng([self.seed, 2])
        return lambda users: rng.random((len(users), len(items)))


@dataclass
class Popularity:
    counts: Counts

    def pairs(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.counts.popularity[items].astype(float)

    def grid(self, items: np.ndarray) -> Grid:
        row = self.counts.popularity[items].astype(float)
        return lambda users: np.broadcast_to(row, (len(users), len(items)))


class BuyAgain(Popularity):
    """The user's own most bought items first. Popularity, being below 1, only breaks ties."""

    def pairs(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.counts.pairs(users, items) + super().pairs(users, items)

    def grid(self, items: np.ndarray) -> Grid:
        own, everybody = self.counts.grid(items), super().grid(items)
        return lambda users: own(users) + everybody(users)


@dataclass
class SeenLast:
    """Another scorer's scores, with the lowest possible one for what the user already has."""

    scorer: Scorer
    seen: Counts

    def pairs(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return np.where(self.seen.pairs(users, items), LOWEST, self.scorer.pairs(users, items))

    def grid(self, items: np.ndarray) -> Grid:
        scores, seen = self.scorer.grid(items), self.seen.grid(items)
        return lambda users: np.where(seen(users), LOWEST, scores(users))


@dataclass
class FeatureTables:
    """The features that one window of purchases gives."""

    users: np.ndarray
    items: np.ndarray
    pairs: list[Scorer]
    columns: list[str]

    def rows(self, users: np.ndarray, items: np.ndarray) -> PairRows:
        pairs = [feature.pairs(users, items) for feature in self.pairs]
        pair_table = np.column_stack(pairs) if pairs else None
        return PairRows(users, items, self.users, self.items, pair_table, self.columns)


@dataclass
class Model:
    ranker: Ranker
    tables: FeatureTables

    def pairs(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.ranker.predict(self.tables.rows(users, items))

    def grid(self, items: np.ndarray) -> Grid:
        tables = self.tables
        score = GridScorer(self.ranker.booster, tables.users.shape[1], tables.items[items])
        grids = [feature.grid(items) for feature in tables.pairs]
        return lambda users: score(tables.users[users], [grid(users) for grid in grids])
