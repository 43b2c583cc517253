"""Small tables for the visible cases, and what the judges share."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from course_utils.checking import require

# Not the whole package: the chapter's own helpers, which an answer may call, return its `Split`.
TOOLKIT = tuple(
    f"course_utils.splitting.{name}"
    for name in ("disjoint_split", "soft_split", "rules", "exact", "heuristic", "moves")
)


def table(pairs: str, categories: str = "") -> pd.DataFrame:
    """Rows written as "user-item user-item". The item i is of the category `categories[i]`."""
    rows = [pair.split("-") for pair in pairs.split()]
    frame = pd.DataFrame(rows, columns=["user", "item"]).astype(int)
    if categories:
        frame["category"] = [categories[item] for item in frame["item"]]
    return frame


def as_list(value: Any, what: str) -> list[Any]:
    """Any collection, as a list."""
    is_collection = isinstance(value, Iterable) and not isinstance(value, str | dict | pd.DataFrame)
    require(is_collection, f"{what} should be a collection, such as a list or a set.")
    return list(value)
