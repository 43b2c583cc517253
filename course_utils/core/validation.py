"""Checks of tables and settings, with errors that name the cause."""

from numbers import Integral
from typing import Any

import pandas as pd


def require_columns(table: pd.DataFrame, name: str, *columns: str) -> None:
    """Raise a ValueError unless `table` has all `columns`, without gaps."""
    for column in columns:
        if column not in table.columns:
            raise ValueError(f"{name} has no column {column!r}, only {list(table.columns)}")
        if table[column].hasnans:
            raise ValueError(f"{name} has missing values in its column {column!r}")


def has_column(table: pd.DataFrame, name: str, column: str) -> bool:
    """Whether `table` has an optional column. One that is spelt nearly so is an error."""
    if column in table.columns:
        require_columns(table, name, column)
        return True
    for other in table.columns:
        if str(other).strip().casefold() == column:
            raise ValueError(f"{name} has a column {other!r}: rename it to {column!r}, or drop it")
    return False


def require_positive(**values: float | None) -> None:
    """Raise a ValueError naming the first of `values` that is given and not above zero."""
    for name, value in values.items():
        if value is not None and not value > 0:
            raise ValueError(f"{name} must be positive, not {value}")


def require_count(**values: Any) -> None:
    """Raise a ValueError naming the first of `values` that is not a whole number from 1 up."""
    for name, value in values.items():
        if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
            raise ValueError(f"{name} must be a whole number of at least 1, not {value!r}")
