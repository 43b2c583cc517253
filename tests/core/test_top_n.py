import numpy as np
import pytest

from course_utils.core.top_n import best_columns, best_in_groups


def by_sorting(scores, top_n):
    return [j for j in np.argsort(-scores, kind="stable") if scores[j] > -np.inf][:top_n]


@pytest.mark.parametrize("seed", range(30))
def test_the_best_are_those_that_sorting_finds(seed):
    rng = np.random.default_rng(seed)
    n_columns, top_n = rng.choice([1, 5, 64, 700]), rng.choice([1, 3, 40, 900])
    scores = rng.integers(rng.choice([2, 20, 10_000]), size=(6, n_columns)).astype(np.float32)
    scores[1].sort()
    scores[rng.random(scores.shape) < 0.1] = rng.choice([-np.inf, np.nan])
    expected = [by_sorting(row, top_n) for row in scores]
    assert [row[row >= 0].tolist() for row in best_columns(scores, top_n)] == expected
    flat = best_in_groups(scores.ravel(), np.arange(7) * n_columns, top_n)
    assert flat.tolist() == [n * n_columns + j for n, row in enumerate(expected) for j in row]
