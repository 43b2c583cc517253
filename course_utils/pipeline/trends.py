"""Does the date say more of what comes next than each user's order of events does?"""

from typing import TYPE_CHECKING

import numpy as np

from course_utils.intervals import mean_interval
from course_utils.pipeline.clock import are_enough, count_returning
from course_utils.pipeline.splits import revisiting_users

if TYPE_CHECKING:
    from course_utils.pipeline.history import History

# A trend among fewer of the users than this says little of the rest.
MIN_TREND_SHARE = 0.02
# The least gain in log-likelihood that counts: it makes an event about a sixth more likely.
MIN_GAIN = 0.15


def follows_calendar(history: "History") -> bool:
    """Whether enough users return in the last horizon, either for repeats or for a trend."""
    if not history.horizon_days:
        return False
    n_returning = count_returning(history.user, history.age, history.horizon_days)
    if not are_enough(n_returning, history.shape[0]):
        return False
    if history.has_repeats:
        return True
    is_wide = n_returning >= MIN_TREND_SHARE * len(revisiting_users(history))
    return is_wide and _has_trends(history, history.horizon_days)


def _has_trends(history: "History", days: float) -> bool:
    """Whether the last `days` are better foretold by those just before than by all earlier ones."""
    held = history.age < days
    past, users, items = history.subset(~held), history.user[held], history.item[held]
    everything, n_events = past.weights(None), np.bincount(users)
    overall = past.by_item(everything) + 1

    def log_likelihoods(weights: np.ndarray) -> np.ndarray:
        """For each user, the mean log of their items' chances, by these weights and `overall`."""
        counts = past.by_item(weights)
        chances = (counts / counts.sum() + overall / overall.sum()) / 2
        return np.bincount(users, np.log(chances[items]))[n_events > 0] / n_events[n_events > 0]

    # Those who are still there at the end may just have other tastes, which is no trend.
    timeless = log_likelihoods(everything), log_likelihoods(everything * np.isin(past.user, users))
    gains = log_likelihoods(past.weights(days)) - max(timeless, key=np.mean)
    return mean_interval(gains).low > MIN_GAIN
