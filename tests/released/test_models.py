"""A model that release 0.1.0 pickled under pandas 3.1, and the lists that it gave then."""

import lzma
from pathlib import Path

import pandas as pd
import pytest

from course_utils.pickles import read_pickle

MODELS = Path(__file__).with_name("models")


@pytest.mark.slow
def test_a_pickled_model_gives_the_lists_that_it_gave(tmp_path):
    path = tmp_path / "model.pickle"
    path.write_bytes(lzma.decompress((MODELS / "two_stage.pickle.xz").read_bytes()))
    expected = pd.read_csv(MODELS / "two_stage.csv", dtype={"user": str, "item": str})
    lists = read_pickle(path).recommend(top_n=3)
    pd.testing.assert_frame_equal(lists, expected, check_dtype=False)
