import io
import json
import pickle
import zipfile
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from course_utils.pipeline import NextItems, Popular, TwoStage
from course_utils.sequences import BackOff, PatternRecommender, Popularity
from tests.pipeline.shops import club_items, clubs, courses, noise
from tests.pipeline.test_plans import offers


def reloaded(model, folder):
    model.save(folder / "model.zip")
    return TwoStage.load(folder / "model.zip")


def tampered(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, change(name, content))
    return path


@pytest.fixture
def saved(tmp_path):
    TwoStage([Popular()], n_trees=0).fit(clubs()).save(tmp_path / "model.zip")
    return tmp_path / "model.zip"


@pytest.mark.slow
def test_a_loaded_model_does_all_that_the_saved_one_did(tmp_path):
    log, plans = offers()
    log = pd.concat([log, noise(900, 40, 20, n_days=70)])
    log["time"] = log["time"].dt.tz_localize("UTC").dt.tz_convert("Europe/Oslo")
    plans = plans.assign(**{c: plans[c].dt.tz_localize("UTC") for c in ("start", "end")})
    users = pd.DataFrame({"user": range(30), "town": ["Oslo", None, "Rome"] * 10})
    model = TwoStage(plans=plans, items=club_items(), users=users, horizon_days=7, n_trees=10)
    log = log[log["time"] < plans["start"].max()]
    loaded = reloaded(model.fit(log), tmp_path)
    assert repr(loaded) == repr(model)
    for ask in (
        lambda each: each.recommend(top_n=30),
        lambda each: each.recommend(history=log.head(5).assign(user=-1)),
        lambda each: each.similar_items([1, 2]),
        lambda each: each.explain(3),
        lambda each: each.without("factors").recommend(),
        lambda each: each.fit(log[100:]).recommend(),
    ):
        pd.testing.assert_frame_equal(ask(loaded), ask(model))


@pytest.mark.parametrize(
    "as_id", [str, "=x{}".format, float, lambda n: (n, "a"), lambda n: n + 2**62]
)
def test_ids_come_back_as_they_were(as_id, tmp_path):
    model = TwoStage([Popular()], n_trees=0).fit(clubs().map(as_id))
    pd.testing.assert_frame_equal(reloaded(model, tmp_path).recommend(), model.recommend())


def test_a_sequence_recommender_is_fitted_again(tmp_path):
    source = NextItems(recommender=BackOff(PatternRecommender(min_count=3), Popularity()))
    model = TwoStage([source], n_trees=0).fit(courses())
    pd.testing.assert_frame_equal(reloaded(model, tmp_path).recommend(), model.recommend())


def test_what_cannot_be_saved_leaves_the_earlier_file(saved):
    @dataclass(eq=False, kw_only=True)
    class Odd(Popular):
        rule: object = print

    before = saved.read_bytes()
    with pytest.raises(TypeError, match="cannot hold a builtin_function"):
        TwoStage([Odd()], n_trees=0).fit(clubs()).save(saved)
    assert saved.read_bytes() == before and list(saved.parent.iterdir()) == [saved]


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_loading_runs_no_code(saved, tmp_path):
    trap, array = Trap(tmp_path / "sprung"), io.BytesIO()
    np.save(array, np.array([trap]))
    (tmp_path / "model.pickle").write_bytes(pickle.dumps(trap))
    with_trap = tampered(saved, lambda name, old: array.getvalue() if ".npy" in name else old)
    for path in (tmp_path / "model.pickle", with_trap):
        with pytest.raises(ValueError, match="not a whole file from TwoStage.save"):
            TwoStage.load(path)
    assert not trap.path.exists()


def test_an_unknown_class_is_named_and_not_imported(saved):
    with pytest.raises(ValueError, match="uses a os.system"):
        TwoStage.load(tampered(saved, lambda _, old: old.replace(b'"Popular"', b'"os.system"')))


def test_a_later_format_and_a_cut_file_are_named(saved):
    cut = saved.with_name("cut.zip")
    cut.write_bytes(saved.read_bytes()[:-200])
    with pytest.raises(ValueError, match="not a whole file"):
        TwoStage.load(cut)
    with pytest.raises(ValueError, match="format 2"):
        TwoStage.load(tampered(saved, lambda *_: json.dumps({"format": 2})))


def test_a_ranker_that_is_cut_short_is_named(tmp_path):
    TwoStage([Popular()], n_trees=5).fit(clubs()).save(tmp_path / "model.zip")
    cut = tampered(
        tmp_path / "model.zip",
        lambda name, content: content[: len(content) // 3] if name.endswith(".txt") else content,
    )
    with pytest.raises(ValueError, match="its ranker is not a whole model"):
        TwoStage.load(cut)
