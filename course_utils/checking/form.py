"""Slips of form that any exercise may meet: the right values, handed over in another shape.

Each is known by what mends it. If the mended results pass, the answer has the idea.
"""

import itertools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from course_utils.checking.records import Case, Mistake

Mend = Callable[[Any, Any], Any]
_MAX_PARTS = 4


def _whole_numbers(value: Any, _: Any) -> Any:
    array = np.asarray(value)
    return array.astype(np.int64) if array.dtype.kind == "f" and (array % 1 == 0).all() else value


def _transposed(value: Any, _: Any) -> Any:
    return value.T if hasattr(value, "T") else np.transpose(value)


def _reshaped(value: Any, expected: Any) -> Any:
    return np.reshape(np.asarray(value), np.shape(expected))


def _unwrapped(value: Any, _: Any) -> Any:
    [only] = value.values() if isinstance(value, Mapping) else value
    return only


def _as_columns(value: Any, expected: Any) -> Any:
    if isinstance(value, Mapping):
        value = pd.Series(value)
    return _renamed(value.reset_index(), expected)


def _renamed(value: Any, expected: Any) -> Any:
    table = pd.DataFrame(value)
    lacking = [column for column in expected.columns if column not in table.columns]
    spare = [column for column in table.columns if column not in expected.columns]
    return table.rename(columns=dict(zip(spare[-len(lacking) :], lacking, strict=False)))


def _indexed(value: Any, _: Any) -> Any:
    return value.set_index(value.select_dtypes(exclude="number").columns[0])


def _in_expected_container(value: Any, expected: Any) -> Any:
    if isinstance(expected, pd.DataFrame):
        table = pd.DataFrame(value)
        return table if set(expected.columns) <= set(table.columns) else table.T
    if isinstance(expected, Mapping):
        return dict(value)
    if isinstance(value, set):
        value = sorted(value)  # A set's own order changes from run to run.
    items = list(
        value.values() if isinstance(value, Mapping) and isinstance(expected, tuple) else value
    )
    if isinstance(expected, tuple):
        return tuple(items)
    return set(items) if isinstance(expected, set) else items


def _unzipped(value: Any, expected: Any) -> Any:
    return tuple(map(list, zip(*value, strict=True))) if len(value) else ([],) * len(expected)


def _without_scores(value: Any, _: Any) -> Any:
    return list(value.index) if isinstance(value, pd.Series) else [item for item, _ in value]


def _from_zero(value: Any, _: Any) -> Any:
    array = np.asarray(value)
    return array - 1 if array.ndim and array.dtype.kind in "iu" and array.min() > 0 else value


def _as_numbers(value: Any, expected: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return value.astype(expected.select_dtypes("integer").dtypes.to_dict())
    if isinstance(value, str):
        return int(value)
    if isinstance(value, Mapping):
        return {_as_numbers(key, None): number for key, number in value.items()}
    if isinstance(value, list | tuple | set):
        return type(value)(_as_numbers(part, None) for part in value)
    return value.astype(np.int64) if value.dtype.kind in "UO" else value


def _as_shares(value: Any, expected: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        shares = [
            name for name, column in expected.select_dtypes("float").items() if column.max() <= 1
        ]
        return value.assign(**{column: value[column] / 100 for column in shares})
    if isinstance(value, Mapping):
        return {name: number / 100 for name, number in value.items()}
    return value / 100 if hasattr(value, "__truediv__") else np.divide(value, 100)


def _unrounded(value: Any, expected: Any) -> Any:
    """The expected value, if this is that value rounded to two decimals or more."""
    if isinstance(value, Mapping):
        return {name: _unrounded(number, expected[name]) for name, number in value.items()}
    if isinstance(value, pd.DataFrame):
        shared = expected.select_dtypes("float").columns
        return value.assign(**{c: _unrounded(value[c], expected[c].to_numpy()) for c in shared})
    given, exact = np.asarray(value, dtype=float), np.asarray(expected, dtype=float)
    is_rounded = any(np.allclose(given, exact.round(n), 0, 1e-9) for n in range(2, 7))
    return expected if given.shape == exact.shape and is_rounded else value


def _anywhere(mend: Mend) -> Callable[[Case, Any], Iterator[Any]]:
    """The mend tried on the whole result, and on every choice of a tuple's parts."""

    def tried(value: Any, expected: Any) -> Any:
        try:
            return mend(value, expected)
        except Exception:
            return value

    def candidates(case: Case, result: Any) -> Iterator[Any]:
        yield tried(result, case.expected)
        if isinstance(result, tuple) and len(result) <= _MAX_PARTS:
            is_alike = isinstance(case.expected, tuple) and len(case.expected) == len(result)
            parts = case.expected if is_alike else [None] * len(result)
            choices = [(part, tried(part, e)) for part, e in zip(result, parts, strict=True)]
            yield from itertools.islice(itertools.product(*choices), 1, None)

    return candidates


def _reordered(_: Case, result: Any) -> Iterator[Any]:
    if isinstance(result, tuple) and len(result) <= _MAX_PARTS:
        yield from itertools.islice(itertools.permutations(result), 1, None)


def _trimmed(_: Case, result: Any) -> Iterator[Any]:
    if isinstance(result, tuple) and len(result) <= _MAX_PARTS + 1:
        yield from itertools.combinations(result, len(result) - 1)
        yield from result


FORM_SLIPS = [
    Mistake(name, advice, mends=mends)
    for name, advice, mends in [
        (
            "parts_out_of_order",
            "the parts of the result are in another order than the docstring's.",
            _reordered,
        ),
        (
            "floats",
            "the values are right, but they are floats: make them integers.",
            _anywhere(_whole_numbers),
        ),
        (
            "from_one",
            "these numbers start at 1, but rows and columns are counted from 0.",
            _anywhere(_from_zero),
        ),
        (
            "text",
            "the values are right, but whole numbers have become text: keep them as they came.",
            _anywhere(_as_numbers),
        ),
        (
            "column_names",
            "the values are right, but a column has another name than in the docstring.",
            _anywhere(_renamed),
        ),
        (
            "in_the_index",
            "the values are right, but some should be columns, not the index: see `reset_index`.",
            _anywhere(_as_columns),
        ),
        (
            "not_the_index",
            "the values are right, but the names should be the index, not a column.",
            _anywhere(_indexed),
        ),
        (
            "transposed",
            "the values are right, but rows and columns are swapped.",
            _anywhere(_transposed),
        ),
        (
            "container",
            "the values are right, but not in the kind of container that the docstring asks for.",
            _anywhere(_in_expected_container),
        ),
        (
            "wrapped",
            "the result is right, but wrapped in one more list, array or dict.",
            _anywhere(_unwrapped),
        ),
        (
            "shape",
            "the values are right, but the array has another shape than the docstring's.",
            _anywhere(_reshaped),
        ),
        (
            "zipped",
            "the values are right, but paired up: return each part as a list of its own.",
            _anywhere(_unzipped),
        ),
        (
            "with_scores",
            "the items are right, but return them alone, without their scores.",
            _anywhere(_without_scores),
        ),
        (
            "extra_part",
            "the result is right, but has more parts than the docstring asks for.",
            _trimmed,
        ),
        ("percent", "this is a percentage: return a share, from 0 to 1.", _anywhere(_as_shares)),
        (
            "rounded",
            "the values are right, but rounded: return them as they are.",
            _anywhere(_unrounded),
        ),
    ]
]
