import numpy as np
import pandas as pd
import pytest

from course_utils.core.groups import rank_in_group


@pytest.mark.parametrize("n_rows", [0, 1, 500])
def test_ranks_agree_with_pandas(n_rows):
    groups = np.random.default_rng(n_rows).integers(-1, 20, n_rows)
    expected = pd.Series(groups).groupby(groups).cumcount() + 1
    assert rank_in_group(groups).tolist() == expected.tolist()
