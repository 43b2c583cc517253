"""GF-CF: smooth a user's profile over the graph of items."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils.extmath import randomized_svd

from course_utils.core.validation import require_count
from course_utils.pipeline.history import History
from course_utils.pipeline.kernels import nearest, product
from course_utils.pipeline.sources.item_based import ItemBased, inverse_power, scaled, strengths


@dataclass(eq=False, kw_only=True)
class GraphFilter(ItemBased):
    """The graph filter of Shen and others (2021), which suits large and sparse logs.

    Each event is divided by the square roots of its user's and its item's totals. A score is the
    co-occurrence in that matrix, for each item's `n_neighbours` strongest, plus `gamma` times the
    profile's projection on the `k` leading singular vectors. Those reach items that no user
    shares with the profile. A small log gets fewer vectors: one for 50 users or items.
    """

    name = "graph_filter"
    views = {}
    k: int = 256
    gamma: float = 0.3
    n_neighbours: int = 500

    def __post_init__(self) -> None:
        super().__post_init__()
        require_count(n_neighbours=self.n_neighbours)

    def fit(self, history: History, seed: int) -> None:
        super().fit(history, seed)
        counts = strengths(history)
        self._scale = inverse_power(counts.sum(axis=0), 0.5)
        graph = scaled(counts, inverse_power(counts.sum(axis=1), 0.5), self._scale)
        self._similarity = nearest(graph.T.tocsr(), graph, self.n_neighbours)
        k = min(self.k, min(graph.shape) // 50 + 1)
        vectors = randomized_svd(graph, k, n_iter=4, random_state=seed)[2]
        self._vectors = np.ascontiguousarray(vectors.T * inverse_power(self._scale, 1)[:, None])

    def spread(self, profiles: csr_array) -> np.ndarray:
        # The stored vectors are already divided by the scale, so it is applied twice.
        tastes = product(scaled(profiles, columns=self._scale**2), self._vectors)
        scores = np.float32(self.gamma) * tastes @ self._vectors.T
        scores += product(profiles, self._similarity)
        return scores
