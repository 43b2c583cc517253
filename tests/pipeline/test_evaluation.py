import numpy as np
import pandas as pd
import pytest
from scipy import stats

from course_utils.pipeline import Ease, Popular, TwoStage, compare_lists, evaluate, source_recall
from course_utils.ranking import list_metrics
from course_utils.solutions.capstone import coverage_and_novelty
from tests.pipeline.shops import START, clubs, noise, rhythms


def pairs(**items):
    rows = [(user, item) for user, letters in items.items() for item in letters]
    return pd.DataFrame(rows, columns=["user", "item"])


TRAIN = pairs(ann="aab", bob="bc", cy="bd")
TRUTH = pairs(ann="ac", bob="c", cy="a")


def test_a_comparison_worked_by_hand():
    lists = {"ours": pairs(ann="ca", bob="bc", cy="bcd"), "plain": pairs(ann="ba", bob="ba")}
    ours = compare_lists(TRUTH, lists, TRAIN, "plain", top_n=2).loc["ours"]
    interval = stats.ttest_rel([1, 0.5, 0], [0.25, 0, 0]).confidence_interval()
    coverage, novelty = coverage_and_novelty(lists["ours"][:-1], TRAIN)
    assert ours.to_dict() == pytest.approx(
        {
            "MAP": 0.5,
            "gain": 1.25 / 3,
            "gain_low": interval.low,
            "gain_high": interval.high,
            "MAP_repeat": 0.5,
            "MAP_new": 0.5,
            "recall": 2 / 3,
            "NDCG": (1 + 1 / np.log2(3)) / 3,
            "coverage": coverage,
            "novelty": novelty,
        }
    )


def test_source_recall_worked_by_hand():
    candidates = pairs(ann="ac", bob="c", cy="b").assign(
        own_rank=[1, None, 1, 1], other_rank=[2, 1, None, None]
    )
    table = source_recall(TRUTH, candidates, TRAIN)
    assert table.loc["own"].tolist() == pytest.approx([1, 1.5 / 3, 0, 1 / 3])
    assert table.loc["other"].tolist() == pytest.approx([2 / 3, 1 / 3, 0.5, 0.5 / 3])
    assert table.loc["all", "recall"] == pytest.approx(2 / 3)


def test_with_times_the_end_is_held_out_and_the_model_is_untouched():
    model = TwoStage(n_trees=30, horizon_days=7)
    result = evaluate(rhythms(), model, top_n=4)
    assert "last 7 days" in result.split and "beats the best baseline" in result.verdict
    assert list(result.table.index) == ["two-stage", "repeats", "factors", "popular"]
    assert result.table.loc["two-stage", "MAP"] > 0.95
    assert repr(model) == "TwoStage, not fitted"


def test_without_times_it_says_so():
    result = evaluate(clubs().astype(str), TwoStage(n_trees=10))
    assert "No times" in repr(result)
    assert result.table.loc["two-stage", "MAP"] > 2 * result.table.loc["popular", "MAP"]


@pytest.mark.slow
@pytest.mark.parametrize("columns", [["user", "item"], ["user", "item", "time"]])
def test_on_noise_nothing_beats_chance(columns):
    result = evaluate(noise(6_000, 300, 400)[columns], TwoStage(n_trees=20))
    assert result.table["recall"].max() < 2 * 12 / 400
    assert "beats" not in result.verdict


def test_a_log_of_two_days_is_split_between_them():
    log = clubs().assign(time=lambda rows: START + pd.to_timedelta(rows.index % 2, "D"))
    assert "Scored 150 of its 150" in evaluate(log, TwoStage(n_trees=5)).split


def test_a_log_without_returning_users_is_refused():
    with pytest.raises(ValueError, match="fewer than two users"):
        evaluate(noise(100, 5, 9).assign(user=range(100)))


@pytest.mark.slow
@pytest.mark.parametrize("repeats", [None, True])
def test_rows_given_twice_do_not_leak_across_the_split(repeats):
    log = noise(4_000, 300, 400)[["user", "item"]]
    result = evaluate(pd.concat([log, log]), TwoStage(repeats=repeats, n_trees=20))
    assert result.table["recall"].max() < 2 * 12 / 400 and "beats" not in result.verdict


def test_named_models_and_sources_are_scored_on_the_given_rows():
    log = clubs()
    train, test = log[log.index % 4 > 0], log[log.index % 4 == 0]
    models = {"strong": Ease(), "fused": TwoStage(n_trees=0)}
    result = evaluate(train, models, 5, test=test, baseline="fused", metric="NDCG")
    lists = [TwoStage(s, n_trees=0).fit(train).recommend(top_n=5) for s in ([Ease()], None)]
    strong, fused = (list_metrics(test, each, 5)["NDCG"] for each in lists)
    low, high = stats.ttest_rel(strong, fused).confidence_interval()
    assert list(result.table.index) == ["strong", "fused", "popular"]
    found = result.table.loc["strong", ["NDCG", "gain_low", "gain_high"]]
    assert found.tolist() == pytest.approx([strong.mean(), low, high])
    assert result.verdict.startswith("On NDCG@5, the strong model")

    ax = result.plot()
    assert [label.get_text() for label in ax.get_yticklabels()] == list(result.table.index)
    assert ax.containers[0][0].get_xdata().tolist() == result.table["gain"].tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"test": rhythms().tail(50)}, "50 rows of test are in interactions"),
        ({"test": rhythms().tail(50).astype({"item": str})}, "ids are like"),
        ({"model": [Popular()]}, "model must be"),
        ({"model": Popular(), "baseline": "best"}, "baseline must be one of"),
        ({"metric": "AUC"}, "metric must be one of"),
    ],
)
def test_a_comparison_that_would_mislead_is_refused(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        evaluate(rhythms(), **options)


def test_a_comparison_follows_the_column_rank():
    lists = pairs(ann="cad", bob="bcd", cy="bcd").assign(rank=[1, 2, 3] * 3)
    table = compare_lists(TRUTH, {"ours": lists, "sorted": lists[::-1]}, TRAIN, "ours", top_n=2)
    assert table.loc["sorted"].tolist() == table.loc["ours"].tolist()
