import pickle

import numpy as np
import pandas as pd
import pytest

from course_utils.data import load_movielens
from course_utils.intervals import paired_interval
from course_utils.reduction import factorisation, factorise, training
from course_utils.solutions.reduction import factorise_ratings


@pytest.fixture(scope="module")
def ratings():
    rng = np.random.default_rng(0)
    stars = 3 + 0.7 * rng.normal(size=(60, 2)) @ rng.normal(size=(2, 40))
    users, items = np.nonzero(rng.random(stars.shape) < 0.6)
    ids = {"user": [f"u{u:02}" for u in users], "item": items * 10}
    return pd.DataFrame(ids | {"rating": stars[users, items]}).sample(frac=1, random_state=0)


@pytest.fixture(scope="module")
def model(ratings):
    return factorise(ratings, k=4)


@pytest.mark.parametrize("ratings_a_block", [1, 1000])
def test_training_agrees_with_the_solution(monkeypatch, ratings_a_block):
    """On ratings that share no user and no item, so that their order cannot matter."""
    monkeypatch.setattr(training, "RATINGS_A_BLOCK", ratings_a_block)
    rng = np.random.default_rng(0)
    users, items = (rng.permutation(70).astype(np.int32) for _ in range(2))
    stars, (p, q) = rng.uniform(1, 5, 70), rng.normal(0, 0.3, (2, 70, 9))
    expected = factorise_ratings(users, items, stars, p, q, 3, 0.05, 0.2)

    found = training.Parameters(*np.zeros((2, 70), np.float32), np.float32(p), np.float32(q))
    passes = training.epochs(users, items, np.float32(stars - stars.mean()), found, 0.05, 0.2, rng)
    for _ in range(3):
        next(passes)
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-5)


def test_only_the_seed_changes_the_model(ratings, monkeypatch):
    monkeypatch.setattr(training, "RATINGS_A_BLOCK", 50)

    def vectors(seed, n_threads):
        monkeypatch.setattr(training, "N_THREADS", n_threads)
        return factorise(ratings, n_epochs=5, seed=seed).q

    assert (vectors(1, n_threads=1) == vectors(1, n_threads=4)).all()
    assert (vectors(1, n_threads=1) != vectors(2, n_threads=1)).any()


@pytest.mark.parametrize("ratings_a_block", [50, 10_000])
def test_planted_tastes_are_recovered(ratings, monkeypatch, ratings_a_block):
    monkeypatch.setattr(training, "RATINGS_A_BLOCK", ratings_a_block)
    train, test = ratings[200:], ratings[:200]
    assert factorise(train).rmse(test) < 0.4 * factorise(train, k=0).rmse(test)


@pytest.mark.slow
def test_vectors_beat_biases_on_movielens():
    ratings = load_movielens()
    test = ratings.sample(frac=0.2, random_state=5)
    models = [factorise(ratings.drop(test.index), k) for k in (0, 64)]
    errors = [(test["rating"] - m.predict(test["user"], test["item"])) ** 2 for m in models]
    assert paired_interval(*(error.groupby(test["user"]).mean() for error in errors)).low > 0


def test_the_scale_of_the_ratings_does_not_matter(ratings, model):
    rescaled = ratings.assign(rating=1000 + 20 * ratings["rating"])
    assert factorise(rescaled, k=4).rmse(rescaled) == pytest.approx(20 * model.rmse(ratings), 1e-3)
    assert factorise(ratings.assign(rating=1)).predict("u00", 0) == [1]


def test_predictions_follow_the_formula(model):
    biases = [model.user_bias[3], model.item_bias[2]]
    expected = [sum(biases) + model.p[3] @ model.q[2], *biases, 0]
    found = model.predict(["u03", "u03", "new", "new"], [20, -1, 20, -1])
    np.testing.assert_allclose(found, model.mean + np.array(expected), rtol=1e-6)
    assert pickle.loads(pickle.dumps(model)).predict("u03", [20, -1]).tolist() == list(found[:2])


@pytest.mark.parametrize(("top_n", "min_ratings"), [(5, 1), (1000, 1), (5, 38), (5, 1000)])
def test_recommendations_agree_with_sorting(ratings, model, monkeypatch, top_n, min_ratings):
    monkeypatch.setattr(factorisation, "CELLS_AT_ONCE", 70)
    users, counts = ["u07", "new", "u02"], ratings["item"].value_counts()
    expected = []
    for user in users:
        rated = set(ratings.loc[ratings["user"] == user, "item"])
        items = np.array(sorted(set(counts.index[counts >= min_ratings]) - rated), int)
        scores = model.predict(user, items)
        expected += [
            (user, items[j], pytest.approx(scores[j])) for j in np.argsort(-scores)[:top_n]
        ]
    found = model.recommend(users, top_n, min_ratings)
    assert list(found.itertuples(index=False, name=None)) == expected


def test_everybody_gets_a_list_by_default(model):
    assert model.recommend(top_n=2)["user"].tolist() == model.users.repeat(2).tolist()
    assert model.recommend(["u01", "u01"], top_n=2).equals(model.recommend("u01", top_n=2))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"k": -1}, "k must be"),
        ({"n_epochs": 2.5}, "n_epochs must be"),
        ({"alpha": 0}, "alpha must be"),
        ({"alpha": 2}, "diverged"),
        ({"alpha": 2, "k": 0}, "diverged"),
    ],
)
def test_bad_settings_are_refused(ratings, settings, cause):
    with pytest.raises(ValueError, match=cause):
        factorise(ratings, **settings)


def test_bad_queries_are_refused(model):
    with pytest.raises(TypeError, match="items: the ids are like 0, not '20'"):
        model.predict("u03", "20")
    with pytest.raises(ValueError, match="must pair up"):
        model.predict(["u01", "u02"], [0, 10, 20])
    with pytest.raises(ValueError, match="top_n"):
        model.recommend(top_n=0)
