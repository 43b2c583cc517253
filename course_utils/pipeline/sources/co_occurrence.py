"""Item-to-item nearest neighbours."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from course_utils.core.top_n import best_in_groups
from course_utils.pipeline.history import History
from course_utils.pipeline.kernels import nearest, product
from course_utils.pipeline.sources.base import Source

# Added to an item's number of users, so that one shared user does not make rare items twins.
SHRINKAGE = 20.0


@dataclass(eq=False, kw_only=True)
class CoOccurrence(Source):
    """Items chosen by the same people as the user's own: item-to-item nearest neighbours.

    A user is their `profile_size` heaviest items, with a default half-life of 60 days where the
    calendar matters. The similarity of two items is the cosine of their sets of users, shrunk for
    rare items, and each item keeps its `k` nearest. A candidate scores its similarity to the
    user's items, summed by their weights.
    """

    name = "co_occurrence"
    k: int = 50
    profile_size: int = 100
    half_life_days: float | None = None

    def fit(self, history: History, seed: int) -> None:
        super().fit(history, seed)
        chosen = self._profiles(history)
        n_users = np.bincount(chosen.indices, minlength=history.shape[1])
        chosen.data = 1 / np.sqrt(n_users[chosen.indices] + SHRINKAGE)
        self._similarity = nearest(chosen.T.tocsr(), chosen, self.k)

    def scores(self, batch: History) -> np.ndarray:
        return product(self._profiles(batch), self._similarity)

    def _profiles(self, history: History) -> csr_array:
        counts = history.matrix(history.taste_weights(self.half_life_days))
        kept = best_in_groups(counts.data, counts.indptr, self.profile_size)
        roots, owners = np.zeros_like(counts.data), history.user[history.first]
        roots[kept] = np.sqrt(counts.data[kept])
        counts.data = (roots / np.bincount(owners, roots)[owners]).astype(np.float32)
        counts.eliminate_zeros()
        return counts
