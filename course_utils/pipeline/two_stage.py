"""A whole recommender: sources retrieve candidates, and LightGBM ranks them."""

import copy
import os
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Self

import pandas as pd

from course_utils.core.validation import require_count, require_positive
from course_utils.pipeline import storage
from course_utils.pipeline.decisions import decisions
from course_utils.pipeline.filters import Items
from course_utils.pipeline.history import History
from course_utils.pipeline.labels import restricted
from course_utils.pipeline.learning import backtest_sources
from course_utils.pipeline.plans import check_plans, require_plans_learnt
from course_utils.pipeline.retrieval import Retrieval, fitted
from course_utils.pipeline.server import Server
from course_utils.pipeline.sources import Source
from course_utils.pipeline.training import Ranking, Trainer
from course_utils.pipeline.tuning import optional_sources, usual_sources
from course_utils.pipeline.upgrade import upgraded
from course_utils.ranking import Ranker


class TwoStage:
    """Retrieve candidates from several sources, then rank them with LightGBM.

    It needs only the columns `user` and `item`, and every row counts as interest. It also reads
    `time` (dates, or numbers that give only an order), `order` (numbers that order each user's
    events) and `weight` (how many events a row counts as). The ranker learns by backtesting,
    which is to predict the log's later events from its earlier ones. The same backtest chooses the
    sources and their hyperparameters. Print a fitted model to see what was decided.

    Args:
        sources: by default `Repeats` (where repeats are wanted), `Popular`, `CoOccurrence`,
            `Factors` and `Content` (where there are `items`), with those of `Ease`, `RandomWalk`,
            `GraphFilter` and `Transitions` that do well on validation. They are copied, and no
            two may have one `name`.
        repeats: whether to recommend what a user has chosen before. By default, only if at least
            1% of the events repeat an earlier one, which takes times or an order to tell.
        horizon_days: the days that a list is for. By default seven; a short log gets fewer, and
            a quiet one more. Giving it makes the backtest follow the calendar.
        plans: what is known of the items ahead of time, such as promotions: a frame with `item`,
            the times `start` and `end`, and columns of numbers, which are 0 where no row says
            otherwise. It must cover both the last weeks of the log and the lists' own days.
        items: a row of attributes for each item, with its id in the column `item` or the index.
            Items with no events join the catalogue. The ranker sees the numbers and categories.
        users: likewise for users, with the column `user`.
        n_windows: how many windows the ranker learns from.
        n_trees: the ranker's trees. With 0 there is no backtest. Then, or with under 30 hits to
            learn from, there is no ranker, and the lists are merged by reciprocal rank fusion.
        seed: the same seed and rows give the same lists.
    """

    def __init__(
        self,
        sources: Sequence[Source] | None = None,
        *,
        repeats: bool | None = None,
        horizon_days: float | None = None,
        plans: pd.DataFrame | None = None,
        items: pd.DataFrame | None = None,
        users: pd.DataFrame | None = None,
        n_windows: int = 4,
        n_trees: int = 150,
        seed: int = 0,
    ) -> None:
        require_positive(horizon_days=horizon_days)
        require_count(n_windows=n_windows)
        if n_trees < 0:
            raise ValueError(f"n_trees must be 0 or more, not {n_trees}")
        if sources is not None:
            is_list = isinstance(sources, Sequence) and len(sources) > 0
            if not is_list or not all(isinstance(source, Source) for source in sources):
                raise ValueError("sources must be a list of sources, such as [Popular()]")
            if len({source.name for source in sources}) < len(sources):
                raise ValueError("two sources have the same name")
        self.sources, self.repeats, self.horizon_days = sources, repeats, horizon_days
        self.plans, self.items, self.users = plans, items, users
        self.n_windows, self.n_trees, self.seed = n_windows, n_trees, seed
        self._server: Server | None = None
        self._labelled: pd.DataFrame | None = None

    @property
    def ranker(self) -> Ranker | None:
        """After `fit`, the `course_utils.ranking.Ranker`, or None if there is none."""
        return self._server.ranking.ranker if self._server else None

    @property
    def decisions(self) -> dict[str, str]:
        """What `fit` decided, by topic, in words."""
        return decisions(self._fitted.retrieval, self._fitted.ranking, self.n_trees)

    def fit(self, interactions: pd.DataFrame) -> Self:
        """Learn from a table of interactions, in any row order, forgetting any earlier fit."""
        for name in ("plans", "users"):
            if getattr(self, name) is not None and not self.n_trees:
                raise ValueError(f"only the ranker reads {name}, and n_trees=0 leaves it out")
        history = History.of(interactions, self.horizon_days, items=self.items, users=self.users)
        plans = None
        if self.plans is not None:
            history, plans = check_plans(self.plans, history)
        repeats = history.has_repeats if self.repeats is None else self.repeats
        sources = self.sources or usual_sources(history, repeats)
        unfitted = Retrieval(history, sources, repeats, plans)
        sources, labelled = self._backtest(
            unfitted, [] if self.sources else optional_sources(history)
        )
        sources = [fitted(source, history, self.seed) for source in sources]
        retrieval = Retrieval(history, sources, repeats, plans)
        ranking = self._train(retrieval, labelled)
        if plans is not None:
            require_plans_learnt(plans, labelled, has_ranker=ranking.ranker is not None)
        self._server, self._labelled = Server(retrieval, ranking), labelled
        return self

    def recommend(
        self,
        users: Iterable[Hashable] | None = None,
        top_n: int = 12,
        *,
        history: pd.DataFrame | None = None,
        allowed: Items | None = None,
        excluded: Items | None = None,
    ) -> pd.DataFrame:
        """The columns `user`, `rank` (from 1), `item` and `score`, each user's rows best first.

        Popular items, with a score of NaN, make up the list of a user with no events, and fill
        any list that falls short. Scores order one user's items, and are no probabilities.

        Args:
            users: ids. By default those of `history`, or else all that were fitted.
            top_n: the length of a list, at most 1,000. A list is the start of any longer one.
            history: events since `fit`, of new users or known ones, with the columns of the
                fitted table. They count for this call only. Rows with no time are the latest.
            allowed: the only items to recommend: a list of ids for all users, or a frame with
                `user` and `item` that gives each their own.
            excluded: items never to recommend, in either form.
        """
        return self._fitted.recommend(users, top_n, history, allowed, excluded)

    def similar_items(
        self, items: Iterable[Hashable] | None = None, top_n: int = 12
    ) -> pd.DataFrame:
        """The columns `item`, `rank`, `similar` and `score`: each item's nearest others.

        `items` are ids of the catalogue, by default all. The sources that compare items vote, by
        reciprocal rank fusion. A list is short if they know of no more neighbours.
        """
        return self._fitted.similar_items(items, top_n)

    def candidates(self, users: Iterable[Hashable] | None = None) -> pd.DataFrame:
        """All that retrieval proposes for the known among `users`, with the ranker's features.

        A column `NAME_rank` is the item's rank in that source's list, or NaN if it is not in it.
        """
        return self._fitted.candidates(users)

    def explain(self, user: Hashable, top_n: int = 12) -> pd.DataFrame:
        """One user's list, indexed by rank, with the evidence for each item.

        `proposed_by` names the sources. `times_chosen` and `days_since_last` are the user's own
        record, where the model uses it. `main_reason` is the feature that adds most to the
        ranker's score, by LightGBM's SHAP values.
        """
        return self._fitted.explain(user, top_n)

    def without(self, part: str) -> Self:
        """A fitted copy that lacks the `"ranker"`, or the source with that name.

        The source's candidates, rank and scores all go, and the ranker is trained again.
        """
        whole = self._fitted.retrieval
        removable = [*whole.names, "ranker"] if len(whole.names) > 1 else ["ranker"]
        if part not in removable:
            raise ValueError(f"part must be one of {removable}, not {part!r}")
        lesser = copy.copy(self)
        if part == "ranker":
            lesser.n_trees, lesser.plans, lesser.users = 0, None, None
            lesser._server = Server(whole, Ranking())
            return lesser
        retrieval = copy.copy(whole)
        lesser.sources = retrieval.sources = [s for s in whole.sources if s.name != part]
        if self._labelled is None:
            self._labelled = self._backtest(whole, [])[1]
        lesser._labelled = restricted(self._labelled, retrieval)
        lesser._server = Server(retrieval, self._train(retrieval, lesser._labelled))
        return lesser

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fitted model to one file, which holds data and no code.

        The file holds the fitted events and ids, so guard it as you guard the log.
        """
        retrieval = self._fitted.retrieval
        names = "sources", "repeats", "horizon_days", "n_windows", "n_trees", "seed"
        settings = {name: getattr(self, name) for name in names}
        # The tables as they were fitted, since the caller's own may have been edited since.
        tables = (
            retrieval.plans,
            retrieval.history.item_attributes,
            retrieval.history.user_attributes,
        )
        for name, table in zip(("plans", "items", "users"), tables, strict=True):
            settings[name] = None if getattr(self, name) is None else table
        storage.save(path, (settings, self._fitted))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a file that `save` wrote. Unlike a pickle, it runs no code."""
        settings, server = storage.load(path)
        model = cls(**settings)
        model._server = server
        return model

    def __repr__(self) -> str:
        if self._server is None:
            return "TwoStage, not fitted"
        n_users, n_items = self._server.retrieval.history.shape
        lines = [f"{topic + ':':<8} {words}" for topic, words in self.decisions.items()]
        return "\n  ".join([f"TwoStage over {n_users:,} users and {n_items:,} items", *lines])

    def __getstate__(self) -> dict[str, Any]:
        # The labelled candidates are large, and only spare `without` a backtest.
        return vars(self) | {"_labelled": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(upgraded(state))

    @property
    def _fitted(self) -> Server:
        if self._server is None:
            raise RuntimeError("call fit(interactions) on this TwoStage first")
        return self._server

    def _backtest(
        self, retrieval: Retrieval, optional: Sequence[Source]
    ) -> tuple[list[Source], pd.DataFrame]:
        n_windows = self.n_windows if self.n_trees else 0
        return backtest_sources(retrieval, optional, n_windows, self.seed)

    def _train(self, retrieval: Retrieval, labelled: pd.DataFrame) -> Ranking:
        if labelled.empty:
            return Ranking()
        trainer = Trainer(labelled, retrieval.features.categorical, self.n_trees, self.seed)
        return trainer.ranking(retrieval.names)
