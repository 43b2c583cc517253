"""The features that are counted from events: of pairs, of items and of users."""

import numpy as np

from course_utils.pipeline.history import History
from course_utils.pipeline.sources.base import Columns


def visit_table(history: History, count: np.ndarray) -> Columns:
    """For each pair that has met, counts that fade by the visit. `count` is the plain one."""
    last, by_visit = history.first + count - 1, history.recency(20)
    n_visits = np.bincount(history.user, by_visit * _basket_share(history))
    in_many_visits = history.by_pair(by_visit)
    return {
        "in_last_visits": history.by_pair(history.recency(4)),
        "in_many_visits": in_many_visits,
        "share_of_visits": in_many_visits / np.maximum(n_visits[history.user[last]], 1e-30),
        "visits_since_last": history.visits_ago[last],
    }


def timing_table(history: History, count: np.ndarray, surge: np.ndarray) -> Columns:
    """For each pair that has met, counts and gaps in days. `surge` is each event's lift."""
    last = history.first + count - 1
    since_last, since_first = history.age[last], history.age[history.first]
    usual_gap = (since_first - since_last) / np.maximum(count - 1, 1)
    return {
        "times_lately": history.by_pair(history.weights(None, 20)),
        "times_this_season": history.by_pair(history.weights(None, 150)),
        # What was chosen while everybody chose it, as on offer, is less of a habit.
        "times_off_peak": history.by_pair(history.weights(None, 60) / surge),
        "in_visits_off_peak": history.by_pair(history.recency(20) / surge),
        "surge_at_last": surge[last],
        "days_since_last": since_last,
        "days_since_first": since_first,
        "usual_gap": usual_gap,
        "last_gap": history.age[np.maximum(last - 1, history.first)] - since_last,
        "overdue": ratio(since_last, usual_gap),
    }


def item_table(history: History) -> Columns:
    """For each item, what needs no dates."""
    n_items = history.shape[1]
    count = np.bincount(history.item, minlength=n_items)
    n_users = np.bincount(history.item[history.first], minlength=n_items)
    table = {"item_share": count / count.sum(), "item_repeat_rate": (count - n_users) / (count + 5)}
    if history.has_order:
        latest = history.by_item(history.recency(5))
        table["item_lateness"] = (latest + 1) / (count * latest.sum() / count.sum() + 1)
    return table


def trend_table(history: History) -> Columns:
    """For each item, its recent events against its usual ones."""
    table, usual = {}, history.by_item(history.weights(None, 60))
    for name, half_life in {"item_surge": 1.5, "item_trend": 5, "item_drift": 15}.items():
        recent = history.by_item(history.weights(None, half_life))
        # Adding to both sides keeps one sale of a rare item from looking like a boom.
        table[name] = (recent + 1) / (usual * recent.sum() / usual.sum() + 1)
    count = np.bincount(history.item, minlength=history.shape[1])
    table["item_basket_share"] = (history.by_item(_basket_share(history)) + 1) / (count + 10)
    table["item_days_unchosen"] = _days_since(history, history.item, history.shape[1])
    return table


def return_table(history: History) -> Columns:
    """How often an item's users have come back for it within one horizon, and within four."""
    assert history.horizon_days
    wait = -np.diff(history.age, append=0)
    wait[np.append(history.first[1:], len(wait)) - 1] = np.inf
    weights, table = history.weights(None, 150), {}
    for name, horizons in {"item_returns_soon": 1, "item_returns": 4}.items():
        days = 1.1 * horizons * history.horizon_days  # A weekly shopper may come some hours late.
        chances = weights * (history.age > days)
        returns = history.by_item(chances * (wait <= days))
        table[name] = (returns + horizons / 4) / (history.by_item(chances) + 5)
    return table


def user_table(history: History) -> Columns:
    """For each user, how much and how lately they chose."""
    n_users = history.shape[0]
    count = np.bincount(history.user, minlength=n_users)
    n_items = np.bincount(history.user[history.first], minlength=n_users)
    table = {"user_events": count, "user_repeat_rate": ratio(count - n_items, count)}
    if history.follows_calendar:
        table["user_events_lately"] = np.bincount(history.user, history.weights(None, 20), n_users)
        table["user_days_away"] = _days_since(history, history.user, n_users)
    return table


def periods(history: History) -> np.ndarray:
    """For each event, how many whole horizons ago it was."""
    assert history.horizon_days
    return history.age // history.horizon_days


def shares(history: History, weights: np.ndarray) -> np.ndarray:
    """Each item's share of the events' weights."""
    return history.by_item(weights) / weights.sum()


def _basket_share(history: History) -> np.ndarray:
    """For each event, one over the number of items in its visit."""
    visit = history.bounds[history.user] + history.visits_ago
    return 1 / np.bincount(visit).astype(np.float32)[visit]


def _days_since(history: History, owners: np.ndarray, n_owners: int) -> np.ndarray:
    """The age of each user's or item's latest event, or of the log if it has none."""
    days = np.full(n_owners, history.age.max())
    np.minimum.at(days, owners, history.age)
    return days


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """`top / bottom`, and 0 where that would divide by 0."""
    return np.divide(top, bottom, out=np.zeros(len(top)), where=bottom > 0)
