import pandas as pd
import pytest

from course_utils.ranking import cut_windows, split_in_time


def daily(unit="ns"):
    days = pd.date_range("2020-01-01", periods=60, unit=unit)
    regular = pd.DataFrame({"user": "regular", "item": range(60), "time": days})
    return pd.concat([regular, regular.tail(1).assign(user="new")]).sample(frac=1, random_state=0)


@pytest.mark.parametrize("unit", ["s", "us", "ns"])
def test_default_windows_hold_whole_days_and_no_cold_user(unit):
    windows = cut_windows(daily(unit))
    spans = [range(8, 46), range(46, 53), range(8, 53), range(53, 60)]
    assert [sorted(rows["item"]) for rows in windows] == [list(span) for span in spans]


def test_end_is_exclusive_and_cold_users_can_stay():
    train, test = split_in_time(daily(), None, 2, end="2020-01-06")
    assert (sorted(train["item"]), sorted(test["item"])) == ([0, 1, 2], [3, 4])
    assert "new" in set(split_in_time(daily(), keep_cold=True)[1]["user"])


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda rows: rows.drop(columns="time"), {}, "no column 'time'"),
        (lambda rows: rows.assign(time=1), {}, "must hold dates"),
        (lambda rows: rows.assign(time=pd.NaT), {}, "missing values"),
        (lambda rows: rows.head(0), {}, "is empty"),
        (lambda rows: rows.assign(user=range(61)), {}, "no user has rows both"),
        (lambda rows: rows, {"test_days": 90}, "window before .* is empty"),
        (lambda rows: rows, {"test_days": 0}, "test_days must be positive"),
        (lambda rows: rows, {"label_days": 45}, "leaves no history"),
    ],
)
def test_bad_input_is_named(change, options, cause):
    with pytest.raises(ValueError, match=cause):
        cut_windows(change(daily()), **options)


@pytest.mark.parametrize("n_strays", [1, 3])
@pytest.mark.parametrize("days_later", [10, 400])
def test_stray_last_rows_are_not_taken_for_the_test(n_strays, days_later):
    log = pd.concat([daily()] * 20)
    last = log["time"].max()
    strays = log.head(n_strays).assign(time=last + pd.Timedelta(days=days_later))
    with_strays = pd.concat([log, strays])
    with pytest.raises(ValueError, match=f"only {n_strays} of the rows.* after 2020-02-29"):
        split_in_time(with_strays, None)
    with pytest.raises(ValueError, match="of the rows|is empty"):
        cut_windows(with_strays)
    _, test = split_in_time(with_strays, None, end="2020-03-01")
    assert set(test["item"]) == set(range(53, 60))


def test_the_end_is_read_in_the_time_zone_of_the_rows():
    log = daily().assign(time=lambda rows: rows["time"].dt.tz_localize("Asia/Tokyo"))
    for end in ("2020-01-06", "2020-01-05 15:00Z"):
        assert sorted(split_in_time(log, None, 2, end=end)[1]["item"]) == [3, 4]
    with pytest.raises(ValueError, match="has a time zone"):
        split_in_time(daily(), end="2020-01-05 15:00Z")
