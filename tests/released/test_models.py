"""Models that a release pickled or saved, and the lists that they gave then."""

import lzma
from pathlib import Path

import pandas as pd
import pytest

from course_utils.pickles import read_pickle
from course_utils.pipeline import TwoStage
from tests.pipeline.shops import clubs

MODELS = Path(__file__).with_name("models")


@pytest.mark.slow
def test_a_model_pickled_under_pandas_3_gives_the_lists_that_it_gave(tmp_path):
    path = tmp_path / "model.pickle"
    path.write_bytes(lzma.decompress((MODELS / "two_stage.pickle.xz").read_bytes()))
    expected = pd.read_csv(MODELS / "two_stage.csv", dtype={"user": str, "item": str})
    lists = read_pickle(path).recommend(top_n=3)
    pd.testing.assert_frame_equal(lists, expected, check_dtype=False)


@pytest.mark.slow
def test_models_in_one_pickle_give_their_lists_and_can_do_what_is_new(tmp_path):
    path = tmp_path / "models.pickle"
    path.write_bytes(lzma.decompress((MODELS / "two_stages.pickle.xz").read_bytes()))
    models, expected, unfitted = read_pickle(path)
    for name, model in models.items():
        model.save(tmp_path / "model.zip")
        for each in (model, TwoStage.load(tmp_path / "model.zip")):
            pd.testing.assert_frame_equal(each.recommend(top_n=3), pd.DataFrame(expected[name]))
        visitor = pd.DataFrame({"user": -1, "item": [3, 4]})
        assert model.recommend(history=visitor)["score"].notna().all()
        assert "factors_rank" not in model.without("factors").candidates([1])
    assert len(unfitted.fit(clubs()).recommend([1])) == 12


@pytest.mark.slow
def test_a_saved_model_with_every_source_gives_the_lists_that_it_gave():
    lists = TwoStage.load(MODELS / "format_1.zip").recommend(top_n=3)
    pd.testing.assert_frame_equal(lists, pd.read_csv(MODELS / "format_1.csv"))
