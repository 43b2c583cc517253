"""Items whose attributes and text resemble those of the user's own."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from course_utils.core.validation import require_count
from course_utils.pipeline.history import History
from course_utils.pipeline.kernels import product
from course_utils.pipeline.sources.item_based import ItemBased
from course_utils.pipeline.sources.ridge import ridge_inverse
from course_utils.pipeline.sources.terms import term_matrix


@dataclass(eq=False, kw_only=True)
class Content(ItemBased):
    """Scores from the items' attributes, so that an item with no events can be recommended.

    It needs `TwoStage(items=...)`. An item is the TF-IDF vector of its terms: its categories, the
    words of its text, and the tenth in which each of its numbers lies. Of the terms that two items
    share, the `max_terms` commonest are used. A user is the ridge regression, with the
    regularisation `penalty`, that tells their items from the rest by those terms.
    """

    name = "content"
    views = {"recent": 3}
    penalty: float = 10.0
    max_terms: int = 5_000

    def __post_init__(self) -> None:
        super().__post_init__()
        require_count(max_terms=self.max_terms)

    def fit(self, history: History, seed: int) -> None:
        super().fit(history, seed)
        if history.item_attributes is None:
            raise ValueError("Content needs the items' attributes: pass them as items=")
        self._terms = term_matrix(history.item_attributes, self.max_terms)
        if not self._terms.nnz:
            raise ValueError("no two items share a category, a word or a number")
        # An item with no events was on nobody's screen, so it is no example of a dislike.
        self._inverse = ridge_inverse(self._terms[np.unique(history.item)], self.penalty)

    def spread(self, profiles: csr_array) -> np.ndarray:
        tastes = product(profiles @ self._terms, self._inverse)
        return product(self._terms, np.ascontiguousarray(tastes.T)).T

    def similarity(self, batch: History) -> np.ndarray:
        return product(self._terms, self._terms[batch.item].T.toarray(order="C")).T
