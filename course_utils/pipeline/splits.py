"""What is held out, for the ranker's backtest and for `evaluate` alike. Each marks events."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from course_utils.pipeline.clock import MAX_HELD_OUT, are_enough

if TYPE_CHECKING:
    from course_utils.pipeline.history import History


def held_out(history: "History", rng: np.random.Generator) -> np.ndarray:
    """The best stand-in for the future that the log allows."""
    if history.horizon_days:
        return history.age < history.horizon_days
    return last_visits(history, 1) if has_sequences(history) else random_items(history, rng)


def describe_held_out(history: "History") -> str:
    """What `held_out` marks, as a sentence without its full stop."""
    if history.horizon_days:
        return f"Held out the last {history.horizon_days:g} days"
    if has_sequences(history):
        return "No dates, so held out each user's last visit"
    return "No times, so held out a random fifth of each user's items, which flatters models"


def revisiting_users(history: "History") -> np.ndarray:
    """The users who have more than one visit."""
    return np.unique(history.user[history.visits_ago > 0])


def has_sequences(history: "History") -> bool:
    """Whether enough users have a next visit to predict. Where each is one basket, none has."""
    return are_enough(len(revisiting_users(history)), history.shape[0])


def last_visits(history: "History", n_visits: int) -> np.ndarray:
    """Each user's last `n_visits`, but never their first, nor over a fifth, rounded up."""
    n_earlier = np.zeros(history.shape[0], history.visits_ago.dtype)
    np.maximum.at(n_earlier, history.user, history.visits_ago)
    n_held = np.minimum(np.ceil(MAX_HELD_OUT * n_earlier), n_visits)
    return history.visits_ago < n_held[history.user]


def random_items(history: "History", rng: np.random.Generator) -> np.ndarray:
    """All the events of a random fifth of each user's items, so that none is on both sides."""
    held = random_fifth(history.user[history.first], rng)
    return np.repeat(held, np.diff(history.first, append=len(history.user)))


def random_fifth(users: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A random fifth, rounded up, of the rows of each user who has more than one."""
    draws = pd.Series(rng.random(len(users))).groupby(users)
    sizes = draws.transform("size").to_numpy()
    return (draws.rank().to_numpy() <= np.ceil(MAX_HELD_OUT * sizes)) & (sizes > 1)
