"""What is known of users and items apart from their events."""

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from course_utils.core.ids import look_up, number

# A column of text with more values than this is a name or a description, not a category.
MAX_CATEGORIES = 500


def by_id(table: pd.DataFrame, key: str, logged: pd.Index) -> pd.DataFrame:
    """A checked copy of a table of attributes, indexed by id, with columns of floats or text.

    The ids are in the column `key`, or else in the index.
    """
    name = f"{key}s"
    if not isinstance(table, pd.DataFrame):
        raise TypeError(f"{name} must be a frame of attributes, not a {type(table).__name__}")
    if key in table:
        table = table.set_index(key)
    elif table.index.name is None and is_numeric_dtype(table.index):  # These may be row numbers.
        raise ValueError(f"{name} needs a column {key!r}, or an index of ids with a name")
    codes, ids = number(table.index, f"the ids of {name}")
    if len(ids) < len(table):
        twice = table.index[table.index.duplicated()].tolist()[0]
        raise ValueError(f"{name} has more than one row for {twice!r}")
    if not (look_up(ids, logged, f"the ids of {name}") >= 0).any():
        raise ValueError(f"no id of {name} is in the interactions")
    columns = {str(label): _plain(column) for label, column in table.items()}
    return pd.DataFrame(columns, ids[codes].rename(key))


def as_numbers(table: pd.DataFrame) -> tuple[dict[str, np.ndarray], list[str]]:
    """The columns that a ranker can use, with codes for categories; and the names of those."""
    columns, categories = {}, []
    for name, values in table.items():
        if is_numeric_dtype(values):
            columns[name] = values.to_numpy(np.float32)
        elif values.nunique() <= MAX_CATEGORIES:
            codes = pd.factorize(values, sort=True)[0]
            columns[name] = np.where(codes >= 0, codes, np.nan).astype(np.float32)
            categories.append(name)
    return columns, categories


def as_groups(values: np.ndarray, is_category: bool) -> np.ndarray:
    """A group for each value: its category, or else its fifth. Missing values share one."""
    if not is_category:
        values = np.ceil(pd.Series(values).rank(pct=True).to_numpy() * 5)
    return np.nan_to_num(values, nan=-1)


def _plain(column: pd.Series) -> np.ndarray:
    if is_datetime64_any_dtype(column):
        column = (column - column.min()) / pd.Timedelta(days=1)
    if is_numeric_dtype(column):
        return column.to_numpy(float, na_value=np.nan, copy=True)
    return column.astype(object).map(_as_text, na_action="ignore").to_numpy(object, na_value=None)


def _as_text(value: object) -> str:
    if isinstance(value, list | tuple | set | np.ndarray):
        return "|".join(sorted(map(str, value)))
    return str(value)
