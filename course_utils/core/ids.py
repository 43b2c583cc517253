"""From ids to indexes and back.

One rule holds everywhere. Ids that are compared are of one kind: all numbers, all text, or all of
some other type, such as tuples. How they are stored does not matter, so 7 and 7.0 are the same id.
But 7 and "7" would be two ids that look like one, so they are an error, as is a missing id.
"""

from collections.abc import Collection, Sequence
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

# Up to so many ids are found sooner one by one than by pandas' look-up of a whole column.
FEW = 32


class IdKindError(TypeError, ValueError):
    """Ids of one kind were compared with ids of another."""


def distinct(ids: Any) -> pd.Index:
    """Each id once, in order of appearance, in a plain (never categorical) index."""
    if isinstance(ids, list) and len(ids) == 1 and isinstance(ids[0], int | str | np.integer):
        return pd.Index(ids)  # The usual request to a model, for which the rest is slow.
    return _plain(pd.Index(_as_column(ids)).unique())


def number(ids: Any, name: str) -> tuple[np.ndarray, pd.Index]:
    """Each id's index among the sorted distinct ids, and those. `name` is for the errors."""
    codes, found = number_unsorted(ids, name)
    known = _plain(found)
    try:
        order = known.argsort()
    except TypeError as error:
        raise TypeError(f"{name}: the ids must be comparable, to be sorted: {error}") from None
    return np.argsort(order)[codes], known[order]


def number_unsorted(ids: Any, name: str) -> tuple[np.ndarray, pd.Index]:
    """As `number`, but the distinct ids stay in order of appearance, and keep their dtype."""
    codes, found = _factorize(ids, name)
    examples = {_kind(example): example for example in _examples(found)}
    if len(examples) > 1:
        one, other, *_ = examples.values()
        raise ValueError(
            f"{name} mixes types of id, such as {one!r} and {other!r}: use .astype(str)"
        )
    return codes, found


def look_up(ids: Any, known: pd.Index, name: str) -> np.ndarray:
    """Each id's index in `known`, or -1. Ids of another type, as 7 is to "7", are an error.

    `known` holds distinct ids, as `number` returns them.
    """
    if _are_few_and_plain(ids, known):
        return np.array([_index_of(one, known) for one in ids], np.intp)
    codes, found = _factorize(ids, name)
    indexes = _widened(known).get_indexer(_widened(_plain(found)))
    require_like(found[indexes < 0], known, name)
    return indexes[codes]


def is_among(ids: Any, others: Any, name: str) -> np.ndarray:
    """For each id, whether `others` holds it."""
    return look_up(ids, _plain(number_unsorted(others, name)[1]), name) >= 0


def require_like(ids: Any, known: pd.Index | Sequence[Any], name: str) -> None:
    """Raise a TypeError unless all `ids` are of the same kind as the `known` ones."""
    if not len(ids) or not len(known):
        return
    like = _examples(distinct(known[:1]))[0]
    for given in _examples(_factorize(ids, name)[1]):
        if _kind(given) is not _kind(like):
            raise IdKindError(f"{name}: the ids are like {like!r}, not {given!r}")


def _are_few_and_plain(ids: Any, known: pd.Index) -> bool:
    """Whether `ids` are a few strings or integers of the known kind, which need no checking."""
    if isinstance(ids, str) or not isinstance(ids, Collection) or len(ids) > FEW or known.empty:
        return False
    like = known[0]
    if isinstance(like, int | float | np.number):
        return all(isinstance(one, int | np.integer) for one in ids)
    return isinstance(like, str) and all(isinstance(one, str) for one in ids)


def _index_of(one: Any, known: pd.Index) -> int:
    try:
        return known.get_loc(one)
    except (KeyError, OverflowError):
        return -1


def _as_column(ids: Any) -> pd.Series:
    if not pd.api.types.is_list_like(ids):
        raise TypeError(f"expected a list of ids, not {ids!r}")
    if isinstance(ids, pd.MultiIndex):
        ids = ids.to_flat_index()
    column = pd.Series(ids if hasattr(ids, "dtype") else list(ids), copy=False)
    # pandas misreads Arrow's categoricals: it counts the categories that no row has.
    if isinstance(column.dtype, pd.ArrowDtype) and column.dtype.type is pd.CategoricalDtype.type:
        return column.astype(pd.ArrowDtype(column.dtype.pyarrow_dtype.value_type))
    return column


def _factorize(ids: Any, name: str) -> tuple[np.ndarray, pd.Index]:
    """`pd.factorize`, for ids that are all there and exact."""
    column = _as_column(ids)
    try:
        codes, found = pd.factorize(column)
    except TypeError as error:
        raise TypeError(f"{name}: ids must be hashable, as numbers and text are: {error}") from None
    floats = _floats(_plain(found))
    if codes.min(initial=0) < 0 or np.isnan(floats).any():
        raise ValueError(f"{name} has missing values where ids should be: drop those rows")
    # From here on a float stands for several whole numbers, so ids may have merged.
    if (np.abs(floats) >= 2.0 ** (np.finfo(floats.dtype).nmant + 1)).any():
        raise ValueError(
            f"{name} has ids that are too long for a float to hold exactly, such as "
            f"{np.abs(floats).max()}: read them as integers or as text"
        )
    return codes, found


def _floats(ids: pd.Index) -> np.ndarray:
    """Those of the ids that are floats."""
    if ids.dtype.kind == "f":
        return ids.to_numpy(getattr(ids.dtype, "numpy_dtype", ids.dtype))
    if ids.dtype == object and "float" in ids.inferred_type:
        return np.array([one for one in ids if isinstance(one, float)])
    return np.empty(0)


def _plain(ids: pd.Index) -> pd.Index:
    return ids.astype(ids.categories.dtype) if isinstance(ids, pd.CategoricalIndex) else ids


def _widened(ids: pd.Index) -> pd.Index:
    """pandas compares signed with unsigned integers in the unsigned type, where 263 may be 7."""
    return ids.astype("uint64") if ids.dtype.kind == "u" and ids.dtype != "uint64" else ids


def _examples(ids: pd.Index) -> list[Any]:
    """One id of each type that occurs."""
    ids = _plain(ids)
    if ids.dtype != object or ids.inferred_type in ("string", "integer"):
        return ids[:1].tolist()
    return list({type(one): one for one in ids}.values())


def _kind(one: Any) -> type:
    for kind in (str, Number, tuple):
        if isinstance(one, kind):
            return kind
    return type(one)
