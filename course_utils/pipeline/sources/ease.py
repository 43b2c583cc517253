"""EASE: one ridge regression of every item on all the others, in closed form."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from course_utils.pipeline.history import History
from course_utils.pipeline.kernels import product
from course_utils.pipeline.sources.item_based import ItemBased, heaviest, noise_level, strengths
from course_utils.pipeline.sources.ridge import ridge_inverse


@dataclass(eq=False, kw_only=True)
class Ease(ItemBased):
    """EASE (Steck, 2019): each item is predicted from the user's other items by ridge regression.

    `penalty` is the regularisation. By default it grows with the events of a typical user and of a
    typical item, unless `TwoStage` finds a better one. The model inverts a matrix over the items,
    or over the users if they are far fewer. If both exceed `max_items`, only that many of the most
    chosen items are scored. So the matrix takes at most 4 * `max_items` ** 2 bytes, or 400 MB.
    """

    name = "ease"
    penalty: float | None = None
    max_items: int = 10_000

    def fit(self, history: History, seed: int) -> None:
        super().fit(history, seed)
        counts = strengths(history)
        penalty = self.penalty or _usual_penalty(counts)
        totals = counts.sum(axis=0)
        if history.shape[0] <= self.max_items and 2 * history.shape[0] < np.count_nonzero(totals):
            self._fit_by_users(counts, penalty)
        else:
            self._fit_by_items(counts, heaviest(totals, self.max_items), penalty)

    def spread(self, profiles: csr_array) -> np.ndarray:
        if self._by_item is None:
            scores = np.zeros(profiles.shape, np.float32)
            scores[:, self._items] = product(profiles[:, self._items], self._matrix)
            return scores
        neighbours = product(profiles, self._by_item) @ self._matrix
        fitted = product(self._by_item, np.ascontiguousarray(neighbours.T)).T
        return (fitted - profiles.toarray() * self._leverage) / (1 - self._leverage)

    def choices(self, history: History) -> dict[str, list[Any]]:
        if self.penalty:
            return super().choices(history)
        usual = _usual_penalty(strengths(history))
        return super().choices(history) | {
            "penalty": [usual, _rounded(usual * 2.5), _rounded(usual / 2.5)]
        }

    def _fit_by_items(self, counts: csr_array, items: np.ndarray, penalty: float) -> None:
        """The weights are I - P / diag(P), where P is the inverse of X'X + penalty * I."""
        weights = ridge_inverse(counts[:, items], penalty)
        weights /= -weights.diagonal().copy()
        np.fill_diagonal(weights, 0)
        self._items, self._matrix, self._by_item = items, weights, None

    def _fit_by_users(self, counts: csr_array, penalty: float) -> None:
        """The same model, as P is (I - X'KX) / penalty, for K the inverse of XX' + penalty * I."""
        by_item = counts.T.tocsr()
        self._matrix, self._by_item = ridge_inverse(by_item, penalty), by_item
        blocks = (by_item[start : start + 1024] for start in range(0, by_item.shape[0], 1024))
        self._leverage = np.concatenate(
            [block.multiply(product(block, self._matrix)).sum(axis=1) for block in blocks]
        )


def _usual_penalty(counts: csr_array) -> float:
    shape = counts.shape[0], len(np.unique(counts.indices))
    return _rounded(1.4 * noise_level(np.square(counts.data, dtype=float).sum(), shape) ** 2)


def _rounded(penalty: float) -> float:
    return float(f"{penalty:.2g}")
