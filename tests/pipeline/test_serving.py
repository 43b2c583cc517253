"""What a request can ask of a fitted model: fresh events, filters and long lists."""

import numpy as np
import pandas as pd
import pytest

from course_utils.pipeline import CoOccurrence, Ease, Popular, Repeats, Transitions, TwoStage
from tests.pipeline.shops import START, club_items, clubs, courses, noise

pytestmark = pytest.mark.slow
LOGS = {"dates": noise(4_000, 60, 300), "order": courses(), "neither": clubs()}


@pytest.fixture(scope="module", params=LOGS)
def case(request):
    log = LOGS[request.param]
    sources = [Repeats(), Popular(), CoOccurrence(), Ease()]
    return log, TwoStage(sources, n_trees=10).fit(log)


def test_a_list_starts_any_longer_one(case):
    _, model = case
    long = model.recommend(range(9), 1000)
    assert (long.dropna().groupby("user")["score"].diff().dropna() <= 0).all()
    for top_n in (1, 12, 31, 100):
        start = long[long["rank"] <= top_n].reset_index(drop=True)
        pd.testing.assert_frame_equal(model.recommend(range(9), top_n), start)


def test_a_new_user_with_a_known_users_events_gets_their_list(case):
    log, model = case
    twins = log[log["user"] < 9].assign(user=lambda rows: rows["user"] + 1000)
    lists = model.recommend(history=twins.sample(frac=1, random_state=0), users=range(1000, 1009))
    expected = model.recommend(range(9))
    pd.testing.assert_frame_equal(lists.drop(columns="user"), expected.drop(columns="user"))


def test_fresh_events_count_for_their_own_user_and_call_only(case):
    log, model = case
    before = model.recommend([1, 2])
    fresh = before[before["user"] == 1].tail(4)[["user", "item"]]
    after = model.recommend([1, 2], history=fresh)
    assert after["item"][:12].tolist() != before["item"][:12].tolist()
    pd.testing.assert_frame_equal(after[12:], before[12:])
    pd.testing.assert_frame_equal(model.recommend([1, 2]), before)
    pd.testing.assert_frame_equal(model.recommend([1, 2], history=log[:0]), before)


@pytest.mark.parametrize("name", ["dates", "order"])
def test_events_that_were_fitted_already_are_not_counted_again(name):
    model = TwoStage([Repeats(), Transitions()], n_trees=0, repeats=True).fit(LOGS[name])
    again = model.recommend([1, 2], history=LOGS[name])
    pd.testing.assert_frame_equal(again, model.recommend([1, 2]))


def test_a_later_event_ages_the_users_earlier_ones():
    log = pd.DataFrame({"user": [1, 1, 1, 2], "item": [5, 5, 5, 6]})
    log["time"] = START + pd.to_timedelta([0, 1, 2, 2], "D")
    model = TwoStage([Repeats(half_life_days=10)], n_trees=0).fit(log)
    for days, first in {3: 5, 60: 6}.items():
        fresh = pd.DataFrame({"user": [1], "item": [6], "time": [START + pd.Timedelta(days=days)]})
        assert model.recommend(history=fresh, top_n=1)["item"].tolist() == [first]


def test_a_basket_of_unknown_items_gets_what_is_popular(case):
    _, model = case
    lists = model.recommend(history=pd.DataFrame({"user": [-1], "item": [-5]}))
    pd.testing.assert_frame_equal(lists, model.recommend([-1]))


def test_filters_leave_full_lists_and_the_order_of_the_rest(case):
    log, model = case
    users, allowed = [-1, 1, 2], range(0, 120, 3)
    plain = model.recommend(users)
    excluded = plain.loc[plain["rank"] % 2 == 1, "item"].unique()
    lists = model.recommend(users, allowed=allowed, excluded=[*excluded, -7])
    assert lists.groupby("user")["item"].nunique().tolist() == [12] * 3
    assert lists["item"].isin(set(allowed) - set(excluded)).all()
    for user, rows in plain.groupby("user"):
        rest = [item for item in rows["item"] if item in allowed and item not in excluded]
        assert lists.loc[lists["user"] == user, "item"].tolist()[: len(rest)] == rest


def test_a_frame_filters_each_user_apart(case):
    _, model = case
    plain = model.recommend([1, 2], 3)
    own = plain[plain["user"] == 1]
    lists = model.recommend([1, 2], 3, excluded=own)
    assert lists.merge(own[["user", "item"]]).empty and len(lists) == 6
    pd.testing.assert_frame_equal(lists[3:], plain[3:])
    assert model.recommend([1, 2], 3, allowed=own)["item"].tolist() == own["item"].tolist()
    assert model.recommend([1], allowed=[]).empty


def test_a_users_attributes_reach_the_ranker():
    """One random event says nothing of a user. The next depends on where they live."""
    rng, users = np.random.default_rng(0), np.arange(600)
    towns = pd.DataFrame({"user": users, "home town": np.where(users % 2, "Oslo", "Rome")})
    first = pd.DataFrame({"user": users, "item": rng.integers(2, 120, size=600), "order": 0})
    second = pd.DataFrame({"user": users, "item": users % 2, "order": 1})
    log = pd.concat([first[100:], second[:500]])
    items = club_items().assign(kind=lambda rows: rows["item"].clip(upper=2).map(str))
    model = TwoStage([Popular()], users=towns, items=items, n_trees=40).fit(log)
    lists = model.recommend(users[500:], 1)
    assert (lists["item"] == lists["user"] % 2).all()
    assert {"home_town_of_user", "kind_of_item", "price_of_item"} <= set(
        model.ranker.importance().index
    )


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"allowed": ["3"]}, "allowed: the ids are like 0, not '3'"),
        ({"excluded": 3}, "excluded must be a list"),
        ({"history": pd.DataFrame({"user": [1], "item": ["3"]})}, "items of history"),
        ({"history": pd.DataFrame({"user": ["1"], "item": [3]})}, "users of history"),
        ({"history": pd.DataFrame({"item": [3]})}, "history has no column 'user'"),
        ({"history": pd.DataFrame({"user": [1], "item": [3], "Time": [START]})}, "rename it"),
    ],
)
def test_a_bad_request_is_named(request_, message):
    with pytest.raises((TypeError, ValueError), match=message):
        TwoStage([Popular()], n_trees=0).fit(clubs()).recommend([1], **request_)
