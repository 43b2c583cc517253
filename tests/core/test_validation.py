import pandas as pd
import pytest

from course_utils.core.validation import dates, has_column, require_columns, require_whole


def test_an_optional_column_is_there_or_absent_but_never_misspelt():
    assert has_column(pd.DataFrame({"time": [1], "Time": [2]}), "log", "time")
    assert not has_column(pd.DataFrame({"timer": [1], 0: [2]}), "log", "time")
    for spelling in ("Time", " TIME "):
        with pytest.raises(ValueError, match=f"log has a column '{spelling}': rename it"):
            has_column(pd.DataFrame({spelling: [1]}), "log", "time")


def test_what_is_no_plain_table_is_refused():
    with pytest.raises(ValueError, match="more than one column named 'user'"):
        require_columns(pd.DataFrame([[1, 2]], columns=["user", "user"]), "log", "user")
    with pytest.raises(TypeError, match="log must be a DataFrame, not dict"):
        require_columns({"user": [1]}, "log", "user")


@pytest.mark.parametrize(
    "dtype", ["datetime64[s]", "category", "timestamp[us][pyarrow]", "date32[pyarrow]"]
)
def test_dates_are_read_from_any_storage(dtype):
    days = pd.Series(pd.to_datetime(["2020-03-01", "1999-12-31"]), [5, 5])
    found = dates(days.astype(dtype).to_frame("time"), "log")
    pd.testing.assert_series_equal(found.dt.as_unit("s"), days.dt.as_unit("s"), check_names=False)


@pytest.mark.parametrize("value", [-1, 1.0, True, None, "1"])
def test_only_whole_numbers_are_counts(value):
    with pytest.raises(ValueError, match="seed must be a whole number of at least 0"):
        require_whole(0, k=0, seed=value)
