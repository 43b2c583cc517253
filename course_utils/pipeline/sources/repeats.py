"""What the user has chosen before."""

from dataclasses import dataclass

import numpy as np

from course_utils.pipeline.history import History
from course_utils.pipeline.sources.base import Source


@dataclass(eq=False, kw_only=True)
class Repeats(Source):
    """What the user has chosen most often, with a default half-life of 60 days."""

    name = "repeats"
    n_candidates: int = 60
    half_life_days: float | None = None

    def scores(self, batch: History) -> np.ndarray:
        scores, first = np.zeros(batch.shape, np.float32), batch.first
        counts = batch.by_pair(batch.weights(self.half_life_days, 60))
        scores[batch.user[first], batch.item[first]] = counts
        return scores

    def similarity(self, batch: History) -> None:
        return None
