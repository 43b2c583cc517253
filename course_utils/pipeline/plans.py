"""What a shop knows of its items ahead of time, such as next week's promotions."""

from dataclasses import replace

import numpy as np
import pandas as pd

from course_utils.core.ids import look_up
from course_utils.core.validation import dates, require_columns
from course_utils.pipeline.history import History

KEYS = ["item", "start", "end"]
# The horizons over which an item's usual plan is averaged.
USUAL_HORIZONS = 12


def check_plans(plans: pd.DataFrame, history: History) -> tuple[History, pd.DataFrame]:
    """The history, which must now follow the calendar, and a checked copy of the plans."""
    require_columns(plans, "plans", *KEYS)
    if history.now is None:
        raise ValueError("plans need interactions with a column 'time'")
    values = plans.drop(columns=KEYS)
    if values.empty or not all(map(pd.api.types.is_numeric_dtype, values.dtypes)):
        raise ValueError(f"plans must have rows, and only columns of numbers beside {KEYS}")
    if not np.isfinite(values.to_numpy(float, na_value=np.nan)).all():
        raise ValueError("plans have a missing or infinite number: use 0 for nothing planned")
    plans = plans.assign(**{edge: dates(plans, "plans", edge) for edge in ("start", "end")})
    if any((plans[edge].dt.tz is None) != (history.now.tz is None) for edge in ("start", "end")):
        raise ValueError("plans must hold dates like the interactions': with a zone, or without")
    if (plans["end"] <= plans["start"]).any():
        raise ValueError("each plan must end after it starts")
    if plans["end"].max() < history.now + pd.Timedelta(days=history.horizon_days) / 2:
        raise ValueError(
            f"plans must cover the {history.horizon_days:g} days after the last event, at "
            f"{history.now}. If nothing is planned then, say so in a row of zeros"
        )
    if not (look_up(plans["item"], history.item_ids, "the items of plans") >= 0).any():
        raise ValueError("no item of the plans is in the interactions")
    return replace(history, follows_calendar=True), plans.rename(columns=str).copy(deep=True)


def require_plans_learnt(plans: pd.DataFrame, labelled: pd.DataFrame, has_ranker: bool) -> None:
    """Refuse plans that cannot change a list, because the ranker never saw them at work."""
    if not has_ranker:
        raise ValueError("only the ranker reads plans, and this log has too few hits to train one")
    for name, values in plans.drop(columns=KEYS).items():
        if values.any() and labelled[f"planned_{name}"].nunique() < 2:
            raise ValueError(
                f"the plans' {name!r} never varies in the last weeks of the log, so the ranker "
                "cannot learn what it does: add the plans of those weeks too"
            )


def planned_table(plans: pd.DataFrame, history: History) -> dict[str, np.ndarray]:
    """For each item, each planned number over the coming horizon, and its rise on the past."""
    items = look_up(plans["item"], history.item_ids, "the items of plans")
    plans, items = plans[items >= 0], items[items >= 0]
    horizon = pd.Timedelta(days=history.horizon_days)
    start, end = (((plans[edge] - history.now) / horizon).to_numpy() for edge in ("start", "end"))

    def mean(values: pd.Series, first: float, last: float) -> np.ndarray:
        overlap = (np.minimum(end, last) - np.maximum(start, first)).clip(min=0)
        return np.bincount(items, overlap * values, history.shape[1]) / (last - first)

    table = {}
    for name, values in plans.drop(columns=KEYS).astype(float).items():
        coming = table[f"planned_{name}"] = mean(values, 0, 1)
        table[f"planned_{name}_change"] = coming - mean(values, -1, 0)
        table[f"planned_{name}_rise"] = coming - mean(values, -USUAL_HORIZONS, 0)
    return table


class PlansAtEvents:
    """What was planned for an event's item at the moment of the event."""

    def __init__(self, plans: pd.DataFrame, history: History):
        items = look_up(plans["item"], history.item_ids, "the items of plans")
        plans, items = plans[items >= 0], items[items >= 0]
        self._span = history.age.max() + 2
        ages = [(history.now - plans[edge]) / pd.Timedelta(days=1) for edge in ("start", "end")]
        moments = np.concatenate([self._moments(items, age.to_numpy()) for age in ages])
        order = np.argsort(moments)
        values = plans.drop(columns=KEYS).astype(float)
        self._names, self._changes = list(values), moments[order]
        # A plan adds its numbers at its start, and takes them away at its end.
        levels = np.concatenate([values, -values])[order].cumsum(axis=0)
        self._levels = np.vstack([np.zeros(len(self._names)), levels]).astype(np.float32)

    def of(self, history: History) -> dict[str, np.ndarray]:
        """Each planned number, for each event."""
        moments = self._moments(history.item, history.age)
        levels = self._levels[np.searchsorted(self._changes, moments, side="right")]
        return dict(zip(self._names, levels.T, strict=True))

    def _moments(self, items: np.ndarray, ages: np.ndarray) -> np.ndarray:
        """One number that sorts by item, and then by time."""
        return items * self._span - ages.clip(-0.5, self._span - 1)
