import numpy as np
import pytest
from scipy import stats

from course_utils.checking import chance
from course_utils.checking.chance import FALSE_ALARM, could_be_chance, looks_uniform


@pytest.mark.parametrize("trials", [1, 40, 1000])
@pytest.mark.parametrize("probability", [0.001, 1 / 3, 0.5, 0.99])
def test_the_refused_counts_are_together_rarer_than_a_false_alarm(trials, probability):
    refused = [k for k in range(trials + 1) if not could_be_chance(k, trials, probability)]
    assert stats.binom.pmf(refused, trials, probability).sum() <= FALSE_ALARM


def test_so_are_they_for_draws_without_replacement():
    refused = [k for k in range(301) if not could_be_chance(k, 300, 0.25)]
    assert stats.hypergeom.pmf(refused, 400, 100, 300).sum() <= FALSE_ALARM


def test_many_counts_share_one_allowance(monkeypatch):
    monkeypatch.setattr(chance, "FALSE_ALARM", 0.1)
    draws = np.random.default_rng(0).integers(50, size=(500, 2000)).tolist()
    assert 0 < np.mean([not looks_uniform(some, 50) for some in draws]) <= 0.1


@pytest.mark.parametrize("deviations, is_plausible", [(6, True), (8, False)])
def test_the_line_is_at_seven_standard_deviations_on_both_sides(deviations, is_plausible):
    for sign in (1, -1):
        assert could_be_chance(5000 + sign * deviations * 50, 10_000, 0.5) == is_plausible


def test_each_count_has_its_own_trials_and_probability():
    assert could_be_chance([100, 1800], [1000, 2000], [0.1, 0.9])
    assert not could_be_chance([100, 1000], [1000, 2000], [0.1, 0.9])


@pytest.mark.parametrize("count, trials, probability", [(0, 0, 0.5), (0, 9, 0), (9, 9, 1)])
def test_what_is_certain_is_plausible(count, trials, probability):
    assert could_be_chance(count, trials, probability)


@pytest.mark.parametrize(
    "count, trials, probability", [(1, 9, 0), (8, 9, 1), (10, 9, 0.5), (-1, 9, 0.5)]
)
def test_what_is_impossible_is_not(count, trials, probability):
    assert not could_be_chance(count, trials, probability)


def test_no_draws_are_no_evidence():
    assert could_be_chance([], [], [])
    assert looks_uniform([], 3)


@pytest.mark.parametrize(
    "weights, is_fair", [([1, 1, 1], True), ([1, 2, 1], False), ([1, 1, 0], False)]
)
def test_the_verdict_is_the_same_under_every_seed(weights, is_fair):
    for seed in range(200):
        draws = np.random.default_rng(seed).choice(3, 1500, p=np.divide(weights, sum(weights)))
        assert looks_uniform(draws.tolist(), 3) == is_fair


def test_an_outcome_that_is_never_drawn_or_one_too_many_shows():
    assert looks_uniform([*range(50)] * 40, 50)
    assert not looks_uniform([*range(49)] * 40, 50)
    assert not looks_uniform("abc", 2)
