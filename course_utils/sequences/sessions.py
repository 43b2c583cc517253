"""From a table of events to sessions, and to a training and a test set of them."""

from datetime import timedelta
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd

from course_utils.core.ids import number, number_unsorted
from course_utils.core.top_n import best_entries
from course_utils.core.validation import (
    dates,
    require_columns,
    require_count,
    require_no_stray_end,
    require_optional_count,
)
from course_utils.sequences._inputs import Item, Sequences, as_lists, encode


def assign_sessions(
    interactions: pd.DataFrame,
    pause: str | timedelta = "30min",
    *,
    max_events: int | None = None,
    seed: int | None = None,
) -> pd.DataFrame:
    """Sort events by user and time, and number their sessions in a column `session`.

    Args:
        interactions: Events with `user`, `item` and `time`.
        pause: A wait longer than this starts a new session. It needs a unit: "30min", "1D".
        max_events: Longer sessions are cut into pieces of this many events.
        seed: By default a user's events with equal times keep the rows' order. A seed puts them
            in random order. Give one if the file sorts them by item id, which a model would learn.
    """
    require_columns(interactions, "interactions", "user", "item", "time")
    require_optional_count(max_events=max_events)
    # pandas would read a bare number as nanoseconds.
    if not isinstance(pause, timedelta | np.timedelta64) and not str(pause)[-1:].isalpha():
        raise ValueError(f"pause needs a unit, as in '30min' or '1800s', not {pause!r}")
    if not pd.Timedelta(pause) >= pd.Timedelta(0):
        raise ValueError(f"pause must not be negative, as {pause!r} is")
    if seed is not None:
        interactions = interactions.take(np.random.default_rng(seed).permutation(len(interactions)))
    users, _ = number(interactions["user"], "interactions['user']")
    keys = pd.DataFrame({"user": users, "time": dates(interactions, "interactions").array})
    keys = keys.sort_values(["user", "time"], kind="stable")
    starts = ~keys["user"].duplicated() | (keys["time"].diff() > pd.Timedelta(pause))
    if max_events is not None:
        starts = keys.groupby(starts.cumsum()).cumcount() % max_events == 0
    events = interactions.take(keys.index).reset_index(drop=True)
    return events.assign(session=starts.to_numpy().cumsum() - 1)


def keep_recent(interactions: pd.DataFrame, months: int | None) -> pd.DataFrame:
    """The events from `months` calendar months before the last one onwards; all for None.

    Raises:
        ValueError: If that leaves under a twentieth of the events that such a period usually
            has, as when the last one is misdated.
    """
    times = dates(interactions, "interactions")
    require_optional_count(months=months)
    if months is None or interactions.empty:
        return interactions
    start = times.max() - pd.DateOffset(months=months)
    is_recent = times >= start
    require_no_stray_end(times[~is_recent], is_recent.sum(), times.max() - start)
    return interactions[is_recent]


def keep_popular(interactions: pd.DataFrame, n_items: int) -> pd.DataFrame:
    """The events of the `n_items` items that have the most; a tie goes to the earlier row."""
    require_columns(interactions, "interactions", "item")
    require_count(n_items=n_items)
    items, ids = number_unsorted(interactions["item"], "interactions['item']")
    popular = best_entries(np.bincount(items).astype(float), int(min(n_items, len(ids))))
    return interactions[np.isin(items, popular)]


def group_sessions(interactions: pd.DataFrame) -> pd.DataFrame:
    """One row a session: `session`, `user`, `start` (its earliest time) and `sequence`.

    A sequence lists the session's items in order of time, and in the rows' order where times are
    equal. Two users may use the same session id: their sessions stay apart.
    """
    require_columns(interactions, "interactions", "user", "item", "time")
    if "session" not in interactions:
        raise ValueError(
            f"interactions has no column 'session', only {list(interactions)}: "
            "assign_sessions adds it"
        )
    (labels, _), (users, user_ids), _ = (
        number_unsorted(interactions[column], f"interactions[{column!r}]")
        for column in ("session", "user", "item")
    )
    owners, _ = pd.factorize(labels * len(user_ids) + users)
    order = np.lexsort((dates(interactions, "interactions").array.asi8, owners))
    edges = np.append(0, np.bincount(owners).cumsum())
    items = interactions["item"].take(order).tolist()
    sequences = [items[first:last] for first, last in pairwise(edges.tolist())]
    firsts = interactions[["session", "user", "time"]].take(order[edges[:-1]])
    sessions = firsts.rename(columns={"time": "start"}).reset_index(drop=True)
    return sessions.assign(sequence=pd.Series(sequences, dtype=object))


def split_last_session(
    sessions: pd.DataFrame, *, only_session: Literal["train", "test"] | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Hold out each user's last session, less the items that are in no training session.

    A test session that this leaves empty is dropped.

    Args:
        sessions: As `group_sessions` returns them. Of sessions that start together, the later row
            is the last.
        only_session: Where the session of a user who has no other goes. By default it is held
            out, but it is an error if most users are such and less is left than is held out.

    Returns:
        The training and the test sessions, each in the order of `sessions`.
    """
    require_columns(sessions, "sessions", "user", "start", "sequence")
    if "session" in sessions and sessions.duplicated(["session", "user", "start"]).any():
        raise ValueError("sessions lists a session twice, so it could be both learned and tested")
    is_last = _held_out(sessions, only_session)
    train, test = sessions[~is_last], sessions[is_last]
    encode(sessions["sequence"])  # refuses items that could not be matched
    known = set().union(*as_lists(train["sequence"]))
    kept = [[item for item in items if item in known] for items in as_lists(test["sequence"])]
    test = test.assign(sequence=pd.Series(kept, test.index, object))
    return train, test[test["sequence"].map(len) > 0]


def _held_out(sessions: pd.DataFrame, only_session: str | None) -> np.ndarray:
    if only_session not in ("train", "test", None):
        raise ValueError(f"only_session must be 'train' or 'test', not {only_session!r}")
    users, ids = number_unsorted(sessions["user"], "sessions['user']")
    starts = sessions["start"]
    if len(starts) and not pd.api.types.is_numeric_dtype(starts):
        starts = dates(sessions, "sessions", "start")
    by_time = pd.Series(users).take(starts.array.argsort(kind="stable"))
    is_last = ~by_time.duplicated(keep="last").sort_index().to_numpy()
    is_only = np.bincount(users)[users] == 1
    if only_session is None and 2 * is_only.sum() > len(ids) > (~is_last).sum():
        raise ValueError(
            f"{is_only.sum():,} of {len(ids):,} users have only one session, so holding out each "
            f"user's last leaves {(~is_last).sum():,} to train on. Pass only_session='train' to "
            "learn from those sessions, or 'test' to hold them out all the same"
        )
    return is_last & ~is_only if only_session == "train" else is_last


def shuffle_within(sequences: Sequences, seed: int = 0) -> list[list[Item]]:
    """Each sequence in a random order: a control that keeps all but the order."""
    rng = np.random.default_rng(seed)
    return [[row[j] for j in rng.permutation(len(row))] for row in as_lists(sequences)]
