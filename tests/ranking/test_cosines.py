"""Ranking by cosines, recommending only new items, and holding out each user's latest rows."""

import numpy as np
import pandas as pd
import pytest

from course_utils.ranking import Evidence, Experiment, LearnedEncoder, cut_latest, doc2vec
from tests.ranking.planted import N_TASTES, planted_shop

QUICK = {"n_trees": 15, "num_threads": 1}


@pytest.fixture(scope="module")
def shop():
    return planted_shop(n_items=200)


@pytest.fixture(scope="module")
def experiment(shop):
    return Experiment(shop, dimensions=4, new_only=True)


def test_a_cosine_finds_the_planted_tastes_and_popularity_alone_does_not(experiment):
    result = experiment.run_on_cosines("mean", **QUICK)
    assert list(result.ranker.importance().index) == ["mean_cosine", "popularity"]
    assert result.auc > 0.85 > 0.6 > experiment.run_on_cosines(**QUICK).auc


def test_a_learned_encoder_is_compared_with_its_own_item_vectors(experiment):
    def tastes(evidence):
        users, items = (
            np.eye(6)[np.arange(len(table)) % N_TASTES]
            for table in (evidence.users, evidence.item_vectors)
        )
        return LearnedEncoder(lambda purchases: users, items)

    assert experiment.run_on_cosines(tastes, **QUICK).auc > 0.85
    for unmatched in ("raw", lambda evidence: tastes(evidence).encode):
        with pytest.raises(ValueError, match="not in the space"):
            experiment.run_on_cosines(unmatched)


@pytest.mark.slow
def test_doc2vec_scores_a_users_own_kind_of_item_highest():
    purchases, users, _ = planted_shop(n_items=400, n_rows=9000)
    encode = doc2vec(Evidence(purchases, users, np.empty((400, 8))))
    best = (encode(purchases) @ encode.item_vectors.T).argmax(axis=1)
    assert np.mean(best % N_TASTES == np.arange(len(users)) % N_TASTES) > 0.9


@pytest.mark.parametrize("top_n", [5, 200])
def test_new_only_lists_nothing_that_the_user_has(shop, top_n):
    windows = cut_latest(shop.interactions, 3, 3)
    experiment = Experiment(shop, windows, dimensions=4, top_n=top_n, new_only=True)
    lists = experiment.recommend(experiment.baselines["buy again"], [0])
    owned = set(windows.train.query("user == 0")["item"])
    assert not owned & set(lists["item"])
    assert len(lists) == min(top_n, windows.train["item"].nunique() - len(owned))
    if top_n == 200:  # every new item is listed, and a repeat is no miss
        assert (experiment.baselines["random"].per_user["recall"] == 1).all()


def test_new_only_refuses_a_log_of_repeats(shop):
    repeats = shop.interactions.assign(item=shop.interactions["user"])
    with pytest.raises(ValueError, match="every row is a repeat"):
        Experiment(shop._replace(interactions=repeats), dimensions=4, new_only=True)


def test_cut_latest_by_hand():
    log = pd.DataFrame({"user": list("aaaaabbbc"), "item": range(9), "time": range(9, 0, -1)})
    windows = cut_latest(log, n_test=1, n_labels=2)
    items = [sorted(rows["item"]) for rows in windows]
    assert items == [[3, 4], [1, 2], [1, 2, 3, 4, 6, 7], [0, 5]]
    with pytest.raises(ValueError, match="no user has more than 5 rows"):
        cut_latest(log, n_test=3, n_labels=2)


def test_cut_latest_shuffles_ties_whatever_the_order_of_the_rows():
    log = pd.DataFrame({"user": 0, "item": range(100), "time": 0})
    held_out = set(cut_latest(log).test["item"])
    assert held_out == set(cut_latest(log[::-1]).test["item"])
    assert held_out not in (set(range(90, 100)), set(cut_latest(log, seed=1).test["item"]))
