"""What a log's times say: where it ends, and how long a list is for."""

import numpy as np
import pandas as pd

WEEK = 7.0
MAX_HELD_OUT = 0.2
# So many users are enough to learn from; in a small log, this share of them is.
ENOUGH_USERS, ENOUGH_SHARE = 200, 0.2
# At most this share of the rows can be strays, after a gap so many times the longest usual one.
MAX_STRAY_SHARE, STRAY_GAP = 0.01, 3


def end_of_log(times: pd.Series) -> pd.Timestamp:
    """The last time, but for a few stray rows that are dated long after the rest."""
    n_suspects = int(MAX_STRAY_SHARE * len(times))
    latest = times.sort_values().iloc[len(times) // 2 :]
    gaps = (latest.diff() / pd.Timedelta(days=1)).to_numpy(float, na_value=0)
    n_trusted = len(gaps) - n_suspects
    usual = gaps[:n_trusted].max()
    late = np.flatnonzero(gaps[n_trusted:] > STRAY_GAP * usual)
    return latest.iloc[n_trusted + late[0] - 1 if usual and len(late) else -1]


def choose_horizon(user: np.ndarray, age: np.ndarray) -> float:
    """Seven days. A short log gets fewer, to leave most of it for training. A quiet log gets more,
    so that enough users return."""
    longest = max(np.quantile(age, MAX_HELD_OUT, method="lower"), age[age > 0].min())
    days = WEEK
    while days > longest:
        days /= 2
    while 2 * days <= longest and count_returning(user, age, days) < ENOUGH_USERS:
        days *= 2
    return days


def count_returning(user: np.ndarray, age: np.ndarray, days: float) -> int:
    """The users who have events both in the last `days` and before them."""
    n_recent = np.bincount(user, age < days)
    return int(np.count_nonzero((n_recent > 0) & (n_recent < np.bincount(user))))


def are_enough(n_users: int, n_in_all: int) -> bool:
    """Whether so many of a log's users are enough to learn from."""
    return n_users >= min(ENOUGH_USERS, ENOUGH_SHARE * n_in_all)
