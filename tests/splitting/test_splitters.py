from itertools import count
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from course_utils.splitting import (
    SplitError,
    budget,
    disjoint_split,
    heuristic,
    soft_split,
)
from tests.splitting.oracle import SMALL_RULES, assert_valid, shared, skewed, small_instance

both = pytest.mark.parametrize("split_with", [disjoint_split, soft_split])


@pytest.fixture
def clock(monkeypatch):
    """Make each look at the clock take a given time, and count the looks."""

    def install(seconds_a_look):
        looks = count()
        ticking = SimpleNamespace(monotonic=lambda: next(looks) * seconds_a_look)
        monkeypatch.setattr(budget, "time", ticking)
        return looks

    return install


@pytest.mark.parametrize(
    "relabel",
    [
        lambda ids: ids.map("{:03}".format),
        lambda ids: pd.Categorical(ids, categories=range(-5, 200)),
        lambda ids: ids.map(lambda n: (n, "a")),
        lambda ids: ids + 2**62,
        lambda ids: ids.astype("Int64"),
    ],
    ids=["text", "categorical", "tuples", "huge", "nullable"],
)
def test_the_type_of_the_ids_changes_nothing(relabel):
    table = skewed(900, 60, 90)
    split = disjoint_split(table.assign(user=relabel(table["user"]), item=relabel(table["item"])))
    plain = disjoint_split(table)
    assert split.test.index.equals(plain.test.index)
    pd.testing.assert_frame_equal(split.summary(), plain.summary())


def test_repeats_other_columns_and_a_repeated_index_are_kept():
    table = skewed(2000, 40, 50).assign(row=range(2000)).set_axis([7, 3] * 1000)
    before = table.copy()
    split = disjoint_split(table)
    together = pd.concat([split.train, split.test, split.dropped]).sort_values("row")
    pd.testing.assert_frame_equal(together, before)
    pd.testing.assert_frame_equal(table, before)
    assert split.train["row"].is_monotonic_increasing and shared(split) == 0


def test_a_large_soft_split_keeps_the_repeats_of_a_pair_together():
    split = soft_split(skewed(2000, 40, 50))
    assert split.train.merge(split.test, on=["user", "item"]).empty


@pytest.mark.parametrize("copies", [2, 3])
def test_a_small_soft_split_keeps_them_together_too(copies):
    pairs = pd.DataFrame({"user": [0, 0, 1, 1, 2], "item": [0, 1, 1, 2, 2]})
    table = pd.concat([pairs] * copies, ignore_index=True)
    split = soft_split(table, test_share=(0.2, 0.4))
    assert split.optimal and split.train.merge(split.test).empty
    with pytest.raises(SplitError, match="test_share.* is impossible"):
        soft_split(table, test_share=(0.25, 0.35))


def test_rows_are_trimmed_when_no_choice_of_sides_gives_the_share():
    table = pd.DataFrame({"user": [0] * 10 + [1] * 10, "item": [0] * 10 + [1] * 10})
    split = disjoint_split(table, test_share=(0.2, 0.2))
    assert (len(split.train), len(split.test), split.optimal) == (8, 2, True)


