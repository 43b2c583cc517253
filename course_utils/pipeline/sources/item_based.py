"""What the sources share that score an item by its ties to the user's own items."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.sparse import csr_array

from course_utils.core.top_n import best_entries
from course_utils.pipeline.history import History
from course_utils.pipeline.sources.base import Columns, Source

# Events with less weight than this are left out of a profile, which spares most of the work.
MIN_WEIGHT = 0.01


@dataclass(eq=False, kw_only=True)
class ItemBased(Source):
    """A source whose scores are a user's profile, a weight for each item, times a matrix.

    In the profile, an event counts half as much `half_life_visits` before the user's latest. By
    default all count alike, unless `TwoStage` finds on validation that a half-life does better.
    """

    #: Beside its own scores, the ranker sees those of a profile with each of these half-lives.
    views: ClassVar[dict[str, float]] = {"last": 0.5, "recent": 3, "whole": np.inf}
    serving_settings = ("half_life_visits",)
    n_candidates: int = 50
    half_life_visits: float | None = None

    def spread(self, profiles: csr_array) -> np.ndarray:
        """The scores of all items, for a matrix of users by items."""
        raise NotImplementedError

    def scores(self, batch: History) -> np.ndarray:
        return self.spread(strengths(batch, self.half_life_visits or np.inf))

    def features(
        self, batch: History, scores: np.ndarray, users: np.ndarray, items: np.ndarray
    ) -> Columns:
        table = super().features(batch, scores, users, items)
        for name, half_life in self.views.items() if batch.has_order else ():
            if half_life != (self.half_life_visits or np.inf):
                table[name] = self.spread(strengths(batch, half_life))[users, items]
        return table

    def choices(self, history: History) -> dict[str, list[Any]]:
        if self.half_life_visits or not history.has_order:
            return {}
        return {"half_life_visits": [np.inf, 10, 3, 1]}


def strengths(history: History, half_life_visits: float = np.inf) -> csr_array:
    """A matrix of users by items with log2(1 + count), which is 1 for a single event."""
    weights = history.recency(half_life_visits)
    weights[history.visits_ago > -np.log2(MIN_WEIGHT) * half_life_visits] = 0
    matrix = history.matrix(weights)
    matrix.data = np.log1p(matrix.data) / np.log1p(np.float32(1))
    matrix.eliminate_zeros()
    return matrix


def scaled(
    matrix: csr_array, rows: np.ndarray | None = None, columns: np.ndarray | None = None
) -> csr_array:
    """The matrix with each row, or each column, or both, multiplied by a number."""
    values = matrix.data
    if rows is not None:
        values = values * np.repeat(rows, np.diff(matrix.indptr))
    if columns is not None:
        values = values * columns[matrix.indices]
    return csr_array((values.astype(np.float32), matrix.indices, matrix.indptr), matrix.shape)


def inverse_power(totals: np.ndarray, exponent: float) -> np.ndarray:
    """`totals ** -exponent`, and 0 where a total is 0."""
    return np.power(totals, -exponent, out=np.zeros_like(totals), where=totals > 0)


def noise_level(total: float, shape: tuple[int, int]) -> float:
    """About the largest singular value of a random matrix whose squares have this total.

    Weaker patterns than that may be chance, so it is a natural scale for regularisation.
    """
    return float(sum(np.sqrt(total / size) for size in shape))


def heaviest(totals: np.ndarray, n: int) -> np.ndarray:
    """The indexes of the `n` largest totals above 0, in ascending order."""
    return np.sort(best_entries(totals, min(n, np.count_nonzero(totals))))
