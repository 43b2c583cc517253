"""The second stage: learn to put candidates in order, and never do worse than the best source."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from course_utils.core.groups import rank_in_group
from course_utils.core.top_n import best_in_groups
from course_utils.pipeline.events import run_starts
from course_utils.pipeline.labels import NOT_FEATURES, USUAL_TOP_N
from course_utils.pipeline.retrieval import fuse
from course_utils.pipeline.sources.base import Columns
from course_utils.ranking import Ranker, train_ranker
from course_utils.ranking.metrics import ndcg_shares

MIN_HITS = 30
# Beyond so many rows, the ranker learns from all the hits and a sample of the misses.
MAX_ROWS = 500_000
# The ranker is validated on one fold of the users, or on more while the lists are too few.
N_FOLDS, ENOUGH_LISTS = 4, 2_000
# How far the best source's own order pulls on the ranker's: from not at all, to all the way.
PULLS = (0.0, 0.1, 0.3, 1.0, 3.0, 1e4)
UNPROPOSED_RANK = 120


@dataclass(frozen=True)
class Ranking:
    """How candidates are put in order: by a ranker, or without one by fusing the sources' ranks.

    Attributes:
        features: the columns that the ranker reads, in its order.
        lead: the source that did best alone on validation.
        pull: how much that source's order counts, where the ranker's score counts 1.
        n_rows: the labelled candidates that there were to learn from.
    """

    ranker: Ranker | None = None
    features: list[str] = field(default_factory=list)
    lead: str | None = None
    pull: float = 0.0
    n_rows: int = 0

    def scores(self, table: Columns, names: Sequence[str]) -> np.ndarray:
        """A score for each candidate of the sources with these names."""
        fused = fuse(table, names).astype(float)
        if self.ranker is None:
            return fused
        # Batches have a thread each, and one list is too short to share out.
        learned = np.asarray(self.ranker.booster.predict(self._matrix(table), num_threads=1))
        if self.pull:
            learned = _pulled(learned, table[f"{self.lead}_rank"], self.pull)
        # Small trees give many items one score, and the sources' own order breaks the ties.
        return learned + 1e-9 * fused

    def main_reasons(self, table: Columns) -> np.ndarray:
        """For each candidate, the feature with the largest SHAP value."""
        assert self.ranker
        parts = np.asarray(self.ranker.booster.predict(self._matrix(table), pred_contrib=True))
        return np.array(self.features)[parts[:, :-1].argmax(axis=1)]

    def _matrix(self, table: Columns) -> np.ndarray:
        return np.array([table[name] for name in self.features], np.float32).T


@dataclass(frozen=True)
class Trainer:
    """Trains rankers on rows of a table of labelled candidates."""

    table: pd.DataFrame
    categorical: Sequence[str]
    n_trees: int
    seed: int

    def ranking(self, names: Sequence[str]) -> Ranking:
        """The best way to order the candidates of the sources with these names."""
        ranker = self._train(np.ones(len(self.table), bool))
        if ranker is None:
            return Ranking()
        lead = max(names, key=lambda name: _ndcg(self.table, -self.table[f"{name}_rank"]).sum())
        return Ranking(ranker, self._features, lead, self._choose_pull(lead), len(self.table))

    @property
    def _features(self) -> list[str]:
        return [name for name in self.table if name not in NOT_FEATURES]

    def _choose_pull(self, lead: str) -> float:
        """The strongest pull that is within one standard error of the best, on unseen users."""
        users = self.table["user"].to_numpy()
        fold = (np.random.default_rng(self.seed).permutation(users.max() + 1) % N_FOLDS)[users]
        results = np.empty((len(PULLS), 0))
        for held in (fold == number for number in range(N_FOLDS)):
            if held.any() and results.shape[1] < ENOUGH_LISTS and (ranker := self._train(~held)):
                rows = self.table[held]
                learned = np.asarray(ranker.booster.predict(rows[self._features].to_numpy()))
                ranks = rows[f"{lead}_rank"].to_numpy()
                ndcgs = [_ndcg(rows, _pulled(learned, ranks, pull)) for pull in PULLS]
                results = np.hstack([results, ndcgs])
        if not results.size:
            return PULLS[-1]
        losses = results[results.mean(axis=1).argmax()] - results
        is_close = losses.mean(axis=1) <= losses.std(axis=1) / np.sqrt(losses.shape[1])
        return PULLS[np.flatnonzero(is_close)[-1]]

    def _train(self, usable: np.ndarray) -> Ranker | None:
        """A ranker for these rows, or None if they have too few hits or misses."""
        chosen = self.table["chosen"].to_numpy(bool)
        n_hits = int(chosen[usable].sum())
        if min(n_hits, usable.sum() - n_hits) < MIN_HITS:
            return None
        is_drawn = np.random.default_rng(self.seed).random(len(usable)) < MAX_ROWS / usable.sum()
        rows = self.table[usable & (chosen | is_drawn)]
        return train_ranker(
            rows[self._features],
            rows["chosen"],
            rows["list"],
            n_trees=self.n_trees,
            validation_share=0,
            categorical=self.categorical,
            seed=self.seed,
            objective="lambdarank",
            learning_rate=min(12 / self.n_trees, 0.3),
            # Few hits can support only small trees.
            num_leaves=int(np.clip(n_hits // 300, 3, 31)),
            min_data_in_leaf=min(200, n_hits // 5),
            lambda_l2=50,
            feature_fraction=0.5,
            max_bin=63,
            # Random thresholds keep the trees from memorising one week's best-sellers.
            extra_trees=True,
        )


def _pulled(learned: np.ndarray, ranks: np.ndarray, pull: float) -> np.ndarray:
    """A weighted mean of the ranker's score and a source's, which falls with the log of a rank."""
    # What the source did not propose counts as if it came far down its list.
    ranks = np.where(np.isnan(ranks), UNPROPOSED_RANK, ranks.clip(max=UNPROPOSED_RANK - 1))
    return (learned - pull * np.log(5 + ranks.astype(float))) / (1 + pull)


def _ndcg(table: pd.DataFrame, scores: np.ndarray | pd.Series) -> np.ndarray:
    """The NDCG of each list of the table, when these scores order it."""
    is_first = run_starts(table["list"].to_numpy())
    bounds = np.append(np.flatnonzero(is_first), len(table))
    best = best_in_groups(np.asarray(scores, float), bounds, USUAL_TOP_N)
    lists = (is_first.cumsum() - 1)[best]
    shares = ndcg_shares(rank_in_group(lists), table["n_possible"].to_numpy()[best])
    return np.bincount(lists, shares * table["chosen"].to_numpy()[best], len(bounds) - 1)
