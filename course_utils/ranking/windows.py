"""Splits in time: learn from the past, and test on what came next."""

from typing import NamedTuple

import pandas as pd

from course_utils.core.ids import is_among
from course_utils.core.validation import (
    dates,
    require_columns,
    require_count,
    require_no_stray_end,
    require_positive,
)


class Windows(NamedTuple):
    """The rows that an experiment learns from and is tested on.

    The ranker learns to predict `labels` from features of `history`, the two parts of `train`.
    It is then tested on predicting `test` from features of all `train`.
    """

    history: pd.DataFrame
    labels: pd.DataFrame
    train: pd.DataFrame
    test: pd.DataFrame


def split_in_time(
    interactions: pd.DataFrame,
    train_days: float | None = 45,
    test_days: float = 7,
    *,
    end: pd.Timestamp | str | None = None,
    keep_cold: bool = False,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The training rows and the test rows that follow them.

    Args:
        interactions: a table with `user`, `item` and `time`, in any row order.
        train_days: the length of the training window; None takes all the earlier rows.
        test_days: the length of the test window.
        end: the first moment after the test window, in the time zone of the rows unless it
            names another. By default the window ends with the last row.
        keep_cold: keep the test rows of users who have no training row.

    Raises:
        ValueError: a column is missing or a window is empty. Without `end`, also if the test
            window has under a twentieth of the usual rows, as when the last row is misdated.
    """
    require_columns(interactions, "interactions", "user", "item", "time")
    require_positive(train_days=train_days, test_days=test_days)
    if interactions.empty:
        raise ValueError("interactions is empty")
    time = dates(interactions, "interactions")
    stop = _just_after(time) if end is None else _in_zone_of(time, pd.Timestamp(end))
    cut = stop - pd.Timedelta(days=test_days)
    start = time.min() if train_days is None else cut - pd.Timedelta(days=train_days)

    in_train = time.between(start, cut, inclusive="left")
    train, test = interactions[in_train], interactions[time.between(cut, stop, inclusive="left")]
    for rows, side in ((train, "before"), (test, "after")):
        if rows.empty:
            raise ValueError(
                f"the window {side} {cut:%Y-%m-%d %H:%M} is empty: "
                f"the rows run from {time.min():%Y-%m-%d} to {time.max():%Y-%m-%d}"
            )
    if end is None:
        require_no_stray_end(time[in_train], len(test), stop - cut)
    if not keep_cold:
        test = test[is_among(test["user"], train["user"], "interactions['user']")]
        if test.empty:
            raise ValueError(f"no user has rows both before and after {cut:%Y-%m-%d %H:%M}")
    return train, test


def cut_windows(
    interactions: pd.DataFrame, train_days: float = 45, test_days: float = 7, label_days: float = 7
) -> Windows:
    """Split in time twice, so that no feature can see the purchase that it is to predict.

    The last `label_days` of the training window are the labels, and the days before them the
    history. Users with no earlier row are left out of the labels and of the test.
    """
    require_positive(label_days=label_days)
    if label_days >= train_days:
        raise ValueError(f"label_days={label_days} leaves no history in train_days={train_days}")
    train, test = split_in_time(interactions, train_days, test_days)
    cut = _just_after(dates(interactions, "interactions")) - pd.Timedelta(days=test_days)
    return Windows(*split_in_time(train, None, label_days, end=cut), train, test)


def cut_latest(
    interactions: pd.DataFrame, n_test: int = 10, n_labels: int = 10, seed: int = 0
) -> Windows:
    """Hold out each user's `n_test` latest rows as the test, and `n_labels` before as labels.

    This suits a log whose users were active at different times, so that few are on both sides
    of any one date. One user's history may then be later than another's test. Rows with equal
    times are shuffled by `seed`. Users with no earlier row are left out of the labels and of
    the test.
    """
    require_columns(interactions, "interactions", "user", "item", "time")
    require_count(n_test=n_test, n_labels=n_labels)
    # Sorted first, so that the order of the given rows changes nothing.
    rows = interactions.sort_values(["user", "time", "item"]).sample(frac=1, random_state=seed)
    rows = rows.sort_values("time", kind="stable")

    def cut(rows: pd.DataFrame, n: int) -> tuple[pd.DataFrame, pd.DataFrame]:
        is_late = rows.groupby("user", observed=True).cumcount(ascending=False).to_numpy() < n
        early, late = rows[~is_late], rows[is_late]
        if early.empty:
            raise ValueError(f"no user has more than {n_test + n_labels} rows")
        return early, late[is_among(late["user"], early["user"], "interactions['user']")]

    train, test = cut(rows, n_test)
    return Windows(*cut(train, n_labels), train, test)


def _in_zone_of(time: pd.Series, end: pd.Timestamp) -> pd.Timestamp:
    if end.tz is not None and time.dt.tz is None:
        raise ValueError(f"end, {end}, has a time zone, but the column 'time' has none")
    return end.tz_localize(time.dt.tz) if end.tz is None else end


def _just_after(time: pd.Series) -> pd.Timestamp:
    return time.max() + pd.Timedelta(1, time.dt.unit)
