"""What the default model finds out by itself."""

import numpy as np
import pandas as pd
import pytest

from course_utils.data import load_movielens
from course_utils.pipeline import Ease, History, Popular, Transitions, TwoStage, evaluate
from course_utils.pipeline.training import PULLS, Trainer
from tests.pipeline.shops import START, clubs, courses, news

pytestmark = pytest.mark.slow
LOG = courses()
SPACINGS = {
    "a day a step": LOG["order"],
    "a minute a step": LOG["order"] / 1440,
    "one user after another": LOG.index / 24,
    "each user in their own month": LOG["order"] + 30 * (LOG["user"] % 50),
}


@pytest.fixture(scope="module")
def by_order():
    return TwoStage(n_trees=20).fit(LOG).recommend(top_n=3)


@pytest.mark.parametrize("days", SPACINGS.values(), ids=SPACINGS)
def test_the_spacing_of_made_up_times_changes_no_list(by_order, days):
    log = LOG.drop(columns="order").assign(time=START + pd.to_timedelta(days, "D"))
    pd.testing.assert_frame_equal(TwoStage(n_trees=20).fit(log).recommend(top_n=3), by_order)


def test_numbers_as_times_are_an_order(by_order):
    lists = TwoStage(n_trees=20).fit(LOG.rename(columns={"order": "time"})).recommend(top_n=3)
    pd.testing.assert_frame_equal(lists, by_order)


def test_an_order_is_put_to_use():
    models = {"default": TwoStage(n_trees=20), "ease": Ease(), "transitions": Transitions()}
    result = evaluate(LOG, models, top_n=2, metric="NDCG")
    assert "last visit" in result.split
    ndcg = result.table["NDCG"]
    assert ndcg["default"] >= ndcg["transitions"] - 0.02 > ndcg["ease"] + 0.2


def test_where_each_user_is_one_dated_basket_it_learns_from_parts_of_baskets():
    log = clubs().assign(time=lambda rows: START + pd.to_timedelta(rows["user"], "D"))
    assert "a random fifth" in TwoStage(n_trees=5).fit(log).decisions["labels"]
    assert "a random fifth" in evaluate(clubs().assign(order=1), Ease()).split


def test_a_trend_is_followed_by_the_calendar():
    assert History.of(news()).follows_calendar
    models = {"default": TwoStage(n_trees=20), "ease": Ease(), "lately": Popular(half_life_days=1)}
    ndcg = evaluate(news(), models).table["NDCG"]
    assert ndcg["default"] > 2 * ndcg["ease"] and ndcg["default"] > 0.9 * ndcg["lately"]


def test_on_films_without_times_it_matches_a_tuned_ease():
    log = load_movielens()[["user", "item"]]
    models = {"default": TwoStage()} | {f"ease {n}": Ease(penalty=n) for n in (100, 300, 1000)}
    ndcg = evaluate(log, models, 10).table["NDCG"]
    assert ndcg["default"] > 0.99 * ndcg.drop("default").max()


def test_a_ranker_that_validation_finds_worse_yields_to_the_best_source():
    """Two trees cannot learn the whole order, which the source has right."""
    lists, rank = np.indices((400, 50)).reshape(2, -1)
    n_hits = np.random.default_rng(0).integers(1, 12, size=400)[lists]
    table = pd.DataFrame({"list": lists, "user": lists, "chosen": rank < n_hits})
    table = table.assign(n_possible=n_hits, poor_rank=50.0 - rank, good_rank=rank + 1.0)[::-1]
    ranking = Trainer(table, [], 2, 0).ranking(["poor", "good"])
    assert (ranking.lead, ranking.pull) == ("good", PULLS[-1])
