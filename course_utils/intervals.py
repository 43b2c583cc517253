"""Confidence intervals for the means that the course compares."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from course_utils.core.validation import have_same_labels


class Estimate(NamedTuple):
    """A mean with the two ends of its confidence interval."""

    mean: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        spec = spec or ".3f"
        return f"{self.mean:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"

    def __str__(self) -> str:
        return format(self)


def mean_interval(values: ArrayLike, level: float = 0.95) -> Estimate:
    """The mean of independent `values`, one a user say, with its Student t interval.

    A single value has no spread, so both ends are NaN.
    """
    sample = np.asarray(values, dtype=float)
    if sample.ndim != 1 or sample.size == 0:
        raise ValueError(f"values must be a non-empty 1-D array, not of shape {sample.shape}")
    if not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1, not {level}")
    mean = float(sample.mean())
    if sample.size == 1:
        return Estimate(mean, np.nan, np.nan)
    standard_error = sample.std(ddof=1) / np.sqrt(sample.size)
    half_width = float(stdtrit(sample.size - 1, (1 + level) / 2) * standard_error)
    return Estimate(mean, mean - half_width, mean + half_width)


def paired_interval(values: ArrayLike, baseline: ArrayLike, level: float = 0.95) -> Estimate:
    """The mean of `values - baseline`, measured on the same users, with its interval.

    Two Series are paired by their index, which must hold the same users. Anything else is paired
    by position, as is a Series with no more than pandas' default index beside one with users.
    """
    if np.shape(values) != np.shape(baseline):
        raise ValueError(f"pairs need equal shapes: {np.shape(values)} and {np.shape(baseline)}")
    if isinstance(values, pd.Series) and isinstance(baseline, pd.Series):
        baseline = _in_order_of(values.index, baseline)
    return mean_interval(np.asarray(values, float) - np.asarray(baseline, float), level)


def _in_order_of(users: pd.Index, baseline: pd.Series) -> pd.Series:
    if users.equals(baseline.index):
        return baseline
    if have_same_labels(users, baseline.index):
        if not users.is_unique:
            raise ValueError("values and baseline cannot be paired: their index repeats a user")
        return baseline.reindex(users)
    if _is_default(users) or _is_default(baseline.index):
        return baseline
    raise ValueError(
        "values and baseline were measured on different users: their indexes differ. "
        "To pair them by position all the same, pass baseline.to_numpy()"
    )


def _is_default(index: pd.Index) -> bool:
    return index.name is None and index.equals(pd.RangeIndex(len(index)))
