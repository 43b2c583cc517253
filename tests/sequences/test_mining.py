import _thread
import signal
import threading

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course_utils.sequences import TooManyPatterns, _search, mine, mining
from course_utils.sequences._inputs import encode
from tests.sequences.reference import DATABASES, brute_force, reference_sequences

LIMITS = st.none() | st.integers(1, 4)


@pytest.mark.slow
@settings(max_examples=200)
@given(DATABASES, st.integers(1, 4), LIMITS, LIMITS)
def test_agrees_with_brute_force(sequences, min_count, max_gap, max_length):
    patterns = mine(sequences, min_count, max_gap=max_gap, max_length=max_length)
    expected = brute_force(sequences, min_count, max_gap, max_length)
    assert patterns.to_dict() == expected
    assert len(patterns) == len(expected)
    assert {pattern: patterns[pattern] for pattern in expected} == expected
    assert patterns.lengths.tolist() == [len(pattern) for pattern in patterns]


@pytest.mark.parametrize("max_gap", [None, 1, 3])
def test_pausing_and_forecasting_leave_the_result_intact(monkeypatch, max_gap):
    monkeypatch.setattr(mining, "_SLICE", 40)
    monkeypatch.setattr(mining, "_FORECAST_AFTER", {1, 2, 9, 30})
    sequences = (np.random.default_rng(0).zipf(1.4, size=(60, 9)) % 40).tolist()
    expected = brute_force(sequences, 3, max_gap)
    assert mine(sequences, 3, max_gap=max_gap, max_patterns=len(expected)).to_dict() == expected
    with pytest.raises(TooManyPatterns):
        mine(sequences, 3, max_gap=max_gap, max_patterns=len(expected) - 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("minimum", "n_patterns", "total"),
    [
        ({"min_count": 13}, 19_830, 385_340),
        ({"min_share": 0.002}, 19_830, 385_340),
        ({"min_count": 3}, 1_373_976, 5_698_835),
    ],
)
def test_the_figures_that_spmf_gives(minimum, n_patterns, total):
    train, test = reference_sequences()
    assert (len(train), len(test)) == (6461, 671)
    patterns = mine(train, **minimum)
    assert (len(patterns), sum(patterns.values())) == (n_patterns, total)


@pytest.mark.parametrize(
    ("share", "n", "count"),
    [(0.07, 100, 7), (0.071, 100, 8), (5 / 6, 6, 5), (1, 9, 9), (1e-9, 4, 1)],
)
def test_a_share_is_rounded_up(share, n, count):
    assert mine([[1]] * n, min_share=share).min_count == count


def test_items_need_no_order_and_rows_may_be_any_iterable():
    row = [(7,), ("7",), (1, 2), (None,), ()]
    patterns = mine(iter([row, tuple(row), iter(row), pd.Series(row)]), 4)
    assert len(patterns) == 31
    assert patterns[tuple(row)] == 4
    assert type(next(iter(mine(np.array([[5, 6]]), 1)))[0]) is int


def test_reads_like_a_dictionary():
    patterns = mine([list("abc"), list("ac"), list("cb")], 2)
    assert patterns == {("a",): 2, ("b",): 2, ("c",): 3, ("a", "c"): 2}
    assert all(key not in patterns for key in [(), "a", ("c", "a"), ("z",)])
    assert patterns.extensions(("a",)) == {"c": 2}
    assert patterns.extensions(("z",)) == {}
    assert patterns.to_frame().iloc[0].tolist() == [("c",), 1, 3]
    assert repr(patterns) == "<4 patterns, each in at least 2 of 3 sequences>"


@pytest.mark.parametrize("sequences", [[], [[]], [[1], [2]]])
def test_nothing_frequent(sequences):
    patterns = mine(sequences, 10**30, max_gap=10**30, max_length=10**30)
    assert patterns.to_dict() == patterns.extensions(()) == {}
    assert patterns.to_frame().empty


def test_a_long_run_of_one_item_needs_no_recursion():
    assert mine([[0] * 3000] * 2, 2).lengths.tolist() == list(range(1, 3001))


def test_one_long_pattern_proves_an_explosion_at_once():
    search = _search.Search(encode([range(60)] * 3), 2, None, None)
    for _ in range(40):
        search.advance(1)
    assert search.n_patterns < 10_000
    assert search.implies_more_than(10**9)
    with pytest.raises(TooManyPatterns, match=r"20,000,000 .* min_count \(now 2\).*max_length"):
        mine([range(60)] * 3, 2)


def test_sampling_foresees_an_explosion_of_short_patterns():
    search = _search.Search(encode([range(100)] * 2), 2, 6, None)  # 1.27 billion patterns
    search.advance(1)
    assert search.forecasts_more_than(20_000_000)
    assert not search.forecasts_more_than(1_300_000_000)


def test_working_memory_and_input_are_limited(monkeypatch):
    monkeypatch.setattr(_search, "MAX_ARENA", 50_000)
    with pytest.raises(TooManyPatterns, match="too long.*max_length"):
        mine([[0] * 1000], 1, max_gap=1)
    monkeypatch.setattr(mining, "MAX_EVENTS", 999)
    with pytest.raises(ValueError, match="at most 999 events"):
        mine([[0] * 1000], 1)


@pytest.mark.slow
def test_can_be_interrupted():
    mine([[1]], 1)  # so that it is not the compiler that is interrupted
    # A shell's background job ignores Ctrl-C.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.3, _thread.interrupt_main)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            mine([range(28)] * 5000, 2, max_patterns=2**30)  # would take hours
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, handler)


@pytest.mark.parametrize(
    ("sequences", "options", "message"),
    [
        ([[1]], {}, "either min_count or min_share"),
        ([[1]], {"min_count": 1, "min_share": 0.5}, "not both"),
        ([[1]], {"min_count": 0.1}, "min_share=0.1"),
        ([[1]], {"min_count": 0}, "min_count must be"),
        ([[1]], {"min_share": 13}, "at most 1"),
        ([[1]], {"min_share": np.nan}, "at most 1"),
        ([[1]], {"min_count": 1, "max_gap": 0}, "max_gap must be"),
        ([[1]], {"min_count": 1, "max_patterns": None}, "max_patterns must be"),
        (["12 7"], {"min_count": 1}, "of type str"),
        ([{1, 2}], {"min_count": 1}, "of type set"),
        ([1, 2], {"min_count": 1}, "of type int"),
        ([[[1, 2]]], {"min_count": 1}, "hashable"),
        ([[1, np.nan]], {"min_count": 1}, "missing value"),
        ([[1, pd.NA]], {"min_count": 1}, "missing value"),
        (pd.DataFrame({"item": [1]}), {"min_count": 1}, "group_sessions"),
    ],
)
def test_bad_input_is_named(sequences, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        mine(sequences, **options)
