"""What the ranker is told about a candidate, all of it known when the history ends."""

import numpy as np
import pandas as pd

from course_utils.core.ids import look_up
from course_utils.pipeline import feature_tables as tables
from course_utils.pipeline.attributes import as_groups, as_numbers
from course_utils.pipeline.history import History
from course_utils.pipeline.lifts import Lifts
from course_utils.pipeline.plans import PlansAtEvents, planned_table
from course_utils.pipeline.sources.base import Columns


class Features:
    """The items' features are made once. Those of users and pairs come from a batch's events.

    Attributes:
        categorical: the features whose numbers are codes of categories.
    """

    def __init__(self, history: History, repeats: bool, plans: pd.DataFrame | None) -> None:
        self._repeats, self._items = repeats, tables.item_table(history)
        self._plans: PlansAtEvents | None = None
        self.categorical: list[str] = []
        if history.follows_calendar:
            self._items |= tables.trend_table(history)
        if history.follows_calendar and repeats:
            self._items |= tables.return_table(history)
            usual = tables.shares(history, history.weights(None, 60))
            self._surges = Lifts(history, tables.periods(history), usual)
        if plans is not None:
            self._add_plans(history, plans)
        if history.item_attributes is not None:
            self._items |= self._attributes(history.item_attributes, "item")
        if history.user_attributes is not None:
            self._add_users(history, history.user_attributes)
        self._items = {name: values.astype(np.float32) for name, values in self._items.items()}

    def of(self, batch: History, users: np.ndarray, items: np.ndarray) -> Columns:
        """A column for each feature, with a row for each pair of a user of `batch` and an item."""
        table: Columns = {}
        if self._repeats:
            pairs, own = batch.find(users, items), self._pair_table(batch)
            found = np.where(pairs >= 0, np.array(list(own.values()), np.float32)[:, pairs], 0)
            table |= dict(zip(own, found, strict=True))
        table |= {name: values[items] for name, values in self._items.items()}
        for name, values in tables.user_table(batch).items():
            table[name] = values.astype(np.float32)[users]
        if batch.user_attributes is not None:
            rows = look_up(batch.user_ids, batch.user_attributes.index, "users")[users]
            table |= {name: values[rows] for name, values in self._users.items()}
            for name, (groups, lifts) in self._audiences.items():
                table[f"lift_by_{name}"] = lifts.of(items, groups[rows])
        return table

    def _add_plans(self, history: History, plans: pd.DataFrame) -> None:
        self._plans = PlansAtEvents(plans, history)
        self._items |= planned_table(plans, history)
        # An item that sells mostly while on offer depends on the next offer all the more.
        weights = history.weights(None, 150)
        for name, values in self._plans.of(history).items():
            mean = tables.ratio(history.by_item(weights * values), history.by_item(weights))
            self._items[f"planned_{name}_above_sales"] = self._items[f"planned_{name}"] - mean

    def _add_users(self, history: History, attributes: pd.DataFrame) -> None:
        """Beside a user's attributes, the ranker sees how well an item does among such users."""
        table = self._attributes(attributes, "user")
        # The extra entry is what the index -1, of a user with no row, looks up.
        self._users = {name: np.append(values, np.float32("nan")) for name, values in table.items()}
        rows = look_up(history.user_ids, attributes.index, "users")[history.user]
        usual, self._audiences = tables.shares(history, np.ones(len(rows))), {}
        for name, values in self._users.items():
            groups = as_groups(values, name in self.categorical)
            self._audiences[name] = groups, Lifts(history, groups[rows], usual)

    def _attributes(self, attributes: pd.DataFrame, owner: str) -> Columns:
        columns, categories = as_numbers(attributes)
        self.categorical += [f"{name}_of_{owner}" for name in categories]
        return {f"{name}_of_{owner}": values for name, values in columns.items()}

    def _pair_table(self, batch: History) -> Columns:
        count = np.diff(batch.first, append=len(batch.user))
        table = {"times_chosen": count}
        if batch.has_order:
            table |= tables.visit_table(batch, count)
        if batch.follows_calendar:
            table |= tables.timing_table(
                batch, count, self._surges.of(batch.item, tables.periods(batch))
            )
        if self._plans:
            weights, chosen = batch.weights(None, 150), batch.item[batch.first]
            for name, values in self._plans.of(batch).items():
                mean = tables.ratio(batch.by_pair(weights * values), batch.by_pair(weights))
                table[f"planned_{name}_above_own"] = self._items[f"planned_{name}"][chosen] - mean
        return table
