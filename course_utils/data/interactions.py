"""Anybody's log of events, as the table of interactions."""

from functools import partial
from pathlib import Path
from types import EllipsisType

import pandas as pd
import pyarrow as pa

from course_utils.data import cells
from course_utils.data.rows import Converter, read_rows
from course_utils.data.tables import open_table
from course_utils.data.times import as_times


def read_interactions(
    path: str | Path,
    user: str | int = "user",
    item: str | int = "item",
    time: str | int | None | EllipsisType = ...,
    *,
    rating: str | int | None = None,
    weight: str | int | None = None,
    order: str | int | None = None,
    category: str | int | None = None,
    session: str | int | None = None,
    time_format: str | None = None,
    encoding: str = "utf-8",
) -> pd.DataFrame:
    """Read a text table, JSON lines or Parquet, compressed or not, into the table of interactions.

    Give each column by its name, or by its position from 0. Every row below the header that is
    not blank comes back, in the file's order.

    Args:
        path: The file. It may end in `.gz`, `.zip`, `.bz2`, `.xz` or `.zst`.
        user: The file's column of user ids. Ids are text, less any spaces around it: `007` and
            `7` differ, and `NA` is an id.
        item: Its column of item ids.
        time: Its column of times; by default the one called "time", if there is one. None reads
            no times. Those with a zone are converted to UTC.
        rating: Its column of ratings. An empty cell gives NaN.
        weight: Its column of numbers that say how much each event counts.
        order: Its column of numbers that give only the order of each user's events.
        category: Its column of item categories. An empty cell gives a missing value.
        session: Its column of session or basket ids.
        time_format: Needed only where the times can be read in two ways: a `strptime` pattern
            such as `"%d/%m/%Y"`, `"iso"`, the unit of Unix times (`"s"`, `"ms"`, `"us"`, `"ns"`),
            or `"spreadsheet"` for day numbers such as 45366.5.
        encoding: The encoding of a text file.

    Returns:
        A frame with a column for each of these that was read, under the argument's name.

    Raises:
        FileNotFoundError: If there is no such file.
        ValueError: If a column is missing, or a row cannot be read for certain. The message names
            the line and the value.
    """
    roles: dict[str, tuple[object, Converter]] = {
        "user": (user, cells.as_ids),
        "item": (item, cells.as_ids),
        "time": (time, partial(as_times, time_format=time_format)),
        "rating": (rating, cells.as_numbers),
        "weight": (weight, lambda column: cells.required(cells.as_numbers(column))),
        "order": (order, cells.as_exact_numbers),
        "category": (category, cells.as_labels),
        "session": (session, cells.as_ids),
    }
    columns: dict[str, str | int] = {}
    for role, (column, _) in roles.items():
        if isinstance(column, str | int) and not isinstance(column, bool):
            columns[role] = column
        elif role in ("user", "item") or column not in (None, ...):
            raise TypeError(f"{role} must be the name or the position of a column, not {column!r}")
    if time is ...:
        unused = open_table(path, list(columns.values()), encoding).unused_names()
        if "time" in map(str.casefold, unused):
            columns["time"] = "time"
    rows = read_rows(path, list(columns.values()), encoding)
    read = {role: rows.read(columns[role], roles[role][1]) for role in roles if role in columns}
    return pa.table(read).to_pandas()


def load_30music(path: str | Path) -> pd.DataFrame:
    """The listening events in 30Music's `sessions.csv`, in the file's order.

    Args:
        path: A file, with or without a header, whose first four columns are the session, user and
            item, as whole numbers, and the Unix time in seconds.

    Returns:
        A frame with the integer columns `session`, `user` and `item`, and `time` (UTC).
    """
    rows = read_rows(path, [0, 1, 2, 3])
    ids = {
        name: rows.read(i, cells.as_integers) for i, name in enumerate(["session", "user", "item"])
    }
    return pa.table(ids | {"time": rows.read(3, as_times, "s")}).to_pandas()
