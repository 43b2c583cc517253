"""Any recommender of sequences, as a source."""

from dataclasses import dataclass, field

import numpy as np

from course_utils.pipeline.history import History
from course_utils.pipeline.sources.base import MAX_TOP_N, Columns, Source, reciprocal_ranks
from course_utils.sequences import MarkovChain, Recommender


@dataclass(eq=False, kw_only=True)
class NextItems(Source):
    """What any recommender of `course_utils.sequences` expects after the user's latest events.

    Each user's last `profile_size` events are one sequence. Events that share a time have no
    order, so they are shuffled.
    """

    name = "next_items"
    recommender: Recommender = field(default_factory=lambda: MarkovChain(window=5))
    profile_size: int = 100

    def fit(self, history: History, seed: int) -> None:
        super().fit(history, seed)
        self._seed, self._profiles = seed, self._sequences(history, seed)
        self.fit_recommender()

    def fit_recommender(self) -> None:
        """Fit the recommender to the sequences that `fit` found."""
        self.recommender.fit([profile for profile in self._profiles if profile])

    def scores(self, batch: History) -> np.ndarray:
        assert batch.fitted_user is not None and batch.is_fresh is not None
        profiles = [self._profiles[user] for user in batch.fitted_user]
        for user in np.flatnonzero(batch.is_fresh):
            profiles[user] = self._sequences(batch.batch(np.array([user])), self._seed)[0]
        lists = np.full((len(profiles), MAX_TOP_N), -1)
        found = self.recommender.recommend_many(profiles, MAX_TOP_N)
        for row, items in zip(lists, found, strict=True):
            row[: len(items)] = items
        return reciprocal_ranks(lists, batch.shape[1])

    def features(
        self, batch: History, scores: np.ndarray, users: np.ndarray, items: np.ndarray
    ) -> Columns:
        return {}

    def _sequences(self, history: History, seed: int) -> list[list[int]]:
        parts = np.split(history.item[history.sequence(seed)], history.bounds[1:-1])
        return [part[-self.profile_size :].tolist() for part in parts]
