"""The toolkit's models as release 0.1.0 pickled them under pandas 2.2, and what they gave then."""

import json
import lzma
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from course_utils.pickles import read_pickle

MODELS = Path(__file__).with_name("models")
PROFILES = [["i3"], ["i1", "i5"], ["unseen", "i2"], []]
FEATURES = pd.DataFrame({"price": [0.1, 0.5, 0.9], "aisle": pd.Categorical(["b", "a", "c"])})


def next_items(model):
    return [item for items in model.recommend_many(PROFILES, 4) for item in [*items, "end"]]


def cells(table):
    return table.to_numpy(object).ravel().tolist()


def ratings(model):
    predicted = model.predict(model.users[:3], model.items[:3])
    return [*cells(model.recommend(top_n=3)), *predicted.tolist()]


def lists_and_scores(saved):
    experiment, result = saved
    return [*cells(experiment.recommend(result, [0, 1])), *result.mean()]


# What each model is asked, as a flat list of numbers and text.
QUESTIONS = {
    "PatternRecommender": next_items,
    "Popularity": next_items,
    "MarkovChain": next_items,
    "SessionKNN": next_items,
    "BackOff": next_items,
    "WithoutRepeats": next_items,
    "Patterns": lambda patterns: [str(patterns.to_dict()), str(patterns.extensions(("i3",)))],
    "Factorisation": ratings,
    "Factorisation of mixed ids": ratings,
    "InteractionMatrix": lambda saved: [*saved.users, *saved.items, *saved.matrix.data.tolist()],
    "Ranker": lambda ranker: ranker.predict(FEATURES).tolist(),
    "Experiment and Result": lists_and_scores,
    "Split": lambda split: [split.n_shared, *np.ravel(split.summary()).tolist()],
}


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    path = tmp_path_factory.mktemp("released") / "toolkit.pickle"
    path.write_bytes(lzma.decompress((MODELS / "toolkit.pickle.xz").read_bytes()))
    return read_pickle(path)


@pytest.mark.parametrize("name", QUESTIONS)
def test_a_pickled_model_gives_what_it_gave(models, name):
    expected = json.loads((MODELS / "toolkit.json").read_text(encoding="utf-8"))[name]
    expected = [pytest.approx(x, rel=1e-5) if isinstance(x, float) else x for x in expected]
    assert QUESTIONS[name](models[name]) == expected


@pytest.mark.slow
def test_a_pickled_experiment_runs_further_rankers(models):
    experiment, _ = models["Experiment and Result"]
    result = experiment.run_on_cosines("doc2vec", min_data_in_leaf=1)
    assert set(result.ranker.importance().index) == {"popularity", "doc2vec_cosine"}
