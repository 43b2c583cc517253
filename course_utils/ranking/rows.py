"""Training rows that are put together on demand, so that they need never all be in memory."""

from collections.abc import Sequence
from typing import Any, Self

import lightgbm
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from course_utils.core.validation import require_same_order


class PairRows(lightgbm.Sequence):
    """Row r is `user_table[users[r]]`, `item_table[items[r]]` and `pair_table[r]`, end to end.

    Args:
        users: for each row, a row number of `user_table`.
        items: for each row, a row number of `item_table`.
        user_table: shape (n_users, any): an array, a memory map or an HDF5 dataset.
        item_table: shape (n_items, any), likewise.
        pair_table: shape (rows, any), in memory: features of the pairs themselves.
        columns: the features' names; by default `user_0`, ..., `item_0`, ..., `pair_0`, ...
    """

    batch_size = 16_384

    def __init__(
        self,
        users: ArrayLike,
        items: ArrayLike,
        user_table: Any,
        item_table: Any,
        pair_table: ArrayLike | None = None,
        columns: Sequence[str] | None = None,
    ) -> None:
        require_same_order(users=users, items=items, pair_table=pair_table)
        self.users, self.user_table = _checked("user", users, user_table)
        self.items, self.item_table = _checked("item", items, item_table)
        self.pair_table = np.empty((len(self), 0)) if pair_table is None else _floats(pair_table)
        if self.pair_table.ndim != 2 or not len(self) == len(self.items) == len(self.pair_table):
            raise ValueError("users, items and the 2-D pair_table must be equally long")
        tables = {"user": self.user_table, "item": self.item_table, "pair": self.pair_table}
        numbered = [f"{side}_{j}" for side, table in tables.items() for j in range(table.shape[1])]
        self.columns = numbered if columns is None else list(columns)
        if len(self.columns) != len(numbered):
            raise ValueError(f"{len(self.columns)} names were given for {len(numbered)} columns")

    def __len__(self) -> int:
        return len(self.users)

    def __getitem__(self, rows: Any) -> np.ndarray:
        users, items = self.users[rows], self.items[rows]
        parts = _read(self.user_table, users), _read(self.item_table, items), self.pair_table[rows]
        # LightGBM finds its bins from single rows, and accepts those only in double precision.
        return np.concatenate(parts, axis=-1, dtype=np.float64)

    def take(self, rows: np.ndarray) -> Self:
        """Those rows alone, over the same tables."""
        pairs = self.users[rows], self.items[rows]
        tables = self.user_table, self.item_table, self.pair_table[rows]
        return type(self)(*pairs, *tables, self.columns)


def _checked(side: str, ids: ArrayLike, table: Any) -> tuple[np.ndarray, Any]:
    if not hasattr(table, "read_direct"):  # an HDF5 dataset stays on disk, as a memory map does
        table = _floats(table)
    if table.ndim != 2:
        raise ValueError(f"{side}_table must be 2-D, not of shape {table.shape}")
    rows = np.asarray(ids)
    if rows.ndim != 1 or rows.dtype.kind not in "iu" or ((rows < 0) | (rows >= len(table))).any():
        raise ValueError(f"{side}s must be row numbers of {side}_table, 0 to {len(table) - 1}")
    return rows, table


def _floats(table: Any) -> np.ndarray:
    """An array as it is, and a frame as numbers, which NumPy would not make of nullable columns."""
    if isinstance(table, pd.DataFrame):
        return table.to_numpy(float, na_value=np.nan)
    return np.asarray(table)


def _read(table: Any, rows: np.ndarray) -> np.ndarray:
    if isinstance(table, np.ndarray) or rows.ndim == 0:
        return table[rows]
    ascending, inverse = np.unique(rows, return_inverse=True)  # the only order that HDF5 reads
    return table[ascending][inverse]
