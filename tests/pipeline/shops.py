"""Small generated logs with planted structure."""

import numpy as np
import pandas as pd

START = pd.Timestamp("2020-01-06")
GROUP_SIZE = 30


def clubs(n_users=150, n_clubs=4, per_user=12, seed=0):
    """No repeats and no times: each user takes items of one club, `user % n_clubs`."""
    rng = np.random.default_rng(seed)
    rows = [
        (user, user % n_clubs * GROUP_SIZE + item)
        for user in range(n_users)
        for item in rng.choice(GROUP_SIZE, per_user, replace=False)
    ]
    return pd.DataFrame(rows, columns=["user", "item"])


def rhythms(n_users=60, n_weeks=20, seed=0):
    """Each user buys each of 16 items every fourth week. Counts cannot tell which is due."""
    rng = np.random.default_rng(seed)
    rows = [
        (user, item, START + pd.Timedelta(weeks=week))
        for user in range(n_users)
        for place, item in enumerate(rng.choice(200, 16, replace=False))
        for week in range(place % 4, n_weeks, 4)
    ]
    return pd.DataFrame(rows, columns=["user", "item", "time"])


def noise(n_rows, n_users, n_items, n_days=90, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "user": rng.integers(n_users, size=n_rows),
            "item": rng.integers(n_items, size=n_rows),
            "time": START + pd.to_timedelta(rng.integers(n_days * 24, size=n_rows), "h"),
        }
    )


def courses(n_users=300, length=10, n_items=120, seed=0):
    """Only an order: each user takes a run of items, going up by one or sometimes two."""
    rng = np.random.default_rng(seed)
    steps = rng.choice([1, 1, 1, 2], (n_users, length)).cumsum(axis=1)
    items = rng.permutation(n_items)[(rng.integers(n_items, size=(n_users, 1)) + steps) % n_items]
    users, order = np.indices(items.shape).reshape(2, -1)
    return pd.DataFrame({"user": users, "item": items.ravel(), "order": order})


def news(n_users=300, n_days=60, seed=0):
    """No repeats, and strong trends: each day has five stories, which are read for some days."""
    rng = np.random.default_rng(seed)
    days = rng.uniform(0, n_days, 20 * n_users)
    stories = 5 * (days - rng.exponential(2, len(days))) // 5 * 5 + rng.integers(5, size=len(days))
    log = pd.DataFrame({"user": rng.integers(n_users, size=len(days)), "item": stories.astype(int)})
    return log.assign(time=START + pd.to_timedelta(days, "D")).drop_duplicates(["user", "item"])


def club_items(n_items=4 * GROUP_SIZE):
    """The attributes of the items of `clubs`. Further items belong to the clubs in turn."""
    club = np.arange(n_items) // GROUP_SIZE % 4
    sports = np.array(["chess", "rowing", "tennis", "judo"])[club]
    titles = [f"The {sport} book, volume {n}" for n, sport in enumerate(sports)]
    return pd.DataFrame({"item": range(n_items), "title": titles, "price": 10 * club + 0.5})
