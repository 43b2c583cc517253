"""Turn a column of cells into ids or numbers, or point to the first cell at fault."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

#: What databases and spreadsheets write for no value. `NA` is not here: it is also Namibia.
MISSING = pa.array(["", "\\N", "NULL", "null", "(null)", "#N/A", "<NA>", "NaN"])


@dataclass
class BadCell(Exception):
    """The cell at `index` cannot be read. `problem` ends a sentence that starts with its value."""

    index: int
    problem: str


def refuse(is_bad: pa.ChunkedArray, problem: str) -> None:
    """Raise for the first cell that `is_bad`, if there is one."""
    if pc.any(is_bad).as_py():
        raise BadCell(pc.index(is_bad, True).as_py(), problem)


def try_cast(cells: pa.ChunkedArray, kind: pa.DataType | str) -> pa.ChunkedArray | None:
    """The cells as another type, or None unless all of them convert."""
    try:
        # Arrow carries on past a failure, slowly; most wrong guesses fail on the first cell.
        cells[:1].cast(kind)
        return cells.cast(kind)
    except pa.ArrowInvalid:
        return None


def cast(cells: pa.ChunkedArray, kind: pa.DataType | str, problem: str) -> pa.ChunkedArray:
    """The cells as another type; `problem` describes one that does not convert."""
    if (converted := try_cast(cells, kind)) is not None:
        return converted
    index = bisect_left(
        range(len(cells)), True, key=lambda last: try_cast(cells[: last + 1], kind) is None
    )
    raise BadCell(index, problem)


def required(values: pa.ChunkedArray) -> pa.ChunkedArray:
    refuse(values.is_null(nan_is_null=True), "is a missing value: fill it in, or remove the row")
    return values


def distinct(values: pa.ChunkedArray) -> pa.ChunkedArray:
    if not pc.all(pc.less(values[:-1], values[1:]), min_count=0).as_py():  # Quicker than hashing.
        refuse(pa.array(values.to_pandas().duplicated()), "is listed twice")
    return values


def as_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Text without the spaces around it, and missing where a cell has no value."""
    text = pc.utf8_trim_whitespace(cells.cast(pa.string()))
    is_missing = pc.or_(pc.is_in(text, MISSING), cells.is_null(nan_is_null=True))
    return pc.if_else(is_missing, None, text) if pc.any(is_missing).as_py() else text


def as_labels(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Text that names something. A whole float gives its digits."""
    if not pa.types.is_floating(cells.type):
        return as_text(cells)
    exact_below = 2.0 ** (np.finfo(cells.type.to_pandas_dtype()).nmant + 1)
    refuse(
        pc.greater_equal(pc.abs(cells), exact_below),
        "is a float too large to be exact: export the column again as text or as integers",
    )
    digits = cells.cast("int64", safe=False).cast(pa.string())
    return pc.if_else(pc.equal(cells, pc.floor(cells)), digits, as_text(cells))


def as_ids(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    ids = required(as_labels(cells))
    if pc.any(pc.match_substring(ids, "+")).as_py():
        refuse(
            pc.match_substring_regex(ids, r"^\d([.,]\d+)?[eE]\+\d\d$"),
            "is an id written as a float, and may be rounded: export the column again as text",
        )
    return ids


def as_integers(cells: pa.ChunkedArray, kind: str = "int64") -> pa.ChunkedArray:
    """Whole numbers, with or without leading zeros."""
    return cast(required(as_text(cells)), kind, f"is not a whole number ({kind})")


def as_numbers(cells: pa.ChunkedArray, kind: str = "float64") -> pa.ChunkedArray:
    """Finite numbers with a decimal point or comma, or missing values."""
    text = as_text(cells)
    if pc.any(pc.match_substring(text, ",")).as_py():
        refuse(
            pc.match_substring_regex(text, r"^-?[1-9]\d{0,2}[.,]\d{3}$"),
            "may be in thousands or have decimals: save it without digit grouping",
        )
        text = pc.replace_substring(text, ",", ".")
    numbers = cast(text, kind, "is not a number")
    refuse(pc.is_inf(numbers), "is not a finite number")
    return numbers


def as_exact_numbers(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Integers if possible, since floats would make large neighbours equal."""
    whole = try_cast(as_text(cells), "int64")
    return required(as_numbers(cells) if whole is None else whole)
