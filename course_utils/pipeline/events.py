"""From a table of events to checked and sorted columns of numbers."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from pandas.api.types import is_integer_dtype, is_numeric_dtype

from course_utils.core.validation import dates, finite_numbers, has_column, require_columns


def read_events(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """The columns that a model reads, checked, and indexed by the position of each row.

    A `time` of plain numbers becomes the `order`. Rows with a `weight` of 0 are no events.
    """
    require_columns(table, name, "user", "item")
    optional = [column for column in ("time", "order", "weight") if has_column(table, name, column)]
    table = table[["user", "item", *optional]].reset_index(drop=True)
    if "time" in table and is_numeric_dtype(table["time"]) and "order" not in table:
        table = table.rename(columns={"time": "order"})
    if "time" in table:
        table["time"] = dates(table, name)
    for column in table.columns.intersection(["order", "weight"]):
        numbers = finite_numbers(table, name, column)
        # Whole numbers stay whole, as a float cannot tell nanoseconds since 1970 apart.
        table[column] = (
            table[column].to_numpy("int64") if is_integer_dtype(table[column]) else numbers
        )
    if "weight" not in table:
        return table
    if (table["weight"] < 0).any():
        raise ValueError(f"{name} has a negative weight: drop returns and dislikes first")
    return table[table["weight"] > 0]


class Events(NamedTuple):
    """Events in any order. The columns are those of `History`, and None where they are unknown."""

    user: np.ndarray
    item: np.ndarray
    age: np.ndarray
    order: np.ndarray | None
    weight: np.ndarray | None
    row: np.ndarray | None = None

    @classmethod
    def of(
        cls, table: pd.DataFrame, user: np.ndarray, item: np.ndarray, now: pd.Timestamp | None
    ) -> Self:
        """The rows of a table from `read_events`, dated back from `now`."""
        age, order, weight = np.zeros(len(table)), None, None
        if now is not None and "time" in table:
            if (table["time"].dt.tz is None) != (now.tz is None):
                raise ValueError("either all the times must have a zone, or none")
            age = ((now - table["time"]) / pd.Timedelta(days=1)).to_numpy(float)
        if "order" in table:
            order = table["order"].to_numpy()
        if "weight" in table:
            weight = table["weight"].to_numpy(np.float32)
        return cls(user, item, age, order, weight, table.index.to_numpy())

    def followed_by(self, later: Self, are_dated: bool) -> "Events":
        """These events and `later` ones. Those with neither a date nor an order come last."""
        if self.order is not None and later.order is not None:
            order = np.append(self.order, later.order)
        else:
            own = np.zeros(len(self.user)) if self.order is None else self.order
            steps = np.zeros(len(later.user)) if later.order is None else later.order
            if not are_dated or self.order is not None:
                steps = steps - steps.min(initial=0) + own.max(initial=0) + 1
            order = np.append(own, steps)
        weights = [np.ones(len(e.user)) if e.weight is None else e.weight for e in (self, later)]
        user, item, age = (np.append(*pair) for pair in zip(self[:3], later[:3], strict=True))
        return Events(user, item, age, order, np.concatenate(weights, dtype=np.float32))

    def sorted(self, has_order: bool) -> dict:
        """The columns of a `History`, by user, item and time, with each event's `visit`.

        Where events have an order, of those that share all three only the heaviest is kept.
        """
        visit = self.user.astype(np.int64)
        for moments in (-self.age, self.order) if has_order else ():
            if moments is not None:
                moment, distinct = pd.factorize(moments, sort=True)
                visit = pd.factorize(visit * len(distinct) + moment, sort=True)[0]
        pair = self.user.astype(np.int64) * (self.item.max(initial=0) + 1) + self.item
        heaviest = () if self.weight is None else (-self.weight,)
        kept = np.lexsort((*heaviest, visit, pair))
        if has_order:
            kept = kept[run_starts(pair[kept]) | run_starts(visit[kept])]
        columns = self._asdict() | {"visit": visit}
        for name in ("user", "item", "visit"):
            columns[name] = columns[name].astype(np.int32)
        return {name: None if values is None else values[kept] for name, values in columns.items()}


def run_starts(values: np.ndarray) -> np.ndarray:
    """Whether each value differs from the one before it. The first does."""
    starts = np.ones(len(values), bool)
    starts[1:] = values[1:] != values[:-1]
    return starts
