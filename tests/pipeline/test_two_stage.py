import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_utils.pipeline import History, Popular, Repeats, TwoStage, batches
from course_utils.pipeline.learning import backtest_sources
from course_utils.pipeline.retrieval import Retrieval
from course_utils.pipeline.tuning import usual_sources
from course_utils.ranking import list_metrics, split_in_time
from tests.pipeline.shops import START, clubs, noise, rhythms

TRAIN, TEST = split_in_time(rhythms(), None, 7)


@pytest.fixture(scope="module")
def model():
    return TwoStage(n_trees=30, horizon_days=7).fit(TRAIN)


def accuracy(model):
    return list_metrics(TEST, model.recommend(top_n=4), 4)["MAP"].mean()


def test_the_ranker_learns_a_rhythm_that_no_source_knows(model):
    assert accuracy(model) > 0.95
    assert accuracy(model.without("ranker")) < 0.3


def test_without_a_source_its_candidates_go_and_the_original_stays(model):
    before = model.recommend()
    lesser = model.without("popular")
    kept = model.candidates().drop(columns=model.candidates([0]).filter(regex="^popular").columns)
    kept = kept.dropna(subset=kept.filter(like="_rank").columns, how="all", ignore_index=True)
    pd.testing.assert_frame_equal(lesser.candidates(), kept)
    assert accuracy(lesser) > 0.95
    pd.testing.assert_frame_equal(model.recommend(), before)


def test_no_feature_sees_the_window_that_it_predicts():
    log = noise(3_000, 30, 40, n_days=60)
    late = log["time"] > log["time"].max() - pd.Timedelta(days=7)
    changed = log.assign(item=log["item"].mask(late, (log["item"] + 1) % 40))
    histories = History.of(log, 7), History.of(changed, 7)
    first, second = (
        backtest_sources(Retrieval(each, usual_sources(each, True), True, None), [], 1, 0)[1]
        for each in histories
    )
    del first["n_possible"], second["n_possible"]
    assert not first.pop("chosen").equals(second.pop("chosen"))
    pd.testing.assert_frame_equal(first, second)


@pytest.mark.parametrize("dtype", [str, object, "category"])
def test_text_ids_in_any_row_order_give_the_same_lists(model, dtype):
    def as_text(rows):
        return rows.assign(**{c: rows[c].map("{:03}".format) for c in ("user", "item")})

    rows = as_text(TRAIN).sample(frac=1, random_state=0).astype({"user": dtype, "item": dtype})
    lists = TwoStage(n_trees=30, horizon_days=7).fit(rows).recommend()
    pd.testing.assert_frame_equal(lists, as_text(model.recommend()), check_dtype=False)


def test_a_list_does_not_depend_on_its_batch(model, monkeypatch):
    whole = model.recommend().set_index("user")
    monkeypatch.setattr(batches, "MAX_BATCH_USERS", 2)
    some = model.recommend([9, 4, 9, 7]).set_index("user")
    pd.testing.assert_frame_equal(some, whole.loc[[9, 4, 7]])


def test_a_new_user_gets_what_is_popular(model):
    lists = model.recommend([-1, 3, -2]).set_index("user")
    alone = TwoStage([Popular()], n_trees=0, horizon_days=7).fit(TRAIN)
    popular = alone.recommend([3])["item"].tolist()
    assert lists.loc[-1, "item"].tolist() == lists.loc[-2, "item"].tolist() == popular
    assert lists["score"].isna().tolist() == [True] * 12 + [False] * 12 + [True] * 12
    assert set(model.explain(-1)["proposed_by"]) == {"filled with popular items"}


def test_an_explanation_matches_the_list_and_the_log(model):
    why = model.explain(5, top_n=4)
    assert why["item"].tolist() == model.recommend([5], 4)["item"].tolist()
    own = TRAIN[TRAIN["user"] == 5].groupby("item").size()
    assert why["times_chosen"].tolist() == own[why["item"]].tolist()
    assert why["days_since_last"].tolist() == [21] * 4
    assert why["proposed_by"].str.contains("repeats").all()
    assert set(why["main_reason"]) <= set(model.ranker.importance().index[:5])


def test_a_fitted_model_survives_pickling(model):
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(model)).recommend(), model.recommend())


def test_where_nobody_repeats_nothing_seen_is_recommended():
    model = TwoStage(n_trees=10).fit(clubs())
    assert model.recommend().merge(clubs()).empty
    assert "there are no times" in repr(model) and "repeats: left out" in repr(model)


@pytest.mark.slow
@given(
    rows=st.lists(st.tuples(st.integers(0, 5), st.integers(0, 8), st.integers(0, 40)), min_size=1),
    timed=st.booleans(),
    repeats=st.booleans(),
    top_n=st.integers(1, 12),
)
def test_any_small_log_gets_full_lists_of_distinct_items(rows, timed, repeats, top_n):
    log = pd.DataFrame(rows, columns=["user", "item", "day"])
    log = log.assign(time=START + pd.to_timedelta(log["day"], "D")) if timed else log
    model = TwoStage(repeats=repeats).fit(log)
    lists = model.recommend(range(7), top_n)
    for user in range(7):
        seen = [] if repeats else log.loc[log["user"] == user, "item"]
        allowed, own = set(log["item"]) - set(seen), lists[lists["user"] == user]
        assert len(own) == len(set(own["item"]) & allowed) == min(top_n, len(allowed))
        assert own["rank"].tolist() == list(range(1, len(own) + 1))
    assert len(model.explain(rows[0][0], top_n)) == (lists["user"] == rows[0][0]).sum()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.recommend(["3"]), "ids are like 0, not '3'"),
        (lambda model: model.recommend(3), "a list of ids"),
        (lambda model: model.recommend([]), "at least one id"),
        (lambda model: model.recommend(top_n=0), "top_n"),
        (lambda model: model.without("magic"), "one of"),
        (lambda _: TwoStage().recommend(), "call fit"),
        (lambda _: TwoStage([Repeats(), Repeats()]), "same name"),
        (lambda _: TwoStage([Repeats]), "list of sources"),
        (lambda _: TwoStage().fit(TRAIN[:0]), "empty"),
        (lambda _: TwoStage().fit(TRAIN.drop(columns="item")), "no column 'item'"),
        (lambda _: TwoStage().fit(TRAIN.assign(user=np.nan)), "missing values"),
        (lambda _: TwoStage().fit(TRAIN.assign(time="Monday")), "must hold dates"),
        (lambda _: TwoStage().fit(clubs(1, per_user=2).assign(item=["a", 1])), "mixes"),
        (lambda _: TwoStage().fit(TRAIN.rename(columns={"time": "Time"})), "rename it to 'time'"),
        (lambda _: TwoStage().fit(TRAIN.assign(weight=-1)), "negative weight"),
        (lambda _: TwoStage().fit(TRAIN.assign(order="first")), "must hold numbers"),
        (lambda _: TwoStage(items=pd.DataFrame({"x": [1]})).fit(TRAIN), "needs a column 'item'"),
        (lambda _: TwoStage(items=TRAIN).fit(TRAIN), "more than one row"),
        (lambda _: TwoStage(users=pd.DataFrame({"user": ["1"]})).fit(TRAIN), "ids are like"),
        (lambda _: TwoStage(horizon_days=7).fit(clubs()), "needs a column 'time'"),
    ],
)
def test_bad_input_is_named(model, call, message):
    with pytest.raises((TypeError, ValueError, RuntimeError), match=message):
        call(model)
