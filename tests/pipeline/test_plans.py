import numpy as np
import pandas as pd
import pytest

from course_utils.pipeline import History, Popular, TwoStage
from course_utils.pipeline.plans import PlansAtEvents, planned_table
from course_utils.ranking import list_metrics, split_in_time
from tests.pipeline.shops import START, noise

WEEK, HOUR = pd.Timedelta(weeks=1), pd.Timedelta(hours=1)


def offers(n_weeks=12, n_items=20):
    """Each week, everybody buys the three items that are on offer."""
    rng = np.random.default_rng(0)
    items = np.concatenate([rng.choice(n_items, 3, replace=False) for _ in range(n_weeks)])
    starts = START + WEEK * np.arange(n_weeks).repeat(3)
    plans = pd.DataFrame({"item": items, "start": starts, "end": starts + WEEK, "discount": 0.3})
    sales = plans.assign(time=plans["end"] - HOUR)[["item", "time"]]
    return pd.DataFrame({"user": range(40)}).merge(sales, how="cross"), plans


def test_plans_tell_the_ranker_what_the_past_cannot():
    log, plans = offers()
    train, test = split_in_time(log, None, 7)

    def accuracy(plans):
        model = TwoStage([Popular()], plans=plans, horizon_days=7, n_trees=40).fit(train)
        return list_metrics(test, model.recommend(top_n=3), 3)["MAP"].mean()

    assert accuracy(plans) == 1 and accuracy(None) < 0.7


@pytest.mark.parametrize("seed", range(3))
def test_planned_numbers_are_means_over_hours(seed):
    rng = np.random.default_rng(seed)
    log = noise(300, 10, 6, seed=seed)
    starts = START + HOUR * rng.integers(110 * 24, size=60)
    ends = starts + HOUR * rng.integers(1, 500, size=60)
    plans = pd.DataFrame({"item": rng.integers(8, size=60), "start": starts, "end": ends})
    plans["x"] = rng.random(60)
    past, _ = History.of(log, 7).split(rng)
    now = log["time"][log["time"] <= log["time"].max() - WEEK].max()

    def mean(first_week, last_week):
        hours = pd.date_range(now + first_week * WEEK, now + last_week * WEEK - HOUR, freq="h")
        running = plans.merge(hours.to_frame(name="t"), how="cross").query("start <= t < end")
        return running.groupby("item")["x"].sum().reindex(range(6), fill_value=0) / len(hours)

    table = planned_table(plans, past)
    np.testing.assert_allclose(table["planned_x"], mean(0, 1), atol=1e-9)
    np.testing.assert_allclose(table["planned_x_change"], mean(0, 1) - mean(-1, 0), atol=1e-9)
    np.testing.assert_allclose(table["planned_x_rise"], mean(0, 1) - mean(-12, 0), atol=1e-9)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda plans: plans.drop(columns="end"), "end"),
        (lambda plans: plans.assign(discount="30%"), "numbers"),
        (lambda plans: plans.assign(discount=np.nan), "use 0"),
        (lambda plans: plans.astype({"start": str}), "dates"),
        (lambda plans: plans.assign(end=plans["start"]), "end after it starts"),
        (lambda plans: plans.astype({"item": str}), "ids are like"),
        (lambda plans: plans.assign(item=-1), "no item of the plans"),
        (lambda plans: plans[-3:], "add the plans of those weeks"),
        (lambda plans: plans[:-3], "days after the last event"),
    ],
)
def test_plans_that_would_be_ignored_are_refused(spoil, cause):
    log, plans = offers()
    train, _ = split_in_time(log, None, 7)
    with pytest.raises(ValueError, match=cause):
        TwoStage(plans=spoil(plans), horizon_days=7).fit(train)


def test_plans_need_times():
    log, plans = offers()
    with pytest.raises(ValueError, match="column 'time'"):
        TwoStage(plans=plans).fit(log.drop(columns="time"))


def test_plans_need_a_ranker():
    log, plans = offers()
    with pytest.raises(ValueError, match="only the ranker reads plans"):
        TwoStage(plans=plans, n_trees=0).fit(split_in_time(log, None, 7)[0])


def test_editing_the_plans_after_fit_changes_no_list():
    log, plans = offers()
    train, test = split_in_time(log, None, 7)
    model = TwoStage([Popular()], plans=plans, horizon_days=7, n_trees=40).fit(train)
    plans.loc[:, "discount"] = 0.0
    assert list_metrics(test, model.recommend(top_n=3), 3)["MAP"].mean() == 1


def test_each_event_gets_the_plans_that_were_running():
    rng, log = np.random.default_rng(0), noise(300, 10, 6).drop_duplicates(ignore_index=True)
    starts = START + HOUR * (rng.integers(-500, 110 * 24, size=60) + 0.5)
    plans = pd.DataFrame({"item": rng.integers(8, size=60), "start": starts, "x": rng.random(60)})
    plans["end"] = starts + HOUR * rng.integers(1, 900, size=60)
    running = log.reset_index().merge(plans).query("start <= time < end")
    history = History.of(log)
    expected = running.groupby("index")["x"].sum().reindex(history.row, fill_value=0)
    np.testing.assert_allclose(PlansAtEvents(plans, history).of(history)["x"], expected, atol=1e-6)
