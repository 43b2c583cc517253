"""Fix the items and the task, vary the user representation, and measure what changes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.metrics import roc_auc_score

from course_utils.core.ids import distinct, look_up
from course_utils.core.progress import progress
from course_utils.core.top_n import best_columns
from course_utils.core.validation import require_columns, require_count, require_optional_count
from course_utils.data import Shop
from course_utils.ranking import scorers
from course_utils.ranking.features import FeatureStore
from course_utils.ranking.metrics import list_metrics, reciprocal_ranks
from course_utils.ranking.negatives import add_negatives
from course_utils.ranking.ranker import train_ranker
from course_utils.ranking.representations import Representation
from course_utils.ranking.results import Result, compare
from course_utils.ranking.windows import Windows, cut_windows

HARD_NEGATIVES, POPULAR_ITEMS = 20, 100
MOST_AUC_ROWS = 200_000
GRID_CELLS = 4_000_000


class Experiment:
    """Will this user buy this item? One split, one set of rows and one set of item vectors.

    Args:
        shop: the purchases, with the attributes of the users and the items.
        windows: by default `cut_windows(shop.interactions)`, under which nothing leaks.
        dimensions: the length of the item vectors and of the learned user vectors.
        text: the items' columns of text, as in `lsi_vectors`.
        negatives: how many uniform negatives to draw for each positive.
        n_users: how many test users, at most, are scored over the full catalogue.
        top_n: the length of their lists.
        new_only: recommend only what is new to the user. An item that the user already has is
            neither listed, nor a positive, nor a negative.
        seed: the same seed gives the same results.
    """

    # For an experiment that the first release pickled, which has no such attribute of its own.
    new_only = False

    def __init__(
        self,
        shop: Shop,
        windows: Windows | None = None,
        *,
        dimensions: int = 32,
        text: Sequence[str] | None = None,
        negatives: int = 2,
        n_users: int = 2_000,
        top_n: int = 12,
        new_only: bool = False,
        seed: int = 0,
    ) -> None:
        require_count(negatives=negatives, n_users=n_users, top_n=top_n)
        self.negatives, self.top_n, self.seed = negatives, top_n, seed
        self.new_only = new_only
        windows = windows or cut_windows(shop.interactions)
        self._store = FeatureStore(shop, windows, dimensions, text, seed)
        _, labels, train, test = self._store.windows
        self._labels, self._test = self._allowed(labels, "history"), self._allowed(test, "train")
        if self._labels.empty or self._test.empty:
            raise ValueError("new_only leaves the labels or the test empty: every row is a repeat")

        rng = np.random.default_rng(seed)
        # Shuffled, so that ties in a list are not settled by the order of the ids.
        self._catalogue = rng.permutation(np.unique(train["item"]))
        self._panel = rng.permutation(np.unique(self._test["user"]))[:n_users]
        popular = train["item"].value_counts().index[:POPULAR_ITEMS]
        uniform = add_negatives(self._test, self._catalogue, negatives, seed=seed + 1)
        hard = add_negatives(self._test, popular, per_user=HARD_NEGATIVES, seed=seed + 2)
        self._test_rows = self._allowed(uniform, "train")
        self._hard_rows = self._allowed(hard, "train")
        if self._test_rows["label"].all():
            raise ValueError("every user has bought every item, so there is no negative to draw")

    def run(
        self,
        *representations: str | Representation,
        pair_features: bool = False,
        items: Literal["lsi", "codes"] = "lsi",
        train_negatives: int | None = None,
        **params: Any,
    ) -> Result:
        """Train LightGBM with early stopping, and score it on the test window.

        Args:
            *representations: any of `"raw"`, `"mean"`, `"doc2vec"` and `"lstm"`, concatenated;
                with none the ranker sees the items alone. One's own is a function from
                `Evidence` to an encoder, which turns purchases into a row for each user.
            pair_features: add `popularity`, `cosine` (of the item and the mean of the user's
                recent purchases) and `bought_before` (how many times).
            items: describe the items by their LSI vectors or by their category codes.
            train_negatives: another number of negatives for the training rows alone.
            **params: passed to `train_ranker`, and on to LightGBM.
        """
        before, after = (
            self._store.tables(window, representations, pair_features, items)
            for window in ("history", "train")
        )
        codes = list(self._store.item_codes) if items == "codes" else []
        return self._train_and_test(before, after, train_negatives, {"categorical": codes} | params)

    def run_on_cosines(
        self,
        *representations: str | Representation,
        train_negatives: int | None = None,
        **params: Any,
    ) -> Result:
        """Like `run`, but the ranker sees only the item's popularity and some cosines.

        Each representation gives one column: the cosine of the user's vector and the item's.
        The score never falls as a column rises, unless `monotone_constraints` says otherwise.

        `"doc2vec"` and `"lstm"` are compared with the item vectors that they learned, and any
        other with the LSI vectors. `"raw"` has no counterpart among the items, and is refused.
        """
        before, after = (
            self._store.cosine_tables(window, representations) for window in ("history", "train")
        )
        rising = {"monotone_constraints": [1] * len(before.columns)}
        return self._train_and_test(before, after, train_negatives, rising | params)

    @cached_property
    def baselines(self) -> dict[str, Result]:
        """Results of `random` scores, of `popularity`, and of `buy again`: one's most bought."""
        counts = self._store.counts["train"]
        return {
            "random": self._evaluate(scorers.Random(self.seed)),
            "popularity": self._evaluate(scorers.Popularity(counts)),
            "buy again": self._evaluate(scorers.BuyAgain(counts)),
        }

    def table(self, results: Mapping[str, Result], baseline: str = "popularity") -> pd.DataFrame:
        """The baselines' and the `results`' scores as text, and each result's paired gain.

        The gain is on `baseline`, which names any of them. ± is half the width of a 95%
        interval; the columns `±` and `sd` belong to the MRR.
        """
        return compare(self.baselines, results, baseline, self.top_n)

    def recommend(self, result: Result, users: ArrayLike) -> pd.DataFrame:
        """`user` and `item`: each user's `top_n` among all the training items, best first."""
        numbers = _numbers(distinct(users), self._store.user_ids, "users")
        user, item = _pairs(self._lists(result.scorer, numbers))
        return pd.DataFrame(
            {"user": self._store.user_ids[user], "item": self._store.item_ids[item]}
        )

    def features(
        self,
        pairs: pd.DataFrame,
        *representations: str | Representation,
        pair_features: bool = False,
        items: Literal["lsi", "codes"] = "lsi",
        window: Literal["history", "train"] = "train",
    ) -> pd.DataFrame:
        """The rows that `run`, given the same arguments, builds for the `user` and `item` pairs.

        Training rows are computed from the `history` window, and test rows from `train`.
        """
        require_columns(pairs, "pairs", "user", "item")
        tables = self._store.tables(window, representations, pair_features, items)
        rows = tables.rows(
            _numbers(pairs["user"], self._store.user_ids, "users"),
            _numbers(pairs["item"], self._store.item_ids, "items"),
        )
        return pd.DataFrame(rows[:], pairs.index, rows.columns)

    def reciprocal_ranks_by_negatives(
        self, results: Mapping[str, Result], counts: Sequence[int], n_users: int = 300
    ) -> pd.DataFrame:
        """Score the same methods against each of `counts` uniform negatives a positive.

        Returns:
            A row for each of at most `n_users` test users, and a column for each (method, count).
        """
        panel, columns = np.sort(self._panel[:n_users]), {}
        test = self._test[self._test["user"].isin(panel)]
        drawn = {n: add_negatives(test, self._catalogue, n, seed=self.seed + 1) for n in counts}
        drawn = {n: self._allowed(rows, "train") for n, rows in drawn.items()}
        every_item = np.arange(len(self._store.item_ids))
        for name, result in results.items():
            scores = np.vstack(list(_grids(result.scorer, panel, every_item)))
            for count, rows in drawn.items():
                user, item = _pairs(rows)
                picked = scores[np.searchsorted(panel, user), item]
                columns[name, count] = reciprocal_ranks(user, rows["label"], picked)
        return self._by_id(pd.DataFrame(columns).rename_axis(columns=["method", "negatives"]))

    def _allowed(self, rows: pd.DataFrame, window: str) -> pd.DataFrame:
        """The rows, less the pairs of that window if only new items may be recommended."""
        if not self.new_only:
            return rows
        return rows[self._store.counts[window].pairs(*_pairs(rows)) == 0]

    def _train_and_test(
        self,
        before: scorers.FeatureTables,
        after: scorers.FeatureTables,
        train_negatives: int | None,
        params: dict[str, Any],
    ) -> Result:
        require_optional_count(train_negatives=train_negatives)
        negatives = train_negatives or self.negatives
        drawn = add_negatives(self._labels, self._catalogue, negatives, seed=self.seed)
        drawn = self._allowed(drawn, "history")
        rows, labels = before.rows(*_pairs(drawn)), drawn["label"].to_numpy()
        options: dict[str, Any] = {"seed": self.seed} | params
        ranker = train_ranker(rows, labels, rows.users, **options)
        sample = np.sort(np.random.default_rng(self.seed).permutation(len(rows))[:MOST_AUC_ROWS])
        train_auc = roc_auc_score(labels[sample], ranker.predict(rows.take(sample)))
        result = self._evaluate(scorers.Model(ranker, after))
        return replace(result, train_auc=train_auc, ranker=ranker)

    def _evaluate(self, scorer: scorers.Scorer) -> Result:
        uniform, hard = self._test_rows, self._hard_rows
        scores, hard_scores = scorer.pairs(*_pairs(uniform)), scorer.pairs(*_pairs(hard))
        sampled = {
            "MRR": reciprocal_ranks(uniform["user"], uniform["label"], scores),
            "hard MRR": reciprocal_ranks(hard["user"], hard["label"], hard_scores),
        }
        truth = self._test[self._test["user"].isin(self._panel)]
        full = list_metrics(truth, self._lists(scorer, self._panel), self.top_n)
        per_user = self._by_id(pd.DataFrame(sampled).join(full))
        return Result(per_user, roc_auc_score(uniform["label"], scores), scorer)

    def _lists(self, scorer: scorers.Scorer, users: np.ndarray) -> pd.DataFrame:
        length = min(self.top_n, len(self._catalogue))
        best = np.empty((0, length), int)
        if self.new_only:
            scorer = scorers.SeenLast(scorer, self._store.counts["train"])
        for scores in _grids(scorer, users, self._catalogue):
            best = np.vstack([best, best_columns(np.ascontiguousarray(scores), length)])
        lists = pd.DataFrame({"user": users.repeat(length), "item": self._catalogue[best.ravel()]})
        return self._allowed(lists, "train")

    def _by_id(self, per_user: pd.DataFrame) -> pd.DataFrame:
        return per_user.set_axis(self._store.user_ids[per_user.index].rename("user")).sort_index()


def _numbers(ids: pd.Series | pd.Index, known: pd.Index, name: str) -> np.ndarray:
    numbers = look_up(ids, known, name)
    if (numbers < 0).any():
        raise ValueError(f"the {name} {ids[numbers < 0].tolist()[:5]} occur in no window")
    return numbers


def _pairs(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    return rows["user"].to_numpy(), rows["item"].to_numpy()


def _grids(scorer: scorers.Scorer, users: np.ndarray, items: np.ndarray) -> Iterator[np.ndarray]:
    """The users' scores for all `items`, a few users at a time."""
    grid, step = scorer.grid(items), max(1, GRID_CELLS // len(items))
    for start in progress(range(0, len(users), step), "Scoring the catalogue"):
        yield grid(users[start : start + step])
