import numpy as np
import pandas as pd
import pytest
from scipy import stats

from course_utils.intervals import mean_interval, paired_interval


def test_intervals_agree_with_scipy():
    a, b = np.random.default_rng(0).normal(size=(2, 30))
    assert mean_interval(a)[1:] == pytest.approx(stats.ttest_1samp(a, 0).confidence_interval())
    expected = stats.ttest_rel(a, b).confidence_interval(0.9)
    assert paired_interval(a, b, 0.9)[1:] == pytest.approx(expected)


def test_an_estimate_prints_its_interval():
    assert f"{mean_interval([1, 1]):.1f}" == "1.0 [1.0, 1.0]"


def test_unpaired_or_empty_values_are_refused():
    with pytest.raises(ValueError, match="equal shapes"):
        paired_interval([1, 2], [1])
    with pytest.raises(ValueError, match="non-empty"):
        mean_interval([])


@pytest.mark.parametrize(
    "users",
    [range(6), list("fbdace"), pd.CategoricalIndex(list("fbdace")), [(n, "a") for n in range(6)]],
)
def test_two_series_are_paired_by_user(users):
    a, b = np.random.default_rng(0).normal(size=(2, 6))
    index = pd.Index(users)
    expected = stats.ttest_rel(a, b).confidence_interval()
    values, baseline = pd.Series(a, index), pd.Series(b, index)
    for pair in ((values, baseline.sort_values()), (values.sort_values(), baseline)):
        assert paired_interval(*pair)[1:] == pytest.approx(expected)


def test_values_without_users_are_paired_by_position():
    by_user = pd.Series([1, 2, 4], [30, 10, 20])
    expected = mean_interval([1, 1, 3])
    assert paired_interval(by_user, [0, 1, 1]) == expected
    assert paired_interval(by_user, pd.Series([0, 1, 1])) == expected
    assert paired_interval(by_user.set_axis([7, 7, 8]), pd.Series([0, 1, 1], [7, 7, 8])) == expected


@pytest.mark.parametrize(
    ("users", "others", "cause"),
    [
        ([7, 8, 9], [7, 8, 6], "different users"),
        ([7, 8, 9], ["7", "8", "9"], "different users"),
        ([7, 8, 9], pd.Index(["7", "8", "9"], "large_string[pyarrow]"), "different users"),
        ([7, 7, 8], [8, 7, 7], "repeats a user"),
    ],
)
def test_series_of_other_users_are_refused(users, others, cause):
    with pytest.raises(ValueError, match=cause):
        paired_interval(pd.Series([1, 2, 3], users), pd.Series([1, 2, 3], others))
