"""What every source must do."""

import copy
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from course_utils import pipeline
from course_utils.pipeline import History, Popular, Repeats, Source, TwoStage
from course_utils.pipeline.retrieval import fitted
from course_utils.pipeline.sources.neural import Neural
from tests.pipeline.shops import GROUP_SIZE, club_items, clubs

KINDS = [
    pytest.param(kind, id=kind.name, marks=[pytest.mark.slow] if issubclass(kind, Neural) else [])
    for kind in map(vars(pipeline).get, pipeline.__all__)
    if isinstance(kind, type) and issubclass(kind, Source) and kind is not Source
]
PERSONAL = [kind for kind in KINDS if kind.values[0] not in (Popular, Repeats)]
LOG = clubs().assign(order=lambda rows: rows.index)
N_ITEMS, USERS = 4 * GROUP_SIZE, np.arange(20)


def alone(source, log=LOG, **options):
    return TwoStage([source], n_trees=0, items=club_items(), **options).fit(log)


@pytest.fixture(scope="module", params=KINDS)
def model(request):
    return alone(request.param())


@pytest.fixture(scope="module", params=PERSONAL)
def personal(request):
    return alone(request.param())


@pytest.mark.parametrize("kind", KINDS)
def test_the_best_items_are_those_that_score_highest_of_all(kind):
    source = fitted(kind(), History.of(LOG, items=club_items()), 0)
    scores = source.score(USERS.repeat(N_ITEMS), np.tile(np.arange(N_ITEMS), 20)).reshape(20, -1)
    best = np.take_along_axis(scores, source.best(USERS, 7), axis=1)
    assert best == pytest.approx(-np.sort(-scores)[:, :7], rel=1e-4)


def test_lists_are_full_and_new_and_start_any_longer_one(model):
    long = model.recommend(USERS, 100)
    assert long.groupby("user")["item"].nunique().tolist() == [100] * 20
    assert long.merge(LOG).empty
    assert (long.dropna().groupby("user")["score"].diff().dropna() <= 0).all()
    for top_n in (1, 5, 40):
        start = long[long["rank"] <= top_n].reset_index(drop=True)
        pd.testing.assert_frame_equal(model.recommend(USERS, top_n), start)


def test_the_same_rows_in_another_order_give_the_same_lists(model):
    again = copy.copy(model).fit(LOG.sample(frac=1, random_state=0))
    pd.testing.assert_frame_equal(again.recommend(), model.recommend())


def test_a_saved_source_gives_the_same_lists(model, tmp_path):
    model.save(tmp_path / "model.zip")
    loaded, basket = (
        TwoStage.load(tmp_path / "model.zip"),
        pd.DataFrame({"user": -1, "item": [3, 4]}),
    )
    pd.testing.assert_frame_equal(loaded.recommend(), model.recommend())
    pd.testing.assert_frame_equal(loaded.recommend(history=basket), model.recommend(history=basket))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n_rows", [1, 2, 13])
def test_a_tiny_log_gets_lists(kind, n_rows):
    assert len(alone(kind(), LOG[:n_rows]).recommend([0], 3)) == 3


def test_personal_sources_find_the_users_club(personal):
    lists = personal.recommend(USERS, 5)
    assert (lists["item"] // GROUP_SIZE == lists["user"] % 4).mean() > 0.95


def test_a_visitors_basket_finds_its_club(personal):
    baskets = LOG[LOG["user"] < 20].groupby("user").head(5).assign(user=lambda r: r["user"] + 1000)
    lists = personal.recommend(top_n=5, history=baskets)
    assert (lists["item"] // GROUP_SIZE == lists["user"] % 4).mean() > 0.9
    assert lists["score"].notna().all() and lists.merge(baskets).empty


def test_similar_items_are_of_the_same_club(personal):
    found = personal.similar_items(top_n=3)
    assert list(found) == ["item", "rank", "similar", "score"] and len(found) == 3 * N_ITEMS
    assert (found["similar"] // GROUP_SIZE == found["item"] // GROUP_SIZE).mean() > 0.95
    assert (found["similar"] != found["item"]).all()


@dataclass(eq=False, kw_only=True)
class Highest(Source):
    """A source with lists and no scores."""

    name = "highest"

    def fit(self, history, seed):
        self.n_items = history.shape[1]

    def best(self, users, top_n):
        items = np.full((len(users), top_n), -1)
        items[:, : self.n_items] = np.arange(self.n_items)[::-1][:top_n]
        return items


@dataclass(eq=False, kw_only=True)
class Lowest(Source):
    name = "lowest"

    def scores(self, batch):
        return np.tile(1 / np.arange(1, batch.shape[1] + 1), (batch.shape[0], 1))


class SecondBest(Popular):
    def best(self, users, top_n):
        return super().best(users, top_n + 1)[:, 1:]


def test_a_source_may_build_on_anothers_lists():
    model = TwoStage([SecondBest()], repeats=True, n_trees=0).fit(LOG)
    expected = alone(Popular(), repeats=True).recommend([1], 4)["item"][1:]
    assert model.recommend([1], 3)["item"].tolist() == expected.tolist()
    assert model.candidates([1])["popular_score"].between(0, 0.02).all()


@pytest.mark.parametrize(("source", "items"), [(Highest(), [119, 118]), (Lowest(), [0, 1])])
def test_your_own_source_supplies_scores_or_lists(source, items, tmp_path):
    assert alone(source).recommend([1], 2)["item"].tolist() == items
    model = TwoStage([source, pipeline.CoOccurrence()], n_trees=5).fit(LOG)
    model.save(tmp_path / "model.zip")
    pd.testing.assert_frame_equal(
        TwoStage.load(tmp_path / "model.zip").recommend(), model.recommend()
    )
    assert f"{source.name}_rank" in model.ranker.importance()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Repeats(half_life_days=0), "half_life_days must be positive"),
        (lambda: pipeline.Bpr(k=2.5), "k must be a whole number"),
        (lambda: type("Idle", (Source,), {"name": "idle"})(), "needs the method scores"),
        (lambda: TwoStage([pipeline.Content()]).fit(LOG), "items="),
        (lambda: alone(pipeline.Transitions(), clubs()), "'time' or 'order'"),
        (lambda: alone(Popular()).similar_items([1]), "none of the sources compares"),
        (lambda: alone(pipeline.Ease()).similar_items([999]), "999 is not in the catalogue"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
