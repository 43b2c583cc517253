"""What the sources share that give each user and each item a vector."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from course_utils.pipeline.history import History
from course_utils.pipeline.sources.base import Source
from course_utils.pipeline.sources.item_based import inverse_power


@dataclass(eq=False, kw_only=True)
class VectorBased(Source):
    """A source whose score is the inner product of a user's vector with an item's."""

    def fold_in(self, batch: History) -> np.ndarray:
        """Vectors for users from their events, while the items' vectors stay as they are."""
        raise NotImplementedError

    def scores(self, batch: History) -> np.ndarray:
        assert batch.is_fresh is not None
        vectors = self._user_vectors[batch.fitted_user]
        if batch.is_fresh.any():
            vectors[batch.is_fresh] = self.fold_in(batch.batch(np.flatnonzero(batch.is_fresh)))
        items, item_vectors = self._covered
        scores = np.zeros(batch.shape, np.float32)
        scores[:, items] = vectors @ item_vectors
        return scores

    def similarity(self, batch: History) -> np.ndarray:
        scale = inverse_power(np.einsum("ij,ij->i", self._item_vectors, self._item_vectors), 0.5)
        return self._item_vectors[batch.item] @ self._item_vectors.T * scale

    def _keep(self, user_vectors: np.ndarray, item_vectors: np.ndarray) -> None:
        self._user_vectors, self._item_vectors = user_vectors, item_vectors
        vars(self).pop("_covered", None)

    @cached_property
    def _covered(self) -> tuple[np.ndarray, np.ndarray]:
        """The items that have a vector, and those vectors as columns."""
        items = np.flatnonzero(self._item_vectors.any(axis=1))
        return items, self._item_vectors[items].T
