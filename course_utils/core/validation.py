"""Checks of tables and settings, with errors that name the cause."""

from itertools import combinations
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

# A last window with under a twentieth of the usual rows is taken for stray rows.
STRAY_RATIO = 20


def require_columns(table: pd.DataFrame, name: str, *columns: str) -> None:
    """Raise a ValueError unless `table` has all `columns`, without gaps."""
    if not isinstance(table, pd.DataFrame):
        raise TypeError(f"{name} must be a DataFrame, not {type(table).__name__}")
    for column in columns:
        if column not in table.columns:
            raise ValueError(f"{name} has no column {column!r}, only {list(table.columns)}")
        if table[column].ndim > 1:
            raise ValueError(f"{name} has more than one column named {column!r}")
        if table[column].hasnans:
            raise ValueError(f"{name} has missing values in its column {column!r}")


def has_column(table: pd.DataFrame, name: str, column: str) -> bool:
    """Whether `table` has an optional column. One that is spelt nearly so is an error."""
    if column in table.columns:
        require_columns(table, name, column)
        return True
    for other in table.columns:
        if str(other).strip().casefold() == column.casefold():
            raise ValueError(f"{name} has a column {other!r}: rename it to {column!r}, or drop it")
    return False


def finite_numbers(table: pd.DataFrame, name: str, column: str) -> np.ndarray:
    """A column as floats."""
    require_columns(table, name, column)
    values = _unpacked(table[column])
    if len(values) and not pd.api.types.is_numeric_dtype(values):
        raise ValueError(f"{name}'s column {column!r} must hold numbers, not {values.dtype}")
    numbers = values.to_numpy(float)
    if not np.isfinite(numbers).all():
        raise ValueError(f"{name}'s column {column!r} must hold finite numbers")
    return numbers


def dates(table: pd.DataFrame, name: str, column: str = "time") -> pd.Series:
    """A column as pandas' own datetimes, in its time zone, however it is stored."""
    require_columns(table, name, column)
    values = _unpacked(table[column])
    if values.dtype.kind != "M":
        raise ValueError(
            f"{name}'s column {column!r} must hold dates, not {values.dtype}: see pd.to_datetime"
        )
    if isinstance(values.dtype, pd.ArrowDtype):
        converted = values.array.__arrow_array__().to_pandas(date_as_object=False)
        return converted.set_axis(values.index)
    return values


def _unpacked(values: pd.Series) -> pd.Series:
    if isinstance(values.dtype, pd.CategoricalDtype):
        return values.astype(values.cat.categories.dtype)
    return values


def require_no_stray_end(earlier: pd.Series, n_last: int, window: pd.Timedelta) -> None:
    """Raise a ValueError if a log's last `window` is all but empty, beside the `earlier` times.

    That is how it looks when a few rows are dated long after the rest.
    """
    if earlier.empty:
        return
    ticks_a_window = max(1, window // pd.Timedelta(1, earlier.dt.unit))
    usual = len(earlier) / len(pd.unique(earlier.array.asi8 // ticks_a_window))
    if n_last * STRAY_RATIO < usual:
        raise ValueError(
            f"the last {window / pd.Timedelta(days=1):g} days hold only {n_last:,} of the rows, "
            f"where {usual:,.0f} is usual. If those after {earlier.max():%Y-%m-%d %H:%M} are "
            "misdated, drop them; otherwise choose the window's dates yourself"
        )


def require_same_order(**columns: Any) -> None:
    """Raise a ValueError if two `columns`, to be paired by position, were sorted differently.

    It shows where Series or frames have the same index labels in another order. Whether the
    labels or the positions are meant cannot be told, as `pd.Series(array)` has labels too.
    """
    labelled = {
        name: column.index
        for name, column in columns.items()
        if isinstance(column, pd.Series | pd.DataFrame)
    }
    for (name, index), (other_name, other) in combinations(labelled.items(), 2):
        if not index.equals(other) and have_same_labels(index, other):
            raise ValueError(
                f"{name} and {other_name} have the same index in different orders. To pair them "
                f"by label, pass {other_name}.loc[{name}.index]; by position, "
                f"{other_name}.to_numpy()"
            )


def have_same_labels(index: pd.Index, other: pd.Index) -> bool:
    """Whether two indexes differ at most in their order."""
    if len(index) != len(other) or index.nlevels != other.nlevels:
        return False
    # Arrow refuses to compare text with numbers.
    index, other = pd.Index(index.to_numpy()), pd.Index(other.to_numpy())
    return bool(index.isin(other).all() and other.isin(index).all())


def require_positive(**values: float | None) -> None:
    """Raise a ValueError naming the first of `values` that is given and not above zero."""
    for name, value in values.items():
        if value is not None and not value > 0:
            raise ValueError(f"{name} must be positive, not {value}")


def require_count(**values: Any) -> None:
    """Raise a ValueError naming the first of `values` that is not a whole number from 1 up."""
    require_whole(1, **values)


def require_optional_count(**values: Any) -> None:
    """As `require_count`, but None will do."""
    require_count(**{name: value for name, value in values.items() if value is not None})


def require_whole(least: int, /, **values: Any) -> None:
    """Raise a ValueError naming the first of `values` that is not a whole number from `least`."""
    for name, value in values.items():
        if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
            raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
