"""Alternating least squares for implicit feedback."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, csr_matrix
from threadpoolctl import threadpool_limits
from tqdm import TqdmWarning

from course_utils.pipeline.history import History
from course_utils.pipeline.sources.item_based import heaviest, noise_level
from course_utils.pipeline.sources.vectors import VectorBased

# In a notebook without ipywidgets, implicit warns about progress bars that we never show.
with warnings.catch_warnings(action="ignore", category=TqdmWarning):
    from implicit.cpu.als import AlternatingLeastSquares


@dataclass(eq=False, kw_only=True)
class Factors(VectorBased):
    """Implicit-feedback ALS (Hu, Koren and Volinsky, 2008), from the `implicit` library.

    Vectors have `k` entries. A pair that never met has the confidence 1, and any other `gamma` *
    log(1 + count), where the count has a default half-life of 60 days if the calendar matters.
    `penalty` by default grows with the matrix. Only the `max_items` heaviest items get a vector.
    """

    name = "factors"
    k: int = 32
    gamma: float = 3.0
    penalty: float | None = None
    n_sweeps: int = 6
    max_items: int = 20_000
    half_life_days: float | None = None

    def fit(self, history: History, seed: int) -> None:
        super().fit(history, seed)
        totals = history.by_item(history.taste_weights(self.half_life_days))
        self._items = heaviest(totals, self.max_items)
        confidence = self._confidence(history)[:, self._items]
        # The library runs threads of its own, which BLAS's would only fight.
        with threadpool_limits(1, "blas"):
            model = AlternatingLeastSquares(
                self.k, self._penalty(confidence), iterations=self.n_sweeps, random_state=seed
            )
            model.fit(csr_matrix(confidence), show_progress=False)
        item_vectors = np.zeros((history.shape[1], self.k), np.float32)
        item_vectors[self._items] = model.item_factors
        self._keep(model.user_factors, item_vectors)
        self._prepare_fold_in(confidence)

    def fold_in(self, batch: History) -> np.ndarray:
        confidence = self._confidence(batch)
        vectors = np.empty((batch.shape[0], self.k), np.float32)
        for user in range(batch.shape[0]):
            own = slice(*confidence.indptr[user : user + 2])
            items, weights = self._item_vectors[confidence.indices[own]], confidence.data[own]
            system = self._gram + items.T * (weights - 1) @ items
            vectors[user] = np.linalg.solve(system, weights @ items)
        return vectors

    def _confidence(self, history: History) -> csr_array:
        confidence = history.matrix(history.taste_weights(self.half_life_days))
        confidence.data = np.float32(self.gamma) * np.log1p(confidence.data)
        return confidence

    def _penalty(self, confidence: csr_array) -> float:
        return self.penalty or 0.8 * noise_level(confidence.sum(), confidence.shape)

    def _prepare_fold_in(self, confidence: csr_array) -> None:
        ridge = self._penalty(confidence) * np.eye(self.k)
        self._gram = self._item_vectors.T @ self._item_vectors + ridge
