"""The one model interface."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, ClassVar

import numpy as np

from course_utils.core.validation import require_count, require_positive
from course_utils.pipeline.history import History
from course_utils.pipeline.kernels import propose

type Columns = dict[str, np.ndarray]

MAX_TOP_N = 1_000
POSITIVE_SETTINGS = (
    *("n_candidates", "half_life_days", "half_life_visits", "k", "profile_size"),
    *("gamma", "penalty", "n_sweeps", "max_items"),
)


@dataclass(eq=False, kw_only=True)
class Source:
    """What a candidate source offers. Users and items are indexes into the `History`'s ids.

    A subclass sets `name`, learns in `fit`, and supplies `scores`. One that has only lists, as a
    search index does, supplies `best` instead, and perhaps `score`; it then knows only the users
    and events that it was fitted on.

    `n_candidates` is how many items it proposes for each user. Where a source has
    `half_life_days`, an event counts half as much at that age, and `math.inf` turns that off. The
    default is stated for a horizon of a week, and scales with the horizon.
    """

    name: ClassVar[str]
    #: The settings that `fit` does not read, so that `choices` can be tried without it.
    serving_settings: ClassVar[tuple[str, ...]] = ()
    n_candidates: int = 30

    def __init_subclass__(cls) -> None:
        own = vars(cls).keys()
        if "best" in own and "scores" not in own:
            cls.scores = _scores_from_lists  # type: ignore[method-assign]
        if own & {"best", "score"} and "features" not in own:
            cls.features = _features_from_pairs  # type: ignore[method-assign]

    def __post_init__(self) -> None:
        for field in fields(self):
            if field.name in POSITIVE_SETTINGS:
                require = require_count if field.type is int else require_positive
                require(**{field.name: getattr(self, field.name)})
        if not getattr(self, "name", "").isidentifier():
            raise ValueError(f"{type(self).__name__} needs a name of letters, digits and _")
        if type(self).scores is Source.scores:
            raise TypeError(f"{type(self).__name__} needs the method scores, or else best")

    def fit(self, history: History, seed: int) -> None:
        """Learn from the past, forgetting any earlier fit. A subclass calls this one first."""
        self.history = history

    def scores(self, batch: History) -> np.ndarray:
        """A row for each user of `batch`, and a column for each item, from the user's events.

        Higher is better. A score of exactly 0 means no evidence, and the item is not proposed.
        """
        raise NotImplementedError

    def features(
        self, batch: History, scores: np.ndarray, users: np.ndarray, items: np.ndarray
    ) -> Columns:
        """What the ranker is told of some pairs, given `scores(batch)`. By default, the score."""
        return {"score": scores[users, items]}

    def similarity(self, batch: History) -> np.ndarray | None:
        """Scores for "users" who are one item each, or None if items are not compared."""
        return self.scores(batch)

    def choices(self, history: History) -> dict[str, list[Any]]:
        """The settings that were left open, each with the values to try, the default first."""
        return {}

    def best(self, users: np.ndarray, top_n: int) -> np.ndarray:
        """Each user's best items, best first, of shape (len(users), top_n) and padded with -1."""
        scores = np.ascontiguousarray(self._scorer()(self, self.history.batch(users)), np.float32)
        return propose(scores, np.zeros(scores.shape, bool), np.arange(len(scores)), top_n)

    def score(self, users: np.ndarray, items: np.ndarray) -> np.ndarray | None:
        """A score for each pair, whoever proposed it, or None if the source has only an order."""
        if self._scorer() is Source.scores:
            return None
        owners, rows = np.unique(users, return_inverse=True)
        return self._scorer()(self, self.history.batch(owners))[rows, items]

    def _scorer(self) -> Callable[["Source", History], np.ndarray]:
        """The nearest `scores` that does not itself rest on `best`."""
        found = (getattr(kind, "scores", None) for kind in type(self).__mro__)
        return next(scores for scores in found if scores and scores is not _scores_from_lists)


def reciprocal_ranks(lists: np.ndarray, n_items: int) -> np.ndarray:
    """Scores that keep the order of lists as `Source.best` returns them."""
    scores = np.zeros((len(lists), n_items), np.float32)
    rows, positions = np.nonzero(lists >= 0)
    np.maximum.at(scores, (rows, lists[rows, positions]), 1 / (1 + positions))
    return scores


def _scores_from_lists(self: Source, batch: History) -> np.ndarray:
    assert batch.fitted_user is not None
    # The user's own items may all be struck out, and the longest list must still be full.
    depth = min(MAX_TOP_N + np.diff(batch.bounds).max(initial=0), batch.shape[1])
    lists = np.full((batch.shape[0], depth), -1)
    if (known := batch.fitted_user >= 0).any():
        lists[known] = self.best(batch.fitted_user[known], depth)
    return reciprocal_ranks(lists, batch.shape[1])


def _features_from_pairs(
    self: Source, batch: History, scores: np.ndarray, users: np.ndarray, items: np.ndarray
) -> Columns:
    assert batch.fitted_user is not None
    fitted = batch.fitted_user[users]
    values = self.score(fitted.clip(min=0), items)
    return {} if values is None else {"score": np.where(fitted >= 0, values, 0)}
