"""A fitted model's answers. Ids, seen items, filters and new users are handled here, once."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from course_utils.core.groups import rank_in_group
from course_utils.core.ids import distinct, look_up
from course_utils.core.validation import require_columns, require_count
from course_utils.pipeline import lists
from course_utils.pipeline.batches import batches, in_threads
from course_utils.pipeline.filters import Filters, Items
from course_utils.pipeline.history import History
from course_utils.pipeline.retrieval import Proposals, Retrieval, fitted
from course_utils.pipeline.sources import Popular
from course_utils.pipeline.sources.base import MAX_TOP_N, Columns
from course_utils.pipeline.training import Ranking

type Ids = Iterable[Hashable] | None

LIST_COLUMNS = ("user", "item", "score")


class Server:
    """Does the work of the methods of `TwoStage` that have the same names."""

    def __init__(self, retrieval: Retrieval, ranking: Ranking):
        self.retrieval, self.ranking = retrieval, ranking

    def recommend(
        self,
        users: Ids,
        top_n: int,
        fresh: pd.DataFrame | None = None,
        allowed: Items | None = None,
        excluded: Items | None = None,
    ) -> pd.DataFrame:
        top_n = checked_top_n(top_n)
        history = self.retrieval.history
        if fresh is not None:
            require_columns(fresh, "history", "user", "item")
            ids, _ = _requested(
                fresh["user"] if users is None else users, history.user_ids, "users"
            )
            history = history.with_events(fresh, ids)
            indexes = np.where(np.diff(history.bounds) > 0, np.arange(len(ids)), -1)
        else:
            ids, indexes = _requested(users, history.user_ids, "users")
        filters = Filters(allowed, excluded, ids, history.item_ids)

        def serve(rows: np.ndarray) -> Columns:
            closed = filters.closed(rows)
            found = self._filled(self._ranked(history, indexes[rows], closed, top_n), closed, top_n)
            return found | {"user": rows[found["user"]]}

        pieces = batches(np.arange(len(ids)), history.shape[1])
        found = _joined(in_threads(serve, pieces, "Recommending"), LIST_COLUMNS)
        return self._frame(found, ids, "user", "item")

    def similar_items(self, items: Ids, top_n: int) -> pd.DataFrame:
        top_n = checked_top_n(top_n)
        catalogue = self.retrieval.history.item_ids
        ids, indexes = _requested(items, catalogue, "items")
        if (indexes < 0).any():
            raise ValueError(f"the item {ids[indexes < 0].tolist()[0]!r} is not in the catalogue")

        def serve(rows: np.ndarray) -> Columns:
            found = lists.similar(self.retrieval, indexes[rows], top_n)
            return found | {"user": rows[found["user"]]}

        pieces = batches(np.arange(len(ids)), len(catalogue))
        found = _joined(in_threads(serve, pieces, "Finding similar items"), LIST_COLUMNS)
        return self._frame(found, ids, "item", "similar")

    def candidates(self, users: Ids) -> pd.DataFrame:
        history = self.retrieval.history
        _, indexes = _requested(users, history.user_ids, "users")

        def described(users: np.ndarray) -> Columns:
            proposals = Proposals(self.retrieval, history.batch(users))
            table = proposals.describe(proposals.candidates())
            return table | {"user": users[table["user"]]}

        pieces = batches(np.sort(indexes[indexes >= 0]), history.shape[1])
        if not pieces:
            return pd.DataFrame(columns=self.retrieval.columns())
        parts = in_threads(described, pieces, "Finding candidates")
        found = _joined(parts, list(parts[0]))
        ids = {"user": history.user_ids[found["user"]], "item": history.item_ids[found["item"]]}
        return pd.DataFrame(found | ids)

    def explain(self, user: Hashable, top_n: int) -> pd.DataFrame:
        top_n, history = checked_top_n(top_n), self.retrieval.history
        ids, index = _requested([user], history.user_ids, "users")
        closed = np.zeros((1, history.shape[1]), bool)
        rounds = self._ranked(history, index, closed, top_n)
        shown = self._frame(self._filled(rounds, closed, top_n), ids, "user", "item")
        shown = shown.drop(columns="user").set_index("rank")
        shown["proposed_by"] = "filled with popular items"
        if shown["score"].isna().all():
            return shown
        found, names = _joined(rounds, list(rounds[0])), np.array(self.retrieval.names)
        if self.ranking.ranker is None:  # Only a ranker has the candidates described.
            found |= self.retrieval.features.of(history.batch(index), found["user"], found["item"])
        table = pd.DataFrame(found, shown.index[: len(found["item"])])
        proposed = table[[f"{name}_rank" for name in names]].notna().to_numpy()
        shown.loc[table.index, "proposed_by"] = [", ".join(names[row]) for row in proposed]
        shown = shown.join(table.filter(["times_chosen", "days_since_last"]))
        if "days_since_last" in shown:
            shown["days_since_last"] = shown["days_since_last"].where(shown["times_chosen"] > 0)
        if self.ranking.ranker:
            shown["main_reason"] = pd.Series(self.ranking.main_reasons(found), table.index)
        return shown

    @cached_property
    def _popularity(self) -> np.ndarray:
        history = self.retrieval.history
        return fitted(Popular(), history, 0).scores(history.batch(np.zeros(1, int)))[0]

    def _ranked(
        self, history: History, users: np.ndarray, closed: np.ndarray, top_n: int
    ) -> list[Columns]:
        """The ranked parts of the lists of `users`, which are indexes into `history` or -1.

        In the result a `user` is an index into `users`. Unwanted repeats are marked in `closed`.
        """
        known = np.flatnonzero(users >= 0)
        if not len(known):
            return []
        batch = history.batch(users[known])
        closed[known] |= self.retrieval.unwanted(batch)
        rounds = lists.ranked(self.retrieval, self.ranking, batch, closed[known], top_n)
        return [part | {"user": known[part["user"]]} for part in rounds]

    def _filled(self, parts: list[Columns], closed: np.ndarray, top_n: int) -> Columns:
        """The `parts` as one table in order of user, with popular items to fill each list."""
        room = np.full(len(closed), top_n)
        for part in parts:
            room -= np.bincount(part["user"], minlength=len(closed))
            closed[part["user"], part["item"]] = True
        if room.any():
            parts = [*parts, lists.filled(self._popularity, closed, room)]
        found = _joined(parts, LIST_COLUMNS)
        order = np.argsort(found["user"], kind="stable")
        return {name: values[order] for name, values in found.items()}

    def _frame(self, found: Columns, ids: pd.Index, owner: str, listed: str) -> pd.DataFrame:
        columns = {
            owner: ids.values[found["user"]],
            "rank": rank_in_group(found["user"]),
            listed: self.retrieval.history.item_ids.values[found["item"]],
            "score": found["score"].astype(float),
        }
        return pd.DataFrame(columns, copy=False)


def checked_top_n(top_n: int) -> int:
    """`top_n` as a plain int, if it is a length that a list may have."""
    require_count(top_n=top_n)
    if top_n > MAX_TOP_N:
        raise ValueError(f"top_n must be at most {MAX_TOP_N:,}, not {top_n:,}")
    return int(top_n)


def _requested(ids: Ids, known: pd.Index, name: str) -> tuple[pd.Index, np.ndarray]:
    """Each id once, and its index among the known ones or -1."""
    if ids is None:
        return known, np.arange(len(known))
    if not pd.api.types.is_list_like(ids):
        raise TypeError(f"{name} must be a list of ids, such as [{ids!r}]")
    found = distinct(ids)
    if found.empty:
        raise ValueError(f"{name} must hold at least one id")
    return found, look_up(found, known, name)


def _joined(parts: Sequence[Columns], names: Sequence[str]) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in names}
