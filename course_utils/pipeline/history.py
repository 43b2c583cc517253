"""The one dataset: events with their weights and order, the catalogue, and its attributes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from course_utils.core.ids import look_up, number
from course_utils.pipeline import clock, splits
from course_utils.pipeline.attributes import by_id
from course_utils.pipeline.events import Events, read_events, run_starts
from course_utils.pipeline.trends import follows_calendar

# Below this share of rows, a second choice of the same item is taken for an accident of the log.
MIN_REPEAT_SHARE = 0.01
TASTE_HALF_LIFE_DAYS = 60


@dataclass(frozen=True, eq=False)
class History:
    """Events sorted by user, item and time, where a user or an item is an index into its ids.

    Attributes:
        user_ids: The ids of the users, which `of` sorts.
        item_ids: The sorted ids of the catalogue.
        user: Each event's user.
        item: Each event's item.
        age: The days from each event to `now`. All 0 if there are no dates.
        visit: A number that goes up by one with each of a user's distinct times.
        horizon_days: The days that a list is for, or None if there are no dates.
        now: When the log ends, or None likewise.
        weight: How many events each counts as, or None if all count as one.
        order: The numbers that order each user's events, where the log has any.
        row: Each event's position in the table that it came from.
        follows_calendar: Whether the date says more of what comes next than the order does.
        item_attributes: A row for each item of the catalogue, or None.
        user_attributes: Rows by user id, or None.
        fitted_user: In a batch, each user's index in the fitted history, or -1 for a new user.
        is_fresh: In a batch, whether each user has events that the sources were not fitted on.
    """

    user_ids: pd.Index
    item_ids: pd.Index
    user: np.ndarray
    item: np.ndarray
    age: np.ndarray
    visit: np.ndarray
    horizon_days: float | None
    now: pd.Timestamp | None
    weight: np.ndarray | None = None
    order: np.ndarray | None = None
    row: np.ndarray | None = None
    follows_calendar: bool = False
    item_attributes: pd.DataFrame | None = None
    user_attributes: pd.DataFrame | None = None
    fitted_user: np.ndarray | None = None
    is_fresh: np.ndarray | None = None

    @classmethod
    def of(
        cls,
        interactions: pd.DataFrame,
        horizon_days: float | None = None,
        *,
        items: pd.DataFrame | None = None,
        users: pd.DataFrame | None = None,
    ) -> Self:
        """Number a table's rows. The same user, item and time twice is one event.

        The table and the arguments are those of `TwoStage`.
        """
        table = read_events(interactions, "interactions")
        if table.empty:
            raise ValueError("interactions is empty")
        user, user_ids = number(table["user"], "the column 'user'")
        item, item_ids = number(table["item"], "the column 'item'")
        if items is not None:
            items = by_id(items, "item", item_ids)
            catalogue = item_ids.union(items.index).rename(item_ids.name)
            item, item_ids = catalogue.get_indexer(item_ids)[item], catalogue
            items = items.reindex(catalogue).rename_axis("item")
        if users is not None:
            users = by_id(users, "user", user_ids)

        has_clock = "time" in table and table["time"].min() < table["time"].max()
        if horizon_days and not has_clock:
            raise ValueError("horizon_days needs a column 'time' with more than one date")
        now = clock.end_of_log(table["time"]) if has_clock else None
        events = Events.of(table, user, item, now)
        columns = events.sorted(has_order=has_clock or events.order is not None)
        columns["age"] = columns["age"].clip(min=0)
        days = horizon_days
        if has_clock and not days:
            days = clock.choose_horizon(columns["user"], columns["age"])
        history = cls(user_ids, item_ids, horizon_days=days, now=now, **columns)
        return replace(
            history,
            follows_calendar=bool(horizon_days) or follows_calendar(history),
            item_attributes=items,
            user_attributes=users,
        )

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of users and of items."""
        return len(self.user_ids), len(self.item_ids)

    @property
    def has_order(self) -> bool:
        """Whether it is known which of a user's events came first."""
        return self.now is not None or self.order is not None

    @cached_property
    def first(self) -> np.ndarray:
        """For each distinct pair of user and item, the index of its first event."""
        return np.flatnonzero(run_starts(self.user) | run_starts(self.item))

    @cached_property
    def bounds(self) -> np.ndarray:
        """User u's events are those from `bounds[u]` up to `bounds[u + 1]`."""
        return np.searchsorted(self.user, np.arange(self.shape[0] + 1, dtype=self.user.dtype))

    @cached_property
    def visits_ago(self) -> np.ndarray:
        """For each event, how many visits its user has made since."""
        latest = np.zeros(self.shape[0], self.visit.dtype)
        np.maximum.at(latest, self.user, self.visit)
        return latest[self.user] - self.visit

    @property
    def has_repeats(self) -> bool:
        """Whether users come back, at a later time, to items that they have chosen before."""
        return self.has_order and 1 - len(self.first) / len(self.user) >= MIN_REPEAT_SHARE

    def weights(self, half_life_days: float | None, usual: float = np.inf) -> np.ndarray:
        """Each event's weight, which halves with every half-life of its age.

        None stands for `usual`: the days that suit a horizon of a week, scaled to this one.
        """
        days = half_life_days or usual * (self.horizon_days or clock.WEEK) / clock.WEEK
        return self._halved(self.age / days)

    def taste_weights(self, half_life_days: float | None) -> np.ndarray:
        """`weights` for a model of tastes: by default they fade only if the calendar matters."""
        usual = TASTE_HALF_LIFE_DAYS if self.follows_calendar else np.inf
        return self.weights(half_life_days, usual)

    def recency(self, half_life_visits: float) -> np.ndarray:
        """Each event's weight, which halves every so many visits back from its user's last."""
        return self._halved(self.visits_ago / half_life_visits)

    def by_pair(self, weights: np.ndarray) -> np.ndarray:
        """The events' weights, summed for each distinct pair."""
        return np.add.reduceat(weights, self.first)

    def by_item(self, weights: np.ndarray) -> np.ndarray:
        """The events' weights, summed for each item."""
        return np.bincount(self.item, weights, self.shape[1])

    def matrix(self, weights: np.ndarray) -> csr_array:
        """The events' weights, summed in a matrix of users by items."""
        ends = np.searchsorted(self.first, self.bounds).astype(np.int32)
        return csr_array((self.by_pair(weights), self.item[self.first], ends), self.shape)

    def find(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """Each pair's index among the distinct pairs, or -1 if the user never chose the item."""
        keys = users.astype(np.int64) * self.shape[1] + items
        found = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
        return np.where((self._keys[found] == keys) & (items >= 0), found, -1)

    def sequence(self, seed: int) -> np.ndarray:
        """The events' indexes by user and then by time. Those that share a time are shuffled."""
        return np.argsort(self.visit + np.random.default_rng(seed).random(len(self.visit)))

    def split(self, rng: np.random.Generator) -> tuple[Self, Self] | None:
        """The past and what followed it, or None if either would be empty.

        What follows is the last `horizon_days`. With only an order it is each user's last visit,
        and without one a random fifth of each user's items.
        """
        held = splits.held_out(self, rng)
        return (self.subset(~held), self.subset(held)) if 0 < held.sum() < len(held) else None

    def subset(self, kept: np.ndarray) -> Self:
        """The events that `kept` marks, as if the log ended with the last of them."""
        columns = self._take(kept)
        gap = columns["age"].min()
        now = self.now and self.now - pd.Timedelta(days=gap)
        return replace(self, now=now, **columns | {"age": columns["age"] - gap})

    def batch(self, users: np.ndarray) -> Self:
        """The events of these users alone, who are numbered from 0 as they are given."""
        starts, counts = self.bounds[users], self.bounds[users + 1] - self.bounds[users]
        events = np.arange(counts.sum()) + np.repeat(starts - counts.cumsum() + counts, counts)
        columns = self._take(events)
        columns["user"] = np.repeat(np.arange(len(users), dtype=np.int32), counts)
        return replace(
            self,
            user_ids=self.user_ids.take(users),
            fitted_user=users if self.fitted_user is None else self.fitted_user[users],
            is_fresh=np.zeros(len(users), bool) if self.is_fresh is None else self.is_fresh[users],
            **columns,
        )

    def with_events(self, fresh: pd.DataFrame, user_ids: pd.Index) -> Self:
        """A batch of these users, known or not, with their rows of `fresh` added to their events.

        Rows with no time come last. A row whose item is not in the catalogue says nothing.
        """
        table = read_events(fresh, "history")
        if self.now is None and self.has_order and "time" in table and "order" not in table:
            raise ValueError("the model was fitted on an order: give history one, and no dates")
        user = look_up(table["user"], user_ids, "the users of history")
        item = look_up(table["item"], self.item_ids, "the items of history")
        usable = (user >= 0) & (item >= 0)
        added = Events.of(table[usable], user[usable], item[usable], self.now)

        fitted = look_up(user_ids, self.user_ids, "users")
        known = np.flatnonzero(fitted >= 0)
        own = self.batch(fitted[known])
        earlier = Events(known[own.user], own.item, own.age, own.order, own.weight)
        columns = earlier.followed_by(added, "time" in table).sorted(self.has_order)
        # A user's own clock moves on to their latest event, so no list depends on another's.
        ahead = np.zeros(len(user_ids))
        np.minimum.at(ahead, columns["user"], columns["age"])
        columns["age"] -= ahead[columns["user"]]
        if not self.has_order:
            columns["order"] = None

        n_before = np.bincount(earlier.user, minlength=len(user_ids))
        is_fresh = np.bincount(columns["user"], minlength=len(user_ids)) > n_before
        return replace(self, user_ids=user_ids, fitted_user=fitted, is_fresh=is_fresh, **columns)

    @cached_property
    def _keys(self) -> np.ndarray:
        return self.user[self.first].astype(np.int64) * self.shape[1] + self.item[self.first]

    def _take(self, events: np.ndarray) -> dict[str, Any]:
        names = "user", "item", "age", "visit", "weight", "order", "row"
        columns = {name: getattr(self, name) for name in names}
        return {name: values[events] for name, values in columns.items() if values is not None}

    def _halved(self, n_halvings: np.ndarray) -> np.ndarray:
        # The floor keeps the oldest events above zero, which stands for no event.
        weights = np.exp2(-np.minimum(n_halvings, 100).astype(np.float32))
        return weights if self.weight is None else weights * self.weight
