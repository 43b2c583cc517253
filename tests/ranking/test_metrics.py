import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import ndcg_score

from course_utils.ranking import list_metrics, reciprocal_ranks, top_lists


def pairs(**lists):
    rows = [(user, item) for user, items in lists.items() for item in items]
    return pd.DataFrame(rows, columns=["user", "item"])


@pytest.mark.parametrize("seed", range(5))
def test_reciprocal_ranks_agree_with_sorting_each_user(seed):
    rng = np.random.default_rng(seed)
    users, labels = rng.integers(30, size=200), rng.random(200) < 0.2
    scores = rng.choice([-np.inf, -1, 0, 2.5, np.inf], 200)
    expected = {}
    for user in set(users[labels]):
        ranked = sorted(zip(-scores[users == user], labels[users == user], strict=True))
        expected[user] = 1 / (1 + [label for _, label in ranked].index(True))
    assert reciprocal_ranks(users, labels, scores).to_dict() == expected


@pytest.mark.parametrize(
    ("users", "labels", "scores", "cause"),
    [
        ([1, 1], [1, 0], [0.5, np.nan], "NaN"),
        ([1, 1], [1, 0], [0.5], "one score for each"),
        ([1, 1], [2, 0], [0.5, 1], "0 or 1"),
        ([1, None], [1, 0], [0.5, 1], "missing"),
    ],
)
def test_reciprocal_ranks_name_bad_input(users, labels, scores, cause):
    with pytest.raises(ValueError, match=cause):
        reciprocal_ranks(users, labels, scores)


def test_list_metrics_by_hand():
    truth = pairs(ann="abb", bob="c", cy="abcde")
    recommended = pairs(ann="aaxb", cy="abcd", stranger="a")
    table = list_metrics(truth, recommended, top_n=4)
    assert table["MAP"].to_dict() == {"ann": (1 + 2 / 4) / 2, "bob": 0, "cy": 1}
    assert table["recall"].to_dict() == {"ann": 1, "bob": 0, "cy": 4 / 5}
    assert list_metrics(truth, recommended, top_n=3).loc["ann", "recall"] == 0.5


@pytest.mark.parametrize("dtype", ["int64", "str", "category"])
def test_ndcg_of_top_lists_agrees_with_scikit_learn(dtype):
    rng = np.random.default_rng(0)
    relevant, scores = rng.random((9, 40)) < 0.3, rng.random((9, 40))
    everything = pd.DataFrame(np.argwhere(scores >= 0), columns=["user", "item"]).astype(dtype)
    order = rng.permutation(scores.size)
    lists = top_lists(everything.iloc[order], scores.ravel()[order], top_n=12)
    expected = [ndcg_score([row], [s], k=12) for row, s in zip(relevant, scores, strict=True)]
    assert len(lists) == 9 * 12
    assert list_metrics(everything[relevant.ravel()], lists)["NDCG"].tolist() == pytest.approx(
        expected
    )


def test_no_recommendations_score_zero_and_no_truth_is_refused():
    assert not list_metrics(pairs(ann="a"), pairs()).to_numpy().any()
    with pytest.raises(ValueError, match="truth is empty"):
        list_metrics(pairs(), pairs(ann="a"))


@pytest.mark.parametrize("ranks", [[1, 2, 3], [0, 1, 2], [2, 10, 11.5]])
def test_a_rank_column_gives_the_order(ranks):
    truth, lists = pairs(ann="c", bob="ab"), pairs(ann="cba", bob="cab").assign(rank=ranks * 2)
    for rows in (lists, lists.sort_values("item"), lists[::-1]):
        assert list_metrics(truth, rows, 2)["MAP"].tolist() == [1, 1 / 4]


def test_a_rank_column_that_cannot_be_used_is_refused():
    with pytest.raises(ValueError, match="rename it to 'rank'"):
        list_metrics(pairs(ann="a"), pairs(ann="ab").assign(Rank=[2, 1]))
    with pytest.raises(ValueError, match="'rank' must hold numbers"):
        list_metrics(pairs(ann="a"), pairs(ann="ab").assign(rank=["10", "9"]))


def test_lists_do_not_keep_the_rank_of_an_earlier_model():
    lists = top_lists(pairs(ann="abc", bob="a").assign(rank=[1, 2, 3, 1]), [0, 1, 2, 0])
    assert lists["rank"].tolist() == [1, 2, 3, 1]
    assert list_metrics(pairs(ann="c"), lists)["MAP"].tolist() == [1]


@pytest.mark.parametrize("top_n", [1, 7, 10**30])
def test_top_lists_agree_with_sorting(top_n):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"user": [0, 1, 2, *rng.integers(3, size=500)], "item": range(503)})
    scores = rng.choice([-np.inf, -1, 0, 2.5, np.inf], len(rows))
    ranked = rows.assign(score=scores).sort_values(["user", "score"], ascending=[True, False])
    expected = ranked.groupby("user").head(min(top_n, 503)).reset_index(drop=True)
    pd.testing.assert_frame_equal(top_lists(rows, scores, top_n), expected)
    assert top_lists(rows.head(0), [], top_n).empty
