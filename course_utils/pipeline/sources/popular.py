"""What everybody chooses."""

from dataclasses import dataclass

import numpy as np

from course_utils.pipeline.history import History
from course_utils.pipeline.sources.base import Source


@dataclass(eq=False, kw_only=True)
class Popular(Source):
    """What all users have chosen most often, with a default half-life of 7 days."""

    name = "popular"
    half_life_days: float | None = None

    def fit(self, history: History, seed: int) -> None:
        super().fit(history, seed)
        counts = history.by_item(history.weights(self.half_life_days, 7))
        self._shares = (counts / counts.sum()).astype(np.float32)

    def scores(self, batch: History) -> np.ndarray:
        return np.tile(self._shares, (batch.shape[0], 1))

    def similarity(self, batch: History) -> None:
        return None
