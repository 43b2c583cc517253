from functools import partial

import numpy as np
import pandas as pd
import pytest

from course_utils.ranking import Experiment, cut_windows, list_metrics, lstm, top_lists
from tests.ranking.planted import planted_shop

QUICK = {"n_trees": 15, "num_threads": 1}


@pytest.fixture(scope="module")
def shop():
    return planted_shop()


@pytest.fixture(scope="module")
def experiment(shop):
    return Experiment(shop, dimensions=4)


@pytest.mark.parametrize(
    ("representations", "options"),
    [(["raw"], {}), (["mean"], {}), (["raw"], {"items": "codes"}), ([], {"pair_features": True})],
    ids=str,
)
def test_knowing_the_user_finds_the_planted_tastes(experiment, representations, options):
    result = experiment.run(*representations, **options, **QUICK)
    assert result.auc > 0.85
    assert result.gain(experiment.baselines["popularity"], "recall").low > 0.3


def test_full_catalogue_metrics_are_those_of_scoring_every_row(shop, experiment):
    result = experiment.run("mean", pair_features=True, **QUICK)
    test = cut_windows(shop.interactions).test
    users = test["user"].unique()
    everything = pd.DataFrame({"user": users}).merge(pd.DataFrame({"item": range(60)}), "cross")

    def scores(pairs):
        return result.ranker.predict(experiment.features(pairs, "mean", pair_features=True))

    lists = experiment.recommend(result, users)
    assert np.allclose(scores(lists), top_lists(everything, scores(everything))["score"])
    assert list_metrics(test, lists).equals(result.per_user[["MAP", "NDCG", "recall"]])


def test_pair_features_by_hand(shop, experiment):
    history = cut_windows(shop.interactions).history
    pairs = pd.DataFrame({"user": [5, 5], "item": [9, 10]})
    table = experiment.features(pairs, pair_features=True, window="history")
    assert table["cosine"].tolist() == pytest.approx([1, 0])
    assert table["bought_before"].tolist() == [len(history.query("user == 5 and item == 9")), 0]
    assert table["popularity"][1] == pytest.approx((history["item"] == 10).mean())


@pytest.mark.parametrize(
    "representations",
    [["raw", "mean"], pytest.param(["doc2vec", partial(lstm, n_steps=3)], marks=pytest.mark.slow)],
    ids=["computed", "learned"],
)
def test_changing_label_rows_changes_no_training_feature(shop, representations):
    if "doc2vec" in representations:
        pytest.importorskip("torch")
    windows = cut_windows(shop.interactions)
    purchases = shop.interactions.copy()
    rows = windows.labels.index
    purchases.loc[rows, "item"] = np.resize([-1, 3, 8], len(rows))
    purchases.loc[rows[:9], "user"] = -1
    purchases.loc[rows, "time"] = windows.labels["time"].min()
    changed = shop._replace(
        interactions=purchases,
        users=pd.concat([shop.users, pd.DataFrame({"age": 99}, [-1])]),
        items=pd.concat([shop.items, pd.DataFrame({"aisle": "new"}, [-1])]),
    )

    def features(shop, leaky=False, names=representations):
        cut = cut_windows(shop.interactions)
        experiment = Experiment(
            shop, cut._replace(history=cut.train) if leaky else None, dimensions=4
        )
        return experiment.features(windows.labels, *names, pair_features=True, window="history")

    assert features(shop).equals(features(changed))
    assert not features(shop, True, ["mean"]).equals(features(changed, True, ["mean"]))


def test_the_table_has_baselines_and_paired_gains(experiment):
    result, popularity = experiment.run("raw", **QUICK), experiment.baselines["popularity"]
    table = experiment.table({"raw": result})
    assert list(table.index) == ["random", "popularity", "buy again", "raw", "raw − popularity"]
    difference = result.per_user["MAP"] - popularity.per_user["MAP"]
    assert table.at["raw − popularity", "MAP@12"].startswith(f"{difference.mean():+.3f} ±")


def test_more_negatives_lower_the_mrr_and_two_give_the_tables(experiment):
    popularity = experiment.baselines["popularity"]
    means = experiment.reciprocal_ranks_by_negatives({"it": popularity}, [1, 2, 10]).mean()["it"]
    assert means[1] > means[2] > means[10]
    assert means[2] == pytest.approx(popularity.mean().mean)


def test_text_ids_a_small_panel_and_ones_own_representation(shop):
    named = shop._replace(
        interactions=shop.interactions.astype({"user": str, "item": "category"}),
        users=pd.DataFrame(),
    )
    experiment = Experiment(named, dimensions=4, n_users=10, top_n=99)

    def n_purchases(evidence):
        return lambda rows: np.bincount(rows["user"], minlength=len(evidence.users))

    result = experiment.run("raw", n_purchases, **QUICK)
    assert result.per_user["recall"].dropna().tolist() == [1] * 10
    assert sorted(experiment.recommend(result, ["7"])["item"]) == list(range(60))


def test_bad_input_is_named(shop, experiment):
    everything = shop.interactions.assign(item=0)
    for action, cause in [
        (lambda: experiment.run("word2vec"), "none of"),
        (lambda: experiment.run(["raw", "mean"]), "none of"),
        (lambda: experiment.run(items="pixels"), "'lsi' or 'codes'"),
        (lambda: experiment.run(lambda evidence: lambda rows: np.ones((3, 2))), "120 rows"),
        (lambda: experiment.table({}, "oracle"), "none of"),
        (lambda: experiment.recommend(experiment.baselines["random"], [999]), "999.* no window"),
        (lambda: Experiment(shop._replace(interactions=everything)), "bought every item"),
        (
            lambda: Experiment(shop._replace(items=shop.items.rename(lambda n: n + 99))),
            "none of the ids",
        ),
    ]:
        with pytest.raises(ValueError, match=cause):
            action()


def test_an_encoders_rows_are_matched_by_the_users_numbers(shop, experiment):
    def n_purchases(evidence):
        return lambda rows: rows["user"].value_counts()  # sorted by count

    train = cut_windows(shop.interactions).train
    found = experiment.features(train, n_purchases).iloc[:, 0]
    assert found.tolist() == train.groupby("user")["item"].transform("size").tolist()


def test_attributes_are_not_lost_to_an_index_of_mixed_types(shop):
    items = shop.items.rename(lambda n: n if n < 30 else str(n))
    with pytest.raises(ValueError, match="shop.items mixes types of id"):
        Experiment(shop._replace(items=items))
