"""Reading lists of items from a result, and the slips that show as one particular result."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from course_utils.checking import Case, Mistake, require

TOOLKIT = ("course_utils.sequences",)


def as_list(value: Any, what: str = "The result") -> list[Any]:
    require(
        isinstance(value, list | tuple | pd.Series | pd.Index)
        or (isinstance(value, np.ndarray) and value.ndim > 0),
        f"{what} should be a list.",
    )
    return list(value)


def as_items(value: Any, what: str = "The result") -> list[Any]:
    items = as_list(value, what)
    require(all(map(np.isscalar, items)), f"{what} should hold items and nothing else.")
    return items


def as_sessions(value: Any, what: str = "The result") -> list[list[Any]]:
    return [as_items(session, "Each session") for session in as_list(value, what)]


def slips(advice: dict[str, str], read: Callable[[Any], Any], **costs: float) -> list[Mistake]:
    """Mistakes whose symptom is that the result, once `read`, equals `case.facts[name]`."""

    def symptom(name: str) -> Callable[[Case, Any], bool]:
        return lambda case, result: read(result) == read(case.facts[name])

    return [
        Mistake(name, text, symptom(name), cost=costs.get(name)) for name, text in advice.items()
    ]
