import numpy as np
import pandas as pd
import pytest

from course_utils.pipeline import History
from course_utils.pipeline.features import Features
from course_utils.solutions.capstone import decayed_counts
from tests.pipeline.shops import START, clubs, noise

DAY = pd.Timedelta(days=1)


def test_decayed_counts_agree_with_the_exercise():
    log = noise(500, 9, 14).drop_duplicates()
    history = History.of(log)
    expected = decayed_counts(log, log["time"].max(), 11).pivot(index="user", columns="item")
    assert history.matrix(history.weights(11)).toarray() == pytest.approx(
        expected.fillna(0).to_numpy(), rel=1e-5
    )


def test_pair_features_agree_with_pandas():
    log = noise(400, 6, 20).drop_duplicates()
    log["age"] = (log["time"].max() - log["time"]) / pd.Timedelta(days=1)
    log["visits_ago"] = log.groupby("user")["age"].rank(method="dense") - 1
    pairs = log.groupby(["user", "item"])
    expected = {
        "times_chosen": pairs.size(),
        "days_since_last": pairs["age"].min(),
        "days_since_first": pairs["age"].max(),
        "visits_since_last": pairs["visits_ago"].min(),
        "usual_gap": pairs["age"].agg(lambda ages: ages.sort_values().diff().mean()),
        "last_gap": pairs["age"].agg(lambda ages: ages.nsmallest(2).diff().max()),
    }
    grid = pd.MultiIndex.from_product([range(6), range(20)])
    history = History.of(log)
    found = Features(history, repeats=True, plans=None).of(history, *map(np.array, grid.codes))
    for name, values in expected.items():
        assert found[name] == pytest.approx(values.reindex(grid).fillna(0).to_numpy(), rel=1e-5)


def test_an_offer_and_a_return_are_seen():
    weeks = START + pd.to_timedelta(np.arange(20), "W")
    weekly = pd.DataFrame({"user": range(30), "item": 0}).merge(
        weeks.to_frame(name="time"), "cross"
    )
    on_offer = pd.DataFrame({"user": range(30), "item": 1, "time": weeks[10]})
    history = History.of(pd.concat([weekly, on_offer]), 7)
    found = Features(history, repeats=True, plans=None).of(
        history, np.array([0, 0]), np.array([0, 1])
    )
    assert found["surge_at_last"][0] == pytest.approx(1, abs=0.1) and found["surge_at_last"][1] > 5
    assert found["item_returns_soon"] == pytest.approx([1, 0], abs=0.02)
    assert found["share_of_visits"][0] == pytest.approx(1)


def test_a_till_line_twice_is_no_repeat():
    log = clubs().assign(time=lambda rows: START + pd.to_timedelta(rows.index, "h"))
    assert not History.of(pd.concat([log, log])).has_repeats
    assert not History.of(pd.concat([clubs(), clubs()])).has_repeats
    assert History.of(pd.concat([log, log.assign(time=log["time"] + DAY)])).has_repeats


@pytest.mark.parametrize("days_late", [[400], [20], [30, 400, 9_000]])
def test_a_few_rows_dated_long_after_the_rest_do_not_move_the_end(days_late):
    log = noise(3_000, 400, 50, n_days=500)
    strays = log.head(len(days_late)).assign(time=log["time"].max() + DAY * np.array(days_late))
    clean, spoilt = History.of(log), History.of(pd.concat([log, strays]))
    assert (spoilt.now, spoilt.horizon_days) == (clean.now, clean.horizon_days)
    assert clean.now == log["time"].max() and spoilt.age.min() == 0


def test_an_order_breaks_the_ties_of_dates():
    log = pd.DataFrame({"user": 0, "item": [0, 1, 2], "order": [2, 1, 0]})
    history = History.of(log.assign(time=[START, START, START + DAY]))
    assert history.item[history.sequence(0)].tolist() == [1, 0, 2]


@pytest.mark.parametrize("storage", ["pyarrow", "numpy_nullable"])
def test_any_storage_of_the_columns_gives_the_same_events(storage):
    log = noise(300, 9, 14).assign(weight=2.5, order=range(300))
    plain, other = History.of(log), History.of(log.convert_dtypes(dtype_backend=storage))
    for name in ("user", "item", "age", "visit", "weight"):
        assert getattr(other, name).tolist() == getattr(plain, name).tolist()


@pytest.mark.parametrize(
    ("log", "days"),
    [
        (noise(20_000, 400, 50, n_days=200), 7),
        (noise(5_000, 400, 50, n_days=6), 0.875),
        (noise(3_000, 400, 50, n_days=1_000), 112),
        (noise(300, 20, 50, n_days=200), 28),
        (clubs(), None),
        (clubs().assign(time=START), None),
    ],
)
def test_the_horizon_suits_the_log(log, days):
    assert History.of(log).horizon_days == days


def test_without_times_a_fifth_of_each_user_is_held_out():
    log = pd.concat([clubs(per_user=10), pd.DataFrame({"user": [999], "item": [0]})])
    past, future = History.of(log).split(np.random.default_rng(0))
    assert np.bincount(future.user).tolist() == [2] * 150
    assert np.bincount(past.user).tolist() == [8] * 150 + [1]
