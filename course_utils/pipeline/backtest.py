"""Backtesting: go back to earlier moments, whose future is known."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from course_utils.pipeline import splits
from course_utils.pipeline.history import History

# In all windows together, so many lists are tried.
MAX_LISTS = 30_000
MAX_WINDOW_USERS = 20_000
STEPS_PER_WINDOW = 3


class Step(NamedTuple):
    """Some `users`, what is `known` of them at one moment, and what they chose next."""

    users: np.ndarray
    known: History
    future: History


class Window(NamedTuple):
    """A `past` to fit the sources on, and the steps that follow it."""

    past: History
    steps: list[Step]


def windows(history: History, n_windows: int, repeats: bool, seed: int) -> Iterator[Window]:
    """Up to `n_windows` windows, of the kind that suits the log."""
    rng = np.random.default_rng(seed)
    if history.follows_calendar:
        found = _by_calendar(history, rng)
    elif splits.has_sequences(history):
        found = _by_order(history, n_windows * STEPS_PER_WINDOW, rng)
    else:
        found = _at_random(history, repeats, rng)
    return (window for window in itertools.islice(found, n_windows) if window.steps)


def describe_windows(history: History) -> str:
    """What `windows` has the ranker predict."""
    if history.follows_calendar:
        return "each of the last few horizons"
    if splits.has_sequences(history):
        return "each user's last few visits"
    return "a random fifth of each user's items"


def at_most(size: int, users: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A sorted random sample of sorted `users`, or all if they are few."""
    return users if len(users) <= size else np.sort(rng.choice(users, size, replace=False))


def _by_calendar(history: History, rng: np.random.Generator) -> Iterator[Window]:
    while parts := history.split(rng):
        history, future = parts
        users = at_most(MAX_WINDOW_USERS, np.intersect1d(history.user, future.user), rng)
        yield Window(history, [Step(users, history, future)] if len(users) else [])


def _by_order(history: History, max_steps: int, rng: np.random.Generator) -> Iterator[Window]:
    """One fit serves several steps, since sources can read events that they were not fitted on."""
    users = at_most(MAX_LISTS, splits.revisiting_users(history), rng)
    n_steps = min(MAX_LISTS // len(users), max_steps)
    held = splits.last_visits(history, n_steps) & np.isin(history.user, users)
    steps = []
    for visits_ago in np.unique(history.visits_ago[held]):
        future = history.subset(held & (history.visits_ago == visits_ago))
        is_known = ~held | (history.visits_ago > visits_ago)
        is_fresh = np.bincount(history.user[held & is_known], minlength=history.shape[0]) > 0
        known = replace(history.subset(is_known), is_fresh=is_fresh)
        steps.append(Step(np.unique(future.user), known, future))
    yield Window(history.subset(~held), steps)


def _at_random(history: History, repeats: bool, rng: np.random.Generator) -> Iterator[Window]:
    n_lists = 0
    # A list here has many hits to learn from, so fewer are needed.
    while n_lists < MAX_LISTS // 3:
        # A ranker that is to recommend repeats must see some: then it is rows that are held out.
        held = (
            splits.random_fifth(history.user, rng) if repeats else splits.random_items(history, rng)
        )
        users = at_most(MAX_LISTS // 3, np.unique(history.user[held]), rng)
        if not len(users):
            return
        held &= np.isin(history.user, users)
        past, n_lists = history.subset(~held), n_lists + len(users)
        yield Window(past, [Step(users, past, history.subset(held))])
