import pandas as pd
import pyarrow as pa
import pytest

from course_utils.data.cells import BadCell
from course_utils.data.times import as_times

MOMENTS = pd.DatetimeIndex(["2024-02-01 10:30", "2024-05-15 18:00"])


def parse(cells, time_format=None):
    return as_times(pa.chunked_array([cells]), time_format).to_pandas().tolist()


@pytest.mark.parametrize(
    "pattern",
    [
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y-%m-%d %H:%M:%S UTC",
        "%Y/%m/%d %H:%M",
        "%d/%m/%Y %H:%M",
        "%m/%d/%Y %I:%M %p",
        "%d.%m.%Y %H:%M:%S",
        "%d %b %Y %H:%M",
        "%Y%m%d%H%M",
    ],
)
def test_forms_with_one_reading_need_no_option(pattern):
    assert parse(list(MOMENTS.strftime(pattern))) == list(MOMENTS)
    assert parse(list(MOMENTS[::-1].strftime(pattern))) == list(MOMENTS[::-1])


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_the_size_of_a_unix_time_tells_its_unit(unit):
    assert parse(MOMENTS.as_unit(unit).asi8.astype(str).tolist()) == list(MOMENTS)


@pytest.mark.parametrize(
    ("cell", "time_format", "expected"),
    [
        ("2024-02-01T01:00:00+02:00", None, "2024-01-31 23:00"),
        ("2024/02/01", None, "2024-02-01"),
        ("20240201", None, "2024-02-01"),
        ("05/05/2024", None, "2024-05-05"),
        ("1706783400.25", None, "2024-02-01 10:30:00.25"),
        ("01/02/2024", "%d/%m/%Y", "2024-02-01"),
        ("1/2/24", "%m/%d/%y", "2024-01-02"),
        ("45323.4375", "spreadsheet", "2024-02-01 10:30"),
        ("60", "s", "1970-01-01 00:01"),
    ],
)
def test_single_values(cell, time_format, expected):
    assert parse([cell], time_format) == [pd.Timestamp(expected)]


@pytest.mark.parametrize(
    ("cells", "time_format", "index", "problem"),
    [
        (["05/05/2024", "01/02/2024"], None, 1, "the day or the month first"),
        (["13/02/2024", "14/02/2024", "02/15/2024"], None, 2, "does not fit '%d/%m/%Y'"),
        (["2024-02-01", "2024-13-02"], None, 1, "does not fit"),
        (["2024-02-01 10:00+02:00", "2024-02-01 10:00"], None, 1, "does not fit"),
        (["2024-02-01", " "], None, 1, "is a missing value"),
        (["01/02/24"], None, 0, "give time_format"),
        (["45323"], None, 0, "'spreadsheet'"),
        (["1706783400", "1706783400000"], None, 1, "far from the times above"),
        (["1706783400000"], "s", 0, "out of range"),
        (["2024-02-01", "9999-12-31"], None, 1, "out of range"),
    ],
)
def test_doubtful_times_are_refused(cells, time_format, index, problem):
    with pytest.raises(BadCell) as raised:
        parse(cells, time_format)
    assert raised.value.index == index
    assert problem in raised.value.problem


def test_an_unknown_format_lists_the_known_ones():
    with pytest.raises(ValueError, match="'spreadsheet'"):
        parse(["1"], "unix")
