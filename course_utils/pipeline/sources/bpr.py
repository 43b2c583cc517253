"""Bayesian personalised ranking."""

from dataclasses import dataclass

import numpy as np

from course_utils.core.progress import progress
from course_utils.core.validation import require_count, require_positive
from course_utils.pipeline.history import History
from course_utils.pipeline.kernels import arrays, compiled, entries, product
from course_utils.pipeline.sources.item_based import inverse_power, scaled, strengths
from course_utils.pipeline.sources.vectors import VectorBased


@dataclass(eq=False, kw_only=True)
class Bpr(VectorBased):
    """BPR (Rendle and others, 2009): vectors that put a chosen item above a random other one.

    Vectors have `k` entries, and each item has a bias too. An epoch takes one step of SGD for each
    pair of user and item, with the regularisation `penalty`. A user with fresh events gets the
    vector that the fitted users with such items have, by linear regression.
    """

    name = "bpr"
    k: int = 64
    learning_rate: float = 0.05
    penalty: float = 0.01
    n_epochs: int = 60

    def __post_init__(self) -> None:
        super().__post_init__()
        require_count(n_epochs=self.n_epochs)
        require_positive(learning_rate=self.learning_rate)

    def fit(self, history: History, seed: int) -> None:
        super().fit(history, seed)
        rng, counts = np.random.default_rng(seed), strengths(history)
        users, items = (rng.normal(0, 0.1 / self.k**0.5, (n, self.k + 1)) for n in history.shape)
        users, items = users.astype(np.float32), items.astype(np.float32)
        users[:, -1], items[:, -1] = 1, 0  # So an item's last entry is its bias.
        catalogue = np.unique(counts.indices).astype(np.int64)
        owners = np.repeat(np.arange(history.shape[0]), np.diff(counts.indptr))
        rates = np.float32(self.learning_rate) * counts.data / counts.data.mean()
        steps = rng.permutation(len(owners))
        pairs = owners[steps], counts.indices[steps]
        for _ in progress(range(self.n_epochs), "Training BPR"):
            others = catalogue[rng.integers(len(catalogue), size=len(owners))]
            # A draw that the user has chosen too is no example of a worse item.
            usable = rates * (entries(arrays(counts), owners, others) == 0)
            _descend(*pairs, others[steps], usable[steps], users, items, np.float32(self.penalty))
        if not np.isfinite(items).all():
            raise ValueError(f"BPR diverged: lower its learning_rate from {self.learning_rate:g}")
        items[counts.sum(axis=0) == 0] = 0
        self._keep(users, items)
        active = np.diff(counts.indptr) > 0
        self._regression = np.linalg.lstsq(self._means(history)[active], users[active])[0]

    def fold_in(self, batch: History) -> np.ndarray:
        return self._means(batch) @ self._regression

    def _means(self, history: History) -> np.ndarray:
        """For each user, the mean vector of their items, and a 1."""
        counts = strengths(history)
        shares = scaled(counts, rows=inverse_power(counts.sum(axis=1), 1))
        return np.column_stack([product(shares, self._item_vectors), np.ones(history.shape[0])])


@compiled
def _descend(
    owners: np.ndarray,
    chosen: np.ndarray,
    others: np.ndarray,
    rates: np.ndarray,
    users: np.ndarray,
    items: np.ndarray,
    penalty: np.float32,
) -> None:
    """For each of `owners`, a step that raises the chosen item above the other."""
    for step in range(len(owners)):
        p, better, worse = users[owners[step]], items[chosen[step]], items[others[step]]
        margin = np.float32(0)
        for f in range(len(p)):
            margin += p[f] * (better[f] - worse[f])
        push = rates[step] / (np.float32(1) + np.exp(margin))
        keep = np.float32(1) - rates[step] * penalty
        for f in range(len(p)):
            taste, gap = p[f], better[f] - worse[f]
            p[f] = keep * taste + push * gap
            better[f] = keep * better[f] + push * taste
            worse[f] = keep * worse[f] - push * taste
        p[-1] = 1
