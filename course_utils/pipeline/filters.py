"""Which items may be in a list."""

from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from course_utils.core.ids import look_up
from course_utils.core.validation import require_columns

type Items = Iterable[Hashable] | pd.DataFrame


class Filters:
    """The `allowed` and `excluded` of one request, each for all its users or by user."""

    def __init__(
        self, allowed: Items | None, excluded: Items | None, user_ids: pd.Index, item_ids: pd.Index
    ):
        self._n_items = len(item_ids)
        self._allowed = _marks(allowed, "allowed", user_ids, item_ids)
        self._excluded = _marks(excluded, "excluded", user_ids, item_ids)

    def closed(self, users: np.ndarray) -> np.ndarray:
        """For each of these users of the request and each item, whether it must stay out."""
        closed = np.zeros((len(users), self._n_items), bool)
        if self._allowed is not None:
            closed |= ~_rows(self._allowed, users)
        if self._excluded is not None:
            closed |= _rows(self._excluded, users)
        return closed


def _marks(
    items: Items | None, name: str, user_ids: pd.Index, item_ids: pd.Index
) -> np.ndarray | csr_array | None:
    if items is None:
        return None
    if not pd.api.types.is_list_like(items):
        raise TypeError(f"{name} must be a list of item ids, such as [{items!r}]")
    if not isinstance(items, pd.DataFrame):
        found, marks = look_up(items, item_ids, name), np.zeros(len(item_ids), bool)
        marks[found[found >= 0]] = True
        return marks
    require_columns(items, name, "user", "item")
    rows, columns = look_up(items["user"], user_ids, name), look_up(items["item"], item_ids, name)
    known = (rows >= 0) & (columns >= 0)
    return csr_array((known[known], (rows[known], columns[known])), (len(user_ids), len(item_ids)))


def _rows(marks: np.ndarray | csr_array, users: np.ndarray) -> np.ndarray:
    return marks if isinstance(marks, np.ndarray) else marks[users].toarray()
