import numpy as np
import pandas as pd
import pytest

from course_utils.reduction import interaction_matrix
from course_utils.solutions.reduction import build_interaction_matrix, index_ids


@pytest.fixture(params=["int64", "str", "category"])
def log(request):
    rng = np.random.default_rng(0)
    ids = {"user": rng.integers(5, 25, 300) * 7, "item": rng.integers(15, size=300) * 3}
    return pd.DataFrame(ids).astype(request.param).assign(rating=rng.integers(-1, 2, 300))


def test_the_binary_matrix_agrees_with_the_solutions(log):
    matrix, users, items = interaction_matrix(log)
    (u, expected_users), (i, expected_items) = (
        index_ids(log[c].to_numpy()) for c in log.columns[:2]
    )
    assert (list(users), list(items)) == (list(expected_users), list(expected_items))
    assert (matrix.toarray() == build_interaction_matrix(u, i, len(users), len(items))).all()


def test_values_agree_with_a_pivot_table(log):
    expected = log.pivot_table("rating", "user", "item", fill_value=0, observed=True)
    np.testing.assert_allclose(interaction_matrix(log, "rating").matrix.toarray(), expected)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda log: log[:0], "no rows"),
        (lambda log: log.drop(columns="item"), "no column 'item'"),
        (lambda log: log.assign(user=[1, None]), "missing values in its column 'user'"),
        (lambda log: log.assign(rating=["4", "5"]), "must hold numbers"),
        (lambda log: log.assign(rating=[1, np.inf]), "finite"),
    ],
)
def test_a_faulty_table_is_refused(change, cause):
    log = pd.DataFrame({"user": [1, 2], "item": [1, 2], "rating": [4, 5]})
    with pytest.raises(ValueError, match=cause):
        interaction_matrix(change(log), "rating")
