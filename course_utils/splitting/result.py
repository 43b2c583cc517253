"""A split, and the tables that describe it."""

from dataclasses import dataclass

import pandas as pd

from course_utils.core.ids import distinct, is_among


@dataclass(frozen=True, eq=False, repr=False)
class Split:
    """The rows of an interactions table, in three parts that keep its columns, index and order.

    Attributes:
        train: The rows to learn from.
        test: The rows to evaluate on.
        dropped: The rows in neither set.
        optimal: Whether it is proven that no split under the same rules is better.
    """

    train: pd.DataFrame
    test: pd.DataFrame
    dropped: pd.DataFrame
    optimal: bool = False

    @property
    def kept_share(self) -> float:
        """The share of all rows that is in train or test."""
        kept = len(self.train) + len(self.test)
        return kept / (kept + len(self.dropped))

    @property
    def test_share(self) -> float:
        """test / (train + test), in rows."""
        return len(self.test) / (len(self.train) + len(self.test))

    @property
    def n_shared(self) -> int:
        """The number of users and items that appear in both train and test."""
        return sum(
            int(is_among(distinct(self.test[column]), self.train[column], column).sum())
            for column in ("user", "item")
        )

    def summary(self) -> pd.DataFrame:
        """One line for train and one for test, which shows how the two differ.

        `rows`, `users` and `items` are counts. `own_users` and `own_items` are the shares of the
        set's users and items that the other set lacks. `user_activity` and `item_popularity` are
        the mean rows of its users and of its items in the whole table, dropped rows included: an
        optimised split is no random sample, and these two show its bias.
        """
        whole = pd.concat(
            [part[["user", "item"]] for part in (self.train, self.test, self.dropped)]
        )
        activity, popularity = whole["user"].value_counts(), whole["item"].value_counts()
        lines = {}
        for name, part, other in self._sets():
            users, items = part["user"].drop_duplicates(), part["item"].drop_duplicates()
            lines[name] = _counts(part, other) | {
                "user_activity": activity[activity.index.isin(users)].mean(),
                "item_popularity": popularity[popularity.index.isin(items)].mean(),
            }
        return pd.DataFrame.from_dict(lines, orient="index").rename_axis("set")

    def by_category(self) -> pd.DataFrame:
        """The counts and own shares of `summary` for each set's rows of each `category`."""
        if "category" not in self.train:
            raise ValueError("by_category needs a column named 'category'")
        lines = {
            (name, category): _counts(rows, other)
            for name, part, other in self._sets()
            for category, rows in part.groupby("category", observed=True, dropna=False)
        }
        return pd.DataFrame.from_dict(lines, orient="index").rename_axis(["set", "category"])

    def _sets(self) -> list[tuple[str, pd.DataFrame, pd.DataFrame]]:
        """Each set's name and rows, with the other set's."""
        return [("train", self.train, self.test), ("test", self.test, self.train)]

    def __repr__(self) -> str:
        return (
            f"Split(train={len(self.train):,} rows, test={len(self.test):,} rows, "
            f"dropped={len(self.dropped):,} rows, optimal={self.optimal})"
        )


def _counts(part: pd.DataFrame, other: pd.DataFrame) -> dict[str, float]:
    users, items = part["user"].drop_duplicates(), part["item"].drop_duplicates()
    return {
        "rows": len(part),
        "users": len(users),
        "items": len(items),
        "own_users": 1 - pd.Series(is_among(users, other["user"], "user")).mean(),
        "own_items": 1 - pd.Series(is_among(items, other["item"], "item")).mean(),
    }
