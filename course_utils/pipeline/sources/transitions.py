"""What tends to follow the user's latest items."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from course_utils.core.top_n import best_entries
from course_utils.core.validation import require_count
from course_utils.pipeline.history import History
from course_utils.pipeline.kernels import product
from course_utils.pipeline.sources.base import Columns
from course_utils.pipeline.sources.item_based import ItemBased, scaled, strengths

# Added to an item's count, so that a rare item's few followers are not taken for certain.
SHRINKAGE = 20.0
# Memory grows with the pairs counted, so only the users' latest events are, up to so many in all.
MAX_EVENTS = 3_000_000


@dataclass(eq=False, kw_only=True)
class Transitions(ItemBased):
    """What other users chose soon after the user's latest items. It needs times or an order.

    An item that came d <= `window` events after another counts 1/d, and each item's counts are
    turned into shares. Unlike a Markov chain, it looks back over several of the user's events.
    """

    name = "transitions"
    views = {"last": 0.1, "recent": 1, "longer": 10}
    n_candidates: int = 80
    half_life_visits: float | None = 2.0
    window: int = 10

    def __post_init__(self) -> None:
        super().__post_init__()
        require_count(window=self.window)

    def fit(self, history: History, seed: int) -> None:
        super().fit(history, seed)
        if not history.has_order:
            raise ValueError("Transitions needs a column 'time' or 'order'")
        events = history.sequence(seed)
        lateness = -history.visits_ago[events].astype(np.float32)
        events = events[np.sort(best_entries(lateness, MAX_EVENTS))]
        users, items, weights = history.user[events], history.item[events], history.weights(None)
        counts = csr_array((history.shape[1],) * 2, dtype=np.float32)
        for distance in range(1, self.window + 1):
            before = np.flatnonzero(users[:-distance] == users[distance:])
            pairs = items[before], items[before + distance]
            counts += csr_array(
                (weights[events[before + distance]] / distance, pairs), counts.shape
            )
        self._after, self._before = _shares(counts), _shares(counts.T.tocsr())

    def spread(self, profiles: csr_array) -> np.ndarray:
        return product(profiles, self._after)

    def features(
        self, batch: History, scores: np.ndarray, users: np.ndarray, items: np.ndarray
    ) -> Columns:
        table = super().features(batch, scores, users, items)
        for name, half_life in {"back_last": 0.5, "back": 3}.items():
            table[name] = product(strengths(batch, half_life), self._before)[users, items]
        return table


def _shares(counts: csr_array) -> csr_array:
    return scaled(counts, rows=1 / (counts.sum(axis=1) + SHRINKAGE))
