import math

import pandas as pd
import pytest

from course_utils.data import load_complete_journey
from course_utils.exercises.capstone.project import (
    RECOMMEND_NEXT_WEEK,
    load_practice_shop,
    practise,
    standing,
)
from course_utils.hidden import hidden_cases
from course_utils.solutions.capstone import decayed_counts

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def case():
    return hidden_cases(RECOMMEND_NEXT_WEEK, seed=0)[0]


def test_the_hidden_week_is_disguised_and_withheld(case):
    history = case["history"]
    assert history["time"].min() > pd.Timestamp("2018-02-01")
    assert history["time"].is_monotonic_increasing
    assert history["time"].max() < case.facts["week"]["time"].min()
    assert list(history) == ["user", "item", "time"] and history["user"].min() >= 1_000_000


def test_each_baseline_written_by_hand_earns_its_tier(case):
    history, now = case["history"], case["history"]["time"].max()

    def best(half_life_days, rows=history):
        counts = decayed_counts(rows, now, half_life_days)
        return counts.sort_values("weight", ascending=False).groupby("user").head(12)

    popular = best(7, history.assign(user=0))["item"].tolist()
    answers = [{}, dict.fromkeys(case["users"], popular), best(math.inf), best(60)]
    assert [standing(case, answer).share for answer in answers] == [0, 0.25, 0.5, 0.75]


def test_the_chapter_loads_nothing_of_the_graded_week(case):
    # The grader moves the dates, so they are compared as times since the first purchase.
    graded_from = case.facts["week"]["time"].min() - case["history"]["time"].min()
    loaded = load_practice_shop().interactions["time"]
    assert loaded.max() - loaded.min() < graded_from


def test_practice_stops_short_even_if_given_the_whole_year(capsys):
    year, seen = load_complete_journey().interactions, []
    for purchases in (year, load_practice_shop().interactions):
        practise(lambda history, users: seen.append(history) or {}, purchases)
    pd.testing.assert_frame_equal(*seen)
    assert capsys.readouterr().out.count("MAP@12 is 0.0000") == 2


@pytest.mark.parametrize("weeks_back", [-1, 40])
def test_a_week_that_cannot_be_practised_on_is_refused(weeks_back):
    with pytest.raises(ValueError, match="weeks_back must be from 0 to"):
        practise(lambda history, users: {}, load_complete_journey().interactions, weeks_back)


def test_the_seed_changes_no_score(case):
    other = hidden_cases(RECOMMEND_NEXT_WEEK, seed=1)[0]
    assert other["users"] != case["users"]
    assert other.facts["baselines"] == pytest.approx(case.facts["baselines"])
