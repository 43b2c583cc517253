import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from course_utils.ranking import add_negatives

IDS = st.integers(0, 12)


@given(st.lists(st.tuples(IDS, IDS)), st.lists(IDS, min_size=1), st.integers(0, 4), st.booleans())
def test_each_user_gets_their_positives_and_as_many_negatives_as_are_left(pairs, items, n, fixed):
    positives = pd.DataFrame(pairs, columns=["user", "item"], dtype=int)
    rows = add_negatives(positives, items, n, per_user=n if fixed else None)
    assert not rows.duplicated(["user", "item"]).any()
    assert {(user, item) for user, item, label in rows.to_numpy() if label} == set(pairs)
    for user, own in positives.groupby("user")["item"]:
        drawn = {item for u, item, label in rows.to_numpy() if u == user and not label}
        left = set(items) - set(own)
        assert drawn <= left and len(drawn) == min(n if fixed else n * own.nunique(), len(left))


def test_draws_are_uniform_independent_between_users_and_seeded():
    positives = pd.DataFrame({"user": range(9000), "item": 0})
    rows = add_negatives(positives, range(6), 1)
    drawn = rows["item"][rows["label"] == 0].to_numpy() - 1
    assert chisquare(np.bincount(drawn[::2] * 5 + drawn[1::2])).pvalue > 0.001
    assert rows.equals(add_negatives(positives, range(6), 1))
    assert not rows.equals(add_negatives(positives, range(6), 1, seed=1))


@pytest.mark.parametrize("dtype", ["str", "category"])
def test_text_ids_stay_as_written(dtype):
    positives = pd.DataFrame({"user": ["NA"], "item": ["007"]}).astype(dtype)
    rows = add_negatives(positives, pd.Series(["7", "007"], dtype=dtype))
    assert rows.to_numpy().tolist() == [["NA", "007", 1], ["NA", "7", 0]]


def test_a_huge_number_of_negatives_gives_all_that_are_left():
    positives = pd.DataFrame({"user": 0, "item": [0, 1, 2]})
    assert len(add_negatives(positives, range(5), 2**62)) == 5


@pytest.mark.parametrize(("items", "n"), [([], 2), ([1, None], 2), ([1], -1), ([1], 1.5)])
def test_bad_settings_are_refused(items, n):
    with pytest.raises(ValueError, match="items must|items has missing|whole number"):
        add_negatives(pd.DataFrame({"user": [0], "item": [0]}), items, n)


def test_long_ids_are_not_rounded_to_the_floats_of_the_pool():
    with pytest.raises(ValueError, match="too long for a float"):
        add_negatives(pd.DataFrame({"user": [0], "item": [2**62 + 1]}), [7.0, 8.0])