@both
@pytest.mark.parametrize("n_rows", [40, 600])
def test_a_seed_gives_one_split_on_a_fast_machine_and_a_slow_one(split_with, n_rows, clock):
    table = skewed(n_rows, n_rows // 3, n_rows // 2)
    clock(0)
    fast = split_with(table, seed=3)
    clock(0.005)
    assert split_with(table, seed=3).test.index.equals(fast.test.index)


def test_seeds_give_different_splits():
    table = skewed(900, 200, 300)
    assert len({tuple(disjoint_split(table, seed=seed).test.index) for seed in range(3)}) > 1


@both
@pytest.mark.parametrize("time_limit", [0.5, 30, 300])
def test_the_search_stops_at_the_time_limit_with_a_valid_split(split_with, time_limit, clock):
    table, looks = skewed(3000, 300, 500), clock(1)
    split = split_with(table, time_limit=time_limit)
    assert next(looks) < time_limit + 15
    assert_valid(table, split)
    assert not split.optimal


def test_an_unfinished_proof_is_not_called_optimal(clock):
    clock(1)
    assert not disjoint_split(small_instance(), time_limit=100).optimal


def test_running_out_of_time_is_not_called_impossible(clock):
    clock(1)
    with pytest.raises(SplitError, match="found no split.*min_users=22.*raise time_limit"):
        disjoint_split(small_instance(), **SMALL_RULES | {"min_users": 22}, time_limit=1)


def test_the_audit_stops_a_split_that_leaks(monkeypatch):
    def every_fifth_edge(graph, *_):
        in_test = np.arange(graph.n_edges) % 5 == 0
        return np.array([~in_test, in_test]) * graph.weights

    monkeypatch.setattr(heuristic, "disjoint_heuristic", every_fifth_edge)
    with pytest.raises(SplitError, match="disjoint"):
        disjoint_split(skewed(8000, 900, 900))


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"min_users": 30}, "min_users=30 is impossible: it takes 60 users"),
        ({"min_rows": 100}, "min_rows=100 is impossible: it takes 200 rows, and there are 199"),
        ({"min_rows": 50}, r"min_rows=50 is impossible.*test_share=\(0.19, 0.21\)"),
        ({"min_items_per_category": 12}, "min_items_per_category=12 .* items of the category 2"),
    ],
)
def test_counting_refuses_impossible_minimums(rules, message):
    with pytest.raises(SplitError, match=message):
        disjoint_split(small_instance(), **rules)


def test_the_solver_names_only_the_rule_that_fails():
    one_user_owns_a_category = pd.DataFrame(
        {"user": [0, 0, 0, 1, 2, 3], "item": [0, 1, 2, 3, 4, 5], "category": list("aabbbb")}
    )
    with pytest.raises(SplitError, match="^min_items_per_category=1 is impossible"):
        disjoint_split(one_user_owns_a_category, (0.1, 0.9), 1, 1, 1)


def test_a_share_that_no_split_has_is_named():
    with pytest.raises(SplitError, match="test_share.*2 users"):
        disjoint_split(pd.DataFrame({"user": 0, "item": range(100)}))
    with pytest.raises(SplitError, match="test_share.*no whole number"):
        soft_split(skewed(7, 5, 5))


def test_items_without_a_category_count_for_none():
    table = skewed(900, 60, 90)
    table["category"] = table["category"].where(table["item"] != 0)
    assert_valid(table, disjoint_split(table, min_items_per_category=8), min_items_per_category=8)


@pytest.mark.parametrize(
    ("change", "arguments", "message"),
    [
        (lambda t: t.drop(columns="user"), {}, "no column 'user'"),
        (lambda t: t.head(0), {}, "must have 1 to"),
        (
            lambda t: t.assign(item=t["item"].where(t.index != 3)),
            {},
            "missing values in its column 'item'",
        ),
        (lambda t: t.drop(columns="category"), {"min_items_per_category": 1}, "'category'"),
        (lambda t: t.assign(category=None), {"min_items_per_category": 1}, "is empty"),
        (lambda t: t.assign(category=t.index % 2), {"min_items_per_category": 1}, "disagree"),
        (None, {"test_share": 0.2}, "test_share must be"),
        (None, {"test_share": (0.3, 0.2)}, "test_share must be"),
        (None, {"test_share": (19, 21)}, "test_share must be"),
        (None, {"test_share": (np.nan, 1)}, "test_share must be"),
        (None, {"min_users": -1}, "min_users must be"),
        (None, {"min_rows": 0.5}, "min_rows must be"),
        (None, {"seed": None}, "seed must be"),
        (None, {"time_limit": 0}, "time_limit must be"),
    ],
)
def test_bad_input_is_refused_by_name(change, arguments, message):
    table = skewed(50, 9, 9)
    with pytest.raises(ValueError, match=message):
        disjoint_split(change(table) if change else table, **arguments)
