"""Read a column of times, and never guess between two readings of it."""

import re
import warnings

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

from course_utils.data.cells import (
    BadCell,
    as_exact_numbers,
    as_text,
    cast,
    refuse,
    required,
    try_cast,
)

TIME = pa.timestamp("ns")
# Text is parsed to microseconds first: older Arrow lets nanoseconds overflow unnoticed.
ISO_TIME, ISO_TIME_WITH_ZONE = pa.timestamp("us"), pa.timestamp("us", "UTC")
TICKS_A_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
# From 1980 to 2100 the four units do not overlap, so the size of a Unix time tells its unit.
LIKELY_SECONDS = (315_532_800, 4_102_444_800)
LARGEST_SECONDS = 9e9
SPREADSHEET_DAY_OF_1970 = 25_569
# 20240315 and the like, which are dates although they are numbers.
PACKED_DATE = re.compile(r"(199|20\d)\d(\d\d){2,5}")


def _from_unix(numbers: pa.ChunkedArray, unit: str) -> pa.ChunkedArray:
    ticks = TICKS_A_SECOND[unit]
    size = pc.abs(numbers.cast("float64", safe=False))
    in_range = pc.less(size, LARGEST_SECONDS * ticks)
    refuse(pc.invert(in_range), f"is out of range for a Unix time in {unit}")
    if pa.types.is_integer(numbers.type):
        return pc.multiply(numbers, 10**9 // ticks).cast(TIME)
    microseconds = pc.round(pc.multiply(numbers, 10**6 / ticks)).cast("int64")
    return _from_unix(microseconds, "us")


def _unix_unit(numbers: pa.ChunkedArray) -> str:
    numbers = numbers.cast("float64", safe=False)
    advice = "give time_format: 's' or 'ms' for Unix times, 'spreadsheet' for day numbers"
    for unit, ticks in TICKS_A_SECOND.items():
        low, high = (float(seconds * ticks) for seconds in LIKELY_SECONDS)
        if low <= numbers[0].as_py() <= high:
            outside = pc.or_(pc.less(numbers, low), pc.greater(numbers, high))
            refuse(outside, f"is far from the times above it; if it is right, {advice}")
            return unit
    raise BadCell(0, f"is no Unix time from 1980 to 2100; {advice}")


def _with_pattern(text: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    """The times that fit a `strptime` pattern; the others are missing."""
    distinct = pc.unique(text)
    times = pd.to_datetime(distinct.to_pandas(), format=pattern, errors="coerce", utc=True)
    times = times.where(times.dt.year.between(1678, 2261))
    return pa.chunked_array([pa.array(times).cast(TIME)]).take(pc.index_in(text, distinct))


def _likely_patterns(example: str) -> list[str]:
    # pandas recognises a 12-hour clock only in the morning.
    example = re.sub(r"\d+(:[\d:]+ ?)[AP]M", r"01\1AM", example)
    with warnings.catch_warnings(action="ignore"):
        guesses = {guess_datetime_format(example, dayfirst=first) for first in (True, False)}
    if "May" in example:  # Its full name is also its short one.
        guesses |= {guess.replace("%B", "%b") for guess in guesses if guess}
    # Nobody writes year, day, month; and without a year and a day it is no date.
    return sorted(
        guess
        for guess in guesses
        if guess and "%Y" in guess and "%d" in guess and not re.match(r"%Y\W*%d", guess)
    )


def _from_words(text: pa.ChunkedArray) -> pa.ChunkedArray:
    patterns = _likely_patterns(text[0].as_py())
    if not patterns:
        raise BadCell(0, "is not a time in a known form: give time_format, such as '%d/%m/%y'")
    readings = {pattern: _with_pattern(text, pattern) for pattern in patterns}
    best, *others = sorted(patterns, key=lambda pattern: readings[pattern].null_count)
    refuse(readings[best].is_null(), f"does not fit {best!r}, as other rows do")
    for other in others:
        if readings[other].null_count == 0:
            refuse(
                pc.not_equal(readings[best], readings[other]),
                f"may have the day or the month first: give time_format={best!r} or {other!r}",
            )
    return readings[best]


def _detected(text: pa.ChunkedArray) -> pa.ChunkedArray:
    for kind in (ISO_TIME, ISO_TIME_WITH_ZONE):
        if (iso_times := try_cast(text, kind)) is not None:
            return cast(iso_times, TIME, "is out of range")
    first = text[0].as_py()
    if PACKED_DATE.fullmatch(first):
        dates = _with_pattern(text, "%Y%m%d%H%M%S"[: len(first) - 2])
        if dates.null_count == 0:
            return dates
    if re.fullmatch(r"-?\d+([.,]\d+)?(e\+\d+)?", first):
        numbers = as_exact_numbers(text)
        return _from_unix(numbers, _unix_unit(numbers))
    return _from_words(text)


def as_times(cells: pa.ChunkedArray, time_format: str | None = None) -> pa.ChunkedArray:
    """The cells as times; `read_interactions` describes `time_format`."""
    if pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type):
        return cast(required(cells), TIME, "is out of range")
    if time_format == "iso":
        times = try_cast(cells, ISO_TIME)
        if times is None:
            times = cast(as_text(cells), ISO_TIME, "is not a date such as 2020-09-22")
        return as_times(times)
    text = required(as_text(cells))
    if time_format is None:
        return _detected(text)
    if time_format in TICKS_A_SECOND:
        return _from_unix(as_exact_numbers(text), time_format)
    if time_format == "spreadsheet":
        days = pc.subtract(as_exact_numbers(text).cast("float64"), SPREADSHEET_DAY_OF_1970)
        return _from_unix(pc.round(pc.multiply(days, 86_400)), "s")
    if "%" not in time_format:
        raise ValueError(
            "time_format must be a pattern such as '%d/%m/%Y', 'iso', 'spreadsheet' or one of "
            f"{list(TICKS_A_SECOND)}, not {time_format!r}"
        )
    times = _with_pattern(text, time_format)
    refuse(times.is_null(), f"does not fit {time_format!r}")
    return times
