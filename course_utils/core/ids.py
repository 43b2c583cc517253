"""From ids, which may be numbers or text, to indexes and back."""

from typing import Any

import numpy as np
import pandas as pd


def distinct(ids: Any) -> pd.Index:
    """Each id once, in order of appearance, in a plain (never categorical) index."""
    found = pd.Index(ids).unique()
    return found.astype(found.categories.dtype) if isinstance(found, pd.CategoricalIndex) else found


def number(ids: Any, name: str) -> tuple[np.ndarray, pd.Index]:
    """Each id's index among the sorted distinct ids, and those. `name` is for the errors."""
    codes, found = pd.factorize(pd.Series(ids, copy=False))
    known = distinct(found)
    if known.inferred_type.startswith("mixed"):
        raise ValueError(f"{name} mixes types of id: use .astype(str)")
    order = known.argsort()
    return np.argsort(order)[codes], known[order]


def look_up(ids: Any, known: pd.Index, name: str) -> np.ndarray:
    """Each id's index in `known`, or -1. Ids of another type, as 7 is to "7", are an error."""
    codes, found = pd.factorize(pd.Series(ids, copy=False))
    found = distinct(found)
    if len(found) and (found.inferred_type == "string") != (known.inferred_type == "string"):
        like, given = known[:1].tolist()[0], found[:1].tolist()[0]
        raise TypeError(f"{name}: the ids are like {like!r}, not {given!r}")
    return known.get_indexer(found)[codes]
