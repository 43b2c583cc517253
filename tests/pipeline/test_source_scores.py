"""Each source's scores against its formula in dense matrices, or against a library."""

import math

import numpy as np
import pandas as pd
import pytest
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge

from course_utils import pipeline
from course_utils.pipeline import History, TwoStage
from course_utils.pipeline.retrieval import fitted
from course_utils.pipeline.sources.co_occurrence import SHRINKAGE
from course_utils.solutions.capstone import fuse_rankings, item_likeness
from tests.pipeline.shops import GROUP_SIZE, club_items, clubs, courses, noise


def pairs(n_rows, n_users, n_items):
    return noise(n_rows, n_users, n_items)[["user", "item"]].drop_duplicates()


def counts_of(log):
    return pd.crosstab(log["user"], log["item"]).to_numpy(float)


def scores_of(source, log, **attributes):
    history = History.of(log, **attributes)
    return fitted(source, history, 0).scores(history.batch(np.arange(history.shape[0])))


def without_diagonal(matrix):
    return matrix - np.diag(np.diag(matrix))


@pytest.mark.parametrize("shape", [(900, 300), (15, 90)], ids=["by items", "by users"])
def test_ease_is_a_ridge_regression_of_each_item_on_the_others(shape):
    log = pairs(8 * max(shape), *shape)
    x, found = counts_of(log), scores_of(pipeline.Ease(penalty=7), log)
    for item in (0, 41, x.shape[1] - 1):
        others = np.delete(x, item, axis=1)
        expected = Ridge(7, fit_intercept=False).fit(others, x[:, item]).predict(others)
        assert found[:, item] == pytest.approx(expected, abs=1e-4)


def test_ease_keeps_to_the_most_chosen_items_of_a_large_catalogue():
    log = pairs(2_000, 100, 50)
    top = np.sort(np.argsort(-counts_of(log).sum(axis=0), kind="stable")[:20])
    found = scores_of(pipeline.Ease(penalty=7, max_items=20), log)
    x = counts_of(log)[:, top]
    inverse = np.linalg.inv(x.T @ x + 7 * np.eye(20))
    assert found[:, top] == pytest.approx(
        x @ without_diagonal(-inverse / np.diag(inverse)), abs=1e-4
    )
    assert not np.delete(found, top, axis=1).any()


def test_a_random_walk_is_two_steps_divided_by_popularity():
    log = pairs(600, 50, 40)
    x = counts_of(log)
    to_users, to_items = (x / x.sum(axis=0)).T ** 0.8, (x / x.sum(axis=1, keepdims=True)) ** 0.8
    similarity = without_diagonal(to_users @ to_items / x.sum(axis=0) ** 0.5)
    found = scores_of(pipeline.RandomWalk(alpha=0.8, beta=0.5), log)
    assert found == pytest.approx(x @ similarity, rel=1e-4)
    similarity[similarity < np.sort(similarity)[:, [-5]]] = 0
    found = scores_of(pipeline.RandomWalk(alpha=0.8, beta=0.5, k=5), log)
    assert found == pytest.approx(x @ similarity, rel=1e-4)


def test_the_graph_filter_is_the_papers():
    log = clubs(n_users=420, n_clubs=6, per_user=20)
    log = log[log["user"] % 6 < 4].assign(item=lambda rows: rows["item"] * 2 + rows.index % 2)
    x = counts_of(log)
    root = np.sqrt(x.sum(axis=0))
    graph = x / np.sqrt(x.sum(axis=1, keepdims=True)) / root
    v = np.linalg.svd(graph)[2][:4].T  # One for each club.
    expected = x @ without_diagonal(graph.T @ graph) + 0.3 * (x / root) @ v @ v.T * root
    assert scores_of(pipeline.GraphFilter(k=4), log) == pytest.approx(expected, abs=1e-3)


def test_transitions_count_what_follows_by_its_distance():
    log = courses(n_users=40, n_items=15, length=6)
    counts, profiles = np.zeros((15, 15)), np.zeros((40, 15))
    for user, items in log.groupby("user")["item"].agg(list).items():
        for position, item in enumerate(items):
            profiles[user, item] += 0.5 ** ((5 - position) / 2)
            for distance, later in enumerate(items[position + 1 : position + 4], start=1):
                counts[item, later] += 1 / distance
    expected = np.log2(1 + profiles) @ (counts / (counts.sum(axis=1, keepdims=True) + 20))
    assert scores_of(pipeline.Transitions(window=3), log) == pytest.approx(expected, rel=1e-4)


def test_content_is_a_ridge_regression_on_the_words():
    log, items = clubs(), club_items()[["item", "title"]]
    words = TfidfVectorizer(min_df=2).fit_transform(items["title"]).toarray()
    expected = Ridge(10, fit_intercept=False).fit(words, counts_of(log).T).predict(words).T
    assert scores_of(pipeline.Content(), log, items=items) == pytest.approx(expected, abs=1e-4)


def test_content_recommends_items_with_no_events():
    items, unseen = club_items(8 * GROUP_SIZE), range(4 * GROUP_SIZE, 8 * GROUP_SIZE)
    model = TwoStage([pipeline.Content()], items=items, n_trees=0).fit(clubs())
    lists = model.recommend(top_n=5, allowed=unseen)
    assert len(lists) == 750 and (lists["item"] // GROUP_SIZE % 4 == lists["user"] % 4).all()


def test_factors_fold_a_visitor_in_as_the_library_does():
    log = pairs(900, 60, 40)
    history, source = History.of(log), pipeline.Factors(k=6, penalty=2)
    source.fit(history, 0)
    confidence = csr_matrix(3 * np.log1p(counts_of(log)))
    library = AlternatingLeastSquares(6, 2, iterations=6, random_state=0)
    library.fit(confidence, show_progress=False)
    expected = library.recalculate_user(np.arange(60), confidence)
    assert source.fold_in(history) == pytest.approx(expected, abs=1e-3)


def test_bpr_puts_chosen_items_above_the_others():
    log = pairs(500, 30, 60)
    x, scores = counts_of(log) > 0, scores_of(pipeline.Bpr(n_epochs=300), log)
    right = [
        (own[chosen][:, None] > own[~chosen]).mean() for own, chosen in zip(scores, x, strict=True)
    ]
    assert np.mean(right) > 0.99


def test_co_occurrence_agrees_with_the_exercise():
    log = noise(400, 20, 30)[["user", "item"]]
    counts = counts_of(log)
    profiles = np.sqrt(counts) / np.sqrt(counts).sum(axis=1, keepdims=True)
    expected = profiles @ item_likeness(counts, SHRINKAGE)
    assert scores_of(pipeline.CoOccurrence(), log) == pytest.approx(expected, rel=1e-4)


def test_fusion_agrees_with_the_exercise():
    model = TwoStage(n_trees=0).fit(noise(900, 20, 200))
    ranks = model.candidates([3]).set_index("item").filter(like="_rank")
    expected = fuse_rankings([ranks[c].dropna().sort_values().index.tolist() for c in ranks], 500)
    scores = model.recommend([3], len(expected)).set_index("item")["score"]
    assert (np.diff(scores[expected]) < 1e-7).all()


def test_an_endless_half_life_counts_plainly_and_a_weight_counts_as_so_many_rows():
    log = noise(900, 20, 60).drop_duplicates().assign(weight=lambda rows: rows["user"] % 3)
    shares = log.groupby("item")["weight"].sum() / log["weight"].sum()
    found = scores_of(pipeline.Popular(half_life_days=math.inf), log)[0]
    assert found == pytest.approx(shares[shares > 0].to_numpy())
