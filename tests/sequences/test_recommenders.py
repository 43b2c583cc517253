from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_utils.sequences import (
    BackOff,
    MarkovChain,
    PatternRecommender,
    Popularity,
    Rule,
    SessionKNN,
    WithoutRepeats,
)
from tests.sequences.reference import DATABASES, ROWS, brute_force

MAKERS = {
    "patterns": lambda: PatternRecommender(min_count=1),
    "popularity": Popularity,
    "markov": MarkovChain,
    "knn": lambda: SessionKNN(k=2, decay=0.5),
    "back-off": lambda: BackOff(MarkovChain(), Popularity()),
    "no repeats": lambda: WithoutRepeats(SessionKNN()),
}
TRAIN = [list("abcd"), list("abd"), list("acb"), list("dca"), []]


def ranked(scores):
    return sorted(scores, key=lambda item: (-round(scores[item], 9), item))


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
class TestEveryRecommender:
    def test_lists_are_distinct_and_a_short_one_starts_a_long_one(self, make):
        model, profiles = make().fit(iter(TRAIN)), [["a"], [], ["?"], list("?ab"), list("aa")]
        lists = model.recommend_many(iter(profiles), 10**9)
        assert lists[0]
        for profile, items in zip(profiles, lists, strict=True):
            assert len(set(items)) == len(items) and set(items) <= set("abcd")
            assert all(model.recommend(profile, n) == items[:n] for n in (1, 2, 3))
        assert model.recommend_many([]) == []

    def test_a_second_fit_forgets_the_first(self, make):
        model = make().fit([list("az")])
        model.recommend(["a"])
        assert model.fit(TRAIN).recommend(["a"]) == make().fit(TRAIN).recommend(["a"])

    def test_changing_a_list_changes_no_other(self, make):
        model = make().fit(TRAIN)
        first, second = model.recommend_many([["a"], ["a"]])
        first.clear()
        assert second == model.recommend(["a"]) != []

    def test_misuse_is_named(self, make):
        with pytest.raises(RuntimeError, match="call fit"):
            make().recommend(["a"])
        with pytest.raises(ValueError, match="no events"):
            make().fit([[]])
        with pytest.raises(ValueError, match="mixes types"):
            make().fit([[1, "a"]])
        with pytest.raises(ValueError, match="top_n"):
            make().fit(TRAIN).recommend(["a"], 0)
        with pytest.raises(TypeError, match="list of items"):
            make().fit(TRAIN).recommend("a")


@given(
    DATABASES,
    st.lists(ROWS, min_size=3, max_size=3),
    st.sampled_from([0, 0.3, 0.5, 1]),
    st.sampled_from([(1, 1), (1, 10), (2, 3)]),
    st.sampled_from([None, 1, 2]),
)
def test_patterns_follow_the_definition(sequences, profiles, min_confidence, contexts, max_gap):
    supports = brute_force(sequences, 2, max_gap)
    model = PatternRecommender(2, None, min_confidence, *contexts, max_gap).fit(sequences)
    for profile in profiles + [row[:-1] for row in sequences]:
        context, scores = tuple(profile[-contexts[1] :]), {}
        while len(context) >= contexts[0] and not scores:
            scores = {
                pattern[-1]: count / supports[context]
                for pattern, count in supports.items()
                if pattern[:-1] == context and count / supports[context] >= min_confidence
            }
            context = context[1:]
        assert model.recommend(profile) == ranked(scores)
        assert [(r.item, r.confidence) for r in model.explain(profile)] == [
            (item, scores[item]) for item in ranked(scores)
        ]


def test_a_rule_names_the_context_that_was_used():
    model = PatternRecommender(min_count=2).fit(TRAIN)
    assert model.explain(list("dab")) == [Rule(("a", "b"), "d", 2, 2 / 3)]


def test_popularity_counts_events_and_breaks_ties_by_id():
    assert Popularity().fit([[10, 3, 3], [9]]).recommend([3]) == [3, 9, 10]


@given(DATABASES, st.integers(0, 4), st.integers(1, 9))
def test_markov_follows_the_definition(sequences, last, window):
    scores = Counter()
    for row in sequences:
        for place in (place for place, item in enumerate(row) if item == last):
            for distance, item in enumerate(row[place + 1 : place + 1 + window], start=1):
                scores[item] += Fraction(1, distance)
    assert MarkovChain(window).fit(sequences).recommend([0, last]) == ranked(scores)


@given(DATABASES, ROWS, st.integers(1, 5), st.sampled_from([1, 0.5]))
def test_neighbours_follow_the_definition(sequences, profile, k, decay):
    weights = {item: decay ** profile[::-1].index(item) for item in profile}
    similarity = {
        number: sum(weights.get(item, 0) for item in set(row)) / len(set(row)) ** 0.5
        for number, row in enumerate(sequences)
        if set(row) & set(profile)
    }
    scores = Counter()
    for number in ranked(similarity)[:k]:
        scores.update(dict.fromkeys(sequences[number], similarity[number]))
    assert SessionKNN(k, decay).fit(sequences).recommend(profile) == ranked(scores)


def test_backing_off_fills_only_the_empty_places():
    model = BackOff(MarkovChain(), Popularity()).fit([[1, 1, 1], [2, 3], [2], [4]])
    assert model.recommend_many([[2], [4]], 3) == [[3, 1, 2], [1, 2, 3]]


def test_without_repeats_still_fills_the_list():
    assert WithoutRepeats(Popularity()).fit([[1, 2, 3, 4, 5]]).recommend([2, 1], 2) == [3, 4]


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (PatternRecommender(), "min_count or min_share"),
        (PatternRecommender(1, min_confidence=10), "min_confidence"),
        (PatternRecommender(1, min_context=0), "min_context"),
        (PatternRecommender(1, min_context=3, max_context=2), "above max_context"),
        (MarkovChain(0), "window"),
        (SessionKNN(0), "k must"),
        (SessionKNN(decay=0), "decay"),
    ],
)
def test_bad_settings_are_named(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(TRAIN)
